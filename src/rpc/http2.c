#include "rpc/http2.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_BYTES (256 << 10)

/* Curio sends every kind of proof over one connection, so nothing that streams share may run out:
 * their number has no limit, and window is given back as soon as bytes arrive. The window only
 * bounds what is in flight. That waits in socket buffers, first in, first out, so a larger one
 * would only put more of the uploads ahead of a small call. */
#define WINDOW_BYTES (2 << 20)

/* By default nghttp2 ends a connection, with every call on it, after 1,000 resets or frames that it
 * ignores. Cancelled calls and the tails of refused uploads are both, and cost us very little. */
#define NUISANCE_BURST 1000000
#define NUISANCE_PER_S 100000

static nghttp2_ssize write_socket(nghttp2_session *, const uint8_t *data, size_t size, int,
                                  void *user)
{
    kiln_http2 *link = user;
    ssize_t n = send(link->fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (n >= 0) return n;
    link->blocked = errno == EAGAIN;
    return link->blocked ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static bool make_session(kiln_http2 *link, const kiln_http2_side *side)
{
    nghttp2_session_callbacks *callbacks = nullptr;
    nghttp2_option *option = nullptr;
    bool made = nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&option) == 0;
    if (made) {
        nghttp2_session_callbacks_set_send_callback2(callbacks, write_socket);
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, side->begin_headers);
        nghttp2_session_callbacks_set_on_header_callback(callbacks, side->header);
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, side->data);
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, side->frame_received);
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, side->frame_sent);
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, side->stream_closed);
        nghttp2_option_set_stream_reset_rate_limit(option, NUISANCE_BURST, NUISANCE_PER_S);
        nghttp2_option_set_glitch_rate_limit(option, NUISANCE_BURST, NUISANCE_PER_S);
        made = (side->is_server ? nghttp2_session_server_new2 : nghttp2_session_client_new2)(
                   &link->session, callbacks, link, option) == 0;
    }
    nghttp2_option_del(option);
    nghttp2_session_callbacks_del(callbacks);
    return made;
}

bool kiln_http2_open(kiln_http2 *link, int fd, const kiln_http2_side *side)
{
    static const nghttp2_settings_entry window = {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE,
                                                  WINDOW_BYTES};
    *link = (kiln_http2){.fd = fd};
    return make_session(link, side) && nghttp2_submit_settings(link->session, 0, &window, 1) == 0 &&
           nghttp2_session_set_local_window_size(link->session, 0, 0, WINDOW_BYTES) == 0;
}

void kiln_http2_close(kiln_http2 *link)
{
    nghttp2_session_del(link->session);
    close(link->fd);
}

bool kiln_http2_receive(kiln_http2 *link)
{
    uint8_t buffer[READ_BYTES];
    ssize_t n = recv(link->fd, buffer, sizeof buffer, MSG_DONTWAIT);
    if (n < 0) return errno == EAGAIN;
    return n > 0 && nghttp2_session_mem_recv2(link->session, buffer, (size_t)n) >= 0;
}

bool kiln_http2_send(kiln_http2 *link)
{
    link->blocked = false;
    return nghttp2_session_send(link->session) == 0;
}

bool kiln_http2_is_over(const kiln_http2 *link)
{
    return !link->blocked && !nghttp2_session_want_read(link->session) &&
           !nghttp2_session_want_write(link->session);
}
