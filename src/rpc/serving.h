/* The server's own state. Only the network thread touches it, but for the members that say so. */
#pragma once

#include "rpc/gate.h"
#include "rpc/http2.h"
#include "rpc/method.h"
#include "rpc/server.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>

#define KILN_NEVER UINT64_MAX

typedef struct kiln_connection kiln_connection;

/* It lives as long as its stream. Times are the loop's, in milliseconds. */
struct kiln_call {
    LIST_ENTRY(kiln_call) in_connection;
    kiln_connection *connection;
    int32_t stream;
    uint64_t deadline_at, alarm_at, progress_at;
    size_t charged_bytes; /* 0 once it holds nothing, and is only waiting for its stream to close */

    const kiln_method *method;
    bool is_grpc, bad_timeout, request_ended, was_urgent;
    kiln_grpc_reader reader;
    kiln_call_notes notes;

    kiln_grpc_body output;
    size_t n_sent;
    bool responding, ended;
    kiln_grpc_code code;
    char message[KILN_GRPC_MESSAGE_BYTES];

    kiln_waiter waiter;
    struct { /* the engine's answer, under the server's mail_lock */
        TAILQ_ENTRY(kiln_call) in_mailbox;
        bool posted;
        kiln_grpc_body response;
        kiln_grpc_code code;
        char message[KILN_GRPC_MESSAGE_BYTES];
    } mail;
};

struct kiln_connection {
    kiln_http2 link;
    LIST_ENTRY(kiln_connection) in_server;
    kiln_server *server;
    uv_poll_t poll;
    int events;
    uint64_t heard_at;
    LIST_HEAD(, kiln_call) calls; /* newest first */
};

struct kiln_server {
    kiln_listener listener;
    kiln_gate gate;
    kiln_server_limits limits;
    kiln_engine *engine;

    pthread_t thread;
    uv_loop_t loop;
    uv_poll_t accepting;
    uv_timer_t timer;
    uint64_t timer_at, accept_again_at, give_up_at;
    bool intake_stop_announced;

    LIST_HEAD(, kiln_connection) connections;
    size_t n_connections, max_connections, charged_bytes;

    /* Any thread. */
    uv_async_t bell;
    atomic_bool intake_stopped, close_requested, pinged;
    pthread_mutex_t mail_lock;
    TAILQ_HEAD(, kiln_call) mailbox;
};

/* The body may end calls, which stay in their lists until their streams close. */
#define KILN_FOR_EACH_CALL(call, server)                                                           \
    for (kiln_connection *each = LIST_FIRST(&(server)->connections); each;                         \
         each = LIST_NEXT(each, in_server))                                                        \
        for (kiln_call * (call) = LIST_FIRST(&each->calls); (call);                                \
             (call) = LIST_NEXT(call, in_connection))

/* server.c */

/* Has every call's kiln_call_check_time() run no later than `at`. */
void kiln_server_wake_by(kiln_server *server, uint64_t at);
void kiln_server_connection_gone(kiln_server *server);

/* connection.c */

/* Takes over `fd`, and closes it if there is no memory. */
void kiln_connection_open(kiln_server *server, int fd);

/* Has whatever the session has queued sent, once the current callback has returned. */
void kiln_connection_flush(kiln_connection *connection);

/* Tells the client to make no more calls. It closes when the client has read everything. */
void kiln_connection_wind_down(kiln_connection *connection);

/* Frees its calls. Not from within one of the session's callbacks. */
void kiln_connection_close(kiln_connection *connection);

/* call.c: a stream's events, in order. `open` gives null if there is no memory. */

kiln_call *kiln_call_open(kiln_connection *connection, int32_t stream);
void kiln_call_on_header(kiln_call *call, const char *name, const char *value);
void kiln_call_on_headers_end(kiln_call *call);
void kiln_call_on_data(kiln_call *call, kiln_bytes data);
void kiln_call_on_request_end(kiln_call *call);
void kiln_call_free(kiln_call *call);

/* Acts on its deadline, alarm and silence, and asks to be woken for the next of them. */
void kiln_call_check_time(kiln_call *call);

/* How long it has waited for its client to send or to read. 0 if it is not waiting for that. */
uint64_t kiln_call_silence_ms(const kiln_call *call);

/* response.c */

/* Sends the status after whatever is still to be sent. */
void kiln_call_end(kiln_call *call, kiln_grpc_code code, const char *message);

/* Likewise, but drops what the client has not read, so the call holds nothing afterwards. */
void kiln_call_abort(kiln_call *call, kiln_grpc_code code, const char *message);

/* Answers something that is not gRPC in plain HTTP. */
void kiln_call_end_with_http(kiln_call *call, const char *status);

/* Ends the calls that the engine has answered. */
void kiln_server_deliver_mail(kiln_server *server);

/* Detaches its waiter and drops its mail. */
void kiln_call_leave_engine(kiln_call *call);

/* room.c */

/* Brings its charge up to date with what it holds. */
void kiln_call_recharge(kiln_call *call);

/* Aborts calls, the least deserving first, until the rest fit within the server's limit. */
void kiln_server_make_room(kiln_server *server);
