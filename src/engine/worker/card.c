/* The card thread, which alone calls the back end, and does nothing else.
 *
 * Pre-emption is by nesting: between two steps of a call, its progress callback makes the calls
 * that are more urgent. So the calls under way form a stack. */
#include "engine/worker/state.h"

#include "base/util.h"

/* A call of the back end: the sums of `work`, or without it the loading or pinning of `key`. */
typedef struct call {
    kiln_worker *worker;
    struct call *outer;
    kiln_held_key *key;
    kiln_work *work;
    uint32_t partition;
    double yields_at_s; /* when a load or a pin next lets a batch of its own priority in */
} call;

static kiln_rank rank_of(const call *c)
{
    return c->work ? c->work->rank : c->key->rank;
}

static bool is_dropped(const kiln_held_key *key)
{
    return key->dropped || key->worker->closing;
}

/* A key's chores take long and serve only that key, so they share the card evenly with batches of
 * their own priority. Anything else must be more urgent than all the calls under way. */
static bool may_interrupt(const call *outer, const call *c)
{
    kiln_priority priority = rank_of(c).priority;
    for (; outer; outer = outer->outer) {
        bool shares =
            c->work && !outer->work && c->worker->proving->clock_s() >= outer->yields_at_s;
        if (priority + shares <= rank_of(outer).priority) return false;
    }
    return true;
}

static void consider(call *best, call c)
{
    kiln_backend *be = c.worker->be;
    if (c.key->in_use || !may_interrupt(c.outer, &c)) return;
    if (best->key && !kiln_rank_precedes(rank_of(&c), rank_of(best))) return;
    if (c.outer && be->ops->can_start && !be->ops->can_start(be, c.work ? c.key->key : nullptr))
        return;
    *best = c;
}

/* Its key is null if there is nothing to do. */
static call choose(kiln_worker *w, call *outer)
{
    call best = {};
    kiln_held_key *key;
    kiln_work *work;
    TAILQ_FOREACH (key, &w->keys, link)
        if (!is_dropped(key) && (key->state == KILN_HELD_OPEN || key->to_pin))
            consider(&best, (call){.worker = w, .outer = outer, .key = key});
    TAILQ_FOREACH (work, &w->batches, link)
        if (work->ready)
            consider(&best, (call){.worker = w, .outer = outer, .key = work->key, .work = work});
    return best;
}

/* The next batch of `key`, or of any key if that is null. */
static kiln_work *next_ready(const kiln_worker *w, const kiln_held_key *key)
{
    kiln_work *best = nullptr, *work;
    TAILQ_FOREACH (work, &w->batches, link)
        if (work->ready && (!key || work->key == key) &&
            (!best || kiln_rank_precedes(work->rank, best->rank)))
            best = work;
    return best;
}

/* Tells the daemon what the card is at. `c` may be null. */
static void show(const kiln_worker *w, const call *c)
{
    kiln_report report = {.type = KILN_REPORT_CARD};
    if (c && c->work) {
        report.id = c->work->id;
        report.partition = c->partition;
    }
    kiln_worker_report(w, &report);
}

static void report_vram(const kiln_worker *w)
{
    if (!w->be->is_card) return;
    uint64_t free_bytes = w->proving->survey(w->setup.device).free_bytes;
    kiln_worker_report(w, &(kiln_report){.type = KILN_REPORT_VRAM, .vram_free_bytes = free_bytes});
}

static kiln_key_sizes sizes_of(const kiln_key *key)
{
    return (kiln_key_sizes){key->resident_bytes, key->streamed_bytes, key->pinned_bytes};
}

/* Any call may make the back end move other keys' points. */
static void report_resized(const kiln_worker *w)
{
    kiln_held_key *key;
    TAILQ_FOREACH (key, &w->keys, link) {
        if (key->state != KILN_HELD_LOADED) continue;
        kiln_key_sizes sizes = sizes_of(key->key);
        if (memcmp(&sizes, &key->reported, sizeof sizes) == 0) continue;
        key->reported = sizes;
        kiln_worker_report(
            w, &(kiln_report){.type = KILN_REPORT_RESIZED, .id = key->id, .sizes = sizes});
    }
}

/* While the lock is given up the batch is not ready, so that cancelling leaves its witness be. */
static void prefetch(kiln_worker *w)
{
    kiln_work *next = next_ready(w, nullptr);
    if (!w->be->ops->prefetch || !next || !next->witness || next->prefetched) return;
    next->ready = false;
    pthread_mutex_unlock(&w->lock);
    next->prefetched = w->be->ops->prefetch(w->be, next->key->key, next->witness);
    pthread_mutex_lock(&w->lock);
    next->ready = true;
    if (next->cancelled) kiln_work_cancel(next);
}

static bool goes_on(const call *c)
{
    if (c->work) return !c->work->cancelled;
    /* Pinning holds the key, so it gives way to an urgent batch of that key. */
    const kiln_work *next = next_ready(c->worker, c->key);
    return !is_dropped(c->key) && !(next && next->rank.priority > c->key->rank.priority);
}

static bool run_next(kiln_worker *w, call *outer);

static bool step(void *context, const char *stage, uint64_t done, uint64_t total)
{
    call *c = context;
    kiln_worker *w = c->worker;
    if (c->work && total > 0 && strcmp(stage, "quotients") == 0) {
        uint32_t n = c->work->range.n, partition = (uint32_t)kiln_min(done * n / total, n - 1);
        if (partition > c->partition) {
            c->partition = partition;
            show(w, c);
        }
    }
    pthread_mutex_lock(&w->lock);
    w->has_stepped = true;
    bool interrupted = false;
    while (goes_on(c) && run_next(w, c)) interrupted = true;
    if (interrupted) show(w, c);
    if (goes_on(c)) prefetch(w);
    bool go_on = goes_on(c);
    pthread_mutex_unlock(&w->lock);
    return go_on;
}

static void sum(call *c, const kiln_progress *progress)
{
    kiln_worker *w = c->worker;
    kiln_work *work = c->work;
    kiln_batch batch = kiln_work_batch(work);
    work->ready = false;
    pthread_mutex_unlock(&w->lock);
    work->done.status = w->be->ops->sum(w->be, work->sums, &work->done.times, c->key->key, &batch,
                                        progress, &work->done.err);
    c->partition = work->range.n;
    show(w, work->done.status == KILN_OK ? c : nullptr);
    pthread_mutex_lock(&w->lock);
    kiln_work_finish(work);
}

static void load(kiln_held_key *key, const kiln_progress *progress)
{
    kiln_worker *w = key->worker;
    kiln_report report = {.type = KILN_REPORT_LOADED, .id = key->id, .costs = key->costs};
    pthread_mutex_unlock(&w->lock);
    report.status = w->be->ops->key_load(w->be, &key->key, key->params, progress, &report.err);
    report_vram(w);
    pthread_mutex_lock(&w->lock);
    key->state = report.status == KILN_OK ? KILN_HELD_LOADED : KILN_HELD_FAILED;
    if (report.status == KILN_OK) {
        report.sizes = key->reported = sizes_of(key->key);
        key->computes_witness = key->key->computes_witness;
        if (key->computes_witness)
            memset(report.costs.witness_bytes, 0, sizeof report.costs.witness_bytes);
    }
    kiln_worker_report(w, &report);
}

static void pin(kiln_held_key *key, const kiln_progress *progress)
{
    kiln_worker *w = key->worker;
    kiln_report report = {.type = KILN_REPORT_PINNED, .id = key->id};
    uint64_t bytes = key->pin_bytes;
    key->to_pin = false;
    pthread_mutex_unlock(&w->lock);
    if (w->be->ops->key_pin)
        report.status = w->be->ops->key_pin(w->be, key->key, bytes, progress, &report.err);
    pthread_mutex_lock(&w->lock);
    report.sizes = key->reported = sizes_of(key->key);
    if (report.status == KILN_ECANCELED)
        key->to_pin = true;
    else
        kiln_worker_report(w, &report);
}

static bool has_batches(const kiln_held_key *key)
{
    kiln_work *work;
    TAILQ_FOREACH (work, &key->worker->batches, link)
        if (work->key == key) break;
    return work != nullptr;
}

static bool unload_one(kiln_worker *w)
{
    kiln_held_key *key;
    TAILQ_FOREACH (key, &w->keys, link)
        if ((is_dropped(key) || key->state == KILN_HELD_FAILED) &&
            key->state != KILN_HELD_OPENING && !key->in_use && !has_batches(key))
            break;
    if (!key) return false;
    if (key->state == KILN_HELD_LOADED) {
        pthread_mutex_unlock(&w->lock);
        w->be->ops->key_free(w->be, key->key);
        report_vram(w);
        pthread_mutex_lock(&w->lock);
    }
    kiln_held_key_close(key);
    return true;
}

/* Makes the most urgent call that may interrupt `outer`, if there is one. */
static bool run_next(kiln_worker *w, call *outer)
{
    do w->has_stepped = true;
    while (unload_one(w));
    call c = choose(w, outer);
    if (!c.key) return false;
    const kiln_progress progress = {step, &c};
    double began_s = w->proving->clock_s();
    bool is_shared = outer && rank_of(&c).priority == rank_of(outer).priority;
    show(w, &c);
    c.key->in_use = true;
    if (c.work)
        sum(&c, &progress);
    else if (c.key->state == KILN_HELD_OPEN)
        load(c.key, &progress);
    else
        pin(c.key, &progress);
    c.key->in_use = false;
    report_resized(w);
    if (is_shared) outer->yields_at_s = 2 * w->proving->clock_s() - began_s;
    return true;
}

void kiln_worker_run_card(kiln_worker *w)
{
    for (;;) {
        if (run_next(w, nullptr)) continue;
        if (w->closing && TAILQ_EMPTY(&w->keys)) return;
        w->card_is_idle = true;
        pthread_cond_wait(&w->changed, &w->lock);
        w->card_is_idle = false;
    }
}
