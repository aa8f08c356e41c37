#include "filecoin/post/entry.h"
#include "filecoin/post/fixture.h"
#include "filecoin/snap/invent.h"
#include "filecoin/support.h"

#include <math.h>
#include <stdlib.h>

static kiln_fixture make(uint64_t number, uint64_t seed)
{
    kiln_proof_type type = seal_type(number);
    kiln_fixture fixture;
    kiln_err err;
    expect_ok(kiln_fixture_make(&fixture, &type, seed, &err), &err);
    return fixture;
}

static void expect_valid(uint64_t number, uint64_t seed)
{
    kiln_fixture fixture = make(number, seed);
    kiln_err err;
    expect_ok(check_request(&fixture.request, &err), &err);
    kiln_fixture_release(&fixture);
}

static void fixtures_are_valid_witnesses(void **)
{
    static const unsigned types[] = {0, 1, 2, 3, 5, 6, 7};
    for (size_t i = 0; i < KILN_COUNT(types); i++) expect_valid(types[i], 1);
}

/* Among 64 nodes, about one seed in three challenges a node twice, or a node and its parent. */
static void challenges_may_depend_on_each_other(void **)
{
    for (uint64_t seed = 2; seed < 18; seed++) expect_valid(5, seed);
}

static void the_seed_fixes_the_file(void **)
{
    kiln_fixture first = make(5, 1), again = make(5, 1), other = make(5, 2);
    assert_int_equal(first.file_bytes, again.file_bytes);
    assert_memory_equal(first.file, again.file, first.file_bytes);
    assert_true(memcmp(first.file, other.file, kiln_min(first.file_bytes, other.file_bytes)) != 0);
    kiln_fixture_release(&first);
    kiln_fixture_release(&again);
    kiln_fixture_release(&other);
}

static void a_synthetic_type_has_no_fixture(void **)
{
    kiln_proof_type type = seal_type(10);
    kiln_fixture fixture;
    kiln_err err;
    expect_failure(kiln_fixture_make(&fixture, &type, 1, &err), KILN_EINPUT, &err,
                   "depend on comm_r");
    kiln_fixture_release(&fixture);
}

typedef struct {
    double n_bits, n_equal;
} tally;

/* The last byte of a word is biased in real sectors too. */
static void compare_words(tally *t, const kiln_word *a, const kiln_word *b, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < sizeof *a - 1; k++) {
            t->n_bits += 8;
            t->n_equal += 8 - __builtin_popcount(a[i].bytes[k] ^ b[i].bytes[k]);
        }
    }
}

/* From where two paths meet, they share siblings in any tree. */
static void compare_paths(tally *t, const kiln_merkle_proof *a, const kiln_merkle_proof *b,
                          const kiln_tree_shape *shape)
{
    uint32_t x = a->index, y = b->index;
    size_t n = 0;
    for (const uint8_t *arity = shape->arity; (x /= *arity) != (y /= *arity); arity++)
        n += *arity - 1;
    compare_words(t, a->siblings, b->siblings, n);
    compare_words(t, &a->leaf, &b->leaf, a->index != b->index);
}

static void compare_columns(tally *labels, tally *paths, const kiln_column *a, const kiln_column *b,
                            const kiln_tree_shape *shape)
{
    compare_words(labels, a->labels, b->labels, a->index != b->index ? KILN_SEAL_MAX_LAYERS : 0);
    compare_paths(paths, &a->proof, &b->proof, shape);
}

/* The same two words may have been compared up to `n_repeats` times. */
static void expect_chance(tally t, unsigned n_repeats)
{
    double deviation = sqrt(t.n_bits * n_repeats) / 2;
    assert_true(t.n_bits > 1e6);
    if (fabs(t.n_equal - t.n_bits / 2) > 4 * deviation)
        fail_msg("%.0f of %.0f bits agree", t.n_equal, t.n_bits);
}

/* Every variable is a function of these values, so a prover that shares work between partitions
 * gains no more from a fixture than from a real sector. */
static void partitions_agree_on_no_more_bits_than_chance(void **)
{
    kiln_proof_type type = seal_type(8);
    kiln_tree_shape data = kiln_data_tree_shape(type.circuit->size);
    kiln_tree_shape replica = kiln_replica_tree_shape(type.circuit->size);
    kiln_c1 c1;
    kiln_err err;
    expect_ok(kiln_c1_invent(&c1, &type, 1000, 1, 1, &err), &err);

    tally labels = {}, tree_d = {}, tree_c = {}, tree_r = {};
    size_t stride = type.circuit->n_challenges, n = stride * type.circuit->n_partitions;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + stride; j < n; j += stride) {
            const kiln_opening *a = &c1.openings[i], *b = &c1.openings[j];
            compare_paths(&tree_d, &a->data, &b->data, &data);
            compare_paths(&tree_r, &a->replica, &b->replica, &replica);
            compare_columns(&labels, &tree_c, &a->column, &b->column, &replica);
            for (unsigned k = 0; k < KILN_POREP_PARENTS; k++)
                compare_columns(&labels, &tree_c, &a->parents[k], &b->parents[k], &replica);
        }
    }
    expect_chance(labels, 1);
    expect_chance(tree_d, 1);
    expect_chance(tree_c, 1);
    expect_chance(tree_r, 1);
    free(c1.openings);
}

/* The challenges of one partition share the tops of their paths, in a real update too. */
static void update_partitions_agree_on_no_more_bits_than_chance(void **)
{
    static kiln_snap_entry entries[16];
    const kiln_circuit_type *type;
    kiln_snap_sector sector;
    kiln_err err;
    expect_ok(kiln_circuit_type_find(&type, "snap-32g", &err), &err);
    expect_ok(kiln_snap_sector_invent(&sector, type, 1, &err), &err);
    for (uint32_t p = 0; p < KILN_COUNT(entries); p++)
        kiln_snap_sector_open(&sector, &entries[p], p);

    tally apex = {}, trees[KILN_UPDATE_TREES] = {};
    for (const kiln_snap_entry *a = entries; a < entries + KILN_COUNT(entries); a++) {
        for (const kiln_snap_entry *b = entries; b < a; b++) {
            compare_words(&apex, a->apex_leaves, b->apex_leaves, KILN_COUNT(a->apex_leaves));
            for (unsigned c = 0; c < type->n_challenges; c++)
                for (unsigned t = 0; t < KILN_UPDATE_TREES; t++)
                    compare_paths(&trees[t], &a->paths[c][t], &b->paths[c][t],
                                  &sector.trees[t].shape);
        }
    }
    expect_chance(apex, 1);
    for (unsigned t = 0; t < KILN_UPDATE_TREES; t++) expect_chance(trees[t], type->n_challenges);
    kiln_snap_sector_release(&sector);
}

static void post_sectors_agree_on_no_more_bits_than_chance(void **)
{
    static kiln_post_entry entries[16];
    kiln_proof_type type;
    kiln_fixture fixture;
    kiln_err err;
    expect_ok(kiln_proof_type_find(&type, KILN_WINDOW_POST, 13, &err), &err);
    expect_ok(kiln_post_fixture_make(&fixture, &type, 1, KILN_COUNT(entries), 0, &err), &err);
    kiln_tree_shape tree = kiln_replica_tree_shape(type.circuit->size);

    tally t = {};
    for (kiln_post_entry *a = entries; a < entries + KILN_COUNT(entries); a++) {
        kiln_bytes bytes = fixture.request.vanilla_proofs[a - entries];
        expect_ok(kiln_post_entry_read(a, bytes, type.circuit, KILN_TO_PROVE, &err), &err);
        for (const kiln_post_entry *b = entries; b < a; b++) {
            compare_words(&t, &a->comm_c, &b->comm_c, 1);
            for (unsigned c = 0; c < type.circuit->n_challenges; c++) {
                compare_words(&t, &a->proofs[c].leaf, &b->proofs[c].leaf, 1);
                compare_words(&t, a->proofs[c].siblings, b->proofs[c].siblings, tree.n_siblings);
            }
        }
    }
    expect_chance(t, 2); /* a sector's paths share their top levels */
    kiln_fixture_release(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixtures_are_valid_witnesses),
        cmocka_unit_test(challenges_may_depend_on_each_other),
        cmocka_unit_test(the_seed_fixes_the_file),
        cmocka_unit_test(a_synthetic_type_has_no_fixture),
        cmocka_unit_test(partitions_agree_on_no_more_bits_than_chance),
        cmocka_unit_test(update_partitions_agree_on_no_more_bits_than_chance),
        cmocka_unit_test(post_sectors_agree_on_no_more_bits_than_chance),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
