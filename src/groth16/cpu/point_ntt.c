/* Stockham's form of the transform, which needs a second array but no reordering. Nearly all of the
 * time goes into blst's multiplications. */
#include "groth16/cpu/point_ntt.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

#define GRAIN 16

typedef struct {
    uint8_t *bytes;
    const kiln_fr *factors;
    kiln_point *from, *to;
    size_t half, run; /* of all points; of those that share a twiddle */
    kiln_fr root;
    atomic_bool damaged;
} transform;

static void multiply(kiln_point *point, kiln_fr factor)
{
    if (!kiln_fr_equal(factor, KILN_FR_ONE))
        kiln_point_multiply(KILN_G1, point, factor, KILN_FR_BITS);
}

static void load(void *context, size_t begin, size_t end)
{
    transform *t = context;
    for (size_t i = begin; i < end; i++) {
        kiln_affine affine;
        if (!kiln_affine_decode(KILN_G1, &affine, t->bytes + i * KILN_G1_BYTES)) {
            t->damaged = true;
            return;
        }
        kiln_point_add_affine(KILN_G1, &t->from[i], &affine);
        multiply(&t->from[i], t->factors[i]);
    }
}

static void butterflies(void *context, size_t begin, size_t end)
{
    const transform *t = context;
    for (size_t i = begin; i < end; i++) {
        kiln_point *sum = &t->to[i + i / t->run * t->run], *difference = sum + t->run;
        *sum = *difference = t->from[i + t->half];
        blst_p1_cneg(&difference->g1, true);
        kiln_point_add(KILN_G1, sum, &t->from[i]);
        kiln_point_add(KILN_G1, difference, &t->from[i]);
        multiply(difference, kiln_fr_pow(t->root, i / t->run));
    }
}

static void store(void *context, size_t begin, size_t end)
{
    const transform *t = context;
    for (size_t i = begin; i < end; i++) {
        kiln_affine affine = kiln_point_to_affine(KILN_G1, &t->from[i]);
        kiln_affine_encode(KILN_G1, t->bytes + i * KILN_G1_BYTES, &affine);
    }
}

kiln_status kiln_cpu_transform_points(kiln_backend *, uint8_t *points, const kiln_fr *factors,
                                      unsigned lg_height, size_t width, bool inverse, kiln_err *err)
{
    const size_t n = width << lg_height;
    kiln_point *both = calloc(2 * n + 1, sizeof *both);
    if (!both) return kiln_fail(err, KILN_ENOMEM, "no memory to transform %zu points", n);
    const kiln_fr root = kiln_fr_root_of_unity(lg_height);
    transform t = {
        points, factors, both, both + n, n / 2, width, .root = inverse ? kiln_fr_inv(root) : root};
    kiln_parallel_for(n, GRAIN, load, &t);
    for (; !t.damaged && t.run < n; t.run *= 2, t.root = kiln_fr_mul(t.root, t.root)) {
        kiln_parallel_for(t.half, GRAIN, butterflies, &t);
        kiln_point *spare = t.from;
        t.from = t.to;
        t.to = spare;
    }
    if (!t.damaged) kiln_parallel_for(n, GRAIN, store, &t);
    free(both);
    return t.damaged ? kiln_fail(err, KILN_EPARAMS, "a point is not on the curve") : KILN_OK;
}
