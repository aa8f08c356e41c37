/* What the engine's files share. One lock guards all of it, and every function here is called with
 * that lock held unless it says otherwise.
 *
 * Events only record what happened. Whoever has recorded one then calls kiln_engine_advance(),
 * which decides everything that follows from the new state. */
#pragma once

#include "engine/link.h"
#include "engine/options.h"

#include <openssl/evp.h>

#define KILN_DIGEST_BYTES 32
#define KILN_N_SPANS 2048

/* A worker has one batch on its card and the witness of the next under way. Less urgent batches do
 * not count against a job, since they give way. */
#define KILN_BATCHES_PER_WORKER 2

typedef struct kiln_job kiln_job;
typedef struct kiln_seat kiln_seat;
typedef uint32_t kiln_seat_set; /* a bit for each */
static_assert(KILN_MAX_WORKERS <= 32, "a set holds every seat");

/* Keys */

typedef enum {
    KILN_COPY_ABSENT,
    KILN_COPY_LOADING,
    KILN_COPY_LOADED,
    KILN_COPY_FAILED
} kiln_copy_state;

/* One worker's copy of a key. A zeroed one is absent. */
typedef struct {
    kiln_copy_state state;
    uint64_t id;
    kiln_priority priority; /* of its load, as the worker knows it */
    unsigned n_deaths;      /* of the worker, while it loaded this */
    bool is_suspect; /* LOADED: it gets no more batches, and is loaded afresh when it has none */
    double failed_s; /* FAILED */
    kiln_key_sizes sizes;
    uint64_t offered_for_bytes; /* how much it streamed when it was last told what to pin */
    uint64_t pinning_bytes;     /* what it was told, until it answers */
} kiln_copy;

typedef enum { KILN_KEY_UNUSED, KILN_KEY_READING_VK, KILN_KEY_WANTED } kiln_key_state;

/* A circuit's key. While it is wanted, every worker is made to load it. */
typedef struct {
    kiln_engine *engine;
    const kiln_circuit_type *type;
    kiln_key_state state;
    kiln_rank rank;
    bool is_listed;     /* in srs.preload */
    bool is_owed;       /* it is listed, and its first load is under way or its latest has failed */
    double failed_s;    /* when that was */
    kiln_status status; /* why the latest load that failed did so */
    kiln_err err;
    kiln_vk *vk;
    kiln_key_costs costs;
    kiln_copy copies[KILN_MAX_WORKERS];
    uint32_t n_jobs;
    double loaded_s, last_used_s; /* the former is 0 until a worker has it */
    kiln_waiter *waiters;
    kiln_task task;
} kiln_key_entry;

/* Jobs */

typedef struct {
    kiln_partition_view view;
    bool taken; /* a worker has it, or has proved it */
} kiln_partition;

#define KILN_UNTAKEN_PARTITION ((kiln_partition){.view = {KILN_PARTITION_PENDING, -1, -1}})

struct kiln_job {
    kiln_engine *engine;
    char id[KILN_JOB_ID_BYTES]; /* the request's, until the job is named */
    size_t request_id_bytes;    /* and after that, this much of it still is */
    bool named;
    uint8_t digest[KILN_DIGEST_BYTES];
    kiln_kind kind;
    kiln_priority priority; /* whose room it takes; `rank` may be higher */
    kiln_rank rank;
    kiln_job_state state;

    bool kept;              /* it goes on with no waiter */
    kiln_waiter *waiters;   /* for its result */
    kiln_waiter *submitter; /* for its name */
    unsigned n_holds;       /* tasks and batches, which keep its resources */
    bool listed;            /* among the live or the ended jobs */

    kiln_submission submission; /* until it is decoded */
    uint64_t charged_bytes;
    kiln_statement *statement;
    int file;
    kiln_key_entry *key;

    const kiln_circuit_type *circuit;
    uint32_t n_partitions, n_untaken, n_proved;
    kiln_partition *partitions;
    uint8_t *proof;
    unsigned n_faults;
    kiln_seat_set provers, shunned; /* who has proved a part of it, and whose card has failed it */

    double arrived_s, decoded_s, ended_s;
    kiln_timings timings;
    kiln_status status;
    char *message; /* or null */

    kiln_task task;
    TAILQ_ENTRY(kiln_job) link;
};

TAILQ_HEAD(kiln_job_list, kiln_job);

/* Workers */

typedef enum {
    KILN_BATCH_SENT,
    KILN_BATCH_SYNTHESIZING,
    KILN_BATCH_READY,
    KILN_BATCH_ON_CARD, /* or interrupted there */
    KILN_BATCH_SUMMED
} kiln_batch_state;

/* Partitions of a job that are with a worker. */
typedef struct kiln_sent_batch {
    uint64_t id;
    kiln_job *job;
    kiln_range range;
    uint64_t charged_bytes;
    kiln_batch_state state;
    double witness_began_s, card_began_s;
    uint32_t n_picked_up; /* partitions that the card has reached */
    TAILQ_ENTRY(kiln_sent_batch) link;
} kiln_sent_batch;

/* The place of one worker, and of those that replace it. */
struct kiln_seat {
    kiln_engine *engine;
    uint32_t index;
    int device;
    pthread_t thread;

    int socket; /* -1 between workers */
    int pid;
    bool up;
    bool broken;   /* the latest worker could not start */
    bool fresh;    /* it is yet to load the WinningPoSt keys */
    bool had_work; /* the present worker has been given a batch */
    kiln_greeting greeting;

    /* Why the latest worker was taken out or could not start, and the id of the batch or key that
     * is to blame: 0 if that is not known. */
    char fault[KILN_FAULT_BYTES];
    uint64_t culprit;
    bool is_dismissed;
    unsigned n_strikes; /* jobs that it has failed since it last completed one */
    uint64_t n_restarts, n_failed_batches, n_invalid_proofs;

    double silent_s; /* since its last sign of life */
    bool pinged, has_stalled;

    TAILQ_HEAD(, kiln_sent_batch) batches; /* oldest first */
    kiln_sent_batch *on_card;
    uint32_t partition; /* within that batch */
    double partition_began_s, busy_s, kernels_s;
};

struct kiln_engine {
    kiln_engine_options options;
    double started_s;
    EVP_MD *sha256;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a worker has started or failed to, or the engine is stopping */
    bool serving;           /* every worker has come up once */
    bool stopping, has_timer;
    pthread_t timer;
    kiln_stage naming, decoding, vk_reading, verifying;
    uint64_t last_id;

    struct kiln_job_list live, ended; /* by arrival, and by their end */
    uint32_t n_ended;
    kiln_kind_view kinds[KILN_KIND_SLOTS]; /* but for the unfinished jobs, which are counted anew */

    uint32_t n_seats;
    kiln_seat seats[KILN_MAX_WORKERS];
    kiln_key_entry keys[KILN_N_CIRCUIT_TYPES];
    uint64_t request_bytes, witness_bytes;

    bool withdrawn, draining;
    double drain_deadline_s;
    kiln_waiter *drain_waiters;

    uint64_t n_spans; /* ever; the latest are kept in a ring */
    kiln_span spans[KILN_N_SPANS];
};

static inline double kiln_engine_now(const kiln_engine *e)
{
    return e->options.proving->clock_s();
}

static inline kiln_seat_set kiln_seat_bit(const kiln_seat *seat)
{
    return (kiln_seat_set)1 << seat->index;
}

/* engine.c */
void kiln_engine_advance(kiln_engine *e);
/* Gives up the lock for that many seconds of real time, or until the engine is stopping. */
void kiln_engine_pause(kiln_engine *e, double seconds);

/* waiters.c */
void kiln_waiters_add(kiln_waiter **list, kiln_waiter *waiter, kiln_job *job); /* Null is allowed */
void kiln_waiters_remove(kiln_waiter *waiter);
/* Fills in the answer's missing texts. `waiter` may be null, and may be in a list. */
void kiln_waiter_answer(kiln_waiter *waiter, kiln_answer answer);
void kiln_waiters_answer(kiln_waiter **list, kiln_answer answer);

/* job.c */
static inline bool kiln_job_has_ended(const kiln_job *job)
{
    return job->state >= KILN_JOB_COMPLETED;
}
/* The named job of that id, live or ended, or null. */
kiln_job *kiln_job_find(const kiln_engine *e, const char *id);
/* Has `waiter` answered when the job ends, or now if it has. */
void kiln_job_attach(kiln_job *job, kiln_waiter *waiter);
/* Runs a task of the job, which holds the job until it calls kiln_job_release(). */
void kiln_job_post(kiln_job *job, kiln_stage *stage, void (*run)(void *job));
void kiln_job_release(kiln_job *job);
void kiln_job_charge(kiln_job *job, uint64_t bytes); /* in place of its earlier charge */
void kiln_job_raise(kiln_job *job, kiln_priority priority);
/* Ends a job, unless it has ended. KILN_ECANCELED cancels it. These two may free the job. */
void kiln_job_end(kiln_job *job, kiln_status status, const char *message);
void kiln_job_forget(kiln_job *job);

/* schedule.c */
void kiln_schedule(kiln_engine *e);

/* batch.c */
/* False if that failed, and ended the job. */
bool kiln_batch_send(kiln_seat *seat, kiln_job *job, kiln_range range);
/* Sends an order of that type about each of the job's batches. */
void kiln_batches_order(const kiln_job *job, kiln_order_type type);
void kiln_batch_on_report(kiln_seat *seat, const kiln_report *report);
void kiln_batches_recall(kiln_seat *seat); /* from a worker that has been taken out */

/* faults.c */
#define KILN_NO_CULPRIT UINT64_MAX
/* Dismisses the worker, if nothing has yet. Its seat then recalls its work and replaces it. */
[[gnu::format(printf, 3, 4)]]
void kiln_fault_take_out(kiln_seat *seat, uint64_t culprit, const char *format, ...);
/* Has the range proved again, which uses up one of the job's attempts if it `counts`. This may end
 * the job, and does nothing to one that has ended. */
void kiln_fault_retry(kiln_job *job, kiln_range range, bool counts, kiln_status status,
                      const char *why);
void kiln_fault_shun(kiln_job *job, const kiln_seat *seat); /* and the others on its card */
/* Acts on a worker that lives, but has failed the job. False if its key was already suspect. */
bool kiln_fault_blame(kiln_seat *seat, kiln_job *job, kiln_status status, const char *why);
void kiln_fault_on_pulse(kiln_seat *seat, const kiln_report *report);
void kiln_faults_watch(kiln_engine *e, double elapsed_s);

/* keys.c */
kiln_key_entry *kiln_key_want(kiln_engine *e, const kiln_circuit_type *type,
                              kiln_priority priority);
bool kiln_key_is_loaded(const kiln_key_entry *key); /* by any worker */
bool kiln_key_is_idle(const kiln_key_entry *key);
void kiln_key_drop(kiln_key_entry *key);
void kiln_keys_advance(kiln_engine *e);
void kiln_keys_on_report(kiln_seat *seat, const kiln_report *report);
void kiln_keys_recall(kiln_seat *seat);

/* budget.c */
kiln_key_view kiln_key_measure(const kiln_key_entry *key);
uint64_t kiln_budget_used(const kiln_engine *e);
/* What may be in use, all told, once work of that priority has taken its memory. */
uint64_t kiln_budget_ceiling(const kiln_engine *e, kiln_priority priority);
/* Says whether `bytes` more fit under that ceiling, and evicts idle keys if that makes them. Unless
 * the need is `pressing`, only keys that have been idle for memory.eviction_min_idle. */
bool kiln_budget_make_room(kiln_engine *e, uint64_t bytes, kiln_priority priority, bool pressing);
void kiln_budget_make_room_for(const kiln_key_entry *key); /* which has just been loaded */
bool kiln_budget_admits(kiln_engine *e, uint64_t payload_bytes, kiln_priority priority);
/* How much of `wanted_bytes` of the key's file may be pinned, after evicting what has to go. */
uint64_t kiln_budget_grant_pin(kiln_key_entry *key, uint64_t wanted_bytes);

/* seat.c */
[[nodiscard]] kiln_status kiln_seats_start(kiln_engine *e, kiln_err *err);
/* Never blocks: a worker that takes no more orders is replaced. `file` may be -1. */
void kiln_seat_order(kiln_seat *seat, const kiln_order *order, int file);
void kiln_seat_dismiss(kiln_seat *seat);

/* timeline.c */
void kiln_timeline_witness_begun(kiln_sent_batch *batch, double at_s);
void kiln_timeline_witness_ended(const kiln_seat *seat, kiln_sent_batch *batch, double at_s);
/* As KILN_REPORT_CARD, with null for no batch. */
void kiln_timeline_turn(kiln_seat *seat, kiln_sent_batch *batch, uint32_t partition, double at_s);
void kiln_timeline_stage_times(kiln_seat *seat, const kiln_sent_batch *batch,
                               const kiln_stage_times *times);

/* snapshot.c */
void kiln_histogram_add(kiln_histogram *histogram, double seconds);
