/* Prometheus's text format, for GetMetrics and /metrics. docs/monitoring.md lists the metrics. */
#pragma once

#include "engine/snapshot.h"

/* ASCII text that the caller frees, or null if there is no memory. The snapshot need not be
 * detailed. */
char *kiln_metrics_text(const kiln_snapshot *snapshot);
