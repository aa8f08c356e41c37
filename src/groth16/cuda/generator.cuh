/* Multiples of a group's generator, for development setup. */
#pragma once

#include "groth16/cuda/upload.cuh"

/* As kiln_backend_ops.multiply_generator. The first call fills the group's `table`. */
[[nodiscard]] kiln_status generator_multiply(Device *dev, Uploader *up, Block *table, uint8_t *out,
                                             kiln_group group, const kiln_fr *scalars, size_t n,
                                             kiln_err *err);
