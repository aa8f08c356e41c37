/* A thread for each worker, which starts it, hears its reports and replaces it. */
#include "engine/state.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"

#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

#define FIRST_PAUSE_S 0.25
#define LONGEST_PAUSE_S 30.0

void kiln_seat_dismiss(kiln_seat *seat)
{
    seat->up = false;
    if (seat->socket >= 0) shutdown(seat->socket, SHUT_RDWR);
}

void kiln_seat_order(kiln_seat *seat, const kiln_order *order, int file)
{
    if (seat->up && !kiln_link_send(seat->socket, order, sizeof *order, file, false))
        kiln_seat_dismiss(seat);
}

/* The CPU back end's resident points may take half of what sealing can have. */
static kiln_setup setup_for(const kiln_seat *seat)
{
    const kiln_engine *e = seat->engine;
    const kiln_config *config = &e->options.config;
    uint64_t n_workers = kiln_max(config->n_devices, 1), n_sharing = 0;
    for (size_t i = 0; i < config->n_devices; i++)
        n_sharing += config->devices[i] == (uint32_t)seat->device;
    return (kiln_setup){.config = *config,
                        .device = seat->device,
                        .n_sharing = (uint32_t)kiln_max(n_sharing, 1),
                        .n_threads = e->options.n_worker_threads,
                        .must_probe = seat->n_restarts > 0,
                        .cpu_limit_bytes =
                            kiln_max(kiln_budget_ceiling(e, KILN_NORMAL) / 2 / n_workers, 1)};
}

/* The next three give up the lock while they wait. */

static kiln_status launch(kiln_seat *seat, kiln_worker_handle *handle, kiln_err *err)
{
    kiln_engine *e = seat->engine;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return kiln_fail(err, KILN_EIO, "cannot make a socket: %s", strerror(errno));
    seat->socket = ends[0];
    seat->silent_s = 0;
    pthread_mutex_unlock(&e->lock);
    kiln_status st = e->options.launcher->start(handle, ends[1], err);
    close(ends[1]);
    pthread_mutex_lock(&e->lock);
    return st;
}

/* A worker that says nothing leaves KILN_EDEVICE, with no message. */
static kiln_greeting greet(kiln_seat *seat)
{
    kiln_engine *e = seat->engine;
    kiln_setup setup = setup_for(seat);
    kiln_greeting greeting;
    pthread_mutex_unlock(&e->lock);
    if (!kiln_link_send(seat->socket, &setup, sizeof setup, -1, true) ||
        !kiln_link_receive(seat->socket, &greeting, sizeof greeting, nullptr))
        greeting = (kiln_greeting){.status = KILN_EDEVICE};
    pthread_mutex_lock(&e->lock);
    return greeting;
}

/* Returns when the worker is gone or dismissed. */
static void hear(kiln_seat *seat)
{
    kiln_engine *e = seat->engine;
    for (kiln_report report; !seat->is_dismissed;) {
        kiln_engine_advance(e);
        pthread_mutex_unlock(&e->lock);
        bool heard = kiln_link_receive(seat->socket, &report, sizeof report, nullptr);
        pthread_mutex_lock(&e->lock);
        if (!heard) return;
        if (report.status == KILN_EDEVICE)
            kiln_fault_take_out(seat, report.id, "%s", report.err.message);
        else if (report.type == KILN_REPORT_PULSE)
            kiln_fault_on_pulse(seat, &report);
        else if (report.type == KILN_REPORT_VRAM)
            seat->greeting.card.free_bytes = report.vram_free_bytes;
        else if (report.type < KILN_REPORT_VRAM)
            kiln_keys_on_report(seat, &report);
        else
            kiln_batch_on_report(seat, &report);
    }
}

static void take_up(kiln_seat *seat, const kiln_greeting *greeting, int pid)
{
    seat->greeting = *greeting;
    seat->pid = pid;
    seat->up = seat->fresh = true;
    seat->broken = seat->pinged = seat->has_stalled = false;
    seat->silent_s = seat->n_strikes = 0;
    kiln_log(KILN_LOG_INFO, "worker %u is process %d, on %s%s", seat->index, pid, greeting->name,
             seat->n_restarts > 0 ? ", and has passed its probe" : "");
    pthread_cond_broadcast(&seat->engine->changed);
}

static void vacate(kiln_seat *seat, bool came_up)
{
    kiln_engine *e = seat->engine;
    seat->broken = !came_up;
    if (e->serving && !e->stopping)
        kiln_log(KILN_LOG_ERROR, "worker %u %s: %s", seat->index,
                 came_up ? "is taken out" : "cannot start", seat->fault);
    if (came_up) {
        seat->n_restarts++;
        kiln_batches_recall(seat);
        kiln_keys_recall(seat);
    }
    pthread_cond_broadcast(&e->changed);
    kiln_engine_advance(e);
}

/* One worker, from its start to its end. A process whose card has hung can be slow to die, so its
 * work moves on first, unless only its death can say what went wrong. */
static void employ(kiln_seat *seat)
{
    kiln_engine *e = seat->engine;
    kiln_worker_handle handle = {};
    kiln_err err;
    if (launch(seat, &handle, &err) != KILN_OK) {
        kiln_fault_take_out(seat, 0, "%s", err.message);
        vacate(seat, false);
        return;
    }
    kiln_greeting greeting = greet(seat);
    bool came_up = greeting.status == KILN_OK && !seat->is_dismissed && !e->stopping;
    if (came_up) {
        take_up(seat, &greeting, handle.pid);
        hear(seat);
    } else if (greeting.err.message[0]) {
        kiln_fault_take_out(seat, 0, "%s", greeting.err.message);
    }

    bool knows_why = seat->is_dismissed;
    kiln_seat_dismiss(seat);
    if (knows_why) vacate(seat, came_up);
    pthread_mutex_unlock(&e->lock);
    e->options.launcher->end(&handle, &err);
    pthread_mutex_lock(&e->lock);
    kiln_fault_take_out(seat, 0, "%s", err.message);
    if (!knows_why) vacate(seat, came_up);
}

/* A worker that had a batch is replaced at once, since a batch has only so many attempts. Otherwise
 * a card that keeps failing is tried less and less often. */
static void *supervise(void *argument)
{
    kiln_seat *seat = argument;
    kiln_engine *e = seat->engine;
    double pause_s = 0;
    pthread_mutex_lock(&e->lock);
    while (!e->stopping) {
        double began_s = kiln_clock_s();
        seat->had_work = seat->is_dismissed = false;
        employ(seat);
        if (seat->socket >= 0) close(seat->socket);
        seat->socket = -1;

        bool was_sound = seat->had_work || kiln_clock_s() - began_s > LONGEST_PAUSE_S;
        pause_s = was_sound ? 0 : fmin(fmax(2 * pause_s, FIRST_PAUSE_S), LONGEST_PAUSE_S);
        kiln_engine_pause(e, pause_s);
    }
    pthread_mutex_unlock(&e->lock);
    return nullptr;
}

/* Seats the devices that have none yet, all at once, and waits for their workers. */
static kiln_status seat_devices(kiln_engine *e, const uint32_t *devices, size_t n, kiln_err *err)
{
    if (n > KILN_MAX_WORKERS)
        return kiln_fail(err, KILN_EDEVICE,
                         "%zu workers are too many: list at most %d in gpus.devices", n,
                         KILN_MAX_WORKERS);
    for (; e->n_seats < n; e->n_seats++) {
        kiln_seat *seat = &e->seats[e->n_seats];
        *seat = (kiln_seat){.engine = e,
                            .index = e->n_seats,
                            .device = (int)(devices ? devices[e->n_seats] : e->n_seats),
                            .socket = -1};
        TAILQ_INIT(&seat->batches);
        KILN_TRY(kiln_thread_start(&seat->thread, supervise, seat, err));
    }
    for (const kiln_seat *seat = e->seats; seat < e->seats + n; seat++) {
        while (!seat->up && !seat->broken) pthread_cond_wait(&e->changed, &e->lock);
        if (seat->broken)
            return kiln_fail(err, KILN_EDEVICE, "worker %u cannot start: %s", seat->index,
                             seat->fault);
    }
    return KILN_OK;
}

/* Only a worker may count the cards, so for all of them the first goes ahead of the others. */
kiln_status kiln_seats_start(kiln_engine *e, kiln_err *err)
{
    const kiln_config *config = &e->options.config;
    if (config->n_devices > 0) return seat_devices(e, config->devices, config->n_devices, err);
    KILN_TRY(seat_devices(e, nullptr, 1, err));
    return seat_devices(e, nullptr, e->seats[0].greeting.card.n_cards, err);
}
