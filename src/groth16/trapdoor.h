/* A trapdoor that anyone can compute, and the files of points that follow from it. */
#pragma once

#include "base/writer.h"
#include "groth16/backend.h"

typedef struct {
    kiln_fr tau, alpha, beta, gamma, delta;
} kiln_trapdoor;

/* Each is the SHA-256 of "kiln dev trapdoor/NAME/SEED", little-endian, cut to 254 bits. */
kiln_trapdoor kiln_trapdoor_of(uint64_t seed);

/* `factor` times the scalars of H from `first` on, for a domain of that size. */
void kiln_trapdoor_h(const kiln_trapdoor *t, kiln_fr *out, size_t domain, size_t first, size_t n,
                     kiln_fr factor);

/* Replaces each values[KILN_C][i] by (beta a + alpha b + c) / divisor. */
void kiln_trapdoor_combine(const kiln_trapdoor *t, kiln_fr *const values[3], size_t n,
                           kiln_fr divisor);

/* Writes multiples of the generators to a file. The caller finishes and frees `writer`. */
typedef struct {
    kiln_backend *be;
    kiln_writer *writer;
    size_t max_run; /* scalars of G1 in one call to the back end */
    const kiln_progress *progress;
    uint64_t bytes_done, bytes_total;
} kiln_multiples;

[[nodiscard]] kiln_status kiln_multiples_open(kiln_multiples *out, kiln_backend *be,
                                              const kiln_output *file, size_t domain,
                                              uint64_t bytes_total, const kiln_progress *progress,
                                              kiln_err *err);
[[nodiscard]] kiln_status kiln_multiples_write(kiln_multiples *m, kiln_group group, uint64_t offset,
                                               const kiln_fr *scalars, size_t n, kiln_err *err);
