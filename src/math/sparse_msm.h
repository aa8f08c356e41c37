/* Multi-scalar multiplication for scalars that are mostly short or repeated, as public inputs are.
 * Not constant-time. */
#pragma once

#include "base/status.h"
#include "math/curve.h"

/* Adds the n products to *sum, as kiln_msm_sum() does, for any scalars. The bases must be in the
 * subgroup. */
[[nodiscard]] kiln_status kiln_sparse_msm_sum(kiln_group group, kiln_point *sum, const void *bases,
                                              const kiln_fr *scalars, size_t n, kiln_err *err);
