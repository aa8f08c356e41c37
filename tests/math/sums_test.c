/* Sums over multiples of the generator, which are therefore known multiples of it too. */
#include "math/sparse_msm.h"
#include "math/subgroup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Point i is i + 1 times the generator. */
static uint8_t *make_multiples(kiln_group group, size_t n)
{
    size_t size = kiln_affine_bytes(group);
    uint8_t *points = malloc(n * size);
    assert_non_null(points);
    kiln_point generator = kiln_point_generator(group), multiple = {};
    for (size_t i = 0; i < n; i++) {
        kiln_point_add(group, &multiple, &generator);
        kiln_affine affine = kiln_point_to_affine(group, &multiple);
        memcpy(points + i * size, &affine, size);
    }
    return points;
}

static void expect_sum(kiln_group group, const void *bases, const kiln_fr *scalars, size_t n)
{
    kiln_fr logarithm = KILN_FR_ONE;
    for (size_t i = 0; i < n; i++)
        logarithm = kiln_fr_add(logarithm, kiln_fr_mul(scalars[i], kiln_fr_from_u64(i + 1)));
    kiln_point want = kiln_point_generator(group), got = want;
    kiln_point_multiply(group, &want, logarithm, KILN_FR_BITS);
    kiln_err err;
    assert_int_equal(kiln_sparse_msm_sum(group, &got, bases, scalars, n, &err), KILN_OK);
    kiln_affine a = kiln_point_to_affine(group, &want), b = kiln_point_to_affine(group, &got);
    assert_memory_equal(&a, &b, kiln_affine_bytes(group));
}

/* Short scalars up to the longest, the shortest long one, and runs with short ones between. */
static kiln_fr mixed_scalar(size_t i)
{
    const uint64_t edges[] = {UINT32_MAX, 0, UINT32_MAX - i, 1, i * 0x9e3779b9 % UINT32_MAX};
    if (i % 23 == 22) return kiln_fr_from_u64((uint64_t)UINT32_MAX + 1);
    if (i % 2) return kiln_fr_neg(kiln_fr_pow(kiln_fr_from_u64(7), i / 5 * 20));
    return kiln_fr_from_u64(edges[i / 2 % 5]);
}

static void sparse_sums_hold_for_every_mix_of_scalars(void **)
{
    enum { N = 1500 };
    static kiln_fr scalars[N];
    for (size_t i = 0; i < N; i++) scalars[i] = mixed_scalar(i);
    for (kiln_group group = KILN_G1; group <= KILN_G2; group++) {
        uint8_t *bases = make_multiples(group, N);
        for (size_t n = 0; n <= N; n += 1 + n / 2) expect_sum(group, bases, scalars, n);
        free(bases);
    }
}

static void equal_scalars_may_have_bases_that_cancel(void **)
{
    blst_p1_affine bases[] = {BLS12_381_G1, BLS12_381_NEG_G1};
    kiln_fr minus_one = kiln_fr_neg(KILN_FR_ONE), scalars[] = {minus_one, minus_one};
    kiln_point sum = {};
    kiln_err err;
    assert_int_equal(kiln_sparse_msm_sum(KILN_G1, &sum, bases, scalars, 2, &err), KILN_OK);
    assert_true(blst_p1_is_inf(&sum.g1));
}

/* Adds (0, 2) or its negation. Its order is 3, so it is the easiest outsider to hide in a sum. */
static void push_outside(blst_p1_affine *point, bool negate)
{
    blst_p1_affine small = {};
    blst_fp_from_uint64(&small.y, (const uint64_t[6]){2});
    blst_fp_cneg(&small.y, &small.y, negate);
    kiln_point sum = {};
    kiln_point_add_affine(KILN_G1, &sum, point);
    kiln_point_add_affine(KILN_G1, &sum, &small);
    *point = kiln_point_to_affine(KILN_G1, &sum).g1;
}

static void the_first_outsider_is_found_among_few_points_or_many(void **)
{
    for (size_t n = 30; n <= 3000; n *= 100) {
        blst_p1_affine *points = (blst_p1_affine *)make_multiples(KILN_G1, n), last = points[n - 1];
        assert_int_equal(kiln_subgroup_first_outsider(KILN_G1, points, n), n);
        points[n - 1] = (blst_p1_affine){};
        assert_int_equal(kiln_subgroup_first_outsider(KILN_G1, points, n), n - 1);
        points[n - 1] = last;
        push_outside(&points[n - 1], false);
        assert_int_equal(kiln_subgroup_first_outsider(KILN_G1, points, n), n - 1);
        push_outside(&points[7], true); /* the sum of all is in the subgroup again */
        assert_int_equal(kiln_subgroup_first_outsider(KILN_G1, points, n), 7);
        free(points);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_sums_hold_for_every_mix_of_scalars),
        cmocka_unit_test(equal_scalars_may_have_bases_that_cancel),
        cmocka_unit_test(the_first_outsider_is_found_among_few_points_or_many),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
