/* The number-theoretic transform over Fr, on all threads. */
#pragma once

#include "base/status.h"
#include "math/field.h"

#include <stddef.h>

/* The twiddles for one size: 16 bytes a point. A zeroed one may be released. */
typedef struct {
    unsigned lg_n;
    kiln_fr *twiddles;
} kiln_cpu_ntt;

[[nodiscard]] kiln_status kiln_cpu_ntt_init(kiln_cpu_ntt *ntt, unsigned lg_n, kiln_err *err);
void kiln_cpu_ntt_release(kiln_cpu_ntt *ntt);

/* Coefficients to values, in place and in natural order. */
void kiln_cpu_ntt_forward(const kiln_cpu_ntt *ntt, kiln_fr *values);

/* Values to coefficients, likewise, with coefficient i then multiplied by factor * ratio^i. */
void kiln_cpu_ntt_inverse(const kiln_cpu_ntt *ntt, kiln_fr *values, kiln_fr factor, kiln_fr ratio);
