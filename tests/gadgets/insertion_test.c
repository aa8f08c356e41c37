#include "gadgets/insertion.h"
#include "gadgets/number.h"
#include "gadgets/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Word 0 is the node, then come the siblings and the index. Case k inserts at position k. */
static void expect_insertion(unsigned lg_arity, unsigned n_rows)
{
    unsigned arity = 1U << lg_arity;
    trial t = trial_begin(arity, arity + 1);
    kiln_wire in[KILN_INSERT_MAX_ARITY], out[KILN_INSERT_MAX_ARITY];
    kiln_bit index[3];
    for (size_t i = 0; i < arity; i++) in[i] = kiln_number_load(t.builder, i * KILN_FR_BYTES);
    kiln_bits_load(t.builder, index, (size_t)8 * KILN_FR_BYTES * arity, lg_arity);
    kiln_insert(t.builder, out, in[0], index, in + 1, lg_arity);
    for (uint32_t k = 0; k < arity; k++) trial_set_data(&t, k, arity, k);
    trial_run(&t);
    assert_int_equal(t.circuit->segments->n_rows, lg_arity + n_rows);
    for (uint32_t k = 0; k < arity; k++) {
        for (unsigned i = 0, sibling = 1; i < arity; i++)
            assert_true(kiln_fr_equal(trial_value(&t, k, out[i]),
                                      trial_number(&t, k, i == k ? 0 : sibling++)));
        trial_expect_pinned(&t, k, 0, 1);
    }
    trial_end(&t);
}

static void node_lands_at_every_position_and_is_pinned(void **)
{
    expect_insertion(1, 2);
    expect_insertion(3, 22);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_lands_at_every_position_and_is_pinned),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
