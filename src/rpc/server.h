/* The gRPC server: cuzk's ProvingEngine, with the standard health and reflection services.
 *
 * One thread makes these calls, in this order:
 *
 *     kiln_server_bind()          before the engine starts, so that a taken address fails early
 *     kiln_server_serve()
 *     kiln_server_stop_intake()   then let the engine's jobs end
 *     kiln_server_close()         before the engine is freed */
#pragma once

#include "engine/peers.h"
#include "rpc/socket.h"

#include <stddef.h>
#include <stdint.h>

typedef struct kiln_engine kiln_engine;
typedef struct kiln_server kiln_server;

/* A member that is 0 takes its default. */
typedef struct {
    /* Memory for requests that are arriving: a quarter of the engine's budget, and at least 1 GiB.
     * Past it, the least deserving call gets RESOURCE_EXHAUSTED. */
    size_t upload_bytes;
    /* How long an unfinished request may send nothing before its call is ended: 60 s. */
    uint64_t stall_ms;
} kiln_server_limits;

/* Takes the address by the rules of kiln_listener_open(). Clients that connect now wait for
 * kiln_server_serve(). `limits` may be null. The caller closes *out. KILN_EIO or KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_server_bind(kiln_server **out, const kiln_address *address,
                                           const kiln_peers *peers,
                                           const kiln_server_limits *limits, kiln_err *err);

/* Where it listens, with the real port. Valid until the server is closed. */
const kiln_address *kiln_server_address(const kiln_server *server);

/* Starts the network thread, which takes no signals, and returns. KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_server_serve(kiln_server *server, kiln_engine *engine,
                                            kiln_err *err);

/* Pings the network thread, and says whether it answered the previous ping. */
bool kiln_server_ping(kiln_server *server);

/* From now on health is NOT_SERVING and new jobs get UNAVAILABLE. Calls that wait for a job go on
 * waiting, and the methods that start no work still answer. */
void kiln_server_stop_intake(kiln_server *server);

/* Sends the answers that are ready, ends every other call with UNAVAILABLE, gives clients a second
 * to read, and removes the socket. The engine is not used afterwards. Null is allowed. */
void kiln_server_close(kiln_server *server);
