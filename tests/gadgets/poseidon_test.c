#include "gadgets/number.h"
#include "gadgets/poseidon.h"
#include "gadgets/trial.h"
#include "math/poseidon.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void gadget_equals_the_native_hash_and_is_pinned(void **)
{
    static const struct {
        unsigned arity, n_rows;
    } sizes[] = {{2, 311}, {4, 377}, {8, 505}, {11, 598}};
    for (size_t s = 0; s < KILN_COUNT(sizes); s++) {
        unsigned arity = sizes[s].arity;
        trial t = trial_begin(5, arity);
        kiln_wire wires[KILN_POSEIDON_MAX_WIDTH];
        for (size_t i = 0; i < arity; i++)
            wires[i] = kiln_number_load(t.builder, i * KILN_FR_BYTES);
        kiln_wire hash = kiln_poseidon_node(t.builder, wires, arity);
        trial_run(&t);
        assert_int_equal(t.circuit->segments->n_rows, sizes[s].n_rows);
        for (uint32_t k = 0; k < t.n_cases; k++) {
            kiln_fr inputs[KILN_POSEIDON_MAX_WIDTH];
            for (size_t i = 0; i < arity; i++) inputs[i] = trial_number(&t, k, i);
            assert_true(kiln_fr_equal(trial_value(&t, k, hash), kiln_poseidon(inputs, arity)));
        }
        trial_expect_pinned(&t, 0, 0, 1);
        trial_end(&t);
    }
}

static void a_tag_gives_another_hash_that_is_pinned_too(void **)
{
    const uint64_t tag = UINT64_C(1) << 40;
    trial t = trial_begin(1, 2);
    kiln_wire wires[2];
    kiln_numbers_load(t.builder, wires, 0, 2);
    kiln_wire hash = kiln_poseidon_tagged_node(t.builder, wires, 2, tag);
    trial_run(&t);
    kiln_fr inputs[] = {trial_number(&t, 0, 0), trial_number(&t, 0, 1)};
    assert_true(kiln_fr_equal(trial_value(&t, 0, hash), kiln_poseidon_tagged(inputs, 2, tag)));
    assert_false(trial_accepts(&t, 0, &(forgery){hash, kiln_poseidon(inputs, 2)}, 1));
    trial_expect_pinned(&t, 0, 0, 1);
    trial_end(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gadget_equals_the_native_hash_and_is_pinned),
        cmocka_unit_test(a_tag_gives_another_hash_that_is_pinned_too),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
