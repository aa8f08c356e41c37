#include "base/util.h"
#include "r1cs/rows.h"
#include "r1cs/toy.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void toy_rows_hold_at_every_size(void **)
{
    static const uint32_t sizes[] = {0, 100, 1000, 5000}, batches[] = {1, 3, KILN_MAX_PARTITIONS};
    for (size_t i = 0; i < KILN_COUNT(sizes); i++) {
        kiln_circuit *c = toy_circuit(sizes[i]);
        assert_true(c->n_rows >= kiln_max(sizes[i] * 9 / 10, 50) && c->n_rows <= sizes[i] + 150);
        for (size_t k = 0; k < KILN_COUNT(batches); k++) {
            kiln_witness *w = toy_witness(c, batches[k], i);
            assert_int_equal(rows_broken(w), 0);
            kiln_witness_free(w);
        }
        kiln_circuit_free(c);
    }
}

static void imports_hold_their_variables_values(void **)
{
    enum { PARTITIONS = 11 };
    kiln_circuit *c = toy_circuit(200);
    kiln_witness *w = toy_witness(c, PARTITIONS, 1);
    for (uint32_t k = 0; k < c->n_segments; k++) {
        const kiln_segment *s = &c->segments[k];
        for (uint32_t lane = 0; lane < w->segments[k].n_lanes; lane++)
            for (uint32_t i = 0; i < s->n_imports; i++) {
                kiln_var var = s->imports[lane / PARTITIONS * s->n_imports + i];
                assert_true(
                    kiln_fr_equal(kiln_lanes_value(&w->segments[k], s->import_wires[i], lane),
                                  kiln_witness_var(w, var, lane % PARTITIONS)));
            }
    }
    kiln_witness_free(w);
    kiln_circuit_free(c);
}

static void a_partition_does_not_depend_on_its_batch(void **)
{
    kiln_circuit *c = toy_circuit(1000);
    uint8_t *data = toy_data(c, 5, 2);
    kiln_witness *batch = toy_witness(c, 5, 2), *alone;
    kiln_fault fault;
    kiln_err err;
    assert_int_equal(kiln_witness_compute(&alone, &fault, c, data + 3 * c->data_bytes, 1, &err),
                     KILN_OK);
    for (kiln_var var = KILN_VAR_AUX; var < (KILN_VAR_AUX | c->n_aux); var++)
        assert_true(
            kiln_fr_equal(kiln_witness_var(batch, var, 3), kiln_witness_var(alone, var, 0)));

    /* The toy's first public input is its first word of data. */
    kiln_fr inputs[7], first;
    assert_int_equal(c->n_inputs, KILN_COUNT(inputs));
    kiln_witness_inputs(batch, inputs, 3);
    assert_true(kiln_fr_from_bytes(&first, data + 3 * c->data_bytes));
    assert_true(kiln_fr_equal(inputs[0], KILN_FR_ONE) && kiln_fr_equal(inputs[1], first));

    kiln_witness_free(alone);
    kiln_witness_free(batch);
    free(data);
    kiln_circuit_free(c);
}

static void expect_fault(const kiln_circuit *c, const uint8_t *data, kiln_fault expected)
{
    kiln_witness *w;
    kiln_fault fault;
    kiln_err err;
    assert_int_equal(kiln_witness_compute(&w, &fault, c, data, 4, &err), KILN_EINPUT);
    assert_null(w);
    assert_int_equal(fault.partition, expected.partition);
    assert_int_equal(fault.segment, expected.segment);
    assert_int_equal(fault.copy, expected.copy);
    assert_string_equal(fault.label, expected.label);
}

static void fault_is_of_the_lowest_partition_segment_and_copy(void **)
{
    const char *outside = "a value is not a field element";
    kiln_circuit *c = toy_circuit(0);
    uint8_t *data = toy_data(c, 4, 3);
    memset(data + 3 * c->data_bytes, 0xff, KILN_FR_BYTES);
    expect_fault(c, data, (kiln_fault){3, 0, 0, outside});
    toy_spoil(c, data, 2, 0);
    toy_spoil(c, data, 1, 1);
    expect_fault(c, data, (kiln_fault){1, 2, 1, TOY_SPOILED_LABEL});
    toy_spoil(c, data, 1, 0);
    expect_fault(c, data, (kiln_fault){1, 2, 0, TOY_SPOILED_LABEL});

    /* This fails two checks of one lane. */
    memset(data + c->data_bytes + c->segments[2].first_data_byte, 0xff, KILN_FR_BYTES);
    expect_fault(c, data, (kiln_fault){1, 2, 0, outside});
    memset(data + c->data_bytes + c->segments[1].first_data_byte, 0xff, KILN_FR_BYTES);
    expect_fault(c, data, (kiln_fault){1, 1, 0, outside});
    free(data);
    kiln_circuit_free(c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(toy_rows_hold_at_every_size),
        cmocka_unit_test(imports_hold_their_variables_values),
        cmocka_unit_test(a_partition_does_not_depend_on_its_batch),
        cmocka_unit_test(fault_is_of_the_lowest_partition_segment_and_copy),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
