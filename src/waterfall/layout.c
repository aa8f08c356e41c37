#include "waterfall/layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

size_t kiln_wf_row_of(const kiln_wf_rows *rows, uint32_t job)
{
    size_t row = 0;
    while (row < rows->count && rows->jobs[row] != job) row++;
    return row;
}

kiln_wf_rows kiln_wf_rows_of(const kiln_wf_run *run, size_t limit)
{
    kiln_wf_rows rows = {};
    for (size_t i = 0; i < run->n_spans && rows.count < limit; i++)
        if (kiln_wf_row_of(&rows, run->spans[i].job) == rows.count)
            rows.jobs[rows.count++] = run->spans[i].job;
    return rows;
}

double kiln_wf_position(const kiln_wf_run *run, int64_t at_ms, double width)
{
    double share = kiln_wf_share(at_ms - run->begin_ms, run->end_ms - run->begin_ms);
    return width * fmin(1, fmax(0, share));
}

kiln_wf_ticks kiln_wf_ticks_of(const kiln_wf_run *run, unsigned most)
{
    int64_t step_ms = 1; /* 1, 2, 5, 10, 20, ... */
    for (int i = 0; step_ms <= (run->end_ms - run->begin_ms) / most; i++)
        step_ms = i % 3 == 1 ? step_ms / 2 * 5 : step_ms * 2;
    return (kiln_wf_ticks){(run->begin_ms + step_ms - 1) / step_ms * step_ms, step_ms};
}

kiln_wf_words kiln_wf_label(const char *id, size_t room)
{
    kiln_wf_words words;
    size_t length = strlen(id);
    bool fits = length <= room;
    snprintf(words.text, sizeof words.text, "%s%s", fits ? "" : "..",
             fits ? id : id + length - room + 2);
    return words;
}

kiln_wf_words kiln_wf_time(int64_t ms)
{
    kiln_wf_words words;
    if (ms < 1000)
        snprintf(words.text, sizeof words.text, "%" PRId64 " ms", ms);
    else
        snprintf(words.text, sizeof words.text, "%.2f s", (double)ms / 1000);
    return words;
}

const char *kiln_wf_verdict_name(kiln_wf_verdict verdict)
{
    static const char *const names[] = {"none",           "GPU-bound",   "witness-bound",
                                        "dispatch-bound", "stall-bound", "underloaded"};
    return names[verdict];
}
