#include "gadgets/number.h"
#include "gadgets/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void sum_pick_and_public_input_are_right_and_pinned(void **)
{
    trial t = trial_begin(2, 3);
    kiln_wire x = kiln_number_load(t.builder, 0), y = kiln_number_load(t.builder, 32);
    kiln_bit flag;
    kiln_bits_load(t.builder, &flag, (size_t)8 * 64, 1);
    kiln_wire sum = kiln_number_of(t.builder, KILN_LC(KILN_PLUS(x), KILN_PLUS(y)));
    kiln_wire picked = kiln_number_pick(t.builder, KILN_NOT(flag), x, y);
    kiln_number_expose(t.builder, x);
    for (uint32_t k = 0; k < t.n_cases; k++) trial_set_data(&t, k, 2, k);
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        kiln_fr u = trial_number(&t, k, 0), v = trial_number(&t, k, 1);
        assert_true(kiln_fr_equal(trial_value(&t, k, sum), kiln_fr_add(u, v)));
        assert_true(kiln_fr_equal(trial_value(&t, k, picked), k ? v : u));
        assert_true(kiln_fr_equal(kiln_witness_var(t.witness, 1 + k, 0), u));
        assert_false(trial_accepts(&t, k, &(forgery){picked, k ? u : v}, 1));
        trial_expect_pinned(&t, k, 3, 1);
    }
    trial_end(&t);
}

static void unequal_numbers_fail_the_row_and_the_check(void **)
{
    trial t = trial_begin(1, 2);
    kiln_wire x = kiln_number_load(t.builder, 0), y = kiln_number_load(t.builder, 32);
    kiln_number_equal(t.builder, x, y, "they differ");
    memcpy(trial_data(&t, 0, 1), trial_data(&t, 0, 0), KILN_FR_BYTES);
    trial_run(&t);
    trial_expect_pinned(&t, 0, 0, 1);
    trial_data(&t, 0, 1)[30] ^= 1;
    trial_expect_fault(&t, 0, "they differ");
    trial_end(&t);
}

static void the_modulus_cannot_be_loaded(void **)
{
    trial t = trial_begin(2, 1);
    kiln_number_load(t.builder, 0);
    kiln_fr_to_bytes(trial_data(&t, 1, 0), kiln_fr_neg(KILN_FR_ONE));
    trial_run(&t);
    trial_data(&t, 1, 0)[0]++;
    trial_expect_fault(&t, 1, "a value is not a field element");
    trial_end(&t);
}

static void unpacking_and_packing_are_right_and_pinned(void **)
{
    trial t = trial_begin(3, 1);
    kiln_bit bits[KILN_FR_BITS];
    kiln_number_unpack(t.builder, bits, kiln_number_load(t.builder, 0));
    kiln_wire packed = kiln_number_pack(t.builder, bits, KILN_PACK_BITS);
    trial_set_data(&t, 0, 0, 2);
    kiln_fr_to_bytes(trial_data(&t, 1, 0), kiln_fr_neg(KILN_FR_ONE));
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        uint8_t *bytes = trial_data(&t, k, 0);
        for (unsigned i = 0; i < KILN_FR_BITS; i++)
            assert_int_equal(trial_bit(&t, k, bits[i]), bytes[i / 8] >> i % 8 & 1);
        bytes[31] &= 0x3f;
        assert_true(kiln_fr_equal(trial_value(&t, k, packed), trial_number(&t, k, 0)));
        trial_expect_pinned(&t, k, 0, 1);
    }
    forgery same_sum[] = {{bits[0], kiln_fr_from_u64(2)}, {bits[1], KILN_FR_ZERO}};
    assert_false(trial_accepts(&t, 0, same_sum, 2));
    trial_end(&t);
}

static void an_index_is_public_and_must_fit_its_bits(void **)
{
    trial t = trial_begin(1, 1);
    kiln_bit bits[10];
    kiln_bits_load(t.builder, bits, 0, 10);
    kiln_number_expose_index(t.builder, bits, 10, 0);
    trial_set_data(&t, 0, 0, 1000);
    trial_run(&t);
    assert_true(kiln_fr_equal(kiln_witness_var(t.witness, 1, 0), kiln_fr_from_u64(1000)));
    trial_expect_pinned(&t, 0, 0, 1);
    trial_set_data(&t, 0, 0, 1024);
    trial_expect_fault(&t, 0, "a node's index is out of range");
    trial_end(&t);
}

static void products_with_a_number_and_a_bit_are_right_and_pinned(void **)
{
    trial t = trial_begin(2, 3);
    kiln_wire in[2];
    kiln_bit flag;
    kiln_numbers_load(t.builder, in, 0, 2);
    kiln_bits_load(t.builder, &flag, (size_t)8 * 64, 1);
    kiln_wire product = kiln_number_multiply(t.builder, in[0], in[1]);
    kiln_wire kept = kiln_number_multiply(t.builder, in[0], flag);
    for (uint32_t k = 0; k < t.n_cases; k++) trial_set_data(&t, k, 2, k);
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        kiln_fr x = trial_number(&t, k, 0), y = trial_number(&t, k, 1);
        assert_true(kiln_fr_equal(trial_value(&t, k, product), kiln_fr_mul(x, y)));
        assert_true(kiln_fr_equal(trial_value(&t, k, kept), k ? x : KILN_FR_ZERO));
        trial_expect_pinned(&t, k, 0, 1);
    }
    trial_end(&t);
}

static void selection_gives_each_item_and_no_other(void **)
{
    enum { LG_N = 3, N = 1 << LG_N };
    trial t = trial_begin(N, N + 1);
    kiln_wire items[N];
    kiln_bit index[LG_N];
    kiln_numbers_load(t.builder, items, 0, N);
    kiln_bits_load(t.builder, index, (size_t)8 * KILN_FR_BYTES * N, LG_N);
    kiln_wire selected = kiln_number_select(t.builder, items, index, LG_N);
    for (uint32_t k = 0; k < N; k++) trial_set_data(&t, k, N, k);
    trial_run(&t);
    assert_int_equal(t.circuit->segments->n_rows, LG_N + N - 1);
    for (uint32_t k = 0; k < N; k++) {
        assert_true(kiln_fr_equal(trial_value(&t, k, selected), trial_number(&t, k, k)));
        assert_false(trial_accepts(&t, k, &(forgery){selected, trial_number(&t, k, k ^ 1)}, 1));
        trial_expect_pinned(&t, k, N, 1);
    }
    trial_end(&t);
}

static void bits_that_spell_another_number_fail_the_row_and_the_check(void **)
{
    trial t = trial_begin(1, 1);
    kiln_wire x = kiln_number_load_public(t.builder, 0);
    kiln_bit bits[10];
    kiln_bits_load(t.builder, bits, 0, 10);
    kiln_number_equal_bits(t.builder, x, bits, 10, "too large");
    trial_set_data(&t, 0, 0, 1000);
    trial_run(&t);
    assert_true(kiln_fr_equal(kiln_witness_var(t.witness, 1, 0), kiln_fr_from_u64(1000)));
    trial_expect_pinned(&t, 0, 0, 1);
    trial_set_data(&t, 0, 0, 1024);
    trial_expect_fault(&t, 0, "too large");
    trial_end(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sum_pick_and_public_input_are_right_and_pinned),
        cmocka_unit_test(unequal_numbers_fail_the_row_and_the_check),
        cmocka_unit_test(the_modulus_cannot_be_loaded),
        cmocka_unit_test(unpacking_and_packing_are_right_and_pinned),
        cmocka_unit_test(an_index_is_public_and_must_fit_its_bits),
        cmocka_unit_test(products_with_a_number_and_a_bit_are_right_and_pinned),
        cmocka_unit_test(selection_gives_each_item_and_no_other),
        cmocka_unit_test(bits_that_spell_another_number_fail_the_row_and_the_check),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
