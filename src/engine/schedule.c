/* Which partitions go to which worker, and when. */
#include "engine/state.h"

#include "base/util.h"

static unsigned n_batches_ahead(const kiln_seat *seat, kiln_priority priority)
{
    unsigned n = 0;
    const kiln_sent_batch *batch;
    TAILQ_FOREACH (batch, &seat->batches, link) n += batch->job->rank.priority >= priority;
    return n;
}

static bool is_waiting(const kiln_job *job, kiln_priority priority)
{
    return job->rank.priority == priority && job->n_untaken > 0;
}

/* Of two workers with as much ahead of the job, the one that took its oldest batch first is likely
 * to be free first. */
static uint64_t busy_since(const kiln_seat *seat)
{
    return TAILQ_EMPTY(&seat->batches) ? 0 : TAILQ_FIRST(&seat->batches)->id;
}

/* A job keeps off the cards that have failed it, so long as another can have its key. */
static kiln_seat_set seats_to_avoid(const kiln_job *job)
{
    const kiln_engine *e = job->engine;
    for (const kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++)
        if (seat->up && !(job->shunned & kiln_seat_bit(seat)) &&
            job->key->copies[seat->index].state != KILN_COPY_FAILED)
            return job->shunned;
    return 0;
}

/* Null if no worker that has the job's key can take more. *n_idle could all start on it now. */
static kiln_seat *choose_seat(kiln_job *job, unsigned *n_idle)
{
    kiln_engine *e = job->engine;
    kiln_seat *best = nullptr;
    unsigned fewest = KILN_BATCHES_PER_WORKER;
    kiln_seat_set avoided = seats_to_avoid(job);
    *n_idle = 0;
    for (kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++) {
        const kiln_copy *copy = &job->key->copies[seat->index];
        if (!seat->up || (avoided & kiln_seat_bit(seat)) || copy->state != KILN_COPY_LOADED ||
            copy->is_suspect)
            continue;
        unsigned ahead = n_batches_ahead(seat, job->rank.priority);
        *n_idle += ahead == 0;
        if (ahead < fewest || (best && ahead == fewest && busy_since(seat) < busy_since(best))) {
            best = seat;
            fewest = ahead;
        }
    }
    return best;
}

/* Each batch pays for a pass over the keys, so a job is divided only among idle cards that no other
 * job could use. */
static kiln_range choose_range(const kiln_job *job, unsigned n_idle)
{
    unsigned n_rivals = 0;
    const kiln_job *other;
    TAILQ_FOREACH (other, &job->engine->live, link)
        n_rivals +=
            other != job && is_waiting(other, job->rank.priority) && kiln_key_is_loaded(other->key);
    uint64_t share = kiln_div_up(job->n_untaken, kiln_max(1, kiln_div_up(n_idle, n_rivals + 1)));

    kiln_range range = {0, 1};
    while (job->partitions[range.first].taken) range.first++;
    for (uint32_t next = range.first + 1; range.n < share; next++, range.n++)
        if (next == job->n_partitions || next % KILN_MAX_PARTITIONS == 0 ||
            job->partitions[next].taken)
            break;
    return range;
}

/* Whether memory will come back with no new batch being sent. */
static bool is_memory_coming(const kiln_engine *e)
{
    const kiln_job *job;
    TAILQ_FOREACH (job, &e->live, link)
        if (job->n_holds > 0) return true;
    TAILQ_FOREACH (job, &e->ended, link)
        if (job->n_holds > 0) return true;
    return false;
}

/* With nothing else in memory but the job itself and its circuit. */
static bool can_ever_fit(const kiln_job *job)
{
    uint64_t bytes = job->key->costs.witness_bytes[1]; /* 0 if the card makes the witness */
    return bytes == 0 || bytes + job->charged_bytes + kiln_key_measure(job->key).circuit_bytes <=
                             kiln_budget_ceiling(job->engine, job->rank.priority);
}

/* Makes room for the range's witness. An idle card takes any idle key's memory, and then fewer
 * partitions, sooner than wait. */
static bool fit(const kiln_job *job, kiln_range *range, bool card_is_idle)
{
    const uint64_t *bytes = job->key->costs.witness_bytes;
    while (!kiln_budget_make_room(job->engine, bytes[range->n], job->rank.priority, card_is_idle))
        if (!card_is_idle || --range->n == 0) return false;
    return true;
}

static void fail_for_memory(kiln_job *job)
{
    kiln_engine *e = job->engine;
    kiln_err err;
    kiln_err_set(&err,
                 "it needs %.1f MiB for a witness beside the %.1f MiB in use, and "
                 "memory.total_budget leaves %.1f MiB to work of %s priority",
                 (double)job->key->costs.witness_bytes[1] / 0x1p20,
                 (double)kiln_budget_used(e) / 0x1p20,
                 (double)kiln_budget_ceiling(e, job->rank.priority) / 0x1p20,
                 kiln_priority_name(job->rank.priority));
    kiln_job_end(job, KILN_ENOMEM, err.message);
}

/* Sends what it can of a job, and may end it. False if it must wait for memory. */
static bool place(kiln_job *job)
{
    unsigned n_idle;
    if (kiln_key_is_loaded(job->key) && !can_ever_fit(job)) {
        fail_for_memory(job);
        return true;
    }
    for (kiln_seat *seat; job->n_untaken > 0 && (seat = choose_seat(job, &n_idle));) {
        kiln_range range = choose_range(job, n_idle);
        if (fit(job, &range, n_idle > 0)) {
            if (!kiln_batch_send(seat, job, range)) break;
        } else if (is_memory_coming(job->engine)) {
            return false;
        } else {
            fail_for_memory(job);
            break;
        }
    }
    return true;
}

/* A job that waits for its key is passed over. One that waits for memory is not, or smaller jobs
 * could keep it waiting for ever. */
void kiln_schedule(kiln_engine *e)
{
    for (int priority = KILN_CRITICAL; priority >= KILN_LOW; priority--)
        for (kiln_job *job = TAILQ_FIRST(&e->live), *next; job; job = next) {
            next = TAILQ_NEXT(job, link);
            if (is_waiting(job, (kiln_priority)priority) && !place(job)) return;
        }
}
