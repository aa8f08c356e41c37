#include "filecoin/support.h"
#include "filecoin/vectors.h"
#include "r1cs/rows.h"

static void small_circuits_have_the_references_rows(void **)
{
    expect_circuit("snap-2k", true);
    expect_circuit("snap-8m", true);
}

static void large_circuits_have_the_references_counts(void **)
{
    expect_circuit("snap-512m", false);
    expect_circuit("snap-32g", false);
    expect_circuit("snap-64g", false);
}

static void witness_is_the_references_and_satisfies_every_row(void **)
{
    kiln_statement *statement = decode_vector("snap");
    kiln_circuit *circuit;
    kiln_witness *witness;
    kiln_err err;
    expect_ok(kiln_circuit_type_compile(statement->type.circuit, &circuit, &err), &err);
    expect_ok(kiln_statement_witness(statement, &witness, circuit, 0, &err), &err);
    assert_int_equal(rows_broken(witness), 0);
    expect_witness(witness, "snap.json", 0);
    kiln_witness_free(witness);
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
}

/* Decoding would refuse most of these changes, but the witness program must not rely on that. The
 * head and one challenge cover every check. */
static void no_word_of_the_data_can_change_unnoticed(void **)
{
    kiln_statement *statement = decode_vector("snap");
    kiln_circuit *circuit;
    kiln_err err;
    expect_ok(kiln_circuit_type_compile(statement->type.circuit, &circuit, &err), &err);
    const kiln_segment *challenges = &circuit->segments[circuit->n_segments - 1];
    size_t end = challenges->first_data_byte + challenges->data_bytes;
    for (size_t at = 0; at < end; at += KILN_FR_BYTES) {
        kiln_witness *witness;
        kiln_fault fault;
        statement->data[at + 1] ^= 1;
        assert_int_equal(kiln_witness_compute(&witness, &fault, circuit, statement->data, 1, &err),
                         KILN_EINPUT);
        statement->data[at + 1] ^= 1;
    }
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
}

/* 64 GiB has every tier of tree R, and draws each partition's challenges from several digests. */
static void the_last_partition_of_the_largest_fixture_is_a_valid_witness(void **)
{
    kiln_proof_type type;
    kiln_fixture fixture;
    kiln_statement *statement;
    kiln_circuit *circuit;
    kiln_witness *witness;
    kiln_fault fault;
    kiln_err err;
    expect_ok(kiln_proof_type_find(&type, KILN_SNAP, 4, &err), &err);
    expect_ok(kiln_fixture_make(&fixture, &type, 1, &err), &err);
    expect_ok(kiln_statement_decode(&statement, &fixture.request, KILN_TO_PROVE, &err), &err);
    expect_ok(kiln_circuit_type_compile(type.circuit, &circuit, &err), &err);
    const uint8_t *last = statement->data + 15 * statement->data_bytes;
    expect_ok(kiln_witness_compute(&witness, &fault, circuit, last, 1, &err), &err);
    kiln_witness_free(witness);
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
    kiln_fixture_release(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_circuits_have_the_references_rows),
        cmocka_unit_test(large_circuits_have_the_references_counts),
        cmocka_unit_test(witness_is_the_references_and_satisfies_every_row),
        cmocka_unit_test(no_word_of_the_data_can_change_unnoticed),
        cmocka_unit_test(the_last_partition_of_the_largest_fixture_is_a_valid_witness),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
