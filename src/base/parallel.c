#include "base/parallel.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <sys/queue.h>

typedef struct loop {
    kiln_range_fn *fn;
    void *context;
    size_t n, grain;
    size_t next;      /* first index that no thread has taken */
    unsigned running; /* ranges taken and not yet ended */
    pthread_cond_t ended;
    LIST_ENTRY(loop) link;
} loop;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, loop) open_loops; /* those with ranges left, newest first */
static pthread_once_t started = PTHREAD_ONCE_INIT;
static unsigned n_threads;

/* Takes and runs one range. The lock is held on entry and on return. */
static void run_range(loop *l)
{
    size_t begin = l->next;
    size_t end = l->n - begin > l->grain ? begin + l->grain : l->n;
    l->next = end;
    l->running++;
    if (end == l->n) LIST_REMOVE(l, link);
    pthread_mutex_unlock(&lock);
    l->fn(l->context, begin, end);
    pthread_mutex_lock(&lock);
    if (--l->running == 0 && l->next == l->n) pthread_cond_signal(&l->ended);
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        if (LIST_EMPTY(&open_loops))
            pthread_cond_wait(&posted, &lock);
        else
            run_range(LIST_FIRST(&open_loops));
    }
    return unused;
}

static void start_pool(void)
{
    cpu_set_t cpus;
    if (n_threads == 0)
        n_threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 1;
    for (unsigned i = 1; i < n_threads; i++) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, serve, nullptr) != 0) break; /* callers do the rest */
        pthread_detach(thread);
    }
}

unsigned kiln_parallel_threads(void)
{
    pthread_once(&started, start_pool);
    return n_threads;
}

void kiln_parallel_set_threads(unsigned n)
{
    n_threads = n;
}

void kiln_parallel_for(size_t n, size_t grain, kiln_range_fn *fn, void *context)
{
    assert(grain > 0);
    if (n <= grain) {
        if (n > 0) fn(context, 0, n);
        return;
    }
    pthread_once(&started, start_pool);
    loop l = {.fn = fn, .context = context, .n = n, .grain = grain};
    pthread_cond_init(&l.ended, nullptr);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&open_loops, &l, link);
    pthread_cond_broadcast(&posted);
    while (l.next < l.n) run_range(&l);
    while (l.running > 0) pthread_cond_wait(&l.ended, &lock);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&l.ended);
}
