/* What the drawings and the report share: rows, the time axis, and words for times and verdicts. */
#pragma once

#include "waterfall/analysis.h"

#define KILN_WF_MAX_ROWS 100

/* The jobs that get a row: those whose work begins first. */
typedef struct {
    uint32_t jobs[KILN_WF_MAX_ROWS];
    size_t count;
} kiln_wf_rows;

/* `limit` is at most KILN_WF_MAX_ROWS. */
kiln_wf_rows kiln_wf_rows_of(const kiln_wf_run *run, size_t limit);

/* The job's row, or rows->count if it has none. */
size_t kiln_wf_row_of(const kiln_wf_rows *rows, uint32_t job);

/* Where a time lies on an axis that gives the run `width`. Times outside it go to its ends. */
double kiln_wf_position(const kiln_wf_run *run, int64_t at_ms, double width);

typedef struct {
    int64_t first_ms, step_ms;
} kiln_wf_ticks;

/* At most `most` round times within the run. */
kiln_wf_ticks kiln_wf_ticks_of(const kiln_wf_run *run, unsigned most);

/* The text lasts to the end of the expression that makes the call. */
typedef struct {
    char text[32];
} kiln_wf_words;

kiln_wf_words kiln_wf_time(int64_t ms); /* "850 ms" or "12.34 s" */

/* An id of over `room` characters becomes ".." and its end, where ids most often differ. */
kiln_wf_words kiln_wf_label(const char *id, size_t room);

/* "witness-bound" */
const char *kiln_wf_verdict_name(kiln_wf_verdict verdict);
