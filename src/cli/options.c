#include "cli/cli.h"

#include "base/units.h"
#include "base/util.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *kiln_parse_flag(void *field, const char *)
{
    *(bool *)field = true;
    return nullptr;
}

const char *kiln_parse_text(void *field, const char *text)
{
    *(const char **)field = text;
    return text[0] ? nullptr : "a value that is not empty";
}

const char *kiln_parse_u64(void *field, const char *text)
{
    return kiln_read_u64(field, text);
}

const char *kiln_parse_u32(void *field, const char *text)
{
    uint64_t n;
    if (kiln_parse_u64(&n, text) || n > UINT32_MAX) return "a whole number below 2^32";
    *(uint32_t *)field = (uint32_t)n;
    return nullptr;
}

const char *kiln_parse_count(void *field, const char *text)
{
    if (kiln_parse_u32(field, text) || *(uint32_t *)field == 0) return "a whole number from 1 up";
    return nullptr;
}

const char *kiln_parse_optional(void *field, const char *text)
{
    kiln_optional *optional = field;
    optional->given = true;
    return kiln_parse_u64(&optional->value, text);
}

const char *kiln_parse_size(void *field, const char *text)
{
    return kiln_read_size(field, text);
}

const char *kiln_parse_duration(void *field, const char *text)
{
    return kiln_read_duration(field, text);
}

void kiln_cli_usage_error(const char *command, const char *format, ...)
{
    char message[sizeof(kiln_err)];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    kiln_cli_note("%s", message);
    fprintf(stderr, "Try '%s%s%s --help'.\n", program_invocation_short_name, command[0] ? " " : "",
            command);
    exit(KILN_EXIT_USAGE);
}

#define MAX_OPTIONS 40
#define HELP_COLUMN 30
#define SCREEN_COLUMNS 80

/* A command's groups as one list, and that list as getopt_long() wants it. */
typedef struct {
    const kiln_usage *usage;
    struct entry {
        const kiln_option *option;
        void *field;
        int code; /* what getopt_long() returns for it */
        bool given;
    } entries[MAX_OPTIONS];
    size_t n_entries, n_names;
    struct option names[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
} parser;

enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

static void add_group(parser *p, const kiln_option *options, void *fields)
{
    for (const kiln_option *o = options; o && o->parse; o++) {
        assert(p->n_entries < MAX_OPTIONS);
        int code = !o->name ? OPERAND : o->letter ? o->letter : FIRST_LONG_CODE + (int)p->n_entries;
        p->entries[p->n_entries++] = (struct entry){o, (char *)fields + o->offset, code, false};
        if (o->name)
            p->names[p->n_names++] =
                (struct option){o->name, o->value ? required_argument : no_argument, nullptr, code};
        if (o->letter)
            sprintf(p->letters + strlen(p->letters), "%c%s", o->letter, o->value ? ":" : "");
    }
}

/* Continues a line that has reached `column`, wrapping `text` to the right of HELP_COLUMN. */
static void print_wrapped(int column, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > SCREEN_COLUMNS) column = printf("\n") - 1;
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_help(const parser *p)
{
    const char *description = p->usage->description;
    int length = (int)strlen(description);
    if (description[length - 1] == '\n') length--;
    printf("Usage: %s %s %s\n\n%.*s\n\n", program_invocation_short_name, p->usage->command,
           p->usage->synopsis, length, description);
    for (size_t i = 0; i < p->n_entries; i++) {
        const kiln_option *o = p->entries[i].option;
        int column = o->letter ? printf("  -%c,", o->letter) : printf("%*s", o->name ? 5 : 1, "");
        if (o->name) column += printf(" --%s", o->name);
        if (o->value) column += printf(" %s", o->value);
        print_wrapped(column, o->help);
    }
}

static struct entry *find_entry(parser *p, int code)
{
    for (size_t i = 0; i < p->n_entries; i++)
        if (p->entries[i].code == code) return &p->entries[i];
    return nullptr;
}

static void take(parser *p, int code, const char *text)
{
    struct entry *entry = find_entry(p, code);
    if (!entry || (code == OPERAND && entry->given))
        kiln_cli_usage_error(p->usage->command, "unexpected argument '%s'", text);
    const kiln_option *o = entry->option;
    const char *expected = o->parse(entry->field, text);
    if (expected)
        kiln_cli_usage_error(p->usage->command, "%s%s takes %s, not '%s'", o->name ? "--" : "",
                             o->name ? o->name : o->value, expected, text);
    entry->given = true;
}

void kiln_cli_parse(const kiln_usage *usage, int argc, char **argv)
{
    static const kiln_option help_option[] = {
        {.name = "help", .letter = 'h', .help = "print this text", .parse = kiln_parse_flag}, {}};
    bool help = false;
    parser p = {.usage = usage,
                .letters = "-:"}; /* operands come in order; errors are ours to print */
    for (size_t i = 0; i < KILN_COUNT(usage->groups); i++)
        add_group(&p, usage->groups[i].options, usage->groups[i].fields);
    add_group(&p, help_option, &help);

    for (int code, at = 1;
         !help && (code = getopt_long(argc, argv, p.letters, p.names, nullptr)) != -1;
         at = optind) {
        if (code == ':') kiln_cli_usage_error(usage->command, "%s needs a value", argv[at]);
        if (code == '?' && find_entry(&p, optopt))
            kiln_cli_usage_error(usage->command, "'%s' takes no value", argv[at]);
        if (code == '?') kiln_cli_usage_error(usage->command, "unknown option '%s'", argv[at]);
        take(&p, code, optarg);
    }
    if (help) {
        print_help(&p);
        exit(KILN_EXIT_OK);
    }
    for (int i = optind; i < argc; i++) take(&p, OPERAND, argv[i]); /* those after "--" */

    for (size_t i = 0; i < p.n_entries; i++) {
        const kiln_option *o = p.entries[i].option;
        if (o->required && !p.entries[i].given)
            kiln_cli_usage_error(usage->command, "%s%s is required", o->name ? "--" : "",
                                 o->name ? o->name : o->value);
    }
}
