/* Reads a log of kiln's or cuzk's, a line at a time, and picks out what the waterfall uses. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define KILN_WF_MAX_WORKERS 256
#define KILN_WF_ABSENT INT64_C(-1)

typedef enum {
    KILN_WF_OTHER,   /* of no use here */
    KILN_WF_DAMAGED, /* a TIMELINE line that is cut short or malformed */
    KILN_WF_SYNTH_START,
    KILN_WF_SYNTH_END,
    KILN_WF_GPU_QUEUE,
    KILN_WF_GPU_PICKUP,
    KILN_WF_GPU_START,
    KILN_WF_GPU_END,
    KILN_WF_BATCH,       /* a batch's times by CUDA events */
    KILN_WF_WORKER_CARD, /* cuzk says which card a worker is on */
    KILN_WF_CUZK_START,
    KILN_WF_KILN_START
} kiln_wf_line_type;

/* A number that the line lacks is KILN_WF_ABSENT. Others are below 10^12, and workers and cards
 * below KILN_WF_MAX_WORKERS. */
typedef struct {
    kiln_wf_line_type type;
    const char *job; /* printable ASCII, within `text` */
    int64_t at_ms, partition, worker, card, duration_ms;
    int64_t kernels_ms, stalls_ms, gap_ms;
    char text[4096];
} kiln_wf_line;

/* False at the end of the file, or when it cannot be read. */
bool kiln_wf_line_read(kiln_wf_line *line, FILE *file);
