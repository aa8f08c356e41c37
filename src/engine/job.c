/* A job's waiters, its end, and its stored result. */
#include "engine/state.h"

#include "base/log.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static kiln_job *find_in(const struct kiln_job_list *list, const char *id, bool named)
{
    kiln_job *job;
    TAILQ_FOREACH (job, list, link)
        if (job->named == named && strcmp(job->id, id) == 0) break;
    return job;
}

kiln_job *kiln_job_find(const kiln_engine *e, const char *id)
{
    kiln_job *job = find_in(&e->live, id, true);
    return job ? job : find_in(&e->ended, id, true);
}

/* A caller of Prove knows its request's id before the job has been given it. */
static kiln_job *find_for_caller(const kiln_engine *e, const char *id)
{
    kiln_job *job = kiln_job_find(e, id);
    return job ? job : find_in(&e->live, id, false);
}

static kiln_answer result_of(const kiln_job *job)
{
    kiln_answer answer = {.outcome = job->state == KILN_JOB_FAILED ? KILN_FAILED : KILN_CANCELLED,
                          .status = job->status,
                          .message = job->message,
                          .timings = job->timings,
                          .job_id = job->id};
    if (job->state == KILN_JOB_COMPLETED) {
        answer.outcome = KILN_COMPLETED;
        answer.proof = (kiln_bytes){job->proof, (size_t)job->n_partitions * KILN_PROOF_BYTES};
    }
    return answer;
}

void kiln_job_attach(kiln_job *job, kiln_waiter *waiter)
{
    kiln_waiters_remove(waiter);
    if (kiln_job_has_ended(job))
        kiln_waiter_answer(waiter, result_of(job));
    else
        kiln_waiters_add(&job->waiters, waiter, job);
}

void kiln_job_charge(kiln_job *job, uint64_t bytes)
{
    job->engine->request_bytes += bytes - job->charged_bytes;
    job->charged_bytes = bytes;
}

/* Once no thread or worker is at an ended job, it shrinks to its result, or goes altogether. */
static void settle(kiln_job *job)
{
    if (job->n_holds > 0 || !kiln_job_has_ended(job)) return;
    kiln_job_charge(job, 0);
    kiln_statement_free(job->statement);
    job->statement = nullptr;
    if (job->file >= 0) close(job->file);
    job->file = -1;
    if (job->key) {
        job->key->n_jobs--;
        job->key->last_used_s = kiln_engine_now(job->engine);
        job->key = nullptr;
    }
    if (job->listed) return;
    free(job->partitions);
    free(job->proof);
    free(job->message);
    free(job);
}

void kiln_job_post(kiln_job *job, kiln_stage *stage, void (*run)(void *job))
{
    job->n_holds++;
    kiln_stage_post(stage, &job->task, run);
}

void kiln_job_release(kiln_job *job)
{
    job->n_holds--;
    settle(job);
}

void kiln_job_raise(kiln_job *job, kiln_priority priority)
{
    kiln_engine *e = job->engine;
    if (priority <= job->rank.priority) return;
    job->rank.priority = priority;
    kiln_stage_reconsider(&e->naming);
    kiln_stage_reconsider(&e->decoding);
    kiln_stage_reconsider(&e->verifying);
    kiln_batches_order(job, KILN_ORDER_RAISE);
    if (job->key) kiln_key_want(e, job->circuit, priority);
}

void kiln_job_forget(kiln_job *job)
{
    kiln_engine *e = job->engine;
    if (kiln_job_has_ended(job)) {
        TAILQ_REMOVE(&e->ended, job, link);
        e->n_ended--;
    } else {
        TAILQ_REMOVE(&e->live, job, link);
        job->state = KILN_JOB_CANCELLED;
    }
    job->listed = false;
    settle(job);
}

static void record(const kiln_job *job, const char *message)
{
    kiln_kind_view *kind = &job->engine->kinds[job->kind];
    const kiln_timings *t = &job->timings;
    const char *name = kiln_kind_queue_name(job->kind);
    if (job->state == KILN_JOB_COMPLETED) {
        kind->completed++;
        kiln_histogram_add(&kind->total, t->total_s);
        kiln_histogram_add(&kind->queue, t->queue_s);
        kiln_histogram_add(&kind->witness, t->witness_s);
        kiln_histogram_add(&kind->card, t->card_s);
        kiln_log(KILN_LOG_INFO,
                 "%s job '%s' completed in %.3f s: queue %.3f, key %.3f, witness %.3f, card %.3f",
                 name, job->id, t->total_s, t->queue_s, t->key_load_s, t->witness_s, t->card_s);
    } else if (job->state == KILN_JOB_FAILED) {
        kind->failed++;
        kiln_log(KILN_LOG_ERROR, "%s job '%s' failed: %s", name, job->id, message);
    } else {
        kind->cancelled++;
        kiln_log(KILN_LOG_INFO, "%s job '%s' was cancelled: %s", name, job->id, message);
    }
}

void kiln_job_end(kiln_job *job, kiln_status status, const char *message)
{
    kiln_engine *e = job->engine;
    if (kiln_job_has_ended(job)) return;
    job->state = status == KILN_OK          ? KILN_JOB_COMPLETED
                 : status == KILN_ECANCELED ? KILN_JOB_CANCELLED
                                            : KILN_JOB_FAILED;
    job->status = status;
    job->message = status == KILN_OK ? nullptr : strdup(message);
    job->ended_s = kiln_engine_now(e);
    kiln_timings *t = &job->timings;
    t->total_s = job->ended_s - job->arrived_s;
    t->queue_s = fmax(0, t->total_s - t->key_load_s - t->witness_s - t->card_s);
    TAILQ_REMOVE(&e->live, job, link);
    TAILQ_INSERT_TAIL(&e->ended, job, link);
    e->n_ended++;

    record(job, message);
    kiln_batches_order(job, KILN_ORDER_CANCEL);
    kiln_waiters_answer(&job->submitter, result_of(job));
    kiln_waiters_answer(&job->waiters, result_of(job));
    if (job->named)
        settle(job);
    else
        kiln_job_forget(job);
}

kiln_admission kiln_engine_await(kiln_engine *engine, kiln_waiter *waiter, const char *job_id,
                                 kiln_err *err)
{
    pthread_mutex_lock(&engine->lock);
    kiln_job *job = find_for_caller(engine, job_id);
    if (job) kiln_job_attach(job, waiter);
    pthread_mutex_unlock(&engine->lock);
    return job ? KILN_TAKEN
               : kiln_fail(err, KILN_REFUSED_UNKNOWN, "there is no job '%.300s'", job_id);
}

bool kiln_engine_cancel(kiln_engine *engine, const char *job_id)
{
    pthread_mutex_lock(&engine->lock);
    kiln_job *job = find_for_caller(engine, job_id);
    bool was_live = job && !kiln_job_has_ended(job);
    if (was_live) kiln_job_end(job, KILN_ECANCELED, "a caller asked for it to stop");
    kiln_engine_advance(engine);
    pthread_mutex_unlock(&engine->lock);
    return was_live;
}

void kiln_engine_detach(kiln_engine *engine, kiln_waiter *waiter)
{
    pthread_mutex_lock(&engine->lock);
    kiln_job *job = waiter->held.job;
    kiln_waiters_remove(waiter);
    if (job && !job->kept && !job->waiters) {
        kiln_job_end(job, KILN_ECANCELED, "its last caller has gone");
        kiln_engine_advance(engine);
    }
    pthread_mutex_unlock(&engine->lock);
}
