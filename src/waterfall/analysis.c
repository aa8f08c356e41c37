#include "waterfall/analysis.h"

#include "base/util.h"

#include <stdlib.h>

#define CARD_BOUND_SHARE 0.95

/* At each witness span, of it and those before it: the latest end, and the time that they cover. */
typedef struct {
    int64_t reached_ms, covered_ms;
} coverage;

typedef struct {
    kiln_wf_analysis *out;
    coverage *witnesses;
    uint16_t *last_card_plus_one; /* by job */
} analyser;

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

const char *kiln_wf_cause_name(kiln_wf_cause cause)
{
    static const char *const names[] = {"no work", "witness", "hand-over"};
    return names[cause];
}

double kiln_wf_share(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 1;
}

/* Spans must come in order of their beginning. */
static coverage cover(coverage c, const kiln_wf_span *span)
{
    int64_t reached_ms = later(c.reached_ms, span->end_ms);
    return (coverage){reached_ms, c.covered_ms + reached_ms - later(c.reached_ms, span->begin_ms)};
}

/* For how much of the time before `at_ms` some witness was being made. */
static int64_t witness_time_before(const analyser *a, int64_t at_ms)
{
    const kiln_wf_run *run = a->out->run;
    size_t low = 0, high = run->n_witnesses;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (run->spans[middle].begin_ms <= at_ms)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0) return 0;
    return a->witnesses[low - 1].covered_ms - later(0, a->witnesses[low - 1].reached_ms - at_ms);
}

static void add_gap(const analyser *a, int64_t begin_ms, const kiln_wf_span *next)
{
    int64_t end_ms = next->begin_ms, ready_ms = later(begin_ms, next->ready_ms);
    if (next->ready_ms < 0 || ready_ms > end_ms) ready_ms = end_ms;
    int64_t parts_ms[KILN_WF_N_CAUSES];
    parts_ms[KILN_WF_HAND_OVER] = end_ms - ready_ms;
    parts_ms[KILN_WF_WITNESS] = witness_time_before(a, ready_ms) - witness_time_before(a, begin_ms);
    parts_ms[KILN_WF_NO_WORK] = ready_ms - begin_ms - parts_ms[KILN_WF_WITNESS];

    kiln_wf_gap *gap = &a->out->gaps[a->out->n_gaps++];
    *gap = (kiln_wf_gap){begin_ms, end_ms, next, KILN_WF_NO_WORK};
    for (kiln_wf_cause c = 0; c < KILN_WF_N_CAUSES; c++) {
        a->out->idle_ms[c] += parts_ms[c];
        if (parts_ms[c] > parts_ms[gap->cause]) gap->cause = c;
    }
}

static void add_transition(kiln_wf_analysis *out, int64_t idle_ms)
{
    out->transitions.count++;
    out->transitions.n_seamless += idle_ms == 0;
    out->transitions.total_ms += idle_ms;
    out->transitions.longest_ms = later(out->transitions.longest_ms, idle_ms);
}

/* Takes the spans of one card, from `first` on, and returns the one after them. */
static const kiln_wf_span *add_card(const analyser *a, const kiln_wf_span *first,
                                    const kiln_wf_span *end)
{
    kiln_wf_analysis *out = a->out;
    size_t first_gap = out->n_gaps;
    coverage busy = {first->begin_ms, 0};
    const kiln_wf_span *s = first;
    for (; s < end && s->card == first->card; s++) {
        int64_t idle_ms = later(0, s->begin_ms - busy.reached_ms);
        if (idle_ms) add_gap(a, busy.reached_ms, s);
        /* Jobs whose partitions take turns on a busy card change over only once. */
        bool is_new = a->last_card_plus_one[s->job] != s->card + 1;
        if (s > first && s->job != s[-1].job && (is_new || idle_ms)) add_transition(out, idle_ms);
        a->last_card_plus_one[s->job] = s->card + 1;
        busy = cover(busy, s);
    }
    out->cards[out->n_cards++] = (kiln_wf_card){
        .number = first->card,
        .spans = first,
        .n_spans = (size_t)(s - first),
        .gaps = out->gaps + first_gap,
        .n_gaps = out->n_gaps - first_gap,
        .window_ms = busy.reached_ms - first->begin_ms,
        .busy_ms = busy.covered_ms,
    };
    return s;
}

static void rank(kiln_wf_ranking *ranking, size_t index, int64_t ms)
{
    size_t at = ranking->count;
    if (ranking->count < KILN_WF_N_LARGEST) ranking->count++;
    for (; at > 0 && ranking->places[at - 1].ms < ms; at--)
        if (at < KILN_WF_N_LARGEST) ranking->places[at] = ranking->places[at - 1];
    if (at < KILN_WF_N_LARGEST) ranking->places[at] = (struct kiln_wf_place){index, ms};
}

static void add_batch(kiln_wf_analysis *out, size_t index)
{
    const kiln_wf_batch *batch = &out->run->batches[index];
    kiln_wf_kernels *k = out->kernels;
    while (k < out->kernels + out->n_kernels && k->worker != batch->worker) k++;
    if (k == out->kernels + out->n_kernels) {
        out->n_kernels++;
        *k = (kiln_wf_kernels){.worker = batch->worker};
    } else {
        k->gaps_ms += batch->gap_ms;
        rank(&out->largest_by_events, index, batch->gap_ms);
    }
    k->n_batches++;
    k->kernels_ms += batch->kernels_ms;
    k->stalls_ms += batch->stalls_ms;
}

static void judge(kiln_wf_analysis *out)
{
    int64_t busy_ms = 0, idle_ms = 0, kernels_ms = 0, no_kernel_ms = 0;
    for (const kiln_wf_card *c = out->cards; c < out->cards + out->n_cards; c++) {
        busy_ms += c->busy_ms;
        idle_ms += c->window_ms - c->busy_ms;
    }
    for (const kiln_wf_kernels *k = out->kernels; k < out->kernels + out->n_kernels; k++) {
        kernels_ms += k->kernels_ms;
        no_kernel_ms += k->stalls_ms + k->gaps_ms;
    }
    out->busy_share = kernels_ms ? kiln_wf_share(kernels_ms, kernels_ms + no_kernel_ms)
                                 : kiln_wf_share(busy_ms, busy_ms + idle_ms);
    if (out->n_cards == 0) return;
    out->verdict = KILN_WF_CARD_BOUND;
    if (out->busy_share >= CARD_BOUND_SHARE) return;

    const int64_t lost_ms[] = {
        [KILN_WF_WITNESS_BOUND] = out->idle_ms[KILN_WF_WITNESS],
        [KILN_WF_HAND_OVER_BOUND] = out->idle_ms[KILN_WF_HAND_OVER],
        [KILN_WF_STALL_BOUND] = no_kernel_ms - idle_ms,
        [KILN_WF_UNDERLOADED] = out->idle_ms[KILN_WF_NO_WORK],
    };
    for (kiln_wf_verdict v = KILN_WF_WITNESS_BOUND; v <= KILN_WF_UNDERLOADED; v++)
        if (lost_ms[v] > lost_ms[out->verdict]) out->verdict = v;
}

static void analyse(const analyser *a)
{
    kiln_wf_analysis *out = a->out;
    const kiln_wf_run *run = out->run;
    coverage so_far = {};
    for (size_t i = 0; i < run->n_witnesses; i++)
        a->witnesses[i] = so_far = cover(so_far, &run->spans[i]);
    const kiln_wf_span *end = run->spans + run->n_spans;
    for (const kiln_wf_span *s = run->spans + run->n_witnesses; s < end;) s = add_card(a, s, end);
    for (size_t i = 0; i < out->n_gaps; i++)
        rank(&out->largest, i, out->gaps[i].end_ms - out->gaps[i].begin_ms);
    for (size_t i = 0; i < run->n_batches; i++) add_batch(out, i);
    judge(out);
}

kiln_status kiln_wf_analyse(kiln_wf_analysis *out, const kiln_wf_run *run, kiln_err *err)
{
    /* One more than is needed, so that no size is 0. */
    size_t n_on_cards = run->n_spans - run->n_witnesses + 1;
    *out = (kiln_wf_analysis){
        .run = run,
        .cards = calloc(kiln_min(n_on_cards, KILN_WF_MAX_WORKERS), sizeof *out->cards),
        .gaps = calloc(n_on_cards, sizeof *out->gaps),
        .kernels = calloc(kiln_min(run->n_batches + 1, KILN_WF_MAX_WORKERS), sizeof *out->kernels),
    };
    analyser a = {out, calloc(run->n_witnesses + 1, sizeof *a.witnesses),
                  calloc(run->n_jobs, sizeof *a.last_card_plus_one)};
    bool allocated = out->cards && out->gaps && out->kernels && a.witnesses && a.last_card_plus_one;
    if (allocated) analyse(&a);
    free(a.witnesses);
    free(a.last_card_plus_one);
    return allocated ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory to analyse the log");
}

void kiln_wf_analysis_free(kiln_wf_analysis *analysis)
{
    free(analysis->cards);
    free(analysis->gaps);
    free(analysis->kernels);
    *analysis = (kiln_wf_analysis){};
}
