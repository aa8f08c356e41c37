#include "gadgets/bits.h"
#include "gadgets/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void a_loaded_bit_cannot_be_two(void **)
{
    trial t = trial_begin(1, 1);
    kiln_bit bits[3];
    kiln_bits_load(t.builder, bits, 7, 3);
    trial_set_data(&t, 0, 0, 5 << 7);
    trial_run(&t);
    for (unsigned i = 0; i < 3; i++) {
        assert_int_equal(trial_bit(&t, 0, bits[i]), 5 >> i & 1);
        assert_true(trial_accepts(&t, 0, &(forgery){bits[i], kiln_fr_from_u64(i % 2)}, 1));
        assert_false(trial_accepts(&t, 0, &(forgery){bits[i], kiln_fr_from_u64(2)}, 1));
    }
    trial_end(&t);
}

/* Each operand is in turn either constant, or any of three variables, plain or negated. So operands
 * also meet themselves and their negations. The eight cases give the variables every value. */
static void gates_are_right_and_pinned_for_every_kind_of_operand(void **)
{
    for (unsigned choice = 0; choice < 8 * 8 * 8; choice++) {
        trial t = trial_begin(8, 1);
        kiln_bit operands[8] = {KILN_TRUE};
        kiln_bits_load(t.builder, operands + 1, 0, 3);
        for (unsigned i = 0; i < 4; i++) operands[4 + i] = KILN_NOT(operands[i]);
        kiln_bit x = operands[choice % 8], y = operands[choice / 8 % 8], z = operands[choice / 64];
        kiln_bit differ = kiln_bit_xor(t.builder, x, y), both = kiln_bit_and(t.builder, x, y);
        kiln_bit chosen = kiln_bit_choose(t.builder, x, y, z);
        kiln_bit majority = kiln_bit_majority(t.builder, x, y, z);
        for (uint32_t k = 0; k < t.n_cases; k++) trial_set_data(&t, k, 0, k);
        trial_run(&t);

        for (uint32_t k = 0; k < t.n_cases; k++) {
            bool u = trial_bit(&t, k, x), v = trial_bit(&t, k, y), w = trial_bit(&t, k, z);
            assert_int_equal(trial_bit(&t, k, differ), u != v);
            assert_int_equal(trial_bit(&t, k, both), u && v);
            assert_int_equal(trial_bit(&t, k, chosen), u ? v : w);
            assert_int_equal(trial_bit(&t, k, majority), u + v + w >= 2);
            trial_expect_pinned(&t, k, 3, 1);
        }
        trial_end(&t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_bit_cannot_be_two),
        cmocka_unit_test(gates_are_right_and_pinned_for_every_kind_of_operand),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
