/* A part of a real statement, as a card that shares a job gets it. */
#include "engine/link.h"
#include "engine/support.h"

#include <unistd.h>

static kiln_err err;
static kiln_statement *statement;
static kiln_circuit *circuit;

/* The smallest circuit with several partitions. */
static int make_update(void **)
{
    const kiln_circuit_type *type;
    kiln_fixture fixture;
    assert_int_equal(kiln_circuit_type_find(&type, "snap-8m", &err), KILN_OK);
    kiln_proof_type proof_type = kiln_proof_type_default(type);
    assert_int_equal(kiln_fixture_make(&fixture, &proof_type, 1, &err), KILN_OK);
    assert_int_equal(kiln_statement_decode(&statement, &fixture.request, KILN_TO_PROVE, &err),
                     KILN_OK);
    kiln_fixture_release(&fixture);
    return (int)kiln_circuit_type_compile(type, &circuit, &err);
}

static int free_update(void **)
{
    kiln_statement_free(statement);
    kiln_circuit_free(circuit);
    return 0;
}

static void a_part_is_proved_alone_and_its_faults_keep_their_numbers(void **)
{
    int file;
    statement->data[4 * statement->data_bytes - 64] ^= 1;
    assert_int_equal(kiln_statement_export(statement, &file, &err), KILN_OK);
    kiln_statement copy = *statement;
    assert_int_equal(kiln_statement_map(&copy, file, &err), KILN_OK);
    close(file);

    kiln_witness *witness;
    const kiln_proving *real = &kiln_filecoin_proving;
    assert_int_equal(real->witness(&copy, &witness, circuit, (kiln_range){1, 2}, &err), KILN_OK);
    kiln_fr first_input = kiln_witness_var(witness, 1, 1);
    assert_memory_equal(&first_input, statement->inputs + (size_t)2 * statement->n_inputs,
                        sizeof first_input);
    kiln_witness_free(witness);

    assert_int_equal(real->witness(&copy, &witness, circuit, (kiln_range){2, 2}, &err),
                     KILN_EINPUT);
    assert_contains(err.message, "partition 3");
    kiln_statement_unmap(&copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_is_proved_alone_and_its_faults_keep_their_numbers),
    };
    return cmocka_run_group_tests(tests, make_update, free_update);
}
