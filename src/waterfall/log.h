/* A daemon's log as spans of time: what was being made on the host, and what was on each card. */
#pragma once

#include "base/status.h"
#include "waterfall/line.h"

#include <stddef.h>

/* One partition's witness being made, or its time on a card. */
typedef struct {
    int64_t begin_ms, end_ms;
    int64_t ready_ms;  /* on a card: when its witness was finished, or KILN_WF_ABSENT */
    uint32_t job;      /* an index into the run's jobs */
    int32_t partition; /* KILN_WF_ABSENT for PoSt */
    uint8_t worker, card;
    bool on_card;
} kiln_wf_span;

/* A batch's times by CUDA events. */
typedef struct {
    int64_t at_ms; /* of the event before it in the log */
    int64_t kernels_ms, stalls_ms, gap_ms;
    uint8_t worker;
} kiln_wf_batch;

/* From one start of the daemon to the next. */
typedef struct {
    size_t number;            /* in the log, from 1 */
    int64_t begin_ms, end_ms; /* of the spans, of which there is at least one */
    char **jobs;              /* ids in printable ASCII, in order of appearance */
    kiln_wf_span *spans;      /* witnesses by their beginning, then each card's likewise */
    kiln_wf_batch *batches;   /* in order */
    size_t n_jobs, n_spans, n_witnesses, n_batches;
    size_t n_unfinished; /* spans that began and never ended, and are left out */
    bool cards_assumed;  /* nothing said which card a worker is on, so cuzk's default was taken */
} kiln_wf_run;

typedef struct {
    kiln_wf_run *runs;
    size_t n_runs;
    size_t n_damaged; /* TIMELINE lines that could not be read */
} kiln_wf_log;

/* A zeroed one reads everything. */
typedef struct {
    uint32_t workers_per_card; /* 0 to go by the log */
    uint32_t run;              /* keep only the run of this number */
    double from_s, to_s;       /* keep only the spans that reach into this time; 0 for no limit */
} kiln_wf_selection;

/* Reads to the end of `file`. `name` is for messages. The caller frees *log, whatever the outcome.
 * KILN_EINPUT if no span is selected, KILN_EIO or KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_wf_log_read(kiln_wf_log *log, FILE *file, const char *name,
                                           const kiln_wf_selection *selection, kiln_err *err);
void kiln_wf_log_free(kiln_wf_log *log);
