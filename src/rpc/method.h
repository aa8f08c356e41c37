/* What a method of the server is, and what it can do with a call.
 *
 * A method's functions run on the network thread, except `answered`, and none may block. */
#pragma once

#include "engine/engine.h"
#include "rpc/grpc.h"

#define KILN_SHUTTING_DOWN "the daemon is shutting down"

typedef struct kiln_call kiln_call;

typedef struct {
    const char *path;

    /* A method has either a small request, which is unpacked for `handle` and lasts only until that
     * returns; or a large one, whose memory `handle_large` takes over. */
    const ProtobufCMessageDescriptor *request;
    void (*handle)(kiln_call *call, const void *request);
    void (*handle_large)(kiln_call *call, uint8_t *data, size_t size);

    /* With `handle_large`: whether the request that begins with `head` may displace others. */
    bool (*is_urgent)(kiln_bytes head);

    /* For kiln_call_waiter(). It runs as a waiter's callback does, and must post once. */
    void (*answered)(kiln_call *call, const kiln_answer *answer);

    /* For kiln_call_set_alarm(). If the call watches the server, it rings too when intake stops. */
    void (*alarm)(kiln_call *call);
    bool watches_server;

    /* `handle` gets each of any number of requests, and the call ends with the client's side. */
    bool streams_requests;
} kiln_method;

/* Each table ends with a zeroed method. */
extern const kiln_method kiln_proving_methods[], kiln_health_methods[], kiln_reflection_methods[];

kiln_engine *kiln_call_engine(const kiln_call *call);
bool kiln_call_intake_is_open(const kiln_call *call);

/* The engine's state in brief, which the caller frees. If it is null, the call has been failed. */
kiln_snapshot *kiln_call_snapshot(kiln_call *call);

/* What a method remembers about a call. It starts zeroed. */
typedef union {
    char job_id[KILN_JOB_ID_BYTES];
    int health;
} kiln_call_notes;
kiln_call_notes *kiln_call_notes_of(kiln_call *call);

/* A call that has ended ignores these three. `reply` sends one message and ends it well. */
void kiln_call_send(kiln_call *call, const ProtobufCMessage *response);
void kiln_call_reply(kiln_call *call, const ProtobufCMessage *response);
[[gnu::format(printf, 3, 4)]]
void kiln_call_fail(kiln_call *call, kiln_grpc_code code, const char *format, ...);

/* A waiter to hand to the engine. It is detached when the call ends, for whatever reason. */
kiln_waiter *kiln_call_waiter(kiln_call *call);

/* As reply and fail, for `answered`. */
void kiln_call_post_reply(kiln_call *call, const ProtobufCMessage *response);
void kiln_call_post_failure(kiln_call *call, kiln_grpc_code code, const char *message);

void kiln_call_set_alarm(kiln_call *call, uint64_t delay_ms);
