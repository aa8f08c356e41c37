/* Number-theoretic transforms in place, on arrays of 2^lg_n scalars.
 *
 * An inverse transform takes natural order to bit-reversed order, and a forward one takes it back,
 * so the prover reorders only once, at the end. Inverse transforms leave out the factor 1 / n. */
#pragma once

#include "groth16/cuda/roots.cuh"

void ntt_forward(Device *dev, const Roots &roots, Fr *x, unsigned lg_n);

/* Transforms x, or x times `factors` element by element if that is not null. */
void ntt_inverse(Device *dev, const Roots &roots, Fr *x, const Fr *factors, unsigned lg_n);

/* What a polynomial's values on the domain can be turned into. */
enum NttGoal {
    NTT_COSET,     /* n times its values at the odd powers of a root of unity of order 2n */
    NTT_DERIVATIVE /* the D of prepared.h, as plain numbers */
};

/* An inverse transform and a forward one. It comes in parts, to be queued in order, so that steps
 * stay short. */
constexpr unsigned NTT_ROUND_TRIP_PARTS = 3;
void ntt_round_trip(Device *dev, const Roots &roots, Fr *x, unsigned lg_n, NttGoal goal,
                    unsigned part);

/* The coefficients of (a b - c) / (X^n - 1) as plain numbers in natural order, into `ab`.
 * ab: ntt_inverse() of the product of a and b, each on the coset.
 * c:  ntt_inverse() of c's values on the domain. */
void ntt_quotient(Device *dev, const Roots &roots, Fr *ab, const Fr *c, unsigned lg_n);

void ntt_bit_reverse(Device *dev, Fr *x, unsigned lg_n);

/* x[i] *= factor. */
void scale_scalars(Device *dev, Fr *x, size_t n, Fr factor);

[[nodiscard]] inline kiln_status ntt_check_size(unsigned lg_n, kiln_err *err)
{
    if (lg_n <= NTT_MAX_LG) return KILN_OK;
    return kiln_fail(err, KILN_EINPUT, "a domain of 2^%u is past the card's limit of 2^%u", lg_n,
                     NTT_MAX_LG);
}
