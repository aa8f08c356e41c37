/* How busy the cards were in a run, and what they waited for when they were not. */
#pragma once

#include "waterfall/log.h"

typedef enum {
    KILN_WF_NO_WORK,   /* no witness was being made */
    KILN_WF_WITNESS,   /* one was, and the card's next was not ready */
    KILN_WF_HAND_OVER, /* the next was ready, and had not reached the card */
    KILN_WF_N_CAUSES
} kiln_wf_cause;

const char *kiln_wf_cause_name(kiln_wf_cause cause);

/* A time between two spans in which a card held nothing. */
typedef struct {
    int64_t begin_ms, end_ms;
    const kiln_wf_span *next; /* which ends it */
    kiln_wf_cause cause;      /* of most of it */
} kiln_wf_gap;

typedef struct {
    unsigned number;
    const kiln_wf_span *spans;
    const kiln_wf_gap *gaps; /* in order */
    size_t n_spans, n_gaps;
    int64_t window_ms, busy_ms; /* from its first span to its last; and the part that they cover */
} kiln_wf_card;

/* A worker's batches by CUDA events. The three sums make the time from its first kernel to its
 * last, so the gap before its first batch is left out. */
typedef struct {
    unsigned worker;
    size_t n_batches;
    int64_t kernels_ms, stalls_ms, gaps_ms;
} kiln_wf_kernels;

typedef enum {
    KILN_WF_UNDECIDED, /* nothing ended on a card */
    KILN_WF_CARD_BOUND,
    KILN_WF_WITNESS_BOUND,
    KILN_WF_HAND_OVER_BOUND,
    KILN_WF_STALL_BOUND, /* the card holds work and runs no kernel */
    KILN_WF_UNDERLOADED
} kiln_wf_verdict;

#define KILN_WF_N_LARGEST 5

/* The longest few of a list, longest first. */
typedef struct {
    struct kiln_wf_place {
        size_t index;
        int64_t ms;
    } places[KILN_WF_N_LARGEST];
    size_t count;
} kiln_wf_ranking;

typedef struct {
    const kiln_wf_run *run;
    kiln_wf_card *cards;
    kiln_wf_gap *gaps;
    kiln_wf_kernels *kernels;
    size_t n_cards, n_gaps, n_kernels;
    int64_t idle_ms[KILN_WF_N_CAUSES]; /* over all cards */

    kiln_wf_ranking largest;           /* of `gaps` */
    kiln_wf_ranking largest_by_events; /* of the run's batches, by the gap before each */

    /* A card's going on to another job, and the idle time between the two. */
    struct {
        size_t count, n_seamless;
        int64_t total_ms, longest_ms;
    } transitions;

    double busy_share; /* by CUDA events if the log has them, and otherwise by spans */
    kiln_wf_verdict verdict;
} kiln_wf_analysis;

/* `run` must outlive *out, which the caller frees whatever the outcome. KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_wf_analyse(kiln_wf_analysis *out, const kiln_wf_run *run,
                                          kiln_err *err);
void kiln_wf_analysis_free(kiln_wf_analysis *analysis);

/* `part` of `whole` from 0 to 1, and 1 if `whole` is 0. */
double kiln_wf_share(int64_t part, int64_t whole);
