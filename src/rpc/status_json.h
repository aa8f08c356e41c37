/* The body of /status: cuzk's keys, and beside them those that the live page draws. */
#pragma once

#include "engine/snapshot.h"

/* UTF-8 that the caller frees, or null if there is no memory. The snapshot must be detailed. */
char *kiln_status_json(const kiln_snapshot *snapshot);
