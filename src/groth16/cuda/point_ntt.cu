/* Transforms of points of G1, for preparing a key. */
#include "groth16/cuda/card.cuh"

#include "groth16/cuda/convert.cuh"
#include "groth16/cuda/multiply.cuh"

/* Multiplies each point by its factor, and puts the rows in bit-reversed order. */
__global__ __launch_bounds__(BLOCK_THREADS,
                             2) static void load_kernel(Xyzz<Fq> *out, const Affine<Fq> *points,
                                                        const Fr *factors, unsigned lg_height,
                                                        size_t width)
{
    FOR_EACH (i, width << lg_height) {
        Xyzz<Fq> point = {};
        add(point, points[i]);
        out[reversed((uint32_t)(i / width), lg_height) * width + i % width] =
            multiplied(point, to_plain(factors[i]));
    }
}

KILN_CALLED void butterfly(Xyzz<Fq> *a, Xyzz<Fq> *b)
{
    const Xyzz<Fq> own = *a;
    Xyzz<Fq> other = *b;
    _Pragma("unroll 1") for (int i = 0; i < 2; i++, other.y = -other.y)
    {
        Xyzz<Fq> sum = own;
        add(sum, other);
        *(i ? b : a) = sum;
    }
}

/* Joins 2^n_levels rows that are 2^level apart, for one or two levels. Two take three twiddles and
 * the fourth root of unity. That is the cube of the curve's 64-bit parameter, so multiplied() finds
 * it short and sparse.
 * Layout: neighbouring threads take neighbouring columns, so they have the same twiddles.
 * Bounds: n is the number of points over 2^n_levels. */
__global__ __launch_bounds__(BLOCK_THREADS,
                             2) static void levels_kernel(Xyzz<Fq> *points, Roots roots,
                                                          uint32_t sign, unsigned level,
                                                          unsigned n_levels, size_t width, size_t n)
{
    FOR_EACH (t, n) {
        const size_t run = width << level;
        const uint32_t row = (uint32_t)(t % run / width);
        Xyzz<Fq> *first = points + (t / run * run << n_levels) + t % run;
        auto turn = [&](uint32_t k, uint32_t e, unsigned lg_order) {
            first[k * run] =
                multiplied(first[k * run], to_plain(root_power(roots, sign * e, lg_order)));
        };
        _Pragma("unroll 1") for (uint32_t k = 1; k < 1U << n_levels; k++)
            turn(k, row * reversed(k, n_levels), level + n_levels);
        butterfly(first, first + run);
        if (n_levels == 1) continue;
        butterfly(first + 2 * run, first + 3 * run);
        turn(3, 1, 2);
        butterfly(first, first + 2 * run);
        butterfly(first + run, first + 3 * run);
    }
}

kiln_status card_transform_points(kiln_backend *be, uint8_t *bytes, const kiln_fr *factors,
                                  unsigned lg_height, size_t width, bool inverse, kiln_err *err)
{
    Card *card = card_enter(be);
    Device *dev = &card->dev;
    const size_t n = width << lg_height;
    Affine<Fq> *affine;
    Xyzz<Fq> *points;
    Fr *card_factors;
    uint32_t *card_damaged, damaged = 0;
    KILN_TRY(device_carve(dev, &dev->workspace, err, [&](Carver *memory) {
        affine = memory->take<Affine<Fq>>(n);
        points = memory->take<Xyzz<Fq>>(n);
        card_factors = memory->take<Fr>(n);
        card_damaged = memory->take<uint32_t>(1);
    }));
    upload_memory(dev, &card->up, affine, bytes, n * sizeof *affine);
    upload_memory(dev, &card->up, card_factors, factors, n * sizeof(Fr));
    device_zero(dev, card_damaged, sizeof damaged);
    points_decode(dev, KILN_G1, affine, n, card_damaged);
    launch(dev, load_kernel, n, points, affine, card_factors, lg_height, width);
    for (unsigned level = 0, n_levels; level < lg_height; level += n_levels) {
        n_levels = 2 - (lg_height - level) % 2;
        launch(dev, levels_kernel, n >> n_levels, points, card->roots, inverse ? -1U : 1U, level,
               n_levels, width, n >> n_levels);
    }
    points_to_affine(dev, KILN_G1, affine, points, n);
    points_encode(dev, KILN_G1, affine, n);
    device_copy(dev, bytes, affine, n * sizeof *affine);
    device_copy(dev, &damaged, card_damaged, sizeof damaged);
    device_wait(dev);
    KILN_TRY(device_status(dev, err));
    return damaged ? kiln_fail(err, KILN_EPARAMS, "a point is not on the curve") : KILN_OK;
}
