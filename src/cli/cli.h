/* What commands share: options, reporting, progress and the choice of back end.
 *
 * A command is a function in a file of its own and a row of the table in main.c. It gets the
 * arguments from its last word on, and returns the exit status. */
#pragma once

#include "groth16/backend.h"

#include <stddef.h>
#include <stdio.h>

enum { KILN_EXIT_OK, KILN_EXIT_FAILED, KILN_EXIT_USAGE };

int kiln_cmd_daemon(int argc, char **argv);
int kiln_cmd_worker(int argc, char **argv);
int kiln_cmd_doctor(int argc, char **argv);
int kiln_cmd_prove(int argc, char **argv);
int kiln_cmd_verify(int argc, char **argv);
int kiln_cmd_check(int argc, char **argv);
int kiln_cmd_circuit(int argc, char **argv);
int kiln_cmd_fixture(int argc, char **argv);
int kiln_cmd_params_fetch(int argc, char **argv);
int kiln_cmd_params_verify(int argc, char **argv);
int kiln_cmd_params_dev(int argc, char **argv);
int kiln_cmd_params_prepare(int argc, char **argv);
int kiln_cmd_status(int argc, char **argv);
int kiln_cmd_metrics(int argc, char **argv);
int kiln_cmd_preload(int argc, char **argv);
int kiln_cmd_evict(int argc, char **argv);
int kiln_cmd_bench_single(int argc, char **argv);
int kiln_cmd_bench_batch(int argc, char **argv);
int kiln_cmd_bench_stress(int argc, char **argv);
int kiln_cmd_bench_synth(int argc, char **argv);
int kiln_cmd_bench_kernels(int argc, char **argv);
int kiln_cmd_waterfall(int argc, char **argv);

/* Options (options.c) */

/* Stores an option's value at `field`. Returns null, or else what the value should have been, such
 * as "a whole number". */
typedef const char *kiln_parser(void *field, const char *text);

typedef struct {
    uint64_t value;
    bool given;
} kiln_optional;

kiln_parser kiln_parse_flag;     /* bool; for an option with no value */
kiln_parser kiln_parse_text;     /* const char *, not empty */
kiln_parser kiln_parse_u32;      /* uint32_t */
kiln_parser kiln_parse_count;    /* uint32_t, at least 1 */
kiln_parser kiln_parse_u64;      /* uint64_t */
kiln_parser kiln_parse_optional; /* kiln_optional */
kiln_parser kiln_parse_size;     /* uint64_t bytes, from the likes of 4096, 24GiB or 1.5GB */
kiln_parser kiln_parse_duration; /* double seconds, from the likes of 90, 30s or 5m */

/* A table of options ends with a zeroed one. */
typedef struct {
    const char *name;  /* without the dashes; null for the operand, the argument with no name */
    const char *value; /* what --help calls the value; null if the option takes none */
    const char *help;
    kiln_parser *parse;
    size_t offset; /* of the field, in the struct that the table fills */
    char letter;   /* the short form, or 0 */
    bool required;
} kiln_option;

/* The leading members of a kiln_option that fills `field` of the struct `type`. */
#define KILN_OPTION(name_, value_, parser, type, field, help_)                                     \
    .name = (name_), .value = (value_), .help = (help_), .parse = (parser),                        \
    .offset = offsetof(type, field)

typedef struct {
    const char *command;     /* "bench kernels" */
    const char *synopsis;    /* what follows the command on the usage line */
    const char *description; /* lines of at most 80 columns */
    struct {
        const kiln_option *options;
        void *fields; /* holds the defaults on entry */
    } groups[4];
} kiln_usage;

/* Fills the groups' fields. Where an option is repeated, its parser sees each value in turn. Ends
 * the process after --help or a mistake, so call it before acquiring anything. */
void kiln_cli_parse(const kiln_usage *usage, int argc, char **argv);

/* Reports wrong usage that no single option shows, and ends the process. `command` is as in
 * kiln_usage, or "" for the program itself. */
[[noreturn, gnu::format(printf, 2, 3)]]
void kiln_cli_usage_error(const char *command, const char *format, ...);

/* Reporting (report.c) */

/* Prints one line on standard error, after "kiln: ". Control characters become '?'. */
[[gnu::format(printf, 1, 2)]]
void kiln_cli_note(const char *format, ...);

/* The exit status for a command's outcome. Prints `err` if it failed. */
int kiln_cli_finish(kiln_status status, const kiln_err *err);

/* Shows progress on standard error: a line that is redrawn on a terminal, and elsewhere a new line
 * every ten seconds. It cancels the work when a held signal has arrived. */
extern const kiln_progress kiln_cli_progress;

/* Likewise, with `subject` before each stage's name. */
kiln_progress kiln_cli_progress_of(const char *subject);

/* Erases the terminal's progress line. Call it before printing by other means than the above. */
void kiln_cli_progress_end(void);

typedef struct {
    double wall_s, cpu_s;
} kiln_lap;

/* The time since *since, which then becomes now. Start with a zeroed one and ignore the result. */
kiln_lap kiln_cli_lap(kiln_lap *since);

/* The shortest first. With n = 0, `seconds` may be null. */
void kiln_cli_sort_times(double *seconds, size_t n);

/* The most memory that this process has had resident. */
uint64_t kiln_cli_peak_memory_bytes(void);

/* Signals (signals.c) */

/* Between these calls SIGINT, SIGTERM and SIGHUP are only noted, so that work which has temporary
 * files can remove them. Releasing ends the process by the signal that arrived, if any did. */
void kiln_cli_hold_signals(void);
void kiln_cli_release_signals(void);
bool kiln_cli_interrupted(void);

/* Output files (output.c) */

/* Fails now, before any long work, if kiln_cli_write() could not create the file. */
[[nodiscard]] kiln_status kiln_cli_check_writable(const char *path, kiln_err *err);

/* Writes the whole file or nothing, even when a signal arrives. */
[[nodiscard]] kiln_status kiln_cli_write(const char *path, const void *data, size_t size,
                                         kiln_err *err);

/* Back ends (backend.c) */

typedef enum { KILN_BACKEND_ANY, KILN_BACKEND_CUDA, KILN_BACKEND_CPU } kiln_backend_choice;

typedef struct {
    kiln_backend_choice backend;
    kiln_optional device;
    uint64_t vram_limit_bytes;
} kiln_backend_args;

/* --backend, --device and --vram-limit. Zeroed arguments are the default. */
extern const kiln_option kiln_backend_arg_options[];

/* Opens the back end that was asked for. Otherwise tries the card, and failing that says why and
 * opens the CPU. The caller closes *out through its ops. */
[[nodiscard]] kiln_status kiln_cli_backend_open(kiln_backend **out, const kiln_backend_args *args,
                                                kiln_err *err);
