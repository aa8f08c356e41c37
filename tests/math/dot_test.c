#include "math/field.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MAX_TERMS = 40 };

static void expect_every_prefix(const kiln_fr *a, const kiln_fr *b)
{
    kiln_fr sum = KILN_FR_ZERO;
    assert_true(kiln_fr_is_zero(kiln_fr_dot(a, b, 0)));
    for (size_t n = 1; n <= MAX_TERMS; n++) {
        sum = kiln_fr_add(sum, kiln_fr_mul(a[n - 1], b[n - 1]));
        assert_true(kiln_fr_equal(kiln_fr_dot(a, b, n), sum));
    }
}

static void dot_equals_separate_products(void **)
{
    kiln_fr a[MAX_TERMS], b[MAX_TERMS], x = kiln_fr_from_u64(7);
    for (int round = 0; round < 100; round++) {
        for (size_t i = 0; i < MAX_TERMS; i++) {
            a[i] = kiln_fr_mul(x, x);
            b[i] = x = kiln_fr_add(kiln_fr_mul(a[i], x), KILN_FR_ONE);
        }
        expect_every_prefix(a, b);
    }
}

static void dot_carries_through_extreme_limbs(void **)
{
    const kiln_fr least = {{1}}, full = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX >> 2}};
    const kiln_fr edges[] = {KILN_FR_ZERO, least, kiln_fr_neg(least), full};
    for (size_t pair = 0; pair < 16; pair++)
        for (int cancel = 0; cancel < 2; cancel++) {
            kiln_fr a[MAX_TERMS], b[MAX_TERMS];
            for (size_t i = 0; i < MAX_TERMS; i++) {
                a[i] = edges[pair / 4];
                b[i] = cancel && i % 2 ? kiln_fr_neg(edges[pair % 4]) : edges[pair % 4];
            }
            expect_every_prefix(a, b);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dot_equals_separate_products),
        cmocka_unit_test(dot_carries_through_extreme_limbs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
