#include "filecoin/support.h"

#include "base/parallel.h"
#include "filecoin/post/entry.h"
#include "filecoin/post/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINNING_2K = 0, WINDOW_V1_2K = 5, WINDOW_2K = 10, WINDOW_32G = 13, WINDOW_64G = 14 };

/* Offsets in an entry. The later ones are those of a tree with one tier. */
enum {
    COMM_R = 8,
    N_SECTORS = 40,
    N_PROOFS = 48,
    TAG = 56,
    ROOT = 60,
    LEAF = 92,
    N_LEVELS = 124,
    N_SIBLINGS = 132,
    SIBLING = 140,
    POSITION = 364
};
#define COMM_C_FROM_END 64
#define SIBLING_FROM_END 200 /* of the last path, in any tree */

static kiln_fixture make(uint64_t number, uint32_t n_sectors, uint32_t partition)
{
    kiln_proof_type type;
    kiln_fixture fixture;
    kiln_err err;
    kiln_kind kind = number < WINDOW_V1_2K ? KILN_WINNING_POST : KILN_WINDOW_POST;
    expect_ok(kiln_proof_type_find(&type, kind, number, &err), &err);
    expect_ok(kiln_post_fixture_make(&fixture, &type, 1, n_sectors, partition, &err), &err);
    return fixture;
}

static kiln_bytes *entry_of(const kiln_fixture *f, size_t entry)
{
    return (kiln_bytes *)&f->request.vanilla_proofs[entry];
}

static uint8_t *byte_of(const kiln_fixture *f, size_t entry, size_t offset)
{
    return (uint8_t *)entry_of(f, entry)->data + offset;
}

static void flip_from_end(const kiln_fixture *f, size_t entry, size_t offset)
{
    *byte_of(f, entry, entry_of(f, entry)->size - offset) ^= 1;
}

static void put_u64(const kiln_fixture *f, size_t entry, size_t offset, uint64_t n)
{
    memcpy(byte_of(f, entry, offset), &n, sizeof n);
}

static uint64_t number_of(const kiln_fixture *f, size_t entry)
{
    uint64_t n;
    memcpy(&n, byte_of(f, entry, 0), sizeof n);
    return n;
}

static kiln_statement *decode(const kiln_request *request, kiln_purpose purpose)
{
    kiln_statement *statement;
    kiln_err err;
    expect_ok(kiln_statement_decode(&statement, request, purpose, &err), &err);
    return statement;
}

static kiln_circuit *compile(const kiln_statement *statement)
{
    kiln_circuit *circuit;
    kiln_err err;
    expect_ok(kiln_circuit_type_compile(statement->type.circuit, &circuit, &err), &err);
    return circuit;
}

/* As check_request(), without the gigabytes of a full-size witness. */
static kiln_status check(const kiln_request *request, kiln_err *err)
{
    kiln_statement *statement;
    KILN_TRY(kiln_statement_decode(&statement, request, KILN_TO_PROVE, err));
    kiln_circuit *circuit = compile(statement);
    kiln_status st = kiln_statement_check(statement, circuit, 0, err);
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
    return st;
}

[[gnu::format(printf, 2, 3)]]
static void expect_refused(const kiln_request *request, const char *format, ...)
{
    char words[512];
    va_list args;
    va_start(args, format);
    vsnprintf(words, sizeof words, format, args);
    va_end(args);
    kiln_err err;
    expect_failure(check(request, &err), KILN_EINPUT, &err, words);
}

static void fixtures_of_every_type_are_valid(void **)
{
    for (uint64_t number = WINNING_2K; number <= WINDOW_64G; number++) {
        kiln_fixture f = make(number, number < WINDOW_V1_2K ? 1 : 2, 3);
        kiln_err err;
        expect_ok(check(&f.request, &err), &err);
        kiln_fixture_release(&f);
    }
}

static void a_real_entry_is_written_back_unchanged(void **)
{
    size_t size;
    char *real = read_public(PUBLIC_DATA "vanilla/curio-window-32GiB.bin", &size);
    const kiln_circuit_type *type;
    static kiln_post_entry entry;
    static uint8_t copy[24960];
    kiln_err err;
    expect_ok(kiln_circuit_type_find(&type, "wpost-32g", &err), &err);
    kiln_bytes bytes = {(uint8_t *)real, size};
    expect_ok(kiln_post_entry_read(&entry, bytes, type, KILN_TO_PROVE, &err), &err);
    assert_int_equal(kiln_post_entry_bytes(type), sizeof copy);
    kiln_post_entry_write(&entry, copy, type);
    assert_memory_equal(copy, real, size);
    free(real);
}

/* The leaves were computed with Python's hashlib. The counter needs more than 32 bits. */
static void the_first_version_counts_challenges_across_partitions(void **)
{
    static const uint32_t expected[] = {1262624775, 1382101363, 1852632047, 1298559198, 1397201175,
                                        1046801432, 1229365452, 1026376099, 1105585855, 551309315};
    kiln_post_draw draw = {.randomness = {{1, 2, 3}}, .partition_index = UINT32_MAX};
    uint32_t leaves[KILN_POST_MAX_CHALLENGES];
    kiln_err err;
    expect_ok(kiln_proof_type_find(&draw.type, KILN_WINDOW_POST, 9, &err), &err);
    kiln_post_challenges(&draw, leaves, UINT64_C(1) << 40, 2299);
    assert_memory_equal(leaves, expected, sizeof expected);
}

static void only_the_first_version_minds_the_partition_and_the_order(void **)
{
    kiln_fixture old = make(WINDOW_V1_2K, 2, 4), current = make(WINDOW_2K, 2, 4);
    kiln_err err;
    old.request.partition_index = current.request.partition_index = 5;
    expect_refused(&old.request, "partition and position call for node");
    expect_ok(check(&current.request, &err), &err);

    old.request.partition_index = 4;
    old.request.vanilla_proofs = (kiln_bytes[]){*entry_of(&old, 1), *entry_of(&old, 0)};
    current.request.vanilla_proofs = (kiln_bytes[]){*entry_of(&current, 1), *entry_of(&current, 0)};
    expect_refused(&old.request, "2 of 2 sectors are bad");
    expect_ok(check(&current.request, &err), &err);
    kiln_fixture_release(&old);
    kiln_fixture_release(&current);
}

static void a_short_partition_repeats_its_last_sector(void **)
{
    kiln_fixture f = make(8, 3, 1);
    kiln_statement *s = decode(&f.request, KILN_TO_PROVE);
    kiln_statement *public = decode(&f.request, KILN_TO_VERIFY);
    size_t n_copies = 2349, n_inputs = 11, size = s->data_bytes / n_copies;
    assert_int_equal(s->n_inputs, n_copies * n_inputs);
    assert_memory_not_equal(s->inputs + n_inputs, s->inputs + 2 * n_inputs, sizeof(kiln_fr));
    for (size_t copy = 3; copy < n_copies; copy++) {
        assert_true(memcmp(s->data + copy * size, s->data + 2 * size, size) == 0);
        assert_memory_equal(s->inputs + copy * n_inputs, s->inputs + 2 * n_inputs,
                            n_inputs * sizeof(kiln_fr));
    }
    assert_null(public->data);
    assert_memory_equal(public->inputs, s->inputs, s->n_inputs * sizeof(kiln_fr));
    kiln_statement_free(public);
    kiln_statement_free(s);
    kiln_fixture_release(&f);
}

static void an_empty_list_or_too_many_sectors_is_refused(void **)
{
    kiln_fixture f = make(WINDOW_2K, 1, 0);
    kiln_request request = f.request;
    request.vanilla_proofs = (kiln_bytes[]){*entry_of(&f, 0), *entry_of(&f, 0), *entry_of(&f, 0)};
    request.n_vanilla_proofs = 0;
    expect_refused(&request, "the list of vanilla proofs is empty");
    request.n_vanilla_proofs = 3;
    expect_refused(&request, "too many sectors: 3, but wpost-2k has room for 2");
    request.kind = KILN_WINNING_POST;
    request.registered_proof = WINNING_2K;
    request.n_vanilla_proofs = 2;
    expect_refused(&request, "too many sectors: 2, but winning-2k has room for 1");
    kiln_fixture_release(&f);
}

/* Each entry has an allocation of its own size, so that a sanitizer sees any read past it. */
static void a_truncated_entry_or_trailing_bytes_are_refused(void **)
{
    kiln_fixture f = make(WINDOW_2K, 1, 0);
    kiln_bytes whole = *entry_of(&f, 0);
    for (size_t size = 0; size <= whole.size + 1; size++) {
        if (size == whole.size) continue;
        uint8_t *bytes = calloc(kiln_max(size, 1), 1);
        if (!bytes) abort();
        *entry_of(&f, 0) =
            (kiln_bytes){memcpy(bytes, whole.data, kiln_min(size, whole.size)), size};
        expect_refused(&f.request, size < whole.size ? "is truncated" : "has trailing bytes");
        expect_refused(&f.request, size < sizeof(uint64_t) ? "entry 0: at" : "sector ");
        free(bytes);
    }
    kiln_fixture_release(&f);
}

static void a_wrong_number_inside_an_entry_is_refused(void **)
{
    static const struct {
        size_t offset;
        const char *words;
    } cases[] = {
        {N_SECTORS, "at byte 40: the count of sectors in the entry is"},
        {N_PROOFS, "at byte 48: the count of Merkle proofs is"},
        {N_LEVELS, "at byte 124: the count of path levels is"},
        {N_SIBLINGS, "at byte 132: the count of siblings is"},
        {POSITION, "at byte 364: a position is"},
    };
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        kiln_fixture f = make(WINDOW_2K, 2, 0);
        put_u64(&f, 1, cases[i].offset, UINT64_C(1) << 60);
        expect_refused(&f.request, "sector %" PRIu64 ": %s 1152921504606846976, but",
                       number_of(&f, 1), cases[i].words);
        kiln_fixture_release(&f);
    }
}

static void a_changed_value_inside_an_entry_is_refused(void **)
{
    static const struct {
        size_t offset;
        uint8_t mask;
        const char *words;
    } cases[] = {
        {COMM_R, 1, "comm_r is not the hash of comm_c and comm_r_last"},
        {COMM_R + 31, 0x80, "at byte 8: comm_r is outside the field"},
        {TAG, 2, "at byte 56: a Merkle proof has the tag 2, but this sector size calls for 0"},
        {ROOT, 1, "challenge 0: the path states a root that differs from comm_r_last"},
        {LEAF, 1, "challenge 0: the path does not lead to comm_r_last"},
        {SIBLING, 1, "challenge 0: the path does not lead to comm_r_last"},
        {SIBLING + 31, 0x80, "at byte 140: a tree node is outside the field"},
        {POSITION, 1, "challenge 0: the path opens node"},
    };
    for (size_t i = 0; i < 2 * KILN_COUNT(cases); i++) {
        kiln_fixture f = make(i % 2 ? WINNING_2K : WINDOW_2K, 1, 0);
        *byte_of(&f, 0, cases[i / 2].offset) ^= cases[i / 2].mask;
        expect_refused(&f.request, "%s", cases[i / 2].words);
        kiln_fixture_release(&f);
    }
}

static void swapped_commitments_are_refused(void **)
{
    kiln_fixture f = make(WINDOW_2K, 2, 0);
    kiln_word *first = (kiln_word *)byte_of(&f, 0, COMM_R);
    kiln_word *second = (kiln_word *)byte_of(&f, 1, COMM_R), kept = *first;
    *first = *second;
    *second = kept;
    expect_refused(&f.request, "comm_r is not the hash of comm_c and comm_r_last; 2 of 2 sectors");
    kiln_fixture_release(&f);
}

static void a_type_of_the_wrong_kind_or_size_is_refused(void **)
{
    kiln_fixture f = make(WINDOW_32G, 1, 0);
    f.request.registered_proof = 3;
    expect_refused(&f.request, "WindowPoSt has no proof type 3: its types are 5 to 14");
    f.request.registered_proof = WINDOW_64G;
    expect_refused(&f.request, "has the tag 1, but this sector size calls for 2");
    f.request.kind = KILN_WINNING_POST;
    expect_refused(&f.request, "WinningPoSt has no proof type 14: its types are 0 to 4");
    f.request.registered_proof = 3;
    expect_refused(&f.request, "the count of Merkle proofs is 10, but the proof type calls for 66");
    kiln_fixture_release(&f);

    f = make(WINDOW_2K, 1, 0);
    f.request.registered_proof = 11;
    expect_refused(&f.request, "the count of path levels is 2, but the proof type calls for 6");
    kiln_fixture_release(&f);
}

static void wrong_randomness_is_refused(void **)
{
    for (uint64_t number = WINNING_2K; number <= WINDOW_2K; number += WINDOW_2K) {
        kiln_fixture f = make(number, 0, 0);
        uint8_t *randomness = (uint8_t *)f.request.randomness.data;
        randomness[0] ^= 1;
        expect_refused(&f.request, "but the randomness and proof type call for node");
        randomness[31] |= 0xc0;
        expect_refused(&f.request, "the randomness is outside the field");
        f.request.randomness.size = 31;
        expect_refused(&f.request, "the randomness has 31 bytes, not 32");
        f.request.randomness = (kiln_bytes){};
        expect_refused(&f.request, "the randomness has 0 bytes, not 32");
        kiln_fixture_release(&f);
    }
}

static void every_bad_sector_is_named_whatever_found_it(void **)
{
    kiln_fixture f = make(WINDOW_32G, 11, 0);
    uint64_t first = number_of(&f, 0);
    flip_from_end(&f, 2, SIBLING_FROM_END);
    flip_from_end(&f, 6, COMM_C_FROM_END);
    flip_from_end(&f, 10, SIBLING_FROM_END); /* the one that the padding repeats */
    expect_refused(&f.request,
                   "sector %" PRIu64 ": challenge 9: the path does not lead to comm_r_last; "
                   "3 of 11 sectors are bad: %" PRIu64 ", %" PRIu64 ", %" PRIu64,
                   first + 2, first + 2, first + 6, first + 10);

    entry_of(&f, 5)->size--;
    entry_of(&f, 8)->size = 0;
    expect_refused(&f.request,
                   "5 of 11 sectors are bad: %" PRIu64 ", %" PRIu64 ", %" PRIu64
                   ", entry 8, %" PRIu64,
                   first + 2, first + 5, first + 6, first + 10);
    kiln_fixture_release(&f);
}

static void the_message_has_room_for_a_whole_partition(void **)
{
    static uint64_t numbers[KILN_POST_MAX_ENTRIES];
    static kiln_bytes entries[KILN_POST_MAX_ENTRIES];
    for (size_t i = 0; i < KILN_POST_MAX_ENTRIES; i++) {
        numbers[i] = UINT64_MAX - (KILN_POST_MAX_ENTRIES - 1 - i);
        entries[i] = (kiln_bytes){(uint8_t *)&numbers[i], sizeof *numbers};
    }
    kiln_fixture f = make(WINDOW_32G, 1, 0);
    f.request.vanilla_proofs = entries;
    f.request.n_vanilla_proofs = KILN_POST_MAX_ENTRIES;
    expect_refused(&f.request, "2349 of 2349 sectors are bad: %" PRIu64 ", ", numbers[0]);
    expect_refused(&f.request, ", 18446744073709551614, 18446744073709551615");
    kiln_fixture_release(&f);
}

static kiln_status reject_batch(kiln_backend *, kiln_sums *, kiln_stage_times *, kiln_key *key,
                                const kiln_batch *batch, const kiln_progress *, kiln_err *err)
{
    assert_true(key->computes_witness && batch->data && !batch->witness);
    return kiln_fail(err, KILN_EINPUT, "a check failed");
}

static kiln_status prove_on_a_rejecting_card(const kiln_request *request, bool computes_witness,
                                             kiln_err *err)
{
    kiln_statement *statement = decode(request, KILN_TO_PROVE);
    kiln_circuit *circuit = compile(statement);
    kiln_backend be = {.ops = &(kiln_backend_ops){.sum = reject_batch}};
    kiln_key key = {&(kiln_params){.circuit = circuit}, .computes_witness = computes_witness};
    uint8_t proof[KILN_PROOF_BYTES];
    kiln_status st =
        kiln_statement_prove(statement, proof, nullptr, &be, &key, 0, nullptr, nullptr, err);
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
    return st;
}

static void the_host_explains_what_a_card_rejects(void **)
{
    kiln_fixture f = make(WINNING_2K, 1, 0);
    kiln_err err;
    expect_failure(prove_on_a_rejecting_card(&f.request, true, &err), KILN_EDEVICE, &err,
                   "the card rejected a valid witness");
    flip_from_end(&f, 0, SIBLING_FROM_END);
    char words[128];
    snprintf(words, sizeof words, "sector %" PRIu64 ": challenge 65: the path does not lead",
             number_of(&f, 0));
    expect_failure(prove_on_a_rejecting_card(&f.request, true, &err), KILN_EINPUT, &err, words);
    expect_failure(prove_on_a_rejecting_card(&f.request, false, &err), KILN_EINPUT, &err, words);
    kiln_fixture_release(&f);
}

int main(void)
{
    kiln_parallel_set_threads(4);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixtures_of_every_type_are_valid),
        cmocka_unit_test(a_real_entry_is_written_back_unchanged),
        cmocka_unit_test(the_first_version_counts_challenges_across_partitions),
        cmocka_unit_test(only_the_first_version_minds_the_partition_and_the_order),
        cmocka_unit_test(a_short_partition_repeats_its_last_sector),
        cmocka_unit_test(an_empty_list_or_too_many_sectors_is_refused),
        cmocka_unit_test(a_truncated_entry_or_trailing_bytes_are_refused),
        cmocka_unit_test(a_wrong_number_inside_an_entry_is_refused),
        cmocka_unit_test(a_changed_value_inside_an_entry_is_refused),
        cmocka_unit_test(swapped_commitments_are_refused),
        cmocka_unit_test(a_type_of_the_wrong_kind_or_size_is_refused),
        cmocka_unit_test(wrong_randomness_is_refused),
        cmocka_unit_test(every_bad_sector_is_named_whatever_found_it),
        cmocka_unit_test(the_message_has_room_for_a_whole_partition),
        cmocka_unit_test(the_host_explains_what_a_card_rejects),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
