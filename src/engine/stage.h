/* Threads that run one step of the pipeline, the most urgent task first.
 *
 * A task starts when fewer than `width` tasks that are at least as urgent are running. So it never
 * waits for less urgent work, and less urgent work does not start beside it. A stage works under
 * its owner's lock, which also guards the ranks: they may change while a task waits. */
#pragma once

#include "engine/snapshot.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct {
    kiln_priority priority;
    uint64_t order; /* within a priority, the lowest goes first */
} kiln_rank;

static inline bool kiln_rank_precedes(kiln_rank a, kiln_rank b)
{
    return a.priority != b.priority ? a.priority > b.priority : a.order < b.order;
}

typedef struct kiln_task {
    /* Entered and left with the lock held, which it gives up for anything long. It may free the
     * task, or post it again. */
    void (*run)(void *subject);
    void *subject;
    const kiln_rank *rank;
    TAILQ_ENTRY(kiln_task) link;
} kiln_task;

#define KILN_MAX_STAGE_WIDTH 2

typedef struct {
    pthread_mutex_t *lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, kiln_task) waiting;
    unsigned width, n_running[KILN_PRIORITY_SLOTS];
    bool closing;
    unsigned n_threads;
    pthread_t threads[KILN_MAX_STAGE_WIDTH * KILN_CRITICAL];
} kiln_stage;

/* Both are called without the lock. Closing runs the tasks that are left. A zeroed stage, or one
 * that failed to open, may be closed. */
[[nodiscard]] kiln_status kiln_stage_open(kiln_stage *stage, pthread_mutex_t *lock, unsigned width,
                                          kiln_err *err);
void kiln_stage_close(kiln_stage *stage);

/* With the lock held. `task->subject` and `task->rank` are already set. */
void kiln_stage_post(kiln_stage *stage, kiln_task *task, void (*run)(void *subject));

/* With the lock held, after a waiting task has become more urgent. */
void kiln_stage_reconsider(kiln_stage *stage);

/* pthread_create(), with our kind of error. */
[[nodiscard]] kiln_status kiln_thread_start(pthread_t *out, void *(*run)(void *), void *argument,
                                            kiln_err *err);
