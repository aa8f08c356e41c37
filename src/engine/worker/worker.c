/* Starts and ends a worker, and takes its orders. */
#include "engine/worker/worker.h"

#include "base/log.h"
#include "base/parallel.h"
#include "base/util.h"
#include "engine/worker/state.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

void kiln_worker_report(const kiln_worker *w, kiln_report *report)
{
    report->at_s = w->proving->clock_s();
    size_t size = offsetof(kiln_report, err) + strlen(report->err.message) + 1;
    kiln_link_send(w->socket, report, size, -1, true);
}

static void order_key(kiln_held_key *key, const kiln_order *order)
{
    if (order->type == KILN_ORDER_UNLOAD) key->dropped = true;
    if (order->type == KILN_ORDER_RAISE && key->state != KILN_HELD_LOADED) {
        key->rank = order->rank;
        kiln_stage_reconsider(&key->worker->files);
    }
    if (order->type == KILN_ORDER_PIN) {
        key->to_pin = true;
        key->pin_bytes = order->pin_bytes;
        key->rank = (kiln_rank){.priority = KILN_NORMAL};
    }
}

static void order_batch(kiln_work *work, const kiln_order *order)
{
    if (order->type == KILN_ORDER_CANCEL) kiln_work_cancel(work);
    if (order->type == KILN_ORDER_RAISE) {
        work->rank = order->rank;
        kiln_stage_reconsider(&work->worker->witnesses);
        kiln_stage_reconsider(&work->worker->finishing);
    }
}

/* A card's steps are short unless they wait for a disk. The CPU's can take minutes. */
static void report_pulse(kiln_worker *w)
{
    uint64_t blocks_read = w->proving->blocks_read();
    bool has_moved = w->card_is_idle || w->has_stepped || blocks_read != w->blocks_read;
    w->has_stepped = false;
    w->blocks_read = blocks_read;
    kiln_worker_report(
        w, &(kiln_report){.type = KILN_REPORT_PULSE, .has_stalled = w->be->is_card && !has_moved});
}

static void obey(kiln_worker *w, const kiln_order *order, int file)
{
    kiln_held_key *key = kiln_held_key_find(w, order->id);
    kiln_work *work;
    if (key) order_key(key, order);
    TAILQ_FOREACH (work, &w->batches, link)
        if (work->id == order->id) order_batch(work, order);
    if (order->type == KILN_ORDER_LOAD) kiln_held_key_open(w, order);
    if (order->type == KILN_ORDER_PROVE) kiln_work_accept(w, order, file);
    if (order->type == KILN_ORDER_PING) report_pulse(w);
}

static void *take_orders(void *argument)
{
    kiln_worker *w = argument;
    kiln_order order;
    int file;
    while (kiln_link_receive(w->socket, &order, sizeof order, &file)) {
        pthread_mutex_lock(&w->lock);
        obey(w, &order, file);
        pthread_cond_signal(&w->changed);
        pthread_mutex_unlock(&w->lock);
    }

    kiln_work *work;
    pthread_mutex_lock(&w->lock);
    w->closing = true;
    TAILQ_FOREACH (work, &w->batches, link) kiln_work_cancel(work);
    pthread_cond_signal(&w->changed);
    pthread_mutex_unlock(&w->lock);
    return nullptr;
}

static kiln_status open_backend(kiln_worker *w, kiln_card_facts *card, kiln_err *err)
{
    const kiln_setup *setup = &w->setup;
    kiln_backend_options options = {setup->device, setup->cpu_limit_bytes};
    if (setup->config.cpu_backend) return w->proving->open_cpu(&w->be, &options, err);

    *card = w->proving->survey(setup->device);
    uint64_t limit = setup->config.vram_limit_bytes, share = card->total_bytes / setup->n_sharing;
    if (setup->n_sharing > 1) limit = limit ? kiln_min(limit, share) : share;
    options.memory_limit_bytes = limit;
    return w->proving->open_card(&w->be, &options, err);
}

static kiln_status start(kiln_worker *w, kiln_greeting *greeting, pthread_t *reader, kiln_err *err)
{
    KILN_TRY(open_backend(w, &greeting->card, err));
    if (w->setup.must_probe && w->proving->probe(w->be, err) != KILN_OK)
        return kiln_fail(err, KILN_EDEVICE, "it failed its probe: %s", err->message);
    memcpy(greeting->name, w->be->name, sizeof greeting->name);
    greeting->is_card = w->be->is_card;
    KILN_TRY(kiln_stage_open(&w->files, &w->lock, 2, err));
    KILN_TRY(kiln_stage_open(&w->witnesses, &w->lock, 1, err));
    KILN_TRY(kiln_stage_open(&w->finishing, &w->lock, 1, err));
    return kiln_thread_start(reader, take_orders, w, err);
}

static void serve(int socket, const kiln_proving *proving, bool own_process)
{
    kiln_worker w = {.proving = proving,
                     .socket = socket,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&w.keys);
    TAILQ_INIT(&w.batches);
    if (!kiln_link_receive(socket, &w.setup, sizeof w.setup, nullptr)) return;
    if (own_process) {
        kiln_log_configure(w.setup.config.log_level, w.setup.config.log_format);
        kiln_parallel_set_threads(w.setup.n_threads);
    }

    pthread_t reader;
    kiln_greeting greeting = {};
    greeting.status = start(&w, &greeting, &reader, &greeting.err);
    kiln_link_send(socket, &greeting, sizeof greeting, -1, true);
    if (greeting.status == KILN_OK) {
        pthread_mutex_lock(&w.lock);
        kiln_worker_run_card(&w);
        pthread_mutex_unlock(&w.lock);
        pthread_join(reader, nullptr);
    }
    kiln_stage_close(&w.witnesses);
    kiln_stage_close(&w.finishing);
    kiln_stage_close(&w.files);
    if (w.be) w.be->ops->close(w.be);
}

void kiln_worker_serve(int socket, const kiln_proving *proving)
{
    serve(socket, proving, false);
}

/* Should the daemon die before prctl(), its end of the socket is closed, which ends the worker. */
bool kiln_worker_main(const kiln_proving *proving)
{
    int type = 0;
    getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (type != SOCK_SEQPACKET) return false;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "kiln-worker");
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    serve(STDIN_FILENO, proving, true);
    return true;
}
