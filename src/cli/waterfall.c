/* kiln waterfall: draws a daemon's log and explains the cards' idle time. */
#include "cli/cli.h"

#include "base/text.h"
#include "base/util.h"
#include "waterfall/draw.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct {
    const char *log, *svg, *perfetto;
    uint32_t columns;
    kiln_wf_selection selection;
} arguments;

typedef struct {
    kiln_wf_analysis *runs;
    size_t count;
} analyses;

static const kiln_option options[] = {
    {KILN_OPTION(nullptr, "LOG", kiln_parse_text, arguments, log,
                 "the daemon's standard error, or - to read it from a pipe"),
     .required = true},
    {KILN_OPTION("svg", "FILE", kiln_parse_text, arguments, svg, "also draw it as an SVG image")},
    {KILN_OPTION("perfetto", "FILE", kiln_parse_text, arguments, perfetto,
                 "also write a trace for ui.perfetto.dev")},
    {KILN_OPTION("run", "N", kiln_parse_count, arguments, selection.run,
                 "show only the daemon's Nth run in the log")},
    {KILN_OPTION("from", "TIME", kiln_parse_duration, arguments, selection.from_s,
                 "leave out work that ends before this time, such as 90s")},
    {KILN_OPTION("to", "TIME", kiln_parse_duration, arguments, selection.to_s,
                 "leave out work that begins after this time")},
    {KILN_OPTION("workers-per-card", "N", kiln_parse_count, arguments, selection.workers_per_card,
                 "for a log that does not say which card each worker is on")},
    {KILN_OPTION("width", "N", kiln_parse_count, arguments, columns,
                 "columns to draw in, from 60 to 400 (default: the terminal's)")},
    {},
};

static kiln_status read_log(kiln_wf_log *log, const arguments *args, kiln_err *err)
{
    if (strcmp(args->log, "-") == 0)
        return kiln_wf_log_read(log, stdin, "standard input", &args->selection, err);
    FILE *file = fopen(args->log, "re");
    if (!file) return kiln_fail(err, KILN_EIO, "cannot open %s: %s", args->log, strerror(errno));
    kiln_status st = kiln_wf_log_read(log, file, args->log, &args->selection, err);
    fclose(file);
    return st;
}

static kiln_status analyse(analyses *all, const kiln_wf_log *log, kiln_err *err)
{
    all->runs = calloc(log->n_runs, sizeof *all->runs);
    if (!all->runs) return kiln_fail(err, KILN_ENOMEM, "no memory to analyse the log");
    all->count = log->n_runs;
    for (size_t i = 0; i < all->count; i++)
        KILN_TRY(kiln_wf_analyse(&all->runs[i], &log->runs[i], err));
    return KILN_OK;
}

static void print_svg(FILE *file, const void *subject)
{
    const analyses *all = subject;
    kiln_wf_draw_svg(file, all->runs, all->count);
}

static void print_perfetto(FILE *file, const void *subject)
{
    const analyses *all = subject;
    kiln_wf_write_perfetto(file, all->runs, all->count);
}

static kiln_status save(const char *path, kiln_printer *print, const analyses *all, kiln_err *err)
{
    if (!path) return KILN_OK;
    char *text = kiln_text_of(print, all);
    if (!text) return kiln_fail(err, KILN_ENOMEM, "no memory to write %s", path);
    kiln_status st = kiln_cli_write(path, text, strlen(text), err);
    free(text);
    return st;
}

static void show(const analyses *all, unsigned columns)
{
    struct winsize screen;
    bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) == 0;
    if (columns == 0) columns = terminal ? screen.ws_col : 100;
    columns = kiln_min(kiln_max(columns, KILN_WF_MIN_COLUMNS), KILN_WF_MAX_COLUMNS);
    for (size_t i = 0; i < all->count; i++) {
        if (i) putchar('\n');
        kiln_wf_draw_terminal(stdout, &all->runs[i], columns, terminal && !getenv("NO_COLOR"));
        putchar('\n');
        kiln_wf_print_report(stdout, &all->runs[i]);
    }
}

int kiln_cmd_waterfall(int argc, char **argv)
{
    arguments args = {};
    const kiln_usage usage = {
        "waterfall",
        "LOG [--svg FILE] [--perfetto FILE] [OPTIONS]",
        "Draws the TIMELINE events in a log of kiln's or cuzk's. Reports how busy the\n"
        "cards were, their largest idle gaps and what they waited for, the transitions\n"
        "between sectors, and what limits throughput.",
        {{options, &args}},
    };
    kiln_cli_parse(&usage, argc, argv);

    kiln_err err;
    kiln_wf_log log = {};
    analyses all = {};
    kiln_status st = read_log(&log, &args, &err);
    if (log.n_damaged)
        kiln_cli_note("TIMELINE lines skipped as cut short or malformed: %zu", log.n_damaged);
    if (st == KILN_OK) st = analyse(&all, &log, &err);
    if (st == KILN_OK) st = save(args.svg, print_svg, &all, &err);
    if (st == KILN_OK) st = save(args.perfetto, print_perfetto, &all, &err);
    if (st == KILN_OK) show(&all, args.columns);
    for (size_t i = 0; i < all.count; i++) kiln_wf_analysis_free(&all.runs[i]);
    free(all.runs);
    kiln_wf_log_free(&log);
    return kiln_cli_finish(st, &err);
}
