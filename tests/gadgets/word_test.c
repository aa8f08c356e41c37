#include "gadgets/trial.h"
#include "gadgets/word.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WORDS = KILN_MAX_ADDENDS };

/* Case 0 has every bit set, for the longest carries. */
static trial begin_with_words(kiln_word32 words[WORDS])
{
    trial t = trial_begin(5, 2);
    for (size_t i = 0; i < WORDS; i++) kiln_bits_load(t.builder, words[i].bits, 32 * i, 32);
    memset(trial_data(&t, 0, 0), 0xff, WORDS * sizeof(uint32_t));
    return t;
}

static void bitwise_gadgets_are_right_and_pinned(void **)
{
    kiln_word32 w[WORDS];
    trial t = begin_with_words(w);
    kiln_word32 rotated = kiln_word32_rotate_right(&w[0], 7),
                shifted = kiln_word32_shift_right(&w[1], 10);
    kiln_word32 mixed = kiln_word32_xor(t.builder, &rotated, &shifted);
    kiln_word32 chosen = kiln_word32_choose(t.builder, &w[0], &w[1], &w[2]);
    kiln_word32 majority = kiln_word32_majority(t.builder, &w[0], &w[1], &w[2]);
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        uint32_t v[3];
        memcpy(v, trial_data(&t, k, 0), sizeof v);
        assert_int_equal(trial_word(&t, k, &mixed), (v[0] >> 7 | v[0] << 25) ^ v[1] >> 10);
        assert_int_equal(trial_word(&t, k, &chosen), (v[0] & v[1]) | (~v[0] & v[2]));
        assert_int_equal(trial_word(&t, k, &majority),
                         (v[0] & v[1]) | (v[0] & v[2]) | (v[1] & v[2]));
    }
    trial_expect_pinned(&t, 1, WORDS * 32, 1);
    trial_end(&t);
}

static void sums_are_right_and_pinned_across_shared_rows(void **)
{
    kiln_word32 w[WORDS], sums[WORDS + 1];
    trial t = begin_with_words(w);
    kiln_adder adder = {.builder = t.builder};
    for (unsigned n = 2; n <= WORDS; n++) sums[n] = kiln_adder_sum(&adder, w, n);
    kiln_adder_flush(&adder);
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        uint32_t v[WORDS];
        memcpy(v, trial_data(&t, k, 0), sizeof v);
        for (uint32_t n = 2, sum = v[0]; n <= WORDS; n++) {
            sum += v[n - 1];
            assert_int_equal(trial_word(&t, k, &sums[n]), sum);
        }
    }
    trial_expect_pinned(&t, 1, 0, 1);

    /* Twice all ones ends in binary 10, which digits 0 and 2 would also spell. */
    forgery same_sum[] = {{sums[2].bits[0], kiln_fr_from_u64(2)}, {sums[2].bits[1], KILN_FR_ZERO}};
    assert_false(trial_accepts(&t, 0, same_sum, 2));
    trial_end(&t);
}

static void a_sum_of_constants_is_free(void **)
{
    trial t = trial_begin(1, 1);
    kiln_adder adder = {.builder = t.builder};
    kiln_word32 addends[] = {kiln_word32_constant(0xfffffff0), kiln_word32_constant(0x123)};
    kiln_word32 sum = kiln_adder_sum(&adder, addends, 2);
    kiln_adder_flush(&adder);
    trial_run(&t);
    assert_int_equal(trial_word(&t, 0, &sum), 0x113);
    assert_int_equal(t.circuit->n_rows, 0);
    trial_end(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bitwise_gadgets_are_right_and_pinned),
        cmocka_unit_test(sums_are_right_and_pinned_across_shared_rows),
        cmocka_unit_test(a_sum_of_constants_is_free),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
