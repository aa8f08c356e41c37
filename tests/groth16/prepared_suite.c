#include "groth16/backend_suite.h"

#include "groth16/awkward.h"
#include "groth16/toy_keys.h"

#define HEIGHT 8
#define WIDTH 3

/* The points' logarithms are known, so each column is a polynomial to evaluate. */
static void check_point_transform(kiln_backend *be, scalar_case logs_kind, scalar_case factors_kind,
                                  bool inverse)
{
    enum { N = HEIGHT * WIDTH };
    uint8_t points[N][KILN_G1_BYTES], expected[KILN_G1_BYTES];
    kiln_fr *logs = awkward_scalars(logs_kind, N, 1),
            *factors = awkward_scalars(factors_kind, N, 2);
    const kiln_fr root = kiln_fr_root_of_unity(3);
    EXPECT_OK(be->ops->multiply_generator(be, points[0], KILN_G1, logs, N, &err));
    EXPECT_OK(be->ops->transform_points(be, points[0], factors, 3, WIDTH, inverse, &err));
    for (size_t i = 0; i < N; i++) {
        kiln_fr column[HEIGHT];
        for (size_t row = 0, at = i % WIDTH; row < HEIGHT; row++, at += WIDTH)
            column[row] = kiln_fr_mul(logs[at], factors[at]);
        kiln_fr x = kiln_fr_pow(root, inverse ? HEIGHT - i / WIDTH : i / WIDTH);
        kiln_point point = plain_multiple(KILN_G1, plain_evaluate(column, HEIGHT, x));
        blst_p1_serialize(expected, &point.g1);
        assert_memory_equal(points[i], expected, sizeof expected);
    }
    points[N - 1][KILN_G1_BYTES - 1] ^= 1;
    EXPECT_FAILURE(be->ops->transform_points(be, points[0], factors, 0, N, inverse, &err),
                   KILN_EPARAMS, "not on the curve");
    free(logs);
    free(factors);
}

void points_are_transformed_as_their_logarithms(void **state)
{
    for (scalar_case kind = 0; kind < N_SCALAR_CASES; kind++) {
        check_point_transform(*state, SCALARS_RANDOM, kind, false);
        check_point_transform(*state, kind, kind, true);
    }
}

void prepared_key_gives_the_same_proofs(void **state)
{
    kiln_backend *be = *state;
    toy_keys *keys = toy_keys_make(be, 100);
    toy_batch batch = toy_batch_make(keys->circuit, 3, 1);
    const toy_proofs official = toy_prove_unblinded(be, keys, &batch);
    EXPECT_OK(toy_keys_prepare(be, keys, nullptr, &err));
    EXPECT_OK(kiln_prepared_attach(keys->params, keys->prepared_path, nullptr, &err));
    const toy_proofs prepared = toy_prove_unblinded(be, keys, &batch);
    assert_memory_equal(&prepared, &official, sizeof official);
    toy_batch_release(&batch);
    toy_keys_free(keys);
}
