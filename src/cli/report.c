#include "cli/cli.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define TERMINAL_PERIOD_S 0.25
#define LOG_PERIOD_S 10.0

static bool line_is_drawn;

void kiln_cli_progress_end(void)
{
    if (line_is_drawn) fputs("\r\033[K", stderr);
    line_is_drawn = false;
}

void kiln_cli_note(const char *format, ...)
{
    kiln_err line;
    va_list args;
    va_start(args, format);
    kiln_err_vset(&line, format, args);
    va_end(args);
    kiln_cli_progress_end();
    fprintf(stderr, "kiln: %s\n", line.message);
}

int kiln_cli_finish(kiln_status status, const kiln_err *err)
{
    kiln_cli_progress_end();
    if (status == KILN_OK) return KILN_EXIT_OK;
    fflush(stdout);
    kiln_cli_note("%s", err->message);
    return KILN_EXIT_FAILED;
}

static bool show_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    static double started_s, shown_s;
    static bool terminal;
    const char *subject = context;
    double now_s = kiln_clock_s();
    if (started_s == 0) {
        started_s = shown_s = now_s;
        terminal = isatty(STDERR_FILENO);
    }
    if (now_s - shown_s >= (terminal ? TERMINAL_PERIOD_S : LOG_PERIOD_S)) {
        shown_s = now_s;
        kiln_cli_progress_end();
        fprintf(stderr, "kiln: %s%s%s: %.0f%%, %.0f s so far%s", subject ? subject : "",
                subject ? ": " : "", stage, total ? 100.0 * (double)done / (double)total : 0.0,
                now_s - started_s, terminal ? "" : "\n");
        line_is_drawn = terminal;
    }
    return !kiln_cli_interrupted();
}

const kiln_progress kiln_cli_progress = {show_progress, nullptr};

kiln_progress kiln_cli_progress_of(const char *subject)
{
    return (kiln_progress){show_progress, (void *)subject};
}

kiln_lap kiln_cli_lap(kiln_lap *since)
{
    kiln_lap then = *since;
    *since = (kiln_lap){kiln_clock_s(), kiln_cpu_clock_s()};
    return (kiln_lap){since->wall_s - then.wall_s, since->cpu_s - then.cpu_s};
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void kiln_cli_sort_times(double *seconds, size_t n)
{
    if (n > 0) qsort(seconds, n, sizeof *seconds, ascending);
}

uint64_t kiln_cli_peak_memory_bytes(void)
{
    struct rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss << 10;
}
