#include "engine/state.h"

#include "base/util.h"

#include <stdlib.h>

#define SHOWN_AFTER_END_S 30

const char *kiln_kind_queue_name(kiln_kind kind)
{
    static const char *const names[] = {"", "porep-c2", "snap-update", "window-post",
                                        "winning-post"};
    return names[kind];
}

const char *kiln_kind_metric_name(kiln_kind kind)
{
    static const char *const names[] = {"", "porep_c2", "snap_update", "window_post",
                                        "winning_post"};
    return names[kind];
}

const char *kiln_partition_state_name(kiln_partition_state state)
{
    static const char *const names[] = {"pending", "synthesizing", "synth_done",
                                        "gpu",     "done",         "failed"};
    return names[state];
}

const char *kiln_priority_name(kiln_priority priority)
{
    static const char *const names[] = {"", "low", "normal", "high", "critical"};
    return names[priority];
}

const char *kiln_job_state_name(kiln_job_state state)
{
    static const char *const names[] = {"queued", "running", "completed", "failed", "cancelled"};
    return names[state];
}

const double kiln_histogram_bounds_s[KILN_N_BUCKETS] = {
    0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 30, 60, 120, 300, 600, 1800};

void kiln_histogram_add(kiln_histogram *histogram, double seconds)
{
    for (size_t i = 0; i < KILN_N_BUCKETS; i++)
        histogram->counts[i] += seconds <= kiln_histogram_bounds_s[i];
    histogram->count++;
    histogram->sum_s += seconds;
}

static void count_jobs(kiln_snapshot *s, const kiln_engine *e)
{
    const kiln_job *job;
    memcpy(s->kinds, e->kinds, sizeof s->kinds);
    for (int p = KILN_LOW; p <= KILN_CRITICAL; p++)
        s->priorities[p].limit = e->options.job_limits[p];
    TAILQ_FOREACH (job, &e->live, link) {
        s->priorities[job->priority].n_jobs++;
        s->kinds[job->kind].pending += job->state == KILN_JOB_QUEUED;
        s->kinds[job->kind].in_progress += job->state == KILN_JOB_RUNNING;
        s->n_verifying += job->n_proved > 0 && job->n_proved == job->n_partitions;
    }
}

static kiln_worker_view view_worker(const kiln_seat *seat)
{
    const kiln_greeting *greeting = &seat->greeting;
    kiln_worker_view view = {.ordinal = seat->device,
                             .pid = seat->pid,
                             .is_card = greeting->is_card,
                             .vram_total_bytes = greeting->card.total_bytes,
                             .vram_free_bytes = greeting->card.free_bytes,
                             .state = seat->up ? KILN_WORKER_IDLE : KILN_WORKER_OUT,
                             .restarts = seat->n_restarts,
                             .failed_batches = seat->n_failed_batches,
                             .invalid_proofs = seat->n_invalid_proofs,
                             .busy_s = seat->busy_s,
                             .kernels_s = seat->kernels_s};
    memcpy(view.name, greeting->name, sizeof view.name);
    memcpy(view.fault, seat->fault, sizeof view.fault);
    const kiln_sent_batch *batch = seat->on_card;
    if (!seat->up || !batch) return view;
    view.state = KILN_WORKER_PROVING;
    memcpy(view.job_id, batch->job->id, sizeof view.job_id);
    view.kind = batch->job->kind;
    view.partition = batch->range.first + seat->partition;
    view.proving_since_at_s = batch->card_began_s - seat->engine->started_s;
    return view;
}

static void view_workers(kiln_snapshot *s, const kiln_engine *e)
{
    for (const kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++) {
        const kiln_sent_batch *batch;
        s->workers[s->n_workers++] = view_worker(seat);
        s->ready |= seat->up && !s->draining;
        s->max_synthesizing += KILN_CRITICAL; /* one at each priority */
        TAILQ_FOREACH (batch, &seat->batches, link) {
            s->n_synthesizing += batch->state == KILN_BATCH_SYNTHESIZING;
            s->n_synthesized += batch->state == KILN_BATCH_READY;
            s->n_proving += batch->state == KILN_BATCH_ON_CARD;
        }
    }
}

static void view_keys(kiln_snapshot *s, const kiln_engine *e)
{
    for (const kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++) {
        if (key->is_owed) s->ready = false;
        if (!kiln_key_is_loaded(key)) continue;
        s->keys[s->n_keys] = kiln_key_measure(key);
        s->pinned_bytes += s->keys[s->n_keys++].pinned_bytes;
    }
}

static bool is_shown(const kiln_job *job, double now_s)
{
    return !kiln_job_has_ended(job) || now_s - job->ended_s < SHOWN_AFTER_END_S;
}

static void view_job(kiln_job_view *view, kiln_partition_view *partitions, const kiln_job *job)
{
    *view = (kiln_job_view){.kind = job->kind,
                            .priority = job->priority,
                            .state = job->state,
                            .circuit = job->circuit,
                            .arrived_at_s = job->arrived_s - job->engine->started_s,
                            .n_partitions = job->n_partitions,
                            .partitions = partitions};
    memcpy(view->id, job->id, sizeof view->id);
    for (uint32_t i = 0; i < job->n_partitions; i++) {
        partitions[i] = job->partitions[i].view;
        if (partitions[i].state == KILN_PARTITION_DONE)
            view->n_done++;
        else if (kiln_job_has_ended(job))
            partitions[i].state = KILN_PARTITION_FAILED;
    }
}

/* One allocation: the snapshot, the jobs, the spans, and the jobs' partitions. */
static kiln_snapshot *new_detailed(const kiln_engine *e, double now_s)
{
    const struct kiln_job_list *lists[] = {&e->ended, &e->live};
    const kiln_job *job;
    size_t n_jobs = 0, n_partitions = 0, n_spans = kiln_min(e->n_spans, KILN_N_SPANS);
    for (size_t i = 0; i < KILN_COUNT(lists); i++)
        TAILQ_FOREACH (job, lists[i], link) {
            n_jobs += is_shown(job, now_s);
            n_partitions += is_shown(job, now_s) ? job->n_partitions : 0;
        }
    kiln_snapshot *s = calloc(1, sizeof *s + n_jobs * sizeof *s->jobs + n_spans * sizeof *s->spans +
                                     n_partitions * sizeof(kiln_partition_view));
    if (!s) return nullptr;
    s->jobs = (kiln_job_view *)(s + 1);
    s->spans = (kiln_span *)(s->jobs + n_jobs);
    for (uint64_t i = e->n_spans - n_spans; i < e->n_spans; i++)
        s->spans[s->n_spans++] = e->spans[i % KILN_N_SPANS];
    kiln_partition_view *partitions = (kiln_partition_view *)(s->spans + n_spans);
    for (size_t i = 0; i < KILN_COUNT(lists); i++)
        TAILQ_FOREACH (job, lists[i], link) {
            if (!is_shown(job, now_s)) continue;
            view_job(&s->jobs[s->n_jobs++], partitions, job);
            partitions += job->n_partitions;
        }
    return s;
}

static int by_arrival(const void *a, const void *b)
{
    const kiln_job_view *x = a, *y = b;
    return (x->arrived_at_s > y->arrived_at_s) - (x->arrived_at_s < y->arrived_at_s);
}

kiln_snapshot *kiln_engine_snapshot(kiln_engine *engine, bool detailed)
{
    pthread_mutex_lock(&engine->lock);
    double now_s = kiln_engine_now(engine);
    kiln_snapshot *s = detailed ? new_detailed(engine, now_s) : calloc(1, sizeof *s);
    if (s) {
        s->uptime_s = now_s - engine->started_s;
        s->draining = engine->withdrawn || engine->draining;
        s->budget_bytes = engine->options.budget_bytes;
        s->used_bytes = kiln_budget_used(engine);
        count_jobs(s, engine);
        view_workers(s, engine);
        view_keys(s, engine);
    }
    pthread_mutex_unlock(&engine->lock);
    if (s && s->n_jobs > 0) qsort(s->jobs, s->n_jobs, sizeof *s->jobs, by_arrival);
    return s;
}
