/* An nghttp2 session on a socket, for the server and the client alike. No call blocks. */
#pragma once

#include <nghttp2/nghttp2.h>
#include <string.h>

/* The first member of whatever is the session's user data. */
typedef struct {
    int fd;
    nghttp2_session *session;
    bool blocked; /* the socket did not take all that was last sent */
} kiln_http2;

/* A side's callbacks. Those that it leaves null are not called. */
typedef struct {
    bool is_server;
    nghttp2_on_begin_headers_callback begin_headers;
    nghttp2_on_header_callback header;
    nghttp2_on_data_chunk_recv_callback data;
    nghttp2_on_frame_recv_callback frame_received;
    nghttp2_on_frame_send_callback frame_sent;
    nghttp2_on_stream_close_callback stream_closed;
} kiln_http2_side;

/* Makes the session and queues its settings. False if there is no memory. Either way, `fd` is now
 * closed by kiln_http2_close(), which runs no callbacks. */
bool kiln_http2_open(kiln_http2 *link, int fd, const kiln_http2_side *side);
void kiln_http2_close(kiln_http2 *link);

/* Each runs callbacks, and returns false if the connection is lost. A call reads so little that
 * other connections can have their turn within a millisecond. */
bool kiln_http2_receive(kiln_http2 *link);
bool kiln_http2_send(kiln_http2 *link);

/* Whether both sides have said all that they will. */
bool kiln_http2_is_over(const kiln_http2 *link);

static inline nghttp2_nv kiln_http2_header(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0};
}
