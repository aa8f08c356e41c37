#pragma once

#include "groth16/backend.h"

/* kiln_backend_ops.transform_points, on all threads. */
[[nodiscard]] kiln_status kiln_cpu_transform_points(kiln_backend *be, uint8_t *points,
                                                    const kiln_fr *factors, unsigned lg_height,
                                                    size_t width, bool inverse, kiln_err *err);
