/* The polynomial 1 + g X + ... + g^(n-1) X^(n-1) is (g^n - 1) / (g x - 1) at an n-th root of unity
 * x. The back end finds those values by an NTT, and sums them over the points G, 2 G, ..., n G. */
#include "engine/probe.h"

#include <stdlib.h>

#define LG_N 12
#define N (1 << LG_N)
#define RATIO 7 /* g, which is no root of unity of that order */

typedef struct {
    kiln_fr values[N];
    blst_p1 multiples[N];
    blst_p1_affine bases[N];
} problem;

/* Returns the answer. */
static blst_p1 pose(problem *p)
{
    const kiln_fr g = kiln_fr_from_u64(RATIO), root = kiln_fr_root_of_unity(LG_N);
    kiln_fr power = KILN_FR_ONE, gx = g, sum = KILN_FR_ZERO;
    blst_p1 point = {};
    for (size_t i = 0; i < N; i++) {
        p->values[i] = power;
        blst_p1_add_or_double(&point, &point, blst_p1_generator());
        p->multiples[i] = point;
        kiln_fr inverse = kiln_fr_inv(kiln_fr_sub(gx, KILN_FR_ONE));
        sum = kiln_fr_add(sum, kiln_fr_mul(kiln_fr_from_u64(i + 1), inverse));
        power = kiln_fr_mul(power, g);
        gx = kiln_fr_mul(gx, root);
    }
    blst_p1s_to_affine(p->bases, (const blst_p1 *const[]){p->multiples, nullptr}, N);

    uint8_t scalar[KILN_FR_BYTES];
    kiln_fr_to_bytes(scalar, kiln_fr_mul(sum, kiln_fr_sub(power, KILN_FR_ONE)));
    blst_p1_mult(&point, blst_p1_generator(), scalar, KILN_FR_BITS);
    return point;
}

kiln_status kiln_probe(kiln_backend *be, kiln_err *err)
{
    problem *p = malloc(sizeof *p);
    if (!p) return kiln_fail(err, KILN_ENOMEM, "no memory for a probe");
    blst_p1 expected = pose(p), found;
    double seconds;
    kiln_status st = be->ops->ntt(be, p->values, &seconds, LG_N, false, err);
    if (st == KILN_OK)
        st = be->ops->msm(be, &found, &seconds, KILN_G1, p->bases, p->values, N, err);
    if (st == KILN_OK && !blst_p1_is_equal(&found, &expected))
        st = kiln_fail(err, KILN_EDEVICE, "its arithmetic is wrong");
    free(p);
    return st;
}
