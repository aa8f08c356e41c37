/* The engine turns requests into verified proofs, on worker processes that it starts and replaces.
 *
 * Any thread may make these calls. Only start and stop block: the others hold one lock briefly,
 * never read a payload, and answer through a waiter. */
#pragma once

#include "engine/snapshot.h"
#include "filecoin/request.h"

typedef struct kiln_engine kiln_engine;
typedef struct kiln_engine_options kiln_engine_options; /* see engine/options.h */

/* Returns once every worker has opened its back end. Nothing of `options` need outlive the call but
 * what its pointers lead to. KILN_EDEVICE says why a worker could not start. */
[[nodiscard]] kiln_status kiln_engine_start(kiln_engine **out, const kiln_engine_options *options,
                                            kiln_err *err);

/* Cancels whatever is left, answers its waiters, ends the workers and frees the engine. */
void kiln_engine_stop(kiln_engine *engine); /* Null is allowed */

/* Waiters */

typedef enum {
    KILN_ACCEPTED, /* by kiln_engine_submit(): the job has its id and goes on */
    KILN_COMPLETED,
    KILN_FAILED,
    KILN_CANCELLED
} kiln_outcome;

/* `witness_s` and `card_s` are sums over batches, and with several cards can exceed `total_s`. */
typedef struct {
    double queue_s, key_load_s, witness_s, card_s, total_s;
} kiln_timings;

/* Its pointers are never null, but for proof.data, and last only as long as the callback. */
typedef struct {
    kiln_outcome outcome;
    kiln_status status;  /* why it failed */
    const char *message; /* "" unless it failed or was cancelled; may hold any byte above 0x7f */
    kiln_timings timings;

    const char *job_id;
    uint32_t queue_position; /* KILN_ACCEPTED: waiting jobs that are at least as urgent */
    kiln_bytes proof;        /* KILN_COMPLETED */

    bool was_loaded;      /* preload and evict */
    uint64_t freed_bytes; /* evict */
} kiln_answer;

/* The caller owns a waiter, zeroes it and sets `answer` and `context`. Once a call has taken it, it
 * must stay in place until it is answered, which happens exactly once, or detached.
 *
 * `answer` runs on any thread, the caller's included and perhaps before the call returns, with the
 * engine's lock held. It must copy what it needs, wake its owner and return, without calling the
 * engine. It may free the waiter. */
typedef struct kiln_waiter {
    void (*answer)(struct kiln_waiter *waiter, const kiln_answer *answer);
    void *context;

    struct { /* the engine's */
        struct kiln_waiter *next, **link;
        struct kiln_job *job;
        double since_s;
    } held;
} kiln_waiter;

/* Once this returns, the waiter's callback is not running and never will. Harmless if it has been
 * answered. Timeouts are the caller's: it detaches. */
void kiln_engine_detach(kiln_engine *engine, kiln_waiter *waiter);

/* Jobs */

typedef struct {
    const char *request_id; /* copied; "" asks for a random UUID */
    int priority; /* as on the wire: 0 picks by kind, and an unknown number means KILN_NORMAL */

    /* The bytes, and the array of vanilla proofs, stay the caller's memory until the engine calls
     * release(owner): exactly once, on any thread, even if the submission is refused. It must not
     * call the engine. */
    kiln_request request;
    void (*release)(void *owner);
    void *owner;
} kiln_submission;

/* Unless a call gives KILN_TAKEN, `err` says why not and the waiter is never answered. */
typedef enum {
    KILN_TAKEN,
    KILN_REFUSED_INVALID, /* no such kind, or an id of more than KILN_MAX_REQUEST_ID_BYTES */
    KILN_REFUSED_UNKNOWN, /* no such job */
    KILN_REFUSED_FULL,    /* the priority has no room, in jobs or in memory */
    KILN_REFUSED_DRAINING
} kiln_admission;

/* Two submissions are one job if their ids and requests are equal, unless the first has failed or
 * been cancelled. Another request under an id that is in use gets a job id of its own.
 *
 * `prove` answers when the job ends. A job that was only ever asked for in this way is cancelled
 * when its last waiter detaches. `submit` answers KILN_ACCEPTED as soon as the job has its id (or
 * KILN_CANCELLED, if the engine stops first), and the job needs no waiter. */
kiln_admission kiln_engine_prove(kiln_engine *engine, kiln_waiter *waiter,
                                 const kiln_submission *submission, kiln_err *err);
kiln_admission kiln_engine_submit(kiln_engine *engine, kiln_waiter *waiter,
                                  const kiln_submission *submission, kiln_err *err);

/* Answers when the job ends, or at once from its stored result. Works while draining. */
kiln_admission kiln_engine_await(kiln_engine *engine, kiln_waiter *waiter, const char *job_id,
                                 kiln_err *err);

/* Stops a job, whose waiters get KILN_CANCELLED. False if it is unknown or has already ended. */
bool kiln_engine_cancel(kiln_engine *engine, const char *job_id);

/* Keys */

/* Answers KILN_COMPLETED, with timings.key_load_s, once every worker has the circuit's key.
 * KILN_FAILED: KILN_EINPUT for an unknown id, or else why the load failed.
 * `waiter` may be null. */
void kiln_engine_preload(kiln_engine *engine, kiln_waiter *waiter, const char *circuit_id);

/* Answers at once. KILN_COMPLETED: freed_bytes is 0 if the key was not loaded or is in use.
 * KILN_FAILED: KILN_EINPUT for an unknown id. */
void kiln_engine_evict(kiln_engine *engine, kiln_waiter *waiter, const char *circuit_id);

/* Shutting down */

/* From now on it is not ready, so that a load balancer turns away, but it still takes jobs. */
void kiln_engine_withdraw(kiln_engine *engine);

/* Refuses new jobs from now on, and answers KILN_COMPLETED when none is left. Those still there
 * after `grace_s` are cancelled. A second call can shorten the grace. `waiter` may be null. */
void kiln_engine_drain(kiln_engine *engine, kiln_waiter *waiter, double grace_s);

/* Status */

/* The caller frees the result, with one free(). Null if there is no memory. Jobs and spans are the
 * bulk of it, and are left out unless `detailed`. */
kiln_snapshot *kiln_engine_snapshot(kiln_engine *engine, bool detailed);
