#include "filecoin/support.h"

#include <stdlib.h>

#define SEALED "tests/vectors/seal-5.json"

static kiln_c1 read_c1(const char *path)
{
    size_t size;
    char *text = read_text(path, &size);
    kiln_c1 c1;
    kiln_err err;
    expect_ok(kiln_c1_read(&c1, (kiln_bytes){(uint8_t *)text, size}, KILN_TO_PROVE, &err), &err);
    free(text);
    return c1;
}

static void expect_refused(const kiln_c1 *c1, const char *words)
{
    uint8_t *envelope;
    size_t size;
    kiln_err err;
    expect_ok(kiln_c1_write(c1, &envelope, &size, &err), &err);
    kiln_request request = porep_request(envelope, size);
    expect_failure(check_request(&request, &err), KILN_EINPUT, &err, words);
    free(envelope);
}

/* `value` is a number or a word within *c1. Its lowest bit is flipped, then restored. */
static void expect_change_refused(kiln_c1 *c1, void *value, const char *words)
{
    *(uint8_t *)value ^= 1;
    expect_refused(c1, words);
    *(uint8_t *)value ^= 1;
}

static void expect_word_refused(kiln_c1 *c1, kiln_word *word, kiln_word replacement,
                                const char *words)
{
    kiln_word saved = *word;
    *word = replacement;
    expect_refused(c1, words);
    *word = saved;
}

static void writing_what_was_read_gives_the_references_bytes(void **)
{
    size_t size, written_size;
    char *text = read_text(SEALED, &size);
    kiln_c1 c1 = read_c1(SEALED);
    uint8_t *written;
    kiln_err err;
    expect_ok(kiln_c1_write(&c1, &written, &written_size, &err), &err);
    assert_int_equal(written_size, strcspn(text, "\n"));
    assert_memory_equal(written, text, written_size);
    free(written);
    free(c1.openings);
    free(text);
}

static void a_changed_sibling_or_label_is_named(void **)
{
    kiln_c1 c1 = read_c1(SEALED);
    kiln_opening *o = &c1.openings[1];
    expect_change_refused(&c1, &o->data.siblings[5], "partition 0, challenge 1: the tree D path");
    expect_change_refused(&c1, &o->replica.siblings[13], "challenge 1: the tree R path");
    expect_change_refused(&c1, &o->column.proof.siblings[0],
                          "challenge 1: the tree C path of the challenged node");
    expect_change_refused(&c1, &o->parents[3].proof.siblings[7],
                          "challenge 1: the tree C path of DRG parent 3");
    expect_change_refused(&c1, &o->parents[2].labels[1],
                          "challenge 1: the tree C path of DRG parent 2");
    expect_change_refused(&c1, &o->parents[6].labels[0],
                          "challenge 1: the tree C path of expander parent 0");
    expect_change_refused(&c1, &o->parents[13].labels[1],
                          "challenge 1: the tree C path of expander parent 7");
    free(c1.openings);
}

static void an_opening_of_another_node_is_named(void **)
{
    kiln_c1 c1 = read_c1(SEALED);
    kiln_opening *o = &c1.openings[1];
    expect_change_refused(&c1, &c1.seal.seed,
                          "partition 0, challenge 0: the tree D path opens node");
    expect_change_refused(&c1, &o->replica.index, "challenge 1: the tree R path opens node");
    expect_change_refused(&c1, &o->column.proof.index, "of the challenged node opens node");
    expect_change_refused(&c1, &o->parents[7].proof.index, "of expander parent 1 opens node");
    c1.openings[1] = c1.openings[0];
    expect_refused(&c1, "challenge 1: the tree D path opens node");
    free(c1.openings);
}

static void a_change_that_the_circuit_would_not_see_is_named(void **)
{
    kiln_c1 c1 = read_c1(SEALED);
    kiln_opening *o = &c1.openings[1];
    expect_change_refused(&c1, &o->data.root, "tree D path states a root that differs from comm_d");
    expect_change_refused(&c1, &o->replica.root, "differs from comm_r_last");
    expect_change_refused(&c1, &o->parents[5].proof.root, "DRG parent 5 states a root");
    expect_change_refused(&c1, &o->parents[0].index, "its column has index");
    expect_change_refused(&c1, &o->replica.leaf, "the leaf of the tree R path");
    expect_change_refused(&c1, &o->column.labels[0], "not the hash of its column's labels");
    expect_change_refused(&c1, &o->column.proof.leaf, "not the hash of its column's labels");
    expect_change_refused(&c1, &o->labelings[0].inputs[36], "labeling proof of layer 1 repeats");
    expect_change_refused(&c1, &o->labelings[1].node, "labeling proof of layer 2 should be");
    expect_change_refused(&c1, &o->labelings[1].layer, "states layer 3");
    expect_change_refused(&c1, &o->encoding.inputs[20], "encoding proof");
    free(c1.openings);
}

static void a_changed_seal_is_refused(void **)
{
    kiln_c1 c1 = read_c1(SEALED);
    expect_change_refused(&c1, &c1.seal.comm_r, "partition 0: comm_r is not the hash");
    expect_change_refused(&c1, &c1.seal.comm_d, "replica id");
    expect_change_refused(&c1, &c1.seal.ticket, "replica id");
    expect_change_refused(&c1, &c1.seal.replica_id, "replica id");
    kiln_word zero = {};
    expect_word_refused(&c1, &c1.seal.comm_r, zero, "comm_r in the C1 output is all zero");
    expect_word_refused(&c1, &c1.seal.comm_d, zero, "comm_d in the C1 output is all zero");
    expect_word_refused(&c1, &c1.seal.seed, zero, "seed in the C1 output is all zero");
    c1.seal.type = seal_type(0);
    expect_refused(&c1, "replica id");
    c1.seal.type = seal_type(15);
    expect_refused(&c1, "non-interactive PoRep is not supported");
    free(c1.openings);
}

static void the_modulus_is_outside_the_field(void **)
{
    kiln_c1 c1 = read_c1(SEALED);
    kiln_word largest = kiln_word_from_fr(kiln_fr_neg(KILN_FR_ONE)), modulus = largest;
    modulus.bytes[0]++;
    kiln_word *sibling = &c1.openings[1].replica.siblings[9];
    expect_word_refused(&c1, sibling, largest, "does not lead to comm_r_last");
    expect_word_refused(
        &c1, sibling, modulus,
        "partition 0, challenge 1: vanilla_proofs.StackedDrg2KiBV1[0][1].comm_r_last_proof"
        ".data.Single.path.path[1].hashes[2] in the C1 output is outside the field");
    expect_word_refused(&c1, &c1.seal.comm_r, modulus, "comm_r in the C1 output is outside");
    free(c1.openings);
}

static void a_full_size_sector_is_valid_until_its_last_sibling_changes(void **)
{
    kiln_proof_type type = seal_type(9);
    kiln_c1 c1;
    kiln_err err;
    expect_ok(kiln_c1_invent(&c1, &type, 1000, 1, 1, &err), &err);
    expect_change_refused(&c1, &c1.openings[179].replica.siblings[KILN_MAX_SIBLINGS - 1],
                          "partition 9, challenge 17: the tree R path does not lead");
    free(c1.openings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writing_what_was_read_gives_the_references_bytes),
        cmocka_unit_test(a_changed_sibling_or_label_is_named),
        cmocka_unit_test(an_opening_of_another_node_is_named),
        cmocka_unit_test(a_change_that_the_circuit_would_not_see_is_named),
        cmocka_unit_test(a_changed_seal_is_refused),
        cmocka_unit_test(the_modulus_is_outside_the_field),
        cmocka_unit_test(a_full_size_sector_is_valid_until_its_last_sibling_changes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
