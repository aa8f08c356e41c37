/* One client's socket and HTTP/2 session, whose streams are calls. */
#include "rpc/serving.h"

#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

static kiln_call *call_on(nghttp2_session *session, int32_t stream)
{
    return nghttp2_session_get_stream_user_data(session, stream);
}

static bool opens_call(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static bool ends_side(const nghttp2_frame *frame)
{
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           (frame->hd.flags & NGHTTP2_FLAG_END_STREAM);
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    if (!opens_call(frame)) return 0;
    kiln_call *call = kiln_call_open(user, frame->hd.stream_id);
    if (!call) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, call);
    return 0;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t, const uint8_t *value, size_t, uint8_t, void *)
{
    if (opens_call(frame))
        kiln_call_on_header(call_on(session, frame->hd.stream_id), (const char *)name,
                            (const char *)value);
    return 0;
}

/* nghttp2 may pass on the frames of a stream whose headers it has refused. */
static kiln_call *admitted_call_on(nghttp2_session *session, int32_t stream)
{
    kiln_call *call = call_on(session, stream);
    return call && call->charged_bytes ? call : nullptr;
}

static int on_data(nghttp2_session *session, uint8_t, int32_t stream, const uint8_t *data,
                   size_t size, void *)
{
    kiln_call *call = admitted_call_on(session, stream);
    if (call) kiln_call_on_data(call, (kiln_bytes){data, size});
    return 0;
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *)
{
    if (opens_call(frame)) kiln_call_on_headers_end(call_on(session, frame->hd.stream_id));
    kiln_call *call = admitted_call_on(session, frame->hd.stream_id);
    if (call && ends_side(frame)) kiln_call_on_request_end(call);
    return 0;
}

/* A client that is still sending when it gets its status is told to stop. */
static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *)
{
    int32_t stream = frame->hd.stream_id;
    if (ends_side(frame) && nghttp2_session_get_stream_remote_close(session, stream) == 0)
        nghttp2_submit_rst_stream(session, 0, stream, NGHTTP2_NO_ERROR);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t stream, uint32_t, void *)
{
    kiln_call *call = call_on(session, stream);
    if (call) kiln_call_free(call);
    return 0;
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void wait_for(kiln_connection *connection, int events)
{
    if (events != connection->events) uv_poll_start(&connection->poll, events, on_ready);
    connection->events = events;
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    kiln_connection *connection = poll->data;
    kiln_http2 *link = &connection->link;
    connection->heard_at = uv_now(poll->loop);
    bool alive = status == 0 && (!(events & UV_READABLE) || kiln_http2_receive(link)) &&
                 kiln_http2_send(link);
    if (alive && kiln_http2_is_over(link)) {
        /* Closing with input unread would reset the connection, and the client could lose its last
         * answers. So a server that is closing lets the client hang up first. */
        alive = connection->server->close_requested;
        shutdown(link->fd, SHUT_WR);
    }
    /* A client that does not read is not heard either, so it cannot pile up answers. */
    if (alive)
        wait_for(connection, link->blocked ? UV_WRITABLE : UV_READABLE);
    else
        kiln_connection_close(connection);
}

void kiln_connection_flush(kiln_connection *connection)
{
    wait_for(connection, connection->events | UV_WRITABLE);
}

/* Keep-alive probes find a peer that has vanished within two minutes, which stops its jobs. */
static void tune_tcp(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){60}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){10}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){6}, sizeof(int));
}

void kiln_connection_open(kiln_server *server, int fd)
{
    static const kiln_http2_side side = {
        .is_server = true,
        .begin_headers = on_begin_headers,
        .header = on_header,
        .data = on_data,
        .frame_received = on_frame_received,
        .frame_sent = on_frame_sent,
        .stream_closed = on_stream_closed,
    };
    kiln_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        close(fd);
        return;
    }
    if (!kiln_http2_open(&connection->link, fd, &side) ||
        uv_poll_init(&server->loop, &connection->poll, fd) != 0) {
        kiln_http2_close(&connection->link);
        free(connection);
        return;
    }
    if (server->listener.address.any.sa_family != AF_UNIX) tune_tcp(fd);
    connection->poll.data = connection;
    connection->server = server;
    connection->heard_at = uv_now(&server->loop);
    LIST_INSERT_HEAD(&server->connections, connection, in_server);
    server->n_connections++;
    wait_for(connection, UV_READABLE | UV_WRITABLE);
}

void kiln_connection_wind_down(kiln_connection *connection)
{
    nghttp2_session *session = connection->link.session;
    nghttp2_submit_goaway(session, 0, nghttp2_session_get_last_proc_stream_id(session),
                          NGHTTP2_NO_ERROR, nullptr, 0);
    kiln_connection_flush(connection);
}

static void on_closed(uv_handle_t *poll)
{
    free(poll->data);
}

void kiln_connection_close(kiln_connection *connection)
{
    for (kiln_call *call = LIST_FIRST(&connection->calls), *next; call; call = next) {
        next = LIST_NEXT(call, in_connection);
        kiln_call_free(call);
    }
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    kiln_http2_close(&connection->link);
    LIST_REMOVE(connection, in_server);
    connection->server->n_connections--;
    kiln_server_connection_gone(connection->server);
}
