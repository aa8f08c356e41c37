#include "filecoin/porep/circuit.h"
#include "filecoin/support.h"
#include "filecoin/vectors.h"
#include "r1cs/rows.h"

#include <stdio.h>
#include <stdlib.h>

static const kiln_porep_shape shape_2k = {.lg_nodes = 6, .n_layers = 2, .n_challenges = 2};

static void small_circuits_have_the_references_rows(void **)
{
    expect_circuit("porep-2k", true);
    expect_circuit("porep-8m", true);
    expect_circuit("porep-512m", true);
}

static void large_circuits_have_the_references_counts(void **)
{
    expect_circuit("porep-32g", false);
    expect_circuit("porep-64g", false);
}

/* A 2 KiB sector that the reference sealed. */
typedef struct {
    kiln_circuit *circuit;
    kiln_statement *statement;
} sector;

static sector open_sector(const char *name)
{
    sector s;
    kiln_err err;
    char path[64];
    snprintf(path, sizeof path, "tests/vectors/%s", name);
    size_t size;
    char *file = read_text(path, &size);
    kiln_request request = porep_request(file, size);
    assert_int_equal(kiln_statement_decode(&s.statement, &request, KILN_TO_PROVE, &err), KILN_OK);
    free(file);
    assert_int_equal(kiln_porep_compile(&s.circuit, &shape_2k, &err), KILN_OK);
    return s;
}

static void close_sector(sector s)
{
    kiln_statement_free(s.statement);
    kiln_circuit_free(s.circuit);
}

static void witness_is_the_references_and_satisfies_every_row(void **)
{
    sector s = open_sector("seal-5.json");
    kiln_witness *w;
    kiln_fault fault;
    kiln_err err;
    assert_int_equal(kiln_witness_compute(&w, &fault, s.circuit, s.statement->data, 1, &err),
                     KILN_OK);
    assert_int_equal(rows_broken(w), 0);
    expect_witness(w, "seal-5.json", 0);
    kiln_witness_free(w);
    close_sector(s);
}

/* Flips the low bit of one byte of the data, and expects the fault to be in that copy. */
static void expect_fault(sector s, uint32_t segment, uint32_t copy, size_t word, size_t byte,
                         const char *label)
{
    const kiln_segment *in = &s.circuit->segments[segment];
    uint8_t *data = s.statement->data;
    size_t offset = in->first_data_byte + copy * in->data_bytes + word * KILN_FR_BYTES + byte;
    kiln_witness *w;
    kiln_fault fault;
    kiln_err err;
    data[offset] ^= 1;
    assert_int_equal(kiln_witness_compute(&w, &fault, s.circuit, data, 1, &err), KILN_EINPUT);
    data[offset] ^= 1;
    assert_string_equal(fault.label, label);
    assert_int_equal(fault.segment, segment);
    assert_int_equal(fault.copy, copy);
}

static void a_changed_word_is_blamed_on_its_own_path(void **)
{
    const char *comm_r = "comm_r is not the hash of comm_c and comm_r_last";
    const char *d_path = "the tree D path does not lead to comm_d";
    const char *c_path = "the tree C path of the challenged node does not lead to comm_c";
    const char *r_path = "the tree R path does not lead to comm_r_last";
    const char *drg = "the tree C path of DRG parent 5 does not lead to comm_c";
    const char *expander = "the tree C path of expander parent 0 does not lead to comm_c";
    const char *range = "a node's index is out of range";
    sector s = open_sector("seal-5.json");
    kiln_porep_block block = kiln_porep_block_of(&shape_2k);

    expect_fault(s, 0, 0, KILN_POREP_COMM_R, 0, comm_r);
    expect_fault(s, 0, 0, KILN_POREP_COMM_C, 0, comm_r);
    expect_fault(s, 1, 0, block.data_leaf, 0, d_path);
    expect_fault(s, 1, 1, block.d_path + 6, 0, d_path);
    expect_fault(s, 1, 0, block.parent_column[5], 0, drg);
    expect_fault(s, 1, 1, block.parent_path[5] + 14, 0, drg);
    expect_fault(s, 1, 1, block.parent_column[6] + 1, 0, expander);
    expect_fault(s, 1, 0, block.parent_path[6], 0, expander);
    expect_fault(s, 1, 1, block.c_path + 1, 0, c_path);
    expect_fault(s, 1, 1, block.node, 0, c_path); /* wrong labels, which spoil tree R too */
    expect_fault(s, 1, 0, block.r_path + 8, 0, r_path);
    expect_fault(s, 1, 0, block.r_path, 1, range);
    expect_fault(s, 1, 1, block.node, 8, range);
    close_sector(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_circuits_have_the_references_rows),
        cmocka_unit_test(large_circuits_have_the_references_counts),
        cmocka_unit_test(witness_is_the_references_and_satisfies_every_row),
        cmocka_unit_test(a_changed_word_is_blamed_on_its_own_path),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
