/* The status server: /status, /metrics, /healthz, /readyz and the live page at /.
 *
 * It only reads the engine, from a thread that has the signal mask of the one that starts it. */
#pragma once

#include "engine/engine.h"
#include "engine/peers.h"
#include "rpc/socket.h"

typedef struct kiln_http kiln_http;

/* Listens at `address`. `engine` must outlive *out. KILN_EIO if it cannot listen there. */
[[nodiscard]] kiln_status kiln_http_start(kiln_http **out, kiln_engine *engine,
                                          const kiln_address *address, const kiln_peers *peers,
                                          kiln_err *err);

/* Where it listens, with the port that the system chose if 0 was asked for. */
const kiln_address *kiln_http_address(const kiln_http *http);

/* Closes the connections and ends the thread. Null is allowed. */
void kiln_http_stop(kiln_http *http);
