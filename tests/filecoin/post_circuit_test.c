#include "filecoin/support.h"

#include "filecoin/vectors.h"
#include "r1cs/program.h"
#include "r1cs/rows.h"

#include <stdio.h>

static kiln_circuit *compile(const char *id)
{
    const kiln_circuit_type *type;
    kiln_circuit *circuit;
    kiln_err err;
    expect_ok(kiln_circuit_type_find(&type, id, &err), &err);
    expect_ok(kiln_circuit_type_compile(type, &circuit, &err), &err);
    return circuit;
}

static void small_circuits_have_the_references_rows(void **)
{
    static const char *const ids[] = {"wpost-2k",   "wpost-8m",     "wpost-512m",  "winning-2k",
                                      "winning-8m", "winning-512m", "winning-32g", "winning-64g"};
    for (size_t i = 0; i < KILN_COUNT(ids); i++) expect_circuit(ids[i], true);
}

static void large_circuits_have_the_references_counts(void **)
{
    expect_circuit("wpost-32g", false);
    expect_circuit("wpost-64g", false);
}

/* A card relies on this to run the program with a thread for each sector, in short steps. */
static void a_circuit_is_flat_and_its_runs_are_short(void **)
{
    kiln_circuit *window = compile("wpost-64g"), *one_path = compile("winning-64g");
    assert_true(kiln_circuit_is_flat(window) && kiln_circuit_is_flat(one_path));
    assert_int_equal(window->segments->n_copies, 2300);
    const kiln_program *program = window->segments->program;
    for (const kiln_run *run = program->runs; run < program->runs + program->n_runs; run++)
        assert_true(run->end - run->begin < one_path->segments->program->n_words);
    kiln_circuit_free(window);
    kiln_circuit_free(one_path);
}

static void witnesses_are_the_references_and_satisfy_every_row(void **)
{
    static const char *const names[] = {"wpost-full", "wpost-short", "wpost-v1", "winning"};
    for (size_t i = 0; i < KILN_COUNT(names); i++) {
        kiln_statement *statement = decode_vector(names[i]);
        kiln_circuit *circuit = compile(statement->type.circuit->id);
        kiln_witness *witness;
        kiln_err err;
        char file_name[64];
        snprintf(file_name, sizeof file_name, "%s.json", names[i]);
        expect_ok(kiln_statement_witness(statement, &witness, circuit, 0, &err), &err);
        expect_witness(witness, file_name, 0);
        assert_int_equal(rows_broken(witness), 0);
        kiln_witness_free(witness);
        kiln_circuit_free(circuit);
        kiln_statement_free(statement);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_circuits_have_the_references_rows),
        cmocka_unit_test(large_circuits_have_the_references_counts),
        cmocka_unit_test(a_circuit_is_flat_and_its_runs_are_short),
        cmocka_unit_test(witnesses_are_the_references_and_satisfy_every_row),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
