/* A call from its headers to its method. */
#include "rpc/serving.h"

#include "base/util.h"

#include <stdlib.h>

#define SMALL_REQUEST_LIMIT_BYTES ((size_t)64 << 10)

static uint64_t now_ms(const kiln_call *call)
{
    return uv_now(&call->connection->server->loop);
}

kiln_engine *kiln_call_engine(const kiln_call *call)
{
    return call->connection->server->engine;
}

bool kiln_call_intake_is_open(const kiln_call *call)
{
    return !call->connection->server->intake_stopped;
}

kiln_snapshot *kiln_call_snapshot(kiln_call *call)
{
    kiln_snapshot *snapshot = kiln_engine_snapshot(kiln_call_engine(call), false);
    if (!snapshot) kiln_call_end(call, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for the status");
    return snapshot;
}

kiln_call_notes *kiln_call_notes_of(kiln_call *call)
{
    return &call->notes;
}

kiln_call *kiln_call_open(kiln_connection *connection, int32_t stream)
{
    kiln_call *call = calloc(1, sizeof *call);
    if (!call) return nullptr;
    call->connection = connection;
    call->stream = stream;
    call->deadline_at = call->alarm_at = KILN_NEVER;
    call->progress_at = now_ms(call);
    LIST_INSERT_HEAD(&connection->calls, call, in_connection);
    return call;
}

void kiln_call_free(kiln_call *call)
{
    kiln_call_leave_engine(call);
    call->connection->server->charged_bytes -= call->charged_bytes;
    LIST_REMOVE(call, in_connection);
    kiln_grpc_reader_reset(&call->reader);
    free(call->output.data);
    free(call);
}

static const kiln_method *find_method(const char *path)
{
    static const kiln_method *const services[] = {kiln_proving_methods, kiln_health_methods,
                                                  kiln_reflection_methods};
    for (size_t i = 0; i < KILN_COUNT(services); i++)
        for (const kiln_method *method = services[i]; method->path; method++)
            if (strcmp(method->path, path) == 0) return method;
    return nullptr;
}

void kiln_call_on_header(kiln_call *call, const char *name, const char *value)
{
    if (strcmp(name, ":path") == 0) {
        call->method = find_method(value);
    } else if (strcmp(name, "content-type") == 0) {
        call->is_grpc = strncmp(value, KILN_GRPC_CONTENT_TYPE, strlen(KILN_GRPC_CONTENT_TYPE)) == 0;
    } else if (strcmp(name, "grpc-timeout") == 0) {
        uint64_t ms;
        call->bad_timeout = !kiln_grpc_timeout_parse(&ms, value);
        if (!call->bad_timeout) call->deadline_at = now_ms(call) + ms;
    }
}

void kiln_call_on_headers_end(kiln_call *call)
{
    if (!call->is_grpc)
        kiln_call_end_with_http(call, "415");
    else if (!call->method)
        kiln_call_end(call, KILN_GRPC_UNIMPLEMENTED, "there is no such method");
    else if (call->bad_timeout)
        kiln_call_end(call, KILN_GRPC_INTERNAL, "grpc-timeout is malformed");
    kiln_call_recharge(call);
    kiln_server_make_room(call->connection->server);
    kiln_call_check_time(call);
}

static void dispatch(kiln_call *call)
{
    const kiln_method *method = call->method;
    uint8_t *data = call->reader.data;
    size_t size = call->reader.size;
    call->reader = (kiln_grpc_reader){};
    kiln_call_recharge(call);
    if (method->handle_large) {
        call->was_urgent = method->is_urgent((kiln_bytes){data, size});
        method->handle_large(call, data, size);
        return;
    }
    ProtobufCMessage *request = protobuf_c_message_unpack(method->request, nullptr, size, data);
    free(data);
    if (request)
        method->handle(call, request);
    else
        kiln_call_fail(call, KILN_GRPC_INVALID_ARGUMENT, "the message is not a valid %s",
                       method->request->short_name);
    protobuf_c_message_free_unpacked(request, nullptr);
}

void kiln_call_on_data(kiln_call *call, kiln_bytes data)
{
    call->progress_at = now_ms(call);
    while (data.size && !call->ended) {
        if (kiln_grpc_reader_is_whole(&call->reader)) {
            kiln_call_end(call, KILN_GRPC_UNIMPLEMENTED, "this method takes only one message");
            return;
        }
        kiln_err err;
        size_t limit =
            call->method->handle_large ? KILN_MAX_REQUEST_BYTES : SMALL_REQUEST_LIMIT_BYTES;
        kiln_grpc_code code = kiln_grpc_reader_feed(&call->reader, &data, limit, &err);
        if (code != KILN_GRPC_OK)
            kiln_call_end(call, code, err.message);
        else if (call->method->streams_requests && kiln_grpc_reader_is_whole(&call->reader))
            dispatch(call);
        kiln_call_recharge(call);
        kiln_server_make_room(call->connection->server);
    }
}

void kiln_call_on_request_end(kiln_call *call)
{
    call->request_ended = true;
    if (call->ended) return;
    if (kiln_grpc_reader_is_whole(&call->reader))
        dispatch(call);
    else if (call->reader.n_prefix)
        kiln_call_end(call, KILN_GRPC_INTERNAL, "the message is shorter than its prefix says");
    else if (call->method->streams_requests)
        kiln_call_end(call, KILN_GRPC_OK, "");
    else
        kiln_call_end(call, KILN_GRPC_UNIMPLEMENTED, "this method takes one message, and got none");
}

uint64_t kiln_call_silence_ms(const kiln_call *call)
{
    bool owes_request = !call->ended && !call->request_ended &&
                        (!call->method->streams_requests || call->reader.n_prefix);
    return owes_request || call->output.size ? now_ms(call) - call->progress_at : 0;
}

void kiln_call_set_alarm(kiln_call *call, uint64_t delay_ms)
{
    call->alarm_at = now_ms(call) + kiln_min(delay_ms, KILN_NEVER - now_ms(call));
    kiln_server_wake_by(call->connection->server, call->alarm_at);
}

void kiln_call_check_time(kiln_call *call)
{
    kiln_server *server = call->connection->server;
    uint64_t now = now_ms(call), stall_ms = server->limits.stall_ms;
    if (!call->charged_bytes) return;
    if (now >= call->deadline_at) {
        kiln_call_abort(call, KILN_GRPC_DEADLINE_EXCEEDED, "the deadline has passed");
    } else if (kiln_call_silence_ms(call) >= stall_ms) {
        kiln_call_abort(call, KILN_GRPC_DEADLINE_EXCEEDED, "the request has stopped arriving");
    } else {
        if (now >= call->alarm_at) {
            call->alarm_at = KILN_NEVER;
            call->method->alarm(call);
        }
        uint64_t stalled_at = now + stall_ms - kiln_min(kiln_call_silence_ms(call), stall_ms);
        kiln_server_wake_by(server,
                            kiln_min(kiln_min(call->deadline_at, call->alarm_at), stalled_at));
    }
}
