/* Pairs each event that ends a span with the one that began it. */
#include "waterfall/log.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Threads read the clock before they write, so lines can be a little out of order. */
#define RESTART_MS 2000
#define CUZK_WORKERS_PER_CARD 2

typedef struct {
    char *id;
    uint32_t index;
} job;

typedef enum { MAKING, READY, PROVING } stage;

/* A time that awaits a later event. Ids are reused, so marks with one key are stacked, and the
 * latest is taken first: one that a failure left behind then never spoils a retry's span. */
typedef struct mark {
    uint64_t key;
    int64_t at_ms, ready_ms;
    struct mark *earlier;
} mark;

/* What is known of the run being read. */
typedef struct {
    kiln_wf_run run;
    void *jobs, *marks; /* search trees */
    int64_t latest_ms;
    bool by_kiln;
    uint16_t card_plus_one[KILN_WF_MAX_WORKERS];
} draft;

typedef struct {
    kiln_wf_log *log;
    const kiln_wf_selection *selection;
    size_t n_runs_seen;
    draft draft;
} reader;

/* Functions here that return bool or a pointer fail only for lack of memory. */

/* Makes room for one more item in an array of `n`, whose address is at `array`. */
static bool grow(void *array, size_t n, size_t item_bytes)
{
    if (n & (n - 1)) return true;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, n ? 2 * n : 1, item_bytes);
    if (items) memcpy(array, &items, sizeof items);
    return items;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_jobs(const void *a, const void *b)
{
    return strcmp(((const job *)a)->id, ((const job *)b)->id);
}

static int compare_marks(const void *a, const void *b)
{
    return order((int64_t)((const mark *)a)->key, (int64_t)((const mark *)b)->key);
}

static const job *job_named(draft *d, const char *id)
{
    job **found = tfind(&(job){.id = (char *)id}, &d->jobs, compare_jobs);
    if (found) return *found;
    if (!grow(&d->run.jobs, d->run.n_jobs, sizeof *d->run.jobs)) return nullptr;
    char *copy = d->run.jobs[d->run.n_jobs] = strdup(id);
    if (!copy) return nullptr;
    job *added = malloc(sizeof *added);
    if (added) *added = (job){copy, (uint32_t)d->run.n_jobs};
    d->run.n_jobs++;
    if (added && tsearch(added, &d->jobs, compare_jobs)) return added;
    free(added);
    return nullptr;
}

static uint64_t key_of(const job *j, int64_t partition, int64_t worker, stage s)
{
    return (uint64_t)j->index << 26 | (uint64_t)(partition + 1) << 10 | (uint64_t)worker << 2 | s;
}

static bool push(draft *d, uint64_t key, int64_t at_ms, int64_t ready_ms)
{
    mark *added = malloc(sizeof *added);
    if (!added) return false;
    *added = (mark){key, at_ms, ready_ms, nullptr};
    mark **top = tsearch(added, &d->marks, compare_marks);
    if (!top) {
        free(added);
        return false;
    }
    if (*top != added) added->earlier = *top;
    *top = added;
    return true;
}

/* Both times are absent if there is no such mark. */
static mark pop(draft *d, uint64_t key)
{
    mark taken = {key, KILN_WF_ABSENT, KILN_WF_ABSENT, nullptr};
    mark **top = tfind(&taken, &d->marks, compare_marks);
    if (!top) return taken;
    mark *latest = *top;
    taken = *latest;
    if (latest->earlier)
        *top = latest->earlier;
    else
        tdelete(latest, &d->marks, compare_marks);
    free(latest);
    return taken;
}

static void free_marks(void *top)
{
    for (mark *m = top, *next; m; m = next) {
        next = m->earlier;
        free(m);
    }
}

static bool selected(const kiln_wf_selection *s, int64_t begin_ms, int64_t end_ms)
{
    return (double)end_ms >= 1000 * s->from_s &&
           (s->to_s == 0 || (double)begin_ms < 1000 * s->to_s);
}

static bool end_span(reader *r, const kiln_wf_line *line, const job *j, bool on_card)
{
    kiln_wf_run *run = &r->draft.run;
    int64_t worker = on_card ? line->worker : 0;
    mark start = pop(&r->draft, key_of(j, line->partition, worker, on_card ? PROVING : MAKING));
    if (start.at_ms >= 0)
        run->n_unfinished--;
    else if (line->duration_ms >= 0) /* the log's head is missing */
        start.at_ms = line->at_ms - line->duration_ms;
    if (start.at_ms < 0) return true;
    if (start.at_ms > line->at_ms) start.at_ms = line->at_ms;
    if (!selected(r->selection, start.at_ms, line->at_ms)) return true;
    if (!grow(&run->spans, run->n_spans, sizeof *run->spans)) return false;
    run->spans[run->n_spans++] = (kiln_wf_span){
        .begin_ms = start.at_ms,
        .end_ms = line->at_ms,
        .ready_ms = start.ready_ms,
        .job = j->index,
        .partition = (int32_t)line->partition,
        .worker = (uint8_t)worker,
        .on_card = on_card,
    };
    run->n_witnesses += !on_card;
    return true;
}

static bool begin_on_card(draft *d, const kiln_wf_line *line, const job *j)
{
    /* A WindowPoSt has a partition number only from here on. */
    mark ready = pop(d, key_of(j, line->partition, 0, READY));
    if (ready.at_ms < 0) ready = pop(d, key_of(j, KILN_WF_ABSENT, 0, READY));
    if (line->card >= 0) d->card_plus_one[line->worker] = (uint16_t)(line->card + 1);
    d->run.n_unfinished++;
    return push(d, key_of(j, line->partition, line->worker, PROVING), line->at_ms, ready.at_ms);
}

static bool add_batch(reader *r, const kiln_wf_line *line)
{
    draft *d = &r->draft;
    d->by_kiln = true;
    if (!selected(r->selection, d->latest_ms - line->kernels_ms, d->latest_ms)) return true;
    if (!grow(&d->run.batches, d->run.n_batches, sizeof *d->run.batches)) return false;
    d->run.batches[d->run.n_batches] = (kiln_wf_batch){
        .at_ms = d->latest_ms,
        .kernels_ms = line->kernels_ms,
        .stalls_ms = line->stalls_ms,
        .gap_ms = line->gap_ms,
        .worker = (uint8_t)line->worker,
    };
    d->run.n_batches++;
    return true;
}

static int compare_spans(const void *left, const void *right)
{
    const kiln_wf_span *a = left, *b = right;
    if (a->on_card != b->on_card) return order(a->on_card, b->on_card);
    if (a->card != b->card) return order(a->card, b->card);
    if (a->begin_ms != b->begin_ms) return order(a->begin_ms, b->begin_ms);
    return a->job != b->job ? order(a->job, b->job) : order(a->partition, b->partition);
}

static void arrange(draft *d, uint32_t workers_per_card)
{
    kiln_wf_run *run = &d->run;
    run->begin_ms = INT64_MAX;
    for (kiln_wf_span *s = run->spans; s < run->spans + run->n_spans; s++) {
        if (s->begin_ms < run->begin_ms) run->begin_ms = s->begin_ms;
        if (s->end_ms > run->end_ms) run->end_ms = s->end_ms;
        if (!s->on_card) continue;
        if (workers_per_card) {
            s->card = (uint8_t)(s->worker / workers_per_card);
        } else if (d->card_plus_one[s->worker]) {
            s->card = (uint8_t)(d->card_plus_one[s->worker] - 1);
        } else {
            s->card = d->by_kiln ? s->worker : s->worker / CUZK_WORKERS_PER_CARD;
            run->cards_assumed |= !d->by_kiln && s->worker > 0;
        }
    }
    qsort(run->spans, run->n_spans, sizeof *run->spans, compare_spans);
}

static void free_run(kiln_wf_run *run)
{
    for (size_t i = 0; i < run->n_jobs; i++) free(run->jobs[i]);
    free((void *)run->jobs);
    free(run->spans);
    free(run->batches);
}

/* Keeps the draft's run if it is wanted, and leaves the draft empty. */
static bool end_run(reader *r)
{
    draft *d = &r->draft;
    kiln_wf_log *log = r->log;
    if (d->run.n_jobs) d->run.number = ++r->n_runs_seen;
    bool wanted = d->run.n_spans && (!r->selection->run || r->selection->run == d->run.number);
    bool kept = wanted && grow(&log->runs, log->n_runs, sizeof *log->runs);
    if (kept) {
        arrange(d, r->selection->workers_per_card);
        log->runs[log->n_runs++] = d->run;
    } else {
        free_run(&d->run);
    }
    tdestroy(d->jobs, free);
    tdestroy(d->marks, free_marks);
    *d = (draft){};
    return kept == wanted;
}

static bool take_event(reader *r, const kiln_wf_line *line)
{
    draft *d = &r->draft;
    if (line->at_ms + RESTART_MS < d->latest_ms && !end_run(r)) return false;
    if (line->at_ms > d->latest_ms) d->latest_ms = line->at_ms;
    if (line->type == KILN_WF_GPU_QUEUE || line->type == KILN_WF_GPU_PICKUP) return true;
    const job *j = job_named(d, line->job);
    if (!j) return false;
    if (line->type == KILN_WF_GPU_START) return begin_on_card(d, line, j);
    if (line->type == KILN_WF_GPU_END) return end_span(r, line, j, true);
    if (line->type == KILN_WF_SYNTH_END)
        return end_span(r, line, j, false) &&
               push(d, key_of(j, line->partition, 0, READY), line->at_ms, KILN_WF_ABSENT);
    d->run.n_unfinished++;
    return push(d, key_of(j, line->partition, 0, MAKING), line->at_ms, KILN_WF_ABSENT);
}

static bool take_line(reader *r, const kiln_wf_line *line)
{
    switch (line->type) {
    case KILN_WF_OTHER:
        return true;
    case KILN_WF_DAMAGED:
        r->log->n_damaged++;
        return true;
    case KILN_WF_WORKER_CARD:
        r->draft.card_plus_one[line->worker] = (uint16_t)(line->card + 1);
        return true;
    case KILN_WF_CUZK_START:
    case KILN_WF_KILN_START:
        if (!end_run(r)) return false;
        r->draft.by_kiln = line->type == KILN_WF_KILN_START;
        return true;
    case KILN_WF_BATCH:
        return add_batch(r, line);
    default:
        return take_event(r, line);
    }
}

kiln_status kiln_wf_log_read(kiln_wf_log *log, FILE *file, const char *name,
                             const kiln_wf_selection *selection, kiln_err *err)
{
    *log = (kiln_wf_log){};
    reader r = {.log = log, .selection = selection};
    kiln_wf_line line;
    bool enough = true;
    while (enough && kiln_wf_line_read(&line, file)) enough = take_line(&r, &line);
    int cause = errno;
    if (!end_run(&r) || !enough) return kiln_fail(err, KILN_ENOMEM, "no memory to read %s", name);
    if (ferror(file)) return kiln_fail(err, KILN_EIO, "cannot read %s: %s", name, strerror(cause));
    if (log->n_runs) return KILN_OK;
    if (r.n_runs_seen == 0)
        return kiln_fail(err, KILN_EINPUT,
                         "%s has no TIMELINE events; the daemon writes them to standard error",
                         name);
    return kiln_fail(err, KILN_EINPUT, "no work ends in the chosen part of %s, which has %zu run%s",
                     name, r.n_runs_seen, r.n_runs_seen == 1 ? "" : "s");
}

void kiln_wf_log_free(kiln_wf_log *log)
{
    for (size_t i = 0; i < log->n_runs; i++) free_run(&log->runs[i]);
    free(log->runs);
    *log = (kiln_wf_log){};
}
