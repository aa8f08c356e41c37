/* Multi-scalar multiplication by Pippenger's method, on all threads. Not constant-time. */
#pragma once

#include "base/status.h"
#include "math/curve.h"

/* A sum of products whose terms arrive in pieces. */
typedef struct kiln_msm kiln_msm;

/* `n_terms` is about how many will come, and affects only speed. The caller frees *out. */
[[nodiscard]] kiln_status kiln_msm_new(kiln_msm **out, kiln_group group, size_t n_terms,
                                       kiln_err *err);
void kiln_msm_free(kiln_msm *msm); /* Null is allowed */

/* Takes in scalars[i] times bases[i], for any affine points of the curve. Keeps neither array. */
void kiln_msm_add(kiln_msm *msm, const void *bases, const kiln_fr *scalars, size_t n);

/* Adds the terms taken in so far to *sum. */
void kiln_msm_finish(kiln_msm *msm, kiln_point *sum);

/* All of those in one call: adds the n products to *sum. */
[[nodiscard]] kiln_status kiln_msm_sum(kiln_group group, kiln_point *sum, const void *bases,
                                       const kiln_fr *scalars, size_t n, kiln_err *err);

/* The same with fewer windows, for scalars that are all below 2^scalar_bits. */
[[nodiscard]] kiln_status kiln_msm_sum_short(kiln_group group, kiln_point *sum, const void *bases,
                                             const kiln_fr *scalars, unsigned scalar_bits, size_t n,
                                             kiln_err *err);
