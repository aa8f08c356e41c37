#include "rpc/client.h"

#include "base/clock.h"
#include "base/util.h"
#include "rpc/http2.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

struct kiln_client {
    kiln_http2 link;
    kiln_address address;
    bool lost;
    LIST_HEAD(, kiln_client_call) calls; /* those that have not ended */
};

static kiln_client_call *call_on(nghttp2_session *session, int32_t stream)
{
    return nghttp2_session_get_stream_user_data(session, stream);
}

/* A status that the server has sent stands. */
static void end_call(kiln_client *client, kiln_client_call *call, kiln_grpc_code code,
                     const char *message)
{
    if (!call->own.has_status) {
        call->code = code;
        kiln_err_set(&call->message, "%s", message);
    }
    if (call->code == KILN_GRPC_OK && call->response_type && !call->response)
        call->code = kiln_fail(&call->message, KILN_GRPC_INTERNAL, "the server sent no response");
    call->ended = true;
    call->ended_at_s = kiln_clock_s();
    kiln_grpc_reader_reset(&call->own.reader);
    LIST_REMOVE(call, own.in_client);
    nghttp2_session_set_stream_user_data(client->link.session, call->own.stream, nullptr);
}

static void abandon(kiln_client *client, kiln_client_call *call, kiln_grpc_code code,
                    const char *message)
{
    end_call(client, call, code, message);
    nghttp2_submit_rst_stream(client->link.session, 0, call->own.stream, NGHTTP2_CANCEL);
}

static void lose_connection(kiln_client *client)
{
    client->lost = true;
    while (!LIST_EMPTY(&client->calls))
        end_call(client, LIST_FIRST(&client->calls), KILN_GRPC_UNAVAILABLE,
                 "the connection to the daemon was lost");
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t, const uint8_t *value, size_t, uint8_t, void *)
{
    kiln_client_call *call = call_on(session, frame->hd.stream_id);
    if (call && strcmp((const char *)name, "grpc-status") == 0) {
        call->code = (kiln_grpc_code)strtoul((const char *)value, nullptr, 10);
        call->own.has_status = true;
    } else if (call && strcmp((const char *)name, "grpc-message") == 0) {
        kiln_grpc_message_decode(&call->message, (const char *)value);
    }
    return 0;
}

static kiln_grpc_code take_response(kiln_client_call *call, kiln_err *err)
{
    kiln_grpc_reader *reader = &call->own.reader;
    kiln_client_call_release(call);
    call->response =
        protobuf_c_message_unpack(call->response_type, nullptr, reader->size, reader->data);
    call->n_responses++;
    kiln_grpc_reader_reset(reader);
    if (call->response) return KILN_GRPC_OK;
    return kiln_fail(err, KILN_GRPC_INTERNAL, "the response is not a valid %s",
                     call->response_type->short_name);
}

static int on_data(nghttp2_session *session, uint8_t, int32_t stream, const uint8_t *data,
                   size_t size, void *user)
{
    kiln_client_call *call = call_on(session, stream);
    for (kiln_bytes input = {data, size}; call && !call->ended && input.size;) {
        kiln_err err;
        kiln_grpc_code code =
            kiln_grpc_reader_feed(&call->own.reader, &input, KILN_MAX_REQUEST_BYTES, &err);
        if (kiln_grpc_reader_is_whole(&call->own.reader)) code = take_response(call, &err);
        if (code != KILN_GRPC_OK) abandon(user, call, code, err.message);
    }
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t stream, uint32_t code, void *user)
{
    kiln_client_call *call = call_on(session, stream);
    if (call && code == NGHTTP2_REFUSED_STREAM)
        end_call(user, call, KILN_GRPC_UNAVAILABLE, "the daemon takes no more calls");
    else if (call)
        end_call(user, call, KILN_GRPC_INTERNAL, "the server ended the call with no status");
    return 0;
}

/* nghttp2 would send one whole body after another, so each stands aside after a frame. */
static nghttp2_ssize read_body(nghttp2_session *session, int32_t stream, uint8_t *buffer,
                               size_t size, uint32_t *flags, nghttp2_data_source *, void *)
{
    kiln_client_call *call = call_on(session, stream);
    if (!call || call->own.had_turn) return NGHTTP2_ERR_DEFERRED;
    size_t n = kiln_min(size, call->body.size - call->own.n_sent);
    if (n == 0 && call->unfinished) return NGHTTP2_ERR_DEFERRED;
    if (n) memcpy(buffer, call->body.data + call->own.n_sent, n);
    call->own.n_sent += n;
    call->own.had_turn = true;
    if (call->own.n_sent == call->body.size && !call->unfinished) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (nghttp2_ssize)n;
}

/* A round is over when nothing is left to send, and not merely when there is no room for it. */
static bool round_is_over(const kiln_http2 *link)
{
    return !link->blocked && !nghttp2_session_want_write(link->session) &&
           nghttp2_session_get_remote_window_size(link->session) > 0;
}

static void begin_round(kiln_client *client)
{
    kiln_client_call *call;
    LIST_FOREACH (call, &client->calls, own.in_client) {
        if (call->own.had_turn) nghttp2_session_resume_data(client->link.session, call->own.stream);
        call->own.had_turn = false;
    }
}

kiln_status kiln_client_open(kiln_client **out, const kiln_address *address, kiln_err *err)
{
    static const kiln_http2_side side = {
        .header = on_header, .data = on_data, .stream_closed = on_stream_closed};
    int fd;
    *out = nullptr;
    KILN_TRY(kiln_address_connect(address, &fd, err));
    kiln_client *client = calloc(1, sizeof *client);
    if (!client) close(fd);
    if (!client || !kiln_http2_open(&client->link, fd, &side)) {
        kiln_client_close(client);
        return kiln_fail(err, KILN_ENOMEM, "no memory for a connection");
    }
    client->address = *address;
    *out = client;
    return KILN_OK;
}

void kiln_client_close(kiln_client *client)
{
    if (!client) return;
    lose_connection(client);
    kiln_http2_close(&client->link);
    free(client);
}

void kiln_client_start(kiln_client *client, kiln_client_call *call)
{
    bool local = client->address.any.sa_family == AF_UNIX;
    const nghttp2_nv headers[] = {
        kiln_http2_header(":method", "POST"),
        kiln_http2_header(":scheme", "http"),
        kiln_http2_header(":authority", local ? "localhost" : client->address.text),
        kiln_http2_header(":path", call->path),
        kiln_http2_header("content-type", KILN_GRPC_CONTENT_TYPE),
        kiln_http2_header("te", "trailers"),
        kiln_http2_header("grpc-timeout", call->timeout ? call->timeout : ""),
    };
    const nghttp2_data_provider2 provider = {.read_callback = read_body};
    call->started_at_s = kiln_clock_s();
    LIST_INSERT_HEAD(&client->calls, call, own.in_client);
    if (!client->lost)
        call->own.stream =
            nghttp2_submit_request2(client->link.session, nullptr, headers,
                                    KILN_COUNT(headers) - !call->timeout, &provider, call);
    if (call->own.stream <= 0) lose_connection(client);
}

void kiln_client_cancel(kiln_client *client, kiln_client_call *call)
{
    if (!call->ended) abandon(client, call, KILN_GRPC_CANCELLED, "the call was cancelled");
}

bool kiln_client_step(kiln_client *client, int timeout_ms)
{
    kiln_http2 *link = &client->link;
    if (client->lost) return false;
    if (round_is_over(link)) begin_round(client);
    bool has_output = link->blocked || nghttp2_session_want_write(link->session);
    struct pollfd socket = {link->fd, (short)(POLLIN | (has_output ? POLLOUT : 0)), 0};
    poll(&socket, 1, timeout_ms);
    /* Whatever has arrived is read first, since a write would fail once the server has gone. */
    bool alive = !(socket.revents & ~POLLOUT) || kiln_http2_receive(link);
    if (alive && socket.revents & POLLOUT) alive = kiln_http2_send(link);
    if (!alive || kiln_http2_is_over(link)) lose_connection(client);
    return !client->lost;
}

void kiln_client_wait(kiln_client *client, const kiln_client_call *call)
{
    while (!call->ended) kiln_client_step(client, -1);
}

kiln_status kiln_client_call_status(const kiln_client_call *call, kiln_err *err)
{
    if (call->code == KILN_GRPC_OK) return KILN_OK;
    return kiln_fail(err, KILN_EIO, "%s: %s", kiln_grpc_code_name(call->code),
                     call->message.message);
}

void kiln_client_call_release(kiln_client_call *call)
{
    protobuf_c_message_free_unpacked(call->response, nullptr);
    call->response = nullptr;
}

void kiln_client_ask(kiln_client *client, kiln_client_call *call, const ProtobufCMessage *request)
{
    if (!kiln_grpc_body_append(&call->body, request)) {
        call->ended = true;
        call->code =
            kiln_fail(&call->message, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for the request");
        return;
    }
    kiln_client_start(client, call);
    kiln_client_wait(client, call);
    free(call->body.data);
    call->body = (kiln_grpc_body){};
}
