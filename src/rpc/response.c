/* A call from its method's answer, or the engine's, to its trailers. */
#include "rpc/serving.h"

#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void drop_output(kiln_call *call)
{
    free(call->output.data);
    call->output = (kiln_grpc_body){};
    call->n_sent = 0;
    kiln_call_recharge(call);
}

static void reset_stream(kiln_call *call, nghttp2_error_code code)
{
    nghttp2_submit_rst_stream(call->connection->link.session, 0, call->stream, code);
    kiln_connection_flush(call->connection);
}

/* Takes the result of a call to nghttp2 that queues something on the stream. */
static void queued(kiln_call *call, int result)
{
    if (result == 0)
        kiln_connection_flush(call->connection);
    else
        reset_stream(call, NGHTTP2_INTERNAL_ERROR);
}

#define OPENING_HEADERS                                                                            \
    kiln_http2_header(":status", "200"), kiln_http2_header("content-type", KILN_GRPC_CONTENT_TYPE)
#define N_OPENING_HEADERS 2

/* In trailers, or for a call that has sent nothing, in its only headers. */
static void submit_status(kiln_call *call)
{
    nghttp2_session *session = call->connection->link.session;
    char code[12];
    kiln_grpc_escaped message;
    snprintf(code, sizeof code, "%d", call->code);
    kiln_grpc_message_encode(&message, call->message);
    const nghttp2_nv headers[] = {OPENING_HEADERS, kiln_http2_header("grpc-status", code),
                                  kiln_http2_header("grpc-message", message.text)};
    size_t n = KILN_COUNT(headers) - !message.text[0];
    queued(call, call->responding
                     ? nghttp2_submit_trailer(session, call->stream, headers + N_OPENING_HEADERS,
                                              n - N_OPENING_HEADERS)
                     : nghttp2_submit_response2(session, call->stream, headers, n, nullptr));
}

static nghttp2_ssize read_output(nghttp2_session *, int32_t, uint8_t *buffer, size_t size,
                                 uint32_t *flags, nghttp2_data_source *source, void *)
{
    kiln_call *call = source->ptr;
    size_t n = kiln_min(size, call->output.size - call->n_sent);
    if (n == 0 && !call->ended) return NGHTTP2_ERR_DEFERRED;
    if (n) memcpy(buffer, call->output.data + call->n_sent, n);
    call->n_sent += n;
    call->progress_at = uv_now(&call->connection->server->loop);
    if (call->n_sent == call->output.size) drop_output(call);
    if (call->ended && !call->output.size) {
        *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
        submit_status(call);
    }
    return (nghttp2_ssize)n;
}

static void output_changed(kiln_call *call)
{
    nghttp2_session *session = call->connection->link.session;
    call->progress_at = uv_now(&call->connection->server->loop);
    kiln_call_recharge(call);
    if (call->responding) {
        nghttp2_session_resume_data(session, call->stream);
        kiln_connection_flush(call->connection);
        return;
    }
    const nghttp2_nv headers[] = {OPENING_HEADERS};
    const nghttp2_data_provider2 provider = {{.ptr = call}, read_output};
    call->responding = true;
    queued(call,
           nghttp2_submit_response2(session, call->stream, headers, N_OPENING_HEADERS, &provider));
}

/* Lets go of all but the output. False if the call had already ended. */
static bool wind_up(kiln_call *call)
{
    if (call->ended) return false;
    call->ended = true;
    call->alarm_at = KILN_NEVER;
    kiln_call_leave_engine(call);
    kiln_grpc_reader_reset(&call->reader);
    kiln_call_recharge(call);
    return true;
}

void kiln_call_end(kiln_call *call, kiln_grpc_code code, const char *message)
{
    if (call->ended) return;
    call->code = code;
    snprintf(call->message, sizeof call->message, "%s", message);
    wind_up(call);
    if (call->responding || call->output.size)
        output_changed(call);
    else
        submit_status(call);
}

void kiln_call_abort(kiln_call *call, kiln_grpc_code code, const char *message)
{
    if (!call->output.size) {
        kiln_call_end(call, code, message);
        return;
    }
    call->code = code;
    wind_up(call);
    drop_output(call);
    reset_stream(call, NGHTTP2_CANCEL);
}

void kiln_call_end_with_http(kiln_call *call, const char *status)
{
    const nghttp2_nv header = kiln_http2_header(":status", status);
    if (wind_up(call))
        queued(call, nghttp2_submit_response2(call->connection->link.session, call->stream, &header,
                                              1, nullptr));
}

#define NO_MEMORY "no memory for the response"

void kiln_call_send(kiln_call *call, const ProtobufCMessage *response)
{
    if (call->ended) return;
    if (kiln_grpc_body_append(&call->output, response))
        output_changed(call);
    else
        kiln_call_end(call, KILN_GRPC_RESOURCE_EXHAUSTED, NO_MEMORY);
}

void kiln_call_reply(kiln_call *call, const ProtobufCMessage *response)
{
    kiln_call_send(call, response);
    kiln_call_end(call, KILN_GRPC_OK, "");
}

void kiln_call_fail(kiln_call *call, kiln_grpc_code code, const char *format, ...)
{
    char message[KILN_GRPC_MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    kiln_call_end(call, code, message);
}

static void on_answer(kiln_waiter *waiter, const kiln_answer *answer)
{
    kiln_call *call = waiter->context;
    call->method->answered(call, answer);
}

kiln_waiter *kiln_call_waiter(kiln_call *call)
{
    call->waiter = (kiln_waiter){.answer = on_answer, .context = call};
    return &call->waiter;
}

static void post(kiln_call *call, kiln_grpc_body response, kiln_grpc_code code, const char *message)
{
    kiln_server *server = call->connection->server;
    pthread_mutex_lock(&server->mail_lock);
    call->mail.posted = true;
    call->mail.response = response;
    call->mail.code = code;
    snprintf(call->mail.message, sizeof call->mail.message, "%s", message);
    TAILQ_INSERT_TAIL(&server->mailbox, call, mail.in_mailbox);
    pthread_mutex_unlock(&server->mail_lock);
    uv_async_send(&server->bell);
}

void kiln_call_post_reply(kiln_call *call, const ProtobufCMessage *response)
{
    kiln_grpc_body body = {};
    if (kiln_grpc_body_append(&body, response))
        post(call, body, KILN_GRPC_OK, "");
    else
        post(call, body, KILN_GRPC_RESOURCE_EXHAUSTED, NO_MEMORY);
}

void kiln_call_post_failure(kiln_call *call, kiln_grpc_code code, const char *message)
{
    post(call, (kiln_grpc_body){}, code, message);
}

void kiln_call_leave_engine(kiln_call *call)
{
    kiln_server *server = call->connection->server;
    if (!call->waiter.context) return;
    kiln_engine_detach(server->engine, &call->waiter);
    call->waiter.context = nullptr;
    pthread_mutex_lock(&server->mail_lock);
    if (call->mail.posted) TAILQ_REMOVE(&server->mailbox, call, mail.in_mailbox);
    pthread_mutex_unlock(&server->mail_lock);
    free(call->mail.response.data);
}

void kiln_server_deliver_mail(kiln_server *server)
{
    for (;;) {
        pthread_mutex_lock(&server->mail_lock);
        kiln_call *call = TAILQ_FIRST(&server->mailbox);
        pthread_mutex_unlock(&server->mail_lock);
        if (!call) return;
        call->output = call->mail.response;
        call->mail.response.data = nullptr;
        kiln_call_end(call, call->mail.code, call->mail.message); /* empties its slot */
    }
}
