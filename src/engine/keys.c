/* Which keys the workers hold: loading, pinning and dropping them. */
#include "engine/state.h"

#include "base/log.h"

#include <stdlib.h>

#define RELOAD_PAUSE_S 300 /* before a worker tries again for a key that others hold */
#define OWED_PAUSE_S 60    /* before the daemon tries again for a key of srs.preload */

static bool has_copy(const kiln_key_entry *key, kiln_copy_state state)
{
    for (uint32_t i = 0; i < key->engine->n_seats; i++)
        if (key->copies[i].state == state) return true;
    return false;
}

bool kiln_key_is_loaded(const kiln_key_entry *key)
{
    return has_copy(key, KILN_COPY_LOADED);
}

bool kiln_key_is_idle(const kiln_key_entry *key)
{
    return key->state == KILN_KEY_WANTED && key->n_jobs == 0 && !key->waiters &&
           kiln_key_is_loaded(key) && !has_copy(key, KILN_COPY_LOADING);
}

/* Jobs that have ended may still be using the verifying key, and then it stays. */
void kiln_key_drop(kiln_key_entry *key)
{
    kiln_engine *e = key->engine;
    for (uint32_t i = 0; i < e->n_seats; i++) {
        const kiln_copy *copy = &key->copies[i];
        if (copy->state == KILN_COPY_LOADING || copy->state == KILN_COPY_LOADED)
            kiln_seat_order(&e->seats[i], &(kiln_order){.type = KILN_ORDER_UNLOAD, .id = copy->id},
                            -1);
    }
    memset(key->copies, 0, sizeof key->copies);
    key->state = KILN_KEY_UNUSED;
    key->is_owed = false;
    if (key->n_jobs > 0) return;
    kiln_vk_free(key->vk);
    key->vk = nullptr;
}

static void answer_waiters(kiln_key_entry *key, kiln_status status)
{
    while (key->waiters)
        kiln_waiter_answer(
            key->waiters, (kiln_answer){.outcome = status == KILN_OK ? KILN_COMPLETED : KILN_FAILED,
                                        .status = status,
                                        .message = status == KILN_OK ? "" : key->err.message,
                                        .timings.key_load_s = kiln_engine_now(key->engine) -
                                                              key->waiters->held.since_s});
}

/* The next job or preload tries afresh. */
static void fail(kiln_key_entry *key)
{
    kiln_log(KILN_LOG_ERROR, "cannot load %s: %s", key->type->id, key->err.message);
    answer_waiters(key, key->status);
    for (kiln_job *job = TAILQ_FIRST(&key->engine->live), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        if (job->key == key && job->n_proved < job->n_partitions)
            kiln_job_end(job, key->status, key->err.message);
    }
    kiln_key_drop(key);
    key->is_owed = key->is_listed;
    key->failed_s = kiln_engine_now(key->engine);
}

static void run_vk_reading(void *subject)
{
    kiln_key_entry *key = subject;
    kiln_engine *e = key->engine;
    const kiln_config *config = &e->options.config;
    kiln_vk *vk = nullptr;
    kiln_err err = {""};
    pthread_mutex_unlock(&e->lock);
    kiln_status st =
        e->options.proving->open_vk(&vk, config->param_cache, key->type, config->dev_params, &err);
    pthread_mutex_lock(&e->lock);
    key->vk = vk;
    key->state = KILN_KEY_WANTED;
    key->status = st;
    key->err = err;
    if (st != KILN_OK) fail(key);
    kiln_engine_advance(e);
}

kiln_key_entry *kiln_key_want(kiln_engine *e, const kiln_circuit_type *type, kiln_priority priority)
{
    kiln_key_entry *key = &e->keys[type - kiln_circuit_types];
    if (type->kind == KILN_WINNING_POST) priority = KILN_CRITICAL;
    key->last_used_s = kiln_engine_now(e);
    if (key->state == KILN_KEY_UNUSED) {
        kiln_log(KILN_LOG_INFO, "loading %s", type->id);
        key->rank = (kiln_rank){priority, ++e->last_id};
        key->loaded_s = 0;
        key->task = (kiln_task){.subject = key, .rank = &key->rank};
        key->state = key->vk ? KILN_KEY_WANTED : KILN_KEY_READING_VK;
        if (!key->vk) kiln_stage_post(&e->vk_reading, &key->task, run_vk_reading);
    } else if (priority > key->rank.priority) {
        key->rank.priority = priority;
        kiln_stage_reconsider(&e->vk_reading);
    }
    return key;
}

static bool lacks_winning_key(const kiln_seat *seat)
{
    for (const kiln_key_entry *key = seat->engine->keys;
         key < seat->engine->keys + KILN_N_CIRCUIT_TYPES; key++)
        if (key->type->kind == KILN_WINNING_POST && key->state != KILN_KEY_UNUSED &&
            key->copies[seat->index].state < KILN_COPY_LOADED)
            return true;
    return false;
}

static void order_load(kiln_key_entry *key, kiln_seat *seat, kiln_copy *copy)
{
    kiln_order order = {.type = KILN_ORDER_RAISE,
                        .rank = key->rank,
                        .circuit = (uint32_t)(key->type - kiln_circuit_types)};
    if (copy->state == KILN_COPY_ABSENT) {
        order.type = KILN_ORDER_LOAD;
        copy->state = KILN_COPY_LOADING;
        copy->id = ++key->engine->last_id;
    }
    order.id = copy->id;
    copy->priority = key->rank.priority;
    kiln_seat_order(seat, &order, -1);
}

static void order_pin(kiln_key_entry *key, kiln_seat *seat, kiln_copy *copy)
{
    copy->offered_for_bytes = copy->sizes.streamed_bytes;
    uint64_t bytes = kiln_budget_grant_pin(key, copy->sizes.streamed_bytes);
    if (bytes <= copy->sizes.pinned_bytes) return;
    copy->pinning_bytes = bytes;
    kiln_seat_order(seat, &(kiln_order){.type = KILN_ORDER_PIN, .id = copy->id, .pin_bytes = bytes},
                    -1);
}

static bool has_batches(const kiln_seat *seat, const kiln_key_entry *key)
{
    const kiln_sent_batch *batch;
    TAILQ_FOREACH (batch, &seat->batches, link)
        if (batch->job->key == key) return true;
    return false;
}

/* A suspect copy goes before its successor comes, since the card may not hold both. */
static void renew_if_due(kiln_key_entry *key, kiln_seat *seat, kiln_copy *copy)
{
    if (copy->is_suspect && !has_batches(seat, key)) {
        kiln_log(KILN_LOG_WARN, "worker %u is loading %s afresh", seat->index, key->type->id);
        kiln_seat_order(seat, &(kiln_order){.type = KILN_ORDER_UNLOAD, .id = copy->id}, -1);
        *copy = (kiln_copy){};
    }
    if (copy->state == KILN_COPY_FAILED && key->n_jobs > 0 &&
        kiln_engine_now(key->engine) - copy->failed_s >= RELOAD_PAUSE_S)
        *copy = (kiln_copy){};
}

static void advance_copy(kiln_key_entry *key, kiln_seat *seat)
{
    kiln_copy *copy = &key->copies[seat->index];
    if (seat->fresh && key->type->kind != KILN_WINNING_POST) return;
    renew_if_due(key, seat, copy);
    if (copy->state == KILN_COPY_ABSENT ||
        (copy->state == KILN_COPY_LOADING && copy->priority < key->rank.priority))
        order_load(key, seat, copy);
    if (copy->state == KILN_COPY_LOADED && seat->greeting.is_card && copy->pinning_bytes == 0 &&
        copy->sizes.streamed_bytes > copy->offered_for_bytes)
        order_pin(key, seat, copy);
}

/* Whether every worker that can start has loaded the key or failed to. */
static bool is_settled(const kiln_key_entry *key)
{
    for (uint32_t i = 0; i < key->engine->n_seats; i++)
        if (!key->engine->seats[i].broken && key->copies[i].state < KILN_COPY_LOADED) return false;
    return true;
}

static void settle(kiln_key_entry *key)
{
    bool has_failed = has_copy(key, KILN_COPY_FAILED);
    key->is_owed = false;
    if (kiln_key_is_loaded(key)) {
        answer_waiters(key, has_failed ? key->status : KILN_OK);
        return;
    }
    if (!has_failed)
        key->status = kiln_fail(&key->err, KILN_EDEVICE, "no worker can start: %s",
                                key->engine->seats[0].fault);
    fail(key);
}

/* A daemon that owes a key is not ready, so a load balancer sends it no job that would try the key
 * again. It waits until it is idle, since the load may be one that takes a worker down. */
static bool is_due(const kiln_key_entry *key)
{
    const kiln_engine *e = key->engine;
    return key->is_owed && key->state == KILN_KEY_UNUSED && !e->draining && TAILQ_EMPTY(&e->live) &&
           kiln_engine_now(e) - key->failed_s >= OWED_PAUSE_S;
}

void kiln_keys_advance(kiln_engine *e)
{
    for (kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++) {
        if (is_due(key)) kiln_key_want(e, key->type, KILN_NORMAL);
        if (key->state == KILN_KEY_WANTED && e->serving && is_settled(key)) settle(key);
    }
    for (kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++) {
        if (!seat->up) continue;
        seat->fresh = seat->fresh && lacks_winning_key(seat);
        for (kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++)
            if (key->state == KILN_KEY_WANTED) advance_copy(key, seat);
    }
}

static void fail_copy(kiln_key_entry *key, const kiln_seat *seat, kiln_status status,
                      const char *why)
{
    key->copies[seat->index] =
        (kiln_copy){.state = KILN_COPY_FAILED, .failed_s = kiln_engine_now(key->engine)};
    key->status = kiln_fail(&key->err, status, "%s", why);
    if (seat->engine->n_seats > 1)
        kiln_log(KILN_LOG_WARN, "worker %u cannot load %s: %s", seat->index, key->type->id, why);
}

/* What a key costs is known only now, so idle keys make room for it after the fact. */
static void on_loaded(kiln_key_entry *key, kiln_seat *seat, const kiln_report *report)
{
    kiln_engine *e = key->engine;
    kiln_copy *copy = &key->copies[seat->index];
    copy->state = KILN_COPY_LOADED;
    key->costs = report->costs;
    key->last_used_s = kiln_engine_now(e);
    if (key->loaded_s == 0) key->loaded_s = key->last_used_s;

    uint64_t bytes = kiln_key_measure(key).host_bytes;
    if (bytes > e->options.budget_bytes) {
        kiln_err err;
        kiln_err_set(&err, "%s needs %.1f MiB of host memory, and memory.total_budget is %.1f MiB",
                     key->type->id, (double)bytes / 0x1p20,
                     (double)e->options.budget_bytes / 0x1p20);
        kiln_seat_order(seat, &(kiln_order){.type = KILN_ORDER_UNLOAD, .id = copy->id}, -1);
        fail_copy(key, seat, KILN_ENOMEM, err.message);
        return;
    }
    kiln_log(KILN_LOG_INFO, "worker %u has loaded %s: %.2f GiB resident, %.2f GiB streamed",
             seat->index, key->type->id, (double)copy->sizes.resident_bytes / 0x1p30,
             (double)copy->sizes.streamed_bytes / 0x1p30);
    kiln_budget_make_room_for(key);
}

static void on_pinned(const kiln_key_entry *key, const kiln_seat *seat, const kiln_report *report)
{
    if (report->status != KILN_OK)
        kiln_log(KILN_LOG_WARN, "worker %u streams %s without pinning it: %s", seat->index,
                 key->type->id, report->err.message);
    else
        kiln_log(KILN_LOG_INFO, "worker %u has pinned %.2f GiB of %s", seat->index,
                 (double)report->sizes.pinned_bytes / 0x1p30, key->type->id);
}

/* A report about a copy that has since been dropped matches nothing. */
void kiln_keys_on_report(kiln_seat *seat, const kiln_report *report)
{
    kiln_engine *e = seat->engine;
    for (kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++) {
        kiln_copy *copy = &key->copies[seat->index];
        if (copy->id != report->id) continue;
        copy->sizes = report->sizes;
        if (report->type == KILN_REPORT_PINNED) {
            copy->pinning_bytes = 0;
            on_pinned(key, seat, report);
        } else if (report->status != KILN_OK) {
            fail_copy(key, seat, report->status, report->err.message);
        } else if (report->type == KILN_REPORT_LOADED) {
            on_loaded(key, seat, report);
        }
    }
}

void kiln_keys_recall(kiln_seat *seat)
{
    uint64_t culprit = seat->culprit;
    kiln_engine *e = seat->engine;
    for (kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++) {
        kiln_copy *copy = &key->copies[seat->index];
        bool was_at_it = copy->state == KILN_COPY_LOADING || copy->pinning_bytes > 0;
        unsigned n_deaths = was_at_it ? copy->n_deaths + (culprit == 0 || culprit == copy->id) : 0;
        *copy = (kiln_copy){.n_deaths = n_deaths};
        if (n_deaths < e->options.max_attempts) continue;
        kiln_err err;
        kiln_err_set(&err, "%u workers were lost while loading %s; the last because %s", n_deaths,
                     key->type->id, seat->fault);
        fail_copy(key, seat, KILN_EDEVICE, err.message);
    }
}

/* Null, with the waiter answered, if there is no such circuit. */
static kiln_key_entry *find(kiln_engine *e, kiln_waiter *waiter, const char *circuit_id)
{
    const kiln_circuit_type *type;
    kiln_err err;
    kiln_status st = kiln_circuit_type_find(&type, circuit_id, &err);
    if (st == KILN_OK) return &e->keys[type - kiln_circuit_types];
    kiln_waiter_answer(waiter,
                       (kiln_answer){.outcome = KILN_FAILED, .status = st, .message = err.message});
    return nullptr;
}

static void preload(kiln_key_entry *key, kiln_waiter *waiter)
{
    kiln_engine *e = key->engine;
    for (uint32_t i = 0; i < e->n_seats; i++)
        if (key->copies[i].state == KILN_COPY_FAILED) key->copies[i].state = KILN_COPY_ABSENT;
    kiln_key_want(e, key->type, KILN_NORMAL);
    if (kiln_key_is_loaded(key) && is_settled(key)) {
        kiln_waiter_answer(waiter, (kiln_answer){.outcome = KILN_COMPLETED, .was_loaded = true});
    } else if (waiter) {
        kiln_waiters_add(&key->waiters, waiter, nullptr);
        waiter->held.since_s = kiln_engine_now(e);
    }
}

void kiln_engine_preload(kiln_engine *engine, kiln_waiter *waiter, const char *circuit_id)
{
    pthread_mutex_lock(&engine->lock);
    kiln_key_entry *key = find(engine, waiter, circuit_id);
    if (key) preload(key, waiter);
    kiln_engine_advance(engine);
    pthread_mutex_unlock(&engine->lock);
}

static void evict(kiln_key_entry *key, kiln_waiter *waiter)
{
    kiln_answer answer = {.outcome = KILN_COMPLETED, .was_loaded = kiln_key_is_loaded(key)};
    if (kiln_key_is_idle(key)) {
        kiln_key_view view = kiln_key_measure(key);
        bool on_cards = !key->engine->options.config.cpu_backend;
        answer.freed_bytes = view.host_bytes + (on_cards ? view.resident_bytes : 0);
        kiln_log(KILN_LOG_INFO, "evicting %s, as a caller asked", key->type->id);
        kiln_key_drop(key);
    }
    kiln_waiter_answer(waiter, answer);
}

void kiln_engine_evict(kiln_engine *engine, kiln_waiter *waiter, const char *circuit_id)
{
    pthread_mutex_lock(&engine->lock);
    kiln_key_entry *key = find(engine, waiter, circuit_id);
    if (key) evict(key, waiter);
    kiln_engine_advance(engine);
    pthread_mutex_unlock(&engine->lock);
}
