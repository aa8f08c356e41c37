/* Bounds the memory that calls hold. A call is charged for what it has sent, not for what it has
 * announced, and nobody is made to wait: when the room is full, some call has to go. */
#include "rpc/serving.h"

#include "base/log.h"
#include "base/util.h"

#define CALL_BYTES ((size_t)16 << 10) /* for its own state and its stream's */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define SMALL_REQUEST_BYTES ((size_t)1 << 20)
#define STALLED_MS 2000

void kiln_call_recharge(kiln_call *call)
{
    const kiln_grpc_reader *r = &call->reader;
    size_t touched = kiln_div_up(r->n_received, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
    size_t held = call->ended && !call->output.size
                      ? 0
                      : CALL_BYTES + kiln_min(touched, r->size) + call->output.size;
    call->connection->server->charged_bytes += held - call->charged_bytes;
    call->charged_bytes = held;
}

typedef enum { STALLED, ORDINARY, URGENT, SMALL_AND_ARRIVING } standing;

static standing standing_of(const kiln_call *call)
{
    const kiln_grpc_reader *r = &call->reader;
    if (kiln_call_silence_ms(call) >= STALLED_MS) return STALLED;
    if (call->request_ended || call->ended) return call->was_urgent ? URGENT : ORDINARY;
    if (r->size <= SMALL_REQUEST_BYTES) return SMALL_AND_ARRIVING;
    return call->method->is_urgent((kiln_bytes){r->data, r->n_received}) ? URGENT : ORDINARY;
}

/* Among equals, it is the one with the most still to send. */
static kiln_call *least_deserving(kiln_server *server)
{
    kiln_call *least = nullptr;
    standing lowest = STALLED;
    size_t most_missing = 0;
    KILN_FOR_EACH_CALL (call, server) {
        if (!call->charged_bytes) continue;
        standing s = standing_of(call);
        size_t missing = call->reader.size - call->reader.n_received;
        if (least && (s > lowest || (s == lowest && missing <= most_missing))) continue;
        least = call;
        lowest = s;
        most_missing = missing;
    }
    return least;
}

void kiln_server_make_room(kiln_server *server)
{
    while (server->charged_bytes > server->limits.upload_bytes) {
        kiln_log(KILN_LOG_WARN, "refused a call: requests on their way in fill %zu MiB",
                 server->limits.upload_bytes >> 20);
        kiln_call_abort(least_deserving(server), KILN_GRPC_RESOURCE_EXHAUSTED,
                        "too many requests are arriving at once");
    }
}
