/* Damages an 8 MiB update, which has four partitions, and expects the cause to be named. */
#include "filecoin/snap/entry.h"
#include "filecoin/support.h"

#include <stdlib.h>

enum { PARTITIONS = 4, ENTRY_ROOM = 1 << 16 };

static kiln_fixture fixture;
static kiln_update_shape shape;

/* A copy of the fixture, made afresh by reset(). */
static kiln_request request;
static kiln_bytes entries[PARTITIONS + 1];
static uint8_t bytes[PARTITIONS][ENTRY_ROOM];
static kiln_snap_entry entry;

static void reset(void)
{
    request = fixture.request;
    for (size_t p = 0; p < PARTITIONS; p++) {
        kiln_bytes from = request.vanilla_proofs[p];
        assert_true(from.size < ENTRY_ROOM);
        entries[p] = (kiln_bytes){memcpy(bytes[p], from.data, from.size), from.size};
    }
    request.vanilla_proofs = entries;
}

static int make_fixture(void **)
{
    kiln_proof_type type;
    kiln_err err;
    expect_ok(kiln_proof_type_find(&type, KILN_SNAP, 1, &err), &err);
    expect_ok(kiln_fixture_make(&fixture, &type, 1, &err), &err);
    shape = kiln_update_shape_of(type.circuit);
    reset();
    return 0;
}

static int release_fixture(void **)
{
    kiln_fixture_release(&fixture);
    return 0;
}

static void expect_refusal(const char *words)
{
    kiln_err err;
    kiln_status st = check_request(&request, &err);
    reset();
    expect_failure(st, KILN_EINPUT, &err, words);
}

static void the_undamaged_request_is_valid(void **)
{
    kiln_err err;
    expect_ok(check_request(&request, &err), &err);
}

static void an_empty_list_and_missing_or_extra_partitions_are_refused(void **)
{
    request.vanilla_proofs = nullptr;
    request.n_vanilla_proofs = 0;
    expect_refusal("the count of vanilla proofs is 0, but proof type 1 (snap-8m) calls for 4");
    request.n_vanilla_proofs = 3;
    expect_refusal("the count of vanilla proofs is 3");
    entries[4] = entries[3];
    request.n_vanilla_proofs = 5;
    expect_refusal("the count of vanilla proofs is 5");
}

static void reordered_and_repeated_partitions_are_refused(void **)
{
    entries[1].data = bytes[2];
    entries[2].data = bytes[1];
    expect_refusal(
        "partition 1: the vanilla proofs are out of order: this one belongs to partition 2");
    entries[3].data = bytes[0];
    expect_refusal(
        "partition 3: the vanilla proofs are out of order: this one belongs to partition 0");
}

static void a_truncated_entry_is_refused(void **)
{
    for (size_t missing = 1; missing <= entries[0].size; missing += 997) {
        entries[0].size -= missing;
        expect_refusal("the entry is truncated");
    }
    entries[2] = (kiln_bytes){nullptr, 0};
    expect_refusal(
        "partition 2, read as proof type 1 (snap-8m): at byte 0: the entry is truncated");
}

static void trailing_bytes_are_refused(void **)
{
    entries[3].size++;
    expect_refusal("the entry has trailing bytes");
}

/* comm_c, 128 apex leaves, then the first proof's tag, root and leaf before its path. */
enum {
    APEX_COUNT = 32,
    CHALLENGE_COUNT = APEX_COUNT + 8 + 128 * 32,
    FIRST_ROOT = CHALLENGE_COUNT + 8 + 4,
    LEVEL_COUNT = FIRST_ROOT + 64
};

static void expect_huge_count_refused(size_t offset, const char *words)
{
    memcpy(bytes[1] + offset, &(uint64_t){UINT64_C(1) << 60}, sizeof(uint64_t));
    expect_refusal(words);
}

static void a_count_of_2_to_the_60_is_refused(void **)
{
    expect_huge_count_refused(APEX_COUNT, "the count of apex leaves is 1152921504606846976");
    expect_huge_count_refused(CHALLENGE_COUNT, "the count of challenges is 1152921504606846976");
    expect_huge_count_refused(LEVEL_COUNT, "the count of path levels is 1152921504606846976");
    expect_huge_count_refused(LEVEL_COUNT + 8, "the count of siblings is 1152921504606846976");
}

static void a_type_of_the_wrong_kind_or_size_is_refused(void **)
{
    request.registered_proof = 6;
    expect_refusal("SnapDeals has no proof type 6");
    request.registered_proof = 3;
    expect_refusal("the count of vanilla proofs is 4, but proof type 3 (snap-32g) calls for 16");
    request.registered_proof = 0;
    request.n_vanilla_proofs = 1;
    expect_refusal("read as proof type 0 (snap-2k): at byte 32: the count of apex leaves is 128");
}

static void swapped_or_foreign_commitments_are_refused(void **)
{
    request.comm_r_old = fixture.request.comm_r_new;
    request.comm_r_new = fixture.request.comm_r_old;
    expect_refusal("swapped: the request's comm_r_old is the vanilla proof's comm_r_new");
    request.comm_d_new = fixture.request.comm_r_new;
    request.comm_r_new = fixture.request.comm_d_new;
    expect_refusal("swapped: the request's comm_d_new is the vanilla proof's comm_r_new");
    kiln_word other = kiln_word_from_u64(1);
    request.comm_r_new.data = other.bytes;
    expect_refusal("partition 0: the request's comm_r_new is not the vanilla proof's");
    bytes[2][0] ^= 1; /* comm_c */
    expect_refusal("partition 2: the request's comm_r_old is not the vanilla proof's");
}

static void commitments_of_the_wrong_length_are_refused(void **)
{
    request.comm_r_old = (kiln_bytes){nullptr, 0};
    expect_refusal("comm_r_old has 0 bytes, but a commitment has 32");
    request.comm_d_new = (kiln_bytes){bytes[0], 39}; /* as long as a CID */
    expect_refusal("comm_d_new has 39 bytes");
}

static void values_outside_the_field_are_refused(void **)
{
    kiln_word modulus = kiln_word_from_fr(kiln_fr_neg(KILN_FR_ONE));
    modulus.bytes[0]++;
    request.comm_d_new.data = modulus.bytes;
    expect_refusal("comm_d_new is outside the field");
    memcpy(bytes[1], &modulus, sizeof modulus);
    expect_refusal("at byte 0: comm_c is outside the field");
    memcpy(bytes[1] + APEX_COUNT + 8, &modulus, sizeof modulus);
    expect_refusal("at byte 40: a tree node is outside the field");
    memcpy(bytes[1] + FIRST_ROOT + 32, &modulus, sizeof modulus);
    expect_refusal("a Merkle leaf is outside the field");
}

/* Flips the low bit of one part of `entry`, as partition 2. */
static void expect_blame(void *part, const char *words)
{
    kiln_err err;
    expect_ok(kiln_snap_entry_read(&entry, entries[2], &shape, &err), &err);
    *(uint8_t *)part ^= 1;
    kiln_snap_entry_write(&entry, bytes[2], &shape);
    expect_refusal(words);
}

static void a_changed_node_is_blamed_on_its_own_path(void **)
{
    kiln_merkle_proof *old = &entry.paths[7][KILN_UPDATE_OLD],
                      *data = &entry.paths[7][KILN_UPDATE_DATA],
                      *new = &entry.paths[7][KILN_UPDATE_NEW];
    const char *old_path =
        "partition 2, challenge 7: the old replica's path does not lead to the root in comm_r_old";
    const char *data_path =
        "partition 2, challenge 7: the data's path does not lead to its apex leaf";
    const char *data_top = "partition 2, challenge 7: the data's path does not lead from apex leaf";
    expect_blame(&old->leaf, old_path);
    expect_blame(&old->siblings[41], old_path);
    expect_blame(&data->leaf, data_path);
    expect_blame(&data->siblings[8], data_path);
    expect_blame(&data->siblings[9], data_top);
    expect_blame(&data->siblings[17], data_top);
    expect_blame(&new->leaf, "partition 2, challenge 7: the new replica's leaf is not the old one");
    expect_blame(&new->siblings[0],
                 "partition 2, challenge 7: the new replica's path does not lead");
    expect_blame(&new->root, "partition 2, challenge 7: the new replica's path states a root");
    expect_blame(&data->index, "partition 2, challenge 7: the data's path opens node");
}

static void an_apex_leaf_that_no_challenge_reaches_is_checked_too(void **)
{
    kiln_err err;
    bool reached[KILN_UPDATE_MAX_APEX_LEAVES] = {};
    expect_ok(kiln_snap_entry_read(&entry, entries[2], &shape, &err), &err);
    for (unsigned c = 0; c < shape.n_challenges; c++)
        reached[(entry.paths[c][0].index >> shape.apex_height) % KILN_COUNT(reached)] = true;
    size_t leaf = 0;
    while (reached[leaf]) leaf++;
    expect_blame(&entry.apex_leaves[leaf],
                 "partition 2: the apex leaves do not lead to comm_d_new");
}

/* The flag for h is 1 at 2 KiB and 8 elsewhere, and lies above the partition's number. */
static void the_commitments_alone_give_the_public_inputs(void **)
{
    static const unsigned n_partitions[] = {1, 4, 16, 16, 16}, flags[] = {1, 32, 128, 128, 128};
    kiln_bytes in_order[] = {request.comm_r_old, request.comm_d_new, request.comm_r_new};
    kiln_request bare = request;
    bare.n_vanilla_proofs = 0;
    for (bare.registered_proof = 0; bare.registered_proof < KILN_COUNT(flags);
         bare.registered_proof++) {
        kiln_statement *s;
        kiln_err err;
        expect_ok(kiln_statement_decode(&s, &bare, KILN_TO_VERIFY, &err), &err);
        assert_int_equal(s->n_partitions, n_partitions[bare.registered_proof]);
        assert_int_equal(s->n_inputs, 4);
        for (size_t p = 0; p < s->n_partitions; p++) {
            assert_true(kiln_fr_equal(s->inputs[4 * p],
                                      kiln_fr_from_u64(flags[bare.registered_proof] + p)));
            for (size_t i = 0; i < 3; i++) {
                kiln_word input = kiln_word_from_fr(s->inputs[4 * p + 1 + i]);
                assert_memory_equal(&input, in_order[i].data, sizeof input);
            }
        }
        kiln_statement_free(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_undamaged_request_is_valid),
        cmocka_unit_test(an_empty_list_and_missing_or_extra_partitions_are_refused),
        cmocka_unit_test(reordered_and_repeated_partitions_are_refused),
        cmocka_unit_test(a_truncated_entry_is_refused),
        cmocka_unit_test(trailing_bytes_are_refused),
        cmocka_unit_test(a_count_of_2_to_the_60_is_refused),
        cmocka_unit_test(a_type_of_the_wrong_kind_or_size_is_refused),
        cmocka_unit_test(swapped_or_foreign_commitments_are_refused),
        cmocka_unit_test(commitments_of_the_wrong_length_are_refused),
        cmocka_unit_test(values_outside_the_field_are_refused),
        cmocka_unit_test(a_changed_node_is_blamed_on_its_own_path),
        cmocka_unit_test(an_apex_leaf_that_no_challenge_reaches_is_checked_too),
        cmocka_unit_test(the_commitments_alone_give_the_public_inputs),
    };
    return cmocka_run_group_tests(tests, make_fixture, release_fixture);
}
