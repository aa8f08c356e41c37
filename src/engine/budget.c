/* Host memory: requests, witnesses and keys against memory.total_budget. */
#include "engine/state.h"

#include "base/log.h"
#include "base/util.h"

#define GIB (UINT64_C(1) << 30)

/* All workers pin the same pages of the same file, so those count once. */
kiln_key_view kiln_key_measure(const kiln_key_entry *key)
{
    const kiln_engine *e = key->engine;
    kiln_key_view view = {.circuit = key->type,
                          .file_bytes = key->costs.file_bytes,
                          .n_jobs = key->n_jobs,
                          .last_used_at_s = key->last_used_s - e->started_s,
                          .evictable = kiln_key_is_idle(key)};
    uint64_t promised_bytes = 0;
    for (const kiln_copy *copy = key->copies; copy < key->copies + e->n_seats; copy++) {
        if (copy->state != KILN_COPY_LOADED) continue;
        view.circuit_bytes += key->costs.circuit_bytes;
        view.resident_bytes += copy->sizes.resident_bytes;
        view.streamed_bytes = kiln_max(view.streamed_bytes, copy->sizes.streamed_bytes);
        view.pinned_bytes = kiln_max(view.pinned_bytes, copy->sizes.pinned_bytes);
        promised_bytes = kiln_max(promised_bytes, copy->pinning_bytes);
    }
    view.host_bytes = view.circuit_bytes + (e->options.config.cpu_backend
                                                ? view.resident_bytes
                                                : kiln_max(view.pinned_bytes, promised_bytes));
    return view;
}

uint64_t kiln_budget_used(const kiln_engine *e)
{
    uint64_t bytes = e->request_bytes + e->witness_bytes;
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++)
        bytes += kiln_key_measure(&e->keys[i]).host_bytes;
    return bytes;
}

/* Sealing leaves a reserve to the proofs with deadlines, and an eighth of that is for KILN_CRITICAL
 * alone. */
uint64_t kiln_budget_ceiling(const kiln_engine *e, kiln_priority priority)
{
    uint64_t budget = e->options.budget_bytes, reserve = kiln_min(budget / 8, 8 * GIB);
    return budget - (priority == KILN_CRITICAL ? 0 : priority == KILN_HIGH ? reserve / 8 : reserve);
}

typedef struct {
    kiln_priority priority;
    bool pressing;
    const kiln_key_entry *spared; /* or null */
} claim;

/* A WinningPoSt has no time to load its key, which is small. */
static bool may_evict(const kiln_key_entry *key, claim c)
{
    const kiln_engine *e = key->engine;
    double idle_s = kiln_engine_now(e) - key->last_used_s;
    return key != c.spared && key->type->kind != KILN_WINNING_POST && kiln_key_is_idle(key) &&
           (c.pressing || idle_s >= e->options.config.eviction_min_idle_s);
}

/* What would be in use with every key gone that the claim may evict. */
static uint64_t least_used(const kiln_engine *e, claim c)
{
    uint64_t bytes = kiln_budget_used(e);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++)
        if (may_evict(&e->keys[i], c)) bytes -= kiln_key_measure(&e->keys[i]).host_bytes;
    return bytes;
}

/* The longest idle goes first, until `bytes` more fit or none is left. */
static void evict_for(kiln_engine *e, uint64_t bytes, claim c)
{
    while (kiln_budget_used(e) + bytes > kiln_budget_ceiling(e, c.priority)) {
        kiln_key_entry *oldest = nullptr;
        for (kiln_key_entry *key = e->keys; key < e->keys + KILN_N_CIRCUIT_TYPES; key++)
            if (may_evict(key, c) && (!oldest || key->last_used_s < oldest->last_used_s))
                oldest = key;
        if (!oldest) return;
        kiln_log(KILN_LOG_INFO, "evicting %s to stay within the memory budget", oldest->type->id);
        kiln_key_drop(oldest);
    }
}

bool kiln_budget_make_room(kiln_engine *e, uint64_t bytes, kiln_priority priority, bool pressing)
{
    claim c = {priority, pressing, nullptr};
    if (bytes == 0) return true;
    if (least_used(e, c) + bytes > kiln_budget_ceiling(e, priority)) return false;
    evict_for(e, bytes, c);
    return true;
}

void kiln_budget_make_room_for(const kiln_key_entry *key)
{
    evict_for(key->engine, 0, (claim){KILN_NORMAL, false, key});
    evict_for(key->engine, 0, (claim){KILN_CRITICAL, true, key});
}

/* Requests get at most half of what the keys leave, so that a full queue has room to be proved. */
bool kiln_budget_admits(kiln_engine *e, uint64_t payload_bytes, kiln_priority priority)
{
    uint64_t kept_bytes = kiln_excess(e->request_bytes + payload_bytes, e->witness_bytes);
    return kiln_budget_make_room(e, payload_bytes + kept_bytes, priority, priority >= KILN_HIGH);
}

static uint64_t granted_pin(const kiln_key_entry *key)
{
    kiln_key_view view = kiln_key_measure(key);
    return view.host_bytes - view.circuit_bytes;
}

/* What the other keys leave of the lock limit. */
static uint64_t lock_room(const kiln_key_entry *key)
{
    const kiln_engine *e = key->engine;
    uint64_t bytes = e->options.pin_limit_bytes;
    for (const kiln_key_entry *k = e->keys; k < e->keys + KILN_N_CIRCUIT_TYPES; k++)
        if (k != key) bytes = kiln_excess(bytes, granted_pin(k));
    return bytes;
}

/* Pinning only saves time, so it takes what sealing can spare: not the room for each worker's two
 * witnesses, nor that for a queue of requests. */
uint64_t kiln_budget_grant_pin(kiln_key_entry *key, uint64_t wanted_bytes)
{
    kiln_engine *e = key->engine;
    claim c = {KILN_NORMAL, false, key};
    wanted_bytes = kiln_min(wanted_bytes, lock_room(key));
    uint64_t ceiling = kiln_budget_ceiling(e, KILN_NORMAL), witness_bytes = 0;
    for (const kiln_key_entry *k = e->keys; k < e->keys + KILN_N_CIRCUIT_TYPES; k++)
        if (kiln_key_is_loaded(k))
            witness_bytes = kiln_max(
                witness_bytes,
                k->costs.witness_bytes[kiln_min(k->type->n_partitions, KILN_MAX_PARTITIONS)]);
    uint64_t working_bytes = (uint64_t)KILN_BATCHES_PER_WORKER * e->n_seats * witness_bytes +
                             kiln_min(ceiling / 8, 2 * GIB);
    uint64_t kept_bytes = kiln_excess(working_bytes, e->request_bytes + e->witness_bytes);

    uint64_t granted = granted_pin(key);
    uint64_t more = kiln_min(kiln_excess(wanted_bytes, granted),
                             kiln_excess(ceiling, least_used(e, c) + kept_bytes));
    if (more > 0) evict_for(e, more + kept_bytes, c);
    return kiln_min(wanted_bytes, granted + more);
}
