#include "gadgets/merkle.h"
#include "gadgets/number.h"
#include "gadgets/poseidon.h"
#include "gadgets/trial.h"
#include "math/poseidon.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Two levels of eight under one of two. */
enum { LEAVES = 128, LEVELS = 3, PATH_WORDS = 1 + 7 + 7 + 1 };
static const unsigned arities[LEVELS] = {8, 8, 2};

typedef struct {
    kiln_fr nodes[LEVELS + 1][LEAVES];
} tree;

static void grow(tree *tr)
{
    size_t n = LEAVES;
    for (size_t i = 0; i < n; i++) tr->nodes[0][i] = kiln_fr_inv(kiln_fr_from_u64(i + 2));
    for (size_t level = 0; level < LEVELS; level++) {
        n /= arities[level];
        for (size_t i = 0; i < n; i++)
            tr->nodes[level + 1][i] =
                kiln_poseidon(&tr->nodes[level][i * arities[level]], arities[level]);
    }
}

/* The data is the root, the leaf and the path. */
static void write_opening(const trial *t, uint32_t which, const tree *tr, size_t index)
{
    kiln_fr_to_bytes(trial_data(t, which, 0), tr->nodes[LEVELS][0]);
    kiln_fr_to_bytes(trial_data(t, which, 1), tr->nodes[0][index]);
    trial_set_data(t, which, 2, index);
    for (size_t level = 0, word = 3; level < LEVELS; index /= arities[level++]) {
        size_t first = index - index % arities[level];
        for (size_t i = first; i < first + arities[level]; i++)
            if (i != index) kiln_fr_to_bytes(trial_data(t, which, word++), tr->nodes[level][i]);
    }
}

static void only_a_true_path_leads_to_the_root(void **)
{
    static const uint32_t indices[] = {0, 45, 86, LEAVES - 1};
    static tree tr;
    grow(&tr);
    trial t = trial_begin(KILN_COUNT(indices), 2 + PATH_WORDS);
    kiln_merkle_shape shape = {kiln_poseidon_node, 7, 3};
    kiln_wire root = kiln_number_load(t.builder, 0), leaf = kiln_number_load(t.builder, 32);
    kiln_number_equal(t.builder, kiln_merkle_root(t.builder, &shape, leaf, 64), root, "wrong root");
    for (uint32_t k = 0; k < t.n_cases; k++) write_opening(&t, k, &tr, indices[k]);
    trial_run(&t);

    for (uint32_t k = 0; k < t.n_cases; k++)
        assert_true(
            kiln_fr_equal(kiln_witness_var(t.witness, 1 + k, 0), kiln_fr_from_u64(indices[k])));
    trial_expect_pinned(&t, 1, 0, 1);
    for (size_t word = 0; word < t.n_words; word++) {
        trial_data(&t, 2, word)[0] ^= 1;
        trial_expect_fault(&t, 2, "wrong root");
        trial_data(&t, 2, word)[0] ^= 1;
    }
    trial_set_data(&t, 3, 2, 2 * LEAVES - 1);
    trial_expect_fault(&t, 3, "a node's index is out of range");
    trial_end(&t);
}

static void a_path_follows_the_callers_index_and_exposes_nothing(void **)
{
    static const uint32_t indices[] = {0, 45, LEAVES - 1};
    static tree tr;
    grow(&tr);
    trial t = trial_begin(KILN_COUNT(indices), 2 + PATH_WORDS);
    kiln_merkle_shape shape = {kiln_poseidon_node, 7, 3};
    kiln_wire ends[2], siblings[PATH_WORDS - 1];
    kiln_bit index[7];
    kiln_numbers_load(t.builder, ends, 0, 2);
    kiln_bits_load(t.builder, index, (size_t)8 * 64, 7);
    kiln_numbers_load(t.builder, siblings, 96, KILN_COUNT(siblings));
    kiln_wire root = kiln_merkle_climb(t.builder, &shape, ends[1], index, siblings);
    kiln_number_equal(t.builder, root, ends[0], "wrong root");
    for (uint32_t k = 0; k < t.n_cases; k++) write_opening(&t, k, &tr, indices[k]);
    trial_run(&t);

    assert_int_equal(t.circuit->n_inputs, 1);
    trial_expect_pinned(&t, 1, 0, 1);
    trial_set_data(&t, 1, 2, indices[1] ^ 64);
    trial_expect_fault(&t, 1, "wrong root");
    trial_end(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_true_path_leads_to_the_root),
        cmocka_unit_test(a_path_follows_the_callers_index_and_exposes_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
