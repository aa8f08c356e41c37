/* The engine's start and end, and what happens as time passes. */
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define TICK_S 0.1

static void cancel_all(kiln_engine *e, const char *why)
{
    while (!TAILQ_EMPTY(&e->live)) kiln_job_end(TAILQ_FIRST(&e->live), KILN_ECANCELED, why);
}

static void age_jobs(kiln_engine *e, double now_s)
{
    kiln_job *job;
    TAILQ_FOREACH (job, &e->live, link)
        if (now_s - job->arrived_s >= e->options.ageing_s) kiln_job_raise(job, KILN_NORMAL);
}

static void expire_results(kiln_engine *e, double now_s)
{
    for (kiln_job *job; (job = TAILQ_FIRST(&e->ended)); kiln_job_forget(job))
        if (e->n_ended <= e->options.max_results &&
            now_s - job->ended_s < e->options.max_result_age_s)
            return;
}

void kiln_engine_advance(kiln_engine *e)
{
    if (e->stopping) return;
    double now_s = kiln_engine_now(e);
    if (e->draining && now_s >= e->drain_deadline_s)
        cancel_all(e, "the daemon is shutting down, and its grace period is over");
    age_jobs(e, now_s);
    kiln_keys_advance(e);
    kiln_schedule(e);
    expire_results(e, now_s);
    if (TAILQ_EMPTY(&e->live))
        kiln_waiters_answer(&e->drain_waiters, (kiln_answer){.outcome = KILN_COMPLETED});
}

void kiln_engine_pause(kiln_engine *e, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long long ns = until.tv_nsec + llround(seconds * 1e9);
    until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
    while (!e->stopping &&
           pthread_cond_clockwait(&e->changed, &e->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
}

static void *tick(void *argument)
{
    kiln_engine *e = argument;
    pthread_mutex_lock(&e->lock);
    for (; !e->stopping; kiln_engine_pause(e, TICK_S)) {
        kiln_faults_watch(e, TICK_S);
        kiln_engine_advance(e);
    }
    pthread_mutex_unlock(&e->lock);
    return nullptr;
}

static kiln_status start(kiln_engine *e, kiln_err *err)
{
    const kiln_config *config = &e->options.config;
    e->sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (!e->sha256) return kiln_fail(err, KILN_ENOMEM, "OpenSSL gave no SHA-256");
    KILN_TRY(kiln_stage_open(&e->naming, &e->lock, 1, err));
    KILN_TRY(kiln_stage_open(&e->decoding, &e->lock, 1, err));
    KILN_TRY(kiln_stage_open(&e->vk_reading, &e->lock, 2, err));
    KILN_TRY(kiln_stage_open(&e->verifying, &e->lock, 1, err));
    KILN_TRY(kiln_thread_start(&e->timer, tick, e, err));
    e->has_timer = true;

    pthread_mutex_lock(&e->lock);
    for (size_t i = 0; i < config->n_preload; i++) {
        kiln_key_entry *key = kiln_key_want(e, config->preload[i], KILN_NORMAL);
        key->is_listed = key->is_owed = true;
    }
    kiln_status st = kiln_seats_start(e, err);
    e->serving = st == KILN_OK;
    kiln_engine_advance(e);
    pthread_mutex_unlock(&e->lock);
    return st;
}

kiln_status kiln_engine_start(kiln_engine **out, const kiln_engine_options *options, kiln_err *err)
{
    kiln_engine *e = *out = calloc(1, sizeof *e);
    if (!e) return kiln_fail(err, KILN_ENOMEM, "no memory for the engine");
    e->options = *options;
    e->started_s = kiln_engine_now(e);
    pthread_mutex_init(&e->lock, nullptr);
    pthread_cond_init(&e->changed, nullptr);
    TAILQ_INIT(&e->live);
    TAILQ_INIT(&e->ended);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        e->keys[i].engine = e;
        e->keys[i].type = &kiln_circuit_types[i];
    }
    kiln_status st = start(e, err);
    if (st != KILN_OK) {
        kiln_engine_stop(e);
        *out = nullptr;
    }
    return st;
}

void kiln_engine_withdraw(kiln_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    engine->withdrawn = true;
    pthread_mutex_unlock(&engine->lock);
}

void kiln_engine_drain(kiln_engine *engine, kiln_waiter *waiter, double grace_s)
{
    pthread_mutex_lock(&engine->lock);
    double deadline_s = kiln_engine_now(engine) + grace_s;
    if (!engine->draining || deadline_s < engine->drain_deadline_s)
        engine->drain_deadline_s = deadline_s;
    engine->draining = true;
    kiln_waiters_add(&engine->drain_waiters, waiter, nullptr);
    kiln_engine_advance(engine);
    pthread_mutex_unlock(&engine->lock);
}

static void begin_to_stop(kiln_engine *e)
{
    const kiln_answer cancelled = {.outcome = KILN_CANCELLED,
                                   .status = KILN_ECANCELED,
                                   .message = "the daemon is shutting down"};
    pthread_mutex_lock(&e->lock);
    e->stopping = e->draining = true;
    cancel_all(e, cancelled.message);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++)
        kiln_waiters_answer(&e->keys[i].waiters, cancelled);
    kiln_waiters_answer(&e->drain_waiters, (kiln_answer){.outcome = KILN_COMPLETED});
    for (uint32_t i = 0; i < e->n_seats; i++) kiln_seat_dismiss(&e->seats[i]);
    pthread_cond_broadcast(&e->changed);
    pthread_mutex_unlock(&e->lock);
}

/* Each part ends before those that it can give work to. */
void kiln_engine_stop(kiln_engine *engine)
{
    if (!engine) return;
    begin_to_stop(engine);
    if (engine->has_timer) pthread_join(engine->timer, nullptr);
    for (uint32_t i = 0; i < engine->n_seats; i++) pthread_join(engine->seats[i].thread, nullptr);
    kiln_stage_close(&engine->naming);
    kiln_stage_close(&engine->decoding);
    kiln_stage_close(&engine->vk_reading);
    kiln_stage_close(&engine->verifying);
    while (!TAILQ_EMPTY(&engine->ended)) kiln_job_forget(TAILQ_FIRST(&engine->ended));
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) kiln_vk_free(engine->keys[i].vk);
    EVP_MD_free(engine->sha256);
    pthread_cond_destroy(&engine->changed);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}
