/* A gRPC client: one connection, any number of calls at once, and one thread at a time.
 *
 * Uploads take turns, a frame each, as those of Curio's client do. */
#pragma once

#include "rpc/grpc.h"
#include "rpc/socket.h"

#include <sys/queue.h>

typedef struct kiln_client kiln_client;

/* The caller owns a call, and keeps it and its body in place from its start until it has ended. */
typedef struct kiln_client_call {
    /* Set these in a zeroed call. */
    const char *path;
    kiln_grpc_body body; /* not freed, so calls may share one */
    const char *timeout; /* for the server, as in grpc-timeout: "30M"; or null */
    bool unfinished;     /* the request is left open after the body */
    const ProtobufCMessageDescriptor *response_type;

    /* The outcome. `response` is the latest one, and is there when a unary call ends well. */
    bool ended;
    kiln_grpc_code code;
    kiln_err message;
    void *response;
    size_t n_responses;
    double started_at_s, ended_at_s; /* by kiln_clock_s() */

    struct { /* the client's */
        LIST_ENTRY(kiln_client_call) in_client;
        int32_t stream;
        size_t n_sent;
        bool had_turn, has_status;
        kiln_grpc_reader reader;
    } own;
} kiln_client_call;

/* The caller closes *out. KILN_EIO if nothing listens there; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_client_open(kiln_client **out, const kiln_address *address,
                                           kiln_err *err);

/* Drops the connection. Calls that were open end with UNAVAILABLE. Null is allowed. */
void kiln_client_close(kiln_client *client);

/* On a connection that has been lost, the call ends at once with UNAVAILABLE. */
void kiln_client_start(kiln_client *client, kiln_client_call *call);

/* Ends the call with CANCELLED, unless it has ended, and tells the server at the next step. */
void kiln_client_cancel(kiln_client *client, kiln_client_call *call);

/* Waits up to `timeout_ms`, or for ever if that is negative, until something can be sent or
 * received, and does a little of it. A signal ends the wait. False once the connection is lost. */
bool kiln_client_step(kiln_client *client, int timeout_ms);

/* Steps until the call has ended. */
void kiln_client_wait(kiln_client *client, const kiln_client_call *call);

/* KILN_EIO, with the code's name and the server's message, unless the call ended well. */
[[nodiscard]] kiln_status kiln_client_call_status(const kiln_client_call *call, kiln_err *err);

/* Frees the response of a call that has ended, or was never started. */
void kiln_client_call_release(kiln_client_call *call);

/* Runs `call` to its end with `request` as its body. */
void kiln_client_ask(kiln_client *client, kiln_client_call *call, const ProtobufCMessage *request);
