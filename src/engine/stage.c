#include "engine/stage.h"

#include <assert.h>
#include <string.h>

kiln_status kiln_thread_start(pthread_t *out, void *(*run)(void *), void *argument, kiln_err *err)
{
    int error = pthread_create(out, nullptr, run, argument);
    return error ? kiln_fail(err, KILN_ENOMEM, "cannot start a thread: %s", strerror(error))
                 : KILN_OK;
}

static kiln_task *startable(const kiln_stage *stage)
{
    kiln_task *best = nullptr, *task;
    TAILQ_FOREACH (task, &stage->waiting, link)
        if (!best || kiln_rank_precedes(*task->rank, *best->rank)) best = task;
    if (!best) return nullptr;
    unsigned ahead = 0;
    for (int p = best->rank->priority; p <= KILN_CRITICAL; p++) ahead += stage->n_running[p];
    return ahead < stage->width ? best : nullptr;
}

static void *serve(void *argument)
{
    kiln_stage *stage = argument;
    pthread_mutex_lock(stage->lock);
    for (;;) {
        kiln_task *task = startable(stage);
        if (!task && stage->closing) break;
        if (!task) {
            pthread_cond_wait(&stage->changed, stage->lock);
            continue;
        }
        kiln_priority priority = task->rank->priority;
        TAILQ_REMOVE(&stage->waiting, task, link);
        stage->n_running[priority]++;
        kiln_stage_reconsider(stage);
        task->run(task->subject);
        stage->n_running[priority]--;
    }
    pthread_mutex_unlock(stage->lock);
    return nullptr;
}

kiln_status kiln_stage_open(kiln_stage *stage, pthread_mutex_t *lock, unsigned width, kiln_err *err)
{
    assert(width <= KILN_MAX_STAGE_WIDTH);
    *stage = (kiln_stage){.lock = lock, .changed = PTHREAD_COND_INITIALIZER, .width = width};
    TAILQ_INIT(&stage->waiting);
    for (; stage->n_threads < width * KILN_CRITICAL; stage->n_threads++)
        KILN_TRY(kiln_thread_start(&stage->threads[stage->n_threads], serve, stage, err));
    return KILN_OK;
}

void kiln_stage_close(kiln_stage *stage)
{
    if (!stage->lock) return;
    pthread_mutex_lock(stage->lock);
    stage->closing = true;
    pthread_cond_broadcast(&stage->changed);
    pthread_mutex_unlock(stage->lock);
    for (unsigned i = 0; i < stage->n_threads; i++) pthread_join(stage->threads[i], nullptr);
}

void kiln_stage_post(kiln_stage *stage, kiln_task *task, void (*run)(void *subject))
{
    task->run = run;
    TAILQ_INSERT_TAIL(&stage->waiting, task, link);
    kiln_stage_reconsider(stage);
}

void kiln_stage_reconsider(kiln_stage *stage)
{
    if (startable(stage)) pthread_cond_signal(&stage->changed);
}
