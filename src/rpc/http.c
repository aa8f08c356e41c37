#include "rpc/http.h"

#include "base/util.h"
#include "rpc/gate.h"
#include "rpc/metrics.h"
#include "rpc/page.h"
#include "rpc/status_json.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONNECTIONS = 256, IDLE_TIMEOUT_S = 10 };

struct kiln_http {
    kiln_engine *engine;
    kiln_listener listener;
    kiln_gate gate;
    struct MHD_Daemon *server;
    char policy[KILN_PAGE_POLICY_BYTES];
};

typedef struct {
    unsigned code;
    const char *type;
    char *body; /* owned; null if memory ran out */
} reply;

static reply plain(unsigned code, const char *text)
{
    return (reply){code, "text/plain", strdup(text)};
}

static reply readiness(const kiln_snapshot *snapshot)
{
    if (snapshot->ready) return plain(MHD_HTTP_OK, "ready\n");
    return plain(MHD_HTTP_SERVICE_UNAVAILABLE, snapshot->draining ? "draining\n" : "unready\n");
}

/* Having got a snapshot shows that the engine is not stuck. */
static reply liveness(const kiln_snapshot *)
{
    return plain(MHD_HTTP_OK, "ok\n");
}

static reply status(const kiln_snapshot *snapshot)
{
    return (reply){MHD_HTTP_OK, "application/json", kiln_status_json(snapshot)};
}

static reply metrics(const kiln_snapshot *snapshot)
{
    return (reply){MHD_HTTP_OK, "text/plain; version=0.0.4", kiln_metrics_text(snapshot)};
}

static reply from_engine(kiln_engine *engine, reply (*make)(const kiln_snapshot *))
{
    kiln_snapshot *snapshot = kiln_engine_snapshot(engine, make == status);
    reply made = snapshot ? make(snapshot) : (reply){};
    free(snapshot);
    return made;
}

/* cuzk answers to any path that begins so. */
static bool is_status(const char *path)
{
    return strncmp(path, "/status", strlen("/status")) == 0;
}

static reply route(kiln_engine *engine, const char *method, const char *path)
{
    if (strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0) {
        if (is_status(path)) return from_engine(engine, status);
        if (strcmp(path, "/metrics") == 0) return from_engine(engine, metrics);
        if (strcmp(path, "/healthz") == 0) return from_engine(engine, liveness);
        if (strcmp(path, "/readyz") == 0) return from_engine(engine, readiness);
        if (strcmp(path, "/") == 0)
            return (reply){MHD_HTTP_OK, "text/html; charset=utf-8", strdup(kiln_page_html)};
    }
    return plain(MHD_HTTP_NOT_FOUND, "not found\n");
}

/* Answers as soon as the headers are in, so no request body is ever read. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *, const char *, size_t *, void **)
{
    const kiln_http *http = context;
    reply r = route(http->engine, method, path);
    struct MHD_Response *response =
        r.body ? MHD_create_response_from_buffer_with_free_callback(strlen(r.body), r.body, free)
               : nullptr;
    if (!response) {
        free(r.body);
        return MHD_NO;
    }
    const char *const headers[][2] = {
        {"Content-Type", r.type},
        {"Content-Security-Policy", http->policy},
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", "no-store"},
        {"Connection", "close"},
        {"Access-Control-Allow-Origin", is_status(path) ? "*" : nullptr},
    };
    bool complete = true;
    for (size_t i = 0; complete && i < KILN_COUNT(headers); i++)
        if (headers[i][1])
            complete = MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    enum MHD_Result result = complete ? MHD_queue_response(connection, r.code, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result admit(void *gate, const struct sockaddr *address, socklen_t size)
{
    return kiln_gate_admits(gate, address, size) ? MHD_YES : MHD_NO;
}

static kiln_status serve(kiln_http *http, kiln_err *err)
{
    http->server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, admit,
                                    &http->gate, answer, http, MHD_OPTION_LISTEN_SOCKET,
                                    http->listener.fd, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                                    MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, MHD_OPTION_END);
    http->listener.fd = -1; /* the library closes it, even when it fails */
    if (http->server) return KILN_OK;
    return kiln_fail(err, KILN_EIO, "cannot serve HTTP on %s", http->listener.address.text);
}

kiln_status kiln_http_start(kiln_http **out, kiln_engine *engine, const kiln_address *address,
                            const kiln_peers *peers, kiln_err *err)
{
    *out = nullptr;
    kiln_listener listener;
    KILN_TRY(kiln_listener_open(&listener, address, err));
    kiln_http *http = malloc(sizeof *http);
    if (!http) {
        kiln_listener_close(&listener);
        return kiln_fail(err, KILN_ENOMEM, "no memory for the status server");
    }
    *http = (kiln_http){.engine = engine, .listener = listener, .gate.peers = *peers};
    kiln_page_policy(http->policy);
    kiln_status st = serve(http, err);
    if (st == KILN_OK)
        *out = http;
    else
        kiln_http_stop(http);
    return st;
}

const kiln_address *kiln_http_address(const kiln_http *http)
{
    return &http->listener.address;
}

void kiln_http_stop(kiln_http *http)
{
    if (!http) return;
    if (http->server) MHD_stop_daemon(http->server);
    kiln_listener_close(&http->listener);
    free(http);
}
