/* The fake's clock, holds, faults and trace, and workers that are threads. */
#include "engine/fake.h"

#include "base/clock.h"
#include "base/util.h"
#include "engine/stage.h"
#include "engine/worker/worker.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_WORLD                                                                              \
    {.n_cards = 1,                                                                                 \
     .vram_bytes = UINT64_C(80) << 30,                                                             \
     .circuit_bytes = 1 << 20,                                                                     \
     .partition_witness_bytes = 1 << 20,                                                           \
     .resident_bytes = 1 << 30}

struct fake_world fake_world = DEFAULT_WORLD;

typedef struct {
    fake_stage stage;
    char name[32];
    uint64_t number;
} entry;

typedef struct {
    entry where;
    bool held;
    kiln_status fault;
    unsigned n_faults;
} rule;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double skipped_s;
static entry trace[4096];
static rule rules[64];
static size_t n_entries, n_rules;

double fake_clock_s(void)
{
    pthread_mutex_lock(&lock);
    double now_s = kiln_clock_s() + skipped_s;
    pthread_mutex_unlock(&lock);
    return now_s;
}

void fake_advance_clock(double seconds)
{
    pthread_mutex_lock(&lock);
    skipped_s += seconds;
    pthread_mutex_unlock(&lock);
}

static entry entry_of(fake_stage stage, const char *name, uint64_t number)
{
    entry e = {.stage = stage, .number = number};
    snprintf(e.name, sizeof e.name, "%s", name);
    return e;
}

static bool matches(const entry *e, fake_stage stage, const char *name)
{
    return e->stage == stage && (!name || strcmp(e->name, name) == 0);
}

static rule *find_rule(fake_stage stage, const char *name, bool make)
{
    for (size_t i = 0; i < n_rules; i++)
        if (matches(&rules[i].where, stage, name)) return &rules[i];
    if (!make) return nullptr;
    assert(n_rules < KILN_COUNT(rules));
    rules[n_rules] = (rule){.where = entry_of(stage, name, 0)};
    return &rules[n_rules++];
}

static void set_held(fake_stage stage, const char *name, bool held)
{
    pthread_mutex_lock(&lock);
    find_rule(stage, name, true)->held = held;
    pthread_mutex_unlock(&lock);
}

void fake_hold(fake_stage stage, const char *name)
{
    set_held(stage, name, true);
}

void fake_let_go(fake_stage stage, const char *name)
{
    set_held(stage, name, false);
}

void fake_fault(fake_stage stage, const char *name, kiln_status status, unsigned times)
{
    pthread_mutex_lock(&lock);
    rule *r = find_rule(stage, name, true);
    r->fault = status;
    r->n_faults = times;
    pthread_mutex_unlock(&lock);
}

kiln_status fake_pass(fake_stage stage, const char *name, uint64_t number,
                      const kiln_progress *progress, kiln_err *err)
{
    pthread_mutex_lock(&lock);
    trace[n_entries++ % KILN_COUNT(trace)] = entry_of(stage, name, number);
    rule *r;
    while ((r = find_rule(stage, name, false)) && r->held) {
        pthread_mutex_unlock(&lock);
        usleep(1000);
        KILN_TRY(kiln_progress_step(progress, "variables", 0, 1, err));
        pthread_mutex_lock(&lock);
    }
    kiln_status st = KILN_OK;
    if (r && r->n_faults > 0) {
        r->n_faults--;
        st = kiln_fail(err, r->fault, "an injected fault in %s", name);
    }
    pthread_mutex_unlock(&lock);
    return st;
}

unsigned fake_count(fake_stage stage, const char *name)
{
    unsigned n = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < kiln_min(n_entries, KILN_COUNT(trace)); i++)
        n += matches(&trace[i], stage, name);
    pthread_mutex_unlock(&lock);
    return n;
}

void fake_await(fake_stage stage, const char *name, unsigned n)
{
    for (double began_s = kiln_clock_s(); fake_count(stage, name) < n; usleep(500)) {
        if (kiln_clock_s() - began_s < 60) continue;
        fprintf(stderr, "'%s' did not enter stage %d %u times\n", name ? name : "", stage, n);
        abort();
    }
}

const char *fake_trace(fake_stage stage, bool detailed)
{
    static char text[KILN_COUNT(trace) * 64];
    char *end = text;
    pthread_mutex_lock(&lock);
    for (size_t i = n_entries - kiln_min(n_entries, KILN_COUNT(trace)); i < n_entries; i++) {
        const entry *e = &trace[i % KILN_COUNT(trace)];
        if (e->stage != stage) continue;
        end += sprintf(end, " %s", e->name);
        if (detailed) end += sprintf(end, ":%llu", (unsigned long long)e->number);
    }
    pthread_mutex_unlock(&lock);
    return end == text ? "" : text + 1;
}

typedef struct {
    pthread_t thread;
    int socket;
} worker_thread;

static void *serve(void *argument)
{
    worker_thread *worker = argument;
    kiln_worker_serve(worker->socket, &fake_proving);
    close(worker->socket);
    return nullptr;
}

static kiln_status start_thread(kiln_worker_handle *out, int socket, kiln_err *err)
{
    worker_thread *worker = out->state = malloc(sizeof *worker);
    assert(worker);
    worker->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    return kiln_thread_start(&worker->thread, serve, worker, err);
}

static void end_thread(kiln_worker_handle *handle, kiln_err *how)
{
    worker_thread *worker = handle->state;
    pthread_join(worker->thread, nullptr);
    free(worker);
    kiln_err_set(how, "its thread ended");
}

kiln_engine_options fake_options(void)
{
    static const kiln_launcher thread_launcher = {start_thread, end_thread};
    pthread_mutex_lock(&lock);
    fake_world = (struct fake_world)DEFAULT_WORLD;
    n_entries = n_rules = 0;
    pthread_mutex_unlock(&lock);

    kiln_config config = kiln_config_default();
    config.total_budget_bytes = UINT64_C(1) << 40;
    kiln_engine_options options = kiln_engine_options_from(&config);
    options.proving = &fake_proving;
    options.launcher = &thread_launcher;
    return options;
}

void fake_stop(kiln_engine *engine)
{
    pthread_mutex_lock(&lock);
    n_rules = 0;
    pthread_mutex_unlock(&lock);
    kiln_engine_stop(engine);
}
