/* The network thread: it accepts connections, keeps time, and hears from other threads. */
#include "rpc/serving.h"

#include "base/log.h"
#include "base/util.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define DEFAULT_STALL_MS 60000
#define LEAST_DEFAULT_UPLOAD_BYTES ((size_t)1 << 30)
#define MAX_CONNECTIONS 4096
#define ACCEPT_PAUSE_MS 100
#define CLOSE_GRACE_MS 1000

static bool is_closing(const kiln_server *server)
{
    return server->give_up_at != KILN_NEVER;
}

static bool is_idle(const kiln_connection *connection)
{
    const kiln_call *call;
    LIST_FOREACH (call, &connection->calls, in_connection) {
        if (call->charged_bytes) return false;
    }
    return true;
}

/* Closes the connection that has been quiet the longest, of those with no call. */
static bool drop_idle_connection(kiln_server *server)
{
    kiln_connection *idlest = nullptr, *c;
    LIST_FOREACH (c, &server->connections, in_server) {
        if (is_idle(c) && (!idlest || c->heard_at <= idlest->heard_at)) idlest = c;
    }
    if (idlest) kiln_connection_close(idlest);
    return idlest != nullptr;
}

static void on_acceptable(uv_poll_t *poll, int, int)
{
    kiln_server *server = poll->loop->data;
    kiln_address peer = {.size = sizeof peer.local};
    int fd = accept4(server->listener.fd, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        if (errno == EAGAIN || errno == ECONNABORTED) return;
        kiln_log(KILN_LOG_WARN, "cannot accept a connection: %m");
        uv_poll_stop(poll);
        server->accept_again_at = uv_now(poll->loop) + ACCEPT_PAUSE_MS;
        kiln_server_wake_by(server, server->accept_again_at);
    } else if (!kiln_gate_admits(&server->gate, &peer.any, peer.size)) {
        close(fd);
    } else if (server->n_connections < server->max_connections || drop_idle_connection(server)) {
        kiln_connection_open(server, fd);
    } else {
        kiln_log(KILN_LOG_WARN, "refused a connection: %zu are in use", server->n_connections);
        close(fd);
    }
}

static void on_timer(uv_timer_t *timer)
{
    kiln_server *server = timer->loop->data;
    uint64_t now = uv_now(timer->loop);
    server->timer_at = KILN_NEVER;
    if (now >= server->give_up_at) {
        uv_stop(timer->loop);
        return;
    }
    if (now >= server->accept_again_at) {
        server->accept_again_at = KILN_NEVER;
        uv_poll_start(&server->accepting, UV_READABLE, on_acceptable);
    }
    kiln_server_wake_by(server, kiln_min(server->accept_again_at, server->give_up_at));
    kiln_server_deliver_mail(server);
    KILN_FOR_EACH_CALL (call, server) kiln_call_check_time(call);
}

void kiln_server_wake_by(kiln_server *server, uint64_t at)
{
    if (at >= server->timer_at) return;
    server->timer_at = at;
    uv_timer_start(&server->timer, on_timer, at - kiln_min(at, uv_now(&server->loop)), 0);
}

void kiln_server_connection_gone(kiln_server *server)
{
    if (is_closing(server) && server->n_connections == 0) uv_stop(&server->loop);
}

static void announce_intake_stop(kiln_server *server)
{
    server->intake_stop_announced = true;
    KILN_FOR_EACH_CALL (call, server) {
        if (call->alarm_at != KILN_NEVER && call->method->watches_server) call->method->alarm(call);
    }
}

static void begin_closing(kiln_server *server)
{
    uv_poll_stop(&server->accepting);
    server->accept_again_at = KILN_NEVER;
    server->give_up_at = uv_now(&server->loop) + CLOSE_GRACE_MS;
    kiln_server_wake_by(server, server->give_up_at);
    KILN_FOR_EACH_CALL (call, server) {
        kiln_call_end(call, KILN_GRPC_UNAVAILABLE, KILN_SHUTTING_DOWN);
    }
    kiln_connection *connection;
    LIST_FOREACH (connection, &server->connections, in_server)
        kiln_connection_wind_down(connection);
    kiln_server_connection_gone(server);
}

static void on_bell(uv_async_t *bell)
{
    kiln_server *server = bell->loop->data;
    bool close_requested = server->close_requested; /* read first, so that earlier mail is seen */
    server->pinged = false;
    kiln_server_deliver_mail(server);
    if (server->intake_stopped && !server->intake_stop_announced) announce_intake_stop(server);
    if (close_requested && !is_closing(server)) begin_closing(server);
}

static void *run_loop(void *server)
{
    uv_run(&((kiln_server *)server)->loop, UV_RUN_DEFAULT);
    return nullptr;
}

static kiln_status open_loop(kiln_server *server, kiln_err *err)
{
    int result = uv_loop_init(&server->loop);
    if (result == 0) server->loop.data = server;
    if (result == 0) result = uv_timer_init(&server->loop, &server->timer);
    if (result == 0) result = uv_async_init(&server->loop, &server->bell, on_bell);
    if (result == 0) result = uv_poll_init(&server->loop, &server->accepting, server->listener.fd);
    if (result == 0) result = uv_poll_start(&server->accepting, UV_READABLE, on_acceptable);
    if (result == 0) return KILN_OK;
    return kiln_fail(err, KILN_EIO, "cannot start the event loop: %s", uv_strerror(result));
}

static void close_handle(uv_handle_t *handle, void *)
{
    if (!uv_is_closing(handle)) uv_close(handle, nullptr);
}

static void close_loop(kiln_server *server)
{
    server->give_up_at = KILN_NEVER;
    while (!LIST_EMPTY(&server->connections))
        kiln_connection_close(LIST_FIRST(&server->connections));
    uv_walk(&server->loop, close_handle, nullptr);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
}

kiln_status kiln_server_bind(kiln_server **out, const kiln_address *address,
                             const kiln_peers *peers, const kiln_server_limits *limits,
                             kiln_err *err)
{
    kiln_server *server = calloc(1, sizeof *server);
    *out = nullptr;
    if (!server) return kiln_fail(err, KILN_ENOMEM, "no memory for the server");
    server->gate.peers = *peers;
    if (limits) server->limits = *limits;
    if (!server->limits.stall_ms) server->limits.stall_ms = DEFAULT_STALL_MS;
    server->timer_at = server->accept_again_at = server->give_up_at = KILN_NEVER;
    pthread_mutex_init(&server->mail_lock, nullptr);
    TAILQ_INIT(&server->mailbox);

    /* Clients must not use up the descriptors that the engine needs. */
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    server->max_connections = kiln_min(files.rlim_cur / 2, MAX_CONNECTIONS);

    kiln_status st = kiln_listener_open(&server->listener, address, err);
    if (st == KILN_OK) st = open_loop(server, err);
    if (st == KILN_OK)
        *out = server;
    else
        kiln_server_close(server);
    return st;
}

const kiln_address *kiln_server_address(const kiln_server *server)
{
    return &server->listener.address;
}

kiln_status kiln_server_serve(kiln_server *server, kiln_engine *engine, kiln_err *err)
{
    if (!server->limits.upload_bytes) {
        kiln_snapshot *snapshot = kiln_engine_snapshot(engine, false);
        if (!snapshot) return kiln_fail(err, KILN_ENOMEM, "no memory for the server");
        server->limits.upload_bytes =
            kiln_max(snapshot->budget_bytes / 4, LEAST_DEFAULT_UPLOAD_BYTES);
        free(snapshot);
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    server->engine = engine;
    int result = pthread_create(&server->thread, nullptr, run_loop, server);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (result == 0) return KILN_OK;
    server->engine = nullptr;
    return kiln_fail(err, KILN_ENOMEM, "cannot start the network thread: %s", strerror(result));
}

bool kiln_server_ping(kiln_server *server)
{
    bool answered = !server->pinged;
    server->pinged = true;
    uv_async_send(&server->bell);
    return answered;
}

void kiln_server_stop_intake(kiln_server *server)
{
    server->intake_stopped = true;
    uv_async_send(&server->bell);
}

void kiln_server_close(kiln_server *server)
{
    if (!server) return;
    if (server->engine) {
        server->close_requested = true;
        kiln_server_stop_intake(server);
        pthread_join(server->thread, nullptr);
    }
    if (server->loop.data) close_loop(server);
    kiln_listener_close(&server->listener);
    pthread_mutex_destroy(&server->mail_lock);
    free(server);
}
