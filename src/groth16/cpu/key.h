/* The CPU's source of a key's points: each array has a resident head, and the rest streams. */
#pragma once

#include "groth16/backend.h"

/* The most points in one chunk. Working through a chunk is one step of progress. */
#define KILN_CPU_CHUNK_POINTS ((size_t)1 << 16)

typedef struct {
    kiln_key base;
    void *resident[KILN_N_QUERIES];
    size_t n_resident[KILN_N_QUERIES];
    void *chunk; /* the streamed points last asked for */
} kiln_cpu_key;

/* Keeps at most `limit_bytes` of points. The caller frees *out. */
[[nodiscard]] kiln_status kiln_cpu_key_load(kiln_cpu_key **out, const kiln_params *params,
                                            uint64_t limit_bytes, const kiln_progress *progress,
                                            kiln_err *err);
void kiln_cpu_key_free(kiln_cpu_key *key); /* Null is allowed */

/* Sets *points to the affine points [first, first + n) of an array. They last until the next call.
 * Fails as kiln_array_read_points() does. */
[[nodiscard]] kiln_status kiln_cpu_key_chunk(kiln_cpu_key *key, const void **points,
                                             kiln_query query, size_t first, size_t n,
                                             kiln_err *err);
