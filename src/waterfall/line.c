#include "waterfall/line.h"

#include "base/util.h"

#include <ctype.h>
#include <string.h>

#define NUMBER_LIMIT INT64_C(1000000000000)

typedef enum { NO_LINE, WHOLE, CUT_SHORT } ending;

/* Drops colours, carriage returns and the zeros that rotation leaves, and writes other bytes that
 * are not printable ASCII as %NN, as kiln's own log does. */
static ending read_text(char *text, size_t room, FILE *file)
{
    size_t n = 0;
    bool in_colour = false, fits = true;
    int c;
    while ((c = getc_unlocked(file)) != EOF && c != '\n') {
        if (in_colour || c == '\x1b')
            in_colour = !isalpha(c);
        else if (n + sizeof "%ff" > room)
            fits = false;
        else if (c >= ' ' && c <= '~')
            text[n++] = (char)c;
        else if (c != '\r' && c != '\0')
            n += (size_t)sprintf(text + n, "%%%02x", c);
    }
    text[n] = '\0';
    if (c == EOF && n == 0) return NO_LINE;
    return c == '\n' && fits ? WHOLE : CUT_SHORT;
}

/* What follows `prefix`, or null if `text` does not begin with it. */
static char *after(char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : nullptr;
}

/* The digits at `text`, if they make a number below `limit` and a separator follows. */
static int64_t number_at(const char *text, int64_t limit)
{
    int64_t value = 0;
    const char *c = text;
    for (; *c >= '0' && *c <= '9' && value < limit; c++) value = 10 * value + (*c - '0');
    return c > text && value < limit && strchr(", ", *c) ? value : KILN_WF_ABSENT;
}

/* `key` ends in '='. */
static int64_t field(const char *fields, const char *key, int64_t limit)
{
    for (const char *at = fields; (at = strstr(at, key)); at++)
        if (at == fields || at[-1] == ',' || at[-1] == ' ')
            return number_at(at + strlen(key), limit);
    return KILN_WF_ABSENT;
}

static kiln_wf_line_type event_named(const char *name)
{
    static const struct {
        const char *name;
        kiln_wf_line_type type;
    } events[] = {{"SYNTH_START", KILN_WF_SYNTH_START}, {"SYNTH_END", KILN_WF_SYNTH_END},
                  {"GPU_QUEUE", KILN_WF_GPU_QUEUE},     {"CHAN_SEND", KILN_WF_GPU_QUEUE},
                  {"GPU_PICKUP", KILN_WF_GPU_PICKUP},   {"GPU_START", KILN_WF_GPU_START},
                  {"GPU_END", KILN_WF_GPU_END}};
    for (size_t i = 0; i < KILN_COUNT(events); i++)
        if (strcmp(name, events[i].name) == 0) return events[i].type;
    return KILN_WF_OTHER;
}

/* Ends the job id and returns the detail. cuzk leaves commas in ids as they are, so the detail is
 * taken to begin at the first of the last fields that look like detail. */
static const char *split_detail(char *job)
{
    char *detail = job + strlen(job), *end = detail;
    for (char *comma; (comma = memrchr(job, ',', (size_t)(detail - job))); detail = comma) {
        bool is_detail = memchr(comma, '=', (size_t)(detail - comma)) || detail == end;
        if (!is_detail) break;
    }
    if (detail == end) return end;
    *detail = '\0';
    return detail + 1;
}

static kiln_wf_line_type parse_event(kiln_wf_line *line, char *rest, ending end)
{
    line->at_ms = number_at(strsep(&rest, ","), NUMBER_LIMIT);
    const char *name = strsep(&rest, ",");
    if (line->at_ms < 0 || !rest) return KILN_WF_DAMAGED;
    kiln_wf_line_type type = event_named(name);
    const char *detail = split_detail(rest);
    const char *duration = type == KILN_WF_GPU_END ? "gpu_ms=" : "synth_ms=";
    line->job = rest;
    line->partition = field(detail, "partition=", UINT16_MAX);
    line->worker = field(detail, "worker=", KILN_WF_MAX_WORKERS);
    line->card = field(detail, "gpu=", KILN_WF_MAX_WORKERS);
    line->duration_ms = end == WHOLE ? field(detail, duration, NUMBER_LIMIT) : KILN_WF_ABSENT;

    /* The duration comes last, so a line that has reached it has lost nothing else. */
    if (end == CUT_SHORT && !strstr(detail, duration)) return KILN_WF_DAMAGED;
    bool needs_worker = type == KILN_WF_GPU_START || type == KILN_WF_GPU_END;
    return needs_worker && line->worker < 0 ? KILN_WF_DAMAGED : type;
}

static kiln_wf_line_type parse_timing(kiln_wf_line *line, const char *fields, ending end)
{
    line->kernels_ms = field(fields, "kernels_ms=", INT32_MAX);
    line->stalls_ms = field(fields, "stalls_ms=", INT32_MAX);
    line->gap_ms = field(fields, "gap_ms=", NUMBER_LIMIT);
    line->worker = field(fields, "worker=", KILN_WF_MAX_WORKERS);
    if (line->worker < 0) line->worker = field(fields, "gpu_tid=", KILN_WF_MAX_WORKERS);
    if (line->worker < 0) line->worker = 0;
    bool complete = line->kernels_ms >= 0 && line->stalls_ms >= 0 && line->gap_ms >= 0;
    return complete && end == WHOLE ? KILN_WF_BATCH : KILN_WF_OTHER;
}

/* `text` follows a level. Only its first words count, since the rest may quote a request. */
static kiln_wf_line_type parse_message(kiln_wf_line *line, char *text)
{
    char *in_json = after(text, "\",\"message\":\"");
    text = in_json ? in_json : text + strspn(text, " ");
    /* cuzk says the same, but after the name of a module. */
    if (after(text, "cuzk-daemon ready, serving on ")) return KILN_WF_KILN_START;
    size_t word = strcspn(text, " ");
    if (after(text, "cuzk") && text[word - 1] == ':' && text[word]) text += word + 1;

    if (after(text, "cuzk-daemon starting")) return KILN_WF_CUZK_START;
    if (!after(text, "pipeline GPU worker started")) return KILN_WF_OTHER;
    line->worker = field(text, "worker_id=", KILN_WF_MAX_WORKERS);
    line->card = field(text, "gpu=", KILN_WF_MAX_WORKERS);
    return line->worker >= 0 && line->card >= 0 ? KILN_WF_WORKER_CARD : KILN_WF_OTHER;
}

/* A journal may have put anything in front of a line. Whichever mark comes first says what the line
 * is, so a message that quotes an event is still a message. */
static kiln_wf_line_type parse(kiln_wf_line *line, ending end)
{
    static const char *const levels[] = {"ERROR", "WARN", "INFO", "DEBUG", "TRACE"};
    for (char *at = line->text; (at = strpbrk(at, "CDEITW")); at++) {
        char *event = after(at, "TIMELINE,"), *timing = after(at, "CUZK_TIMING: ");
        if (event) return parse_event(line, event, end);
        if (timing) return parse_timing(line, timing, end);
        for (size_t i = 0; i < KILN_COUNT(levels); i++) {
            char *message = after(at, levels[i]);
            if (message && strchr(" \"", *message)) return parse_message(line, message);
        }
    }
    return KILN_WF_OTHER;
}

bool kiln_wf_line_read(kiln_wf_line *line, FILE *file)
{
    ending end = read_text(line->text, sizeof line->text, file);
    if (end == NO_LINE) return false;
    line->type = parse(line, end);
    return true;
}
