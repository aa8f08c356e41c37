/* Challenges do not depend on the commitments. So each sector is a tree that is real only above its
 * challenged leaves. */
#include "filecoin/post/fixture.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "filecoin/fixture_trees.h"
#include "filecoin/post/entry.h"
#include "filecoin/vanilla.h"

#include <stdlib.h>

#define FIRST_SECTOR_NUMBERS 1000000 /* a partition starts at one of this many */

/* What each of a sector's random streams is for. */
enum { COMM_C, LEAVES, TREE };

typedef struct {
    kiln_post_draw draw;
    kiln_word seed;
    uint64_t first_sector_number;
    size_t entry_bytes;
    uint8_t *bytes;
    kiln_first_error error;
} partition;

static kiln_status build_tree(kiln_sparse_tree *out, const kiln_circuit_type *type,
                              const uint32_t *challenges, const kiln_word *seed, kiln_err *err)
{
    kiln_word leaf_seed = kiln_random_word(seed, LEAVES), tree_seed = kiln_random_word(seed, TREE);
    kiln_tree_node leaves[KILN_POST_MAX_CHALLENGES];
    size_t n = kiln_post_entry_challenges(type), n_distinct = 0;
    for (size_t i = 0; i < n; i++)
        leaves[i] = (kiln_tree_node){challenges[i], kiln_random_field(&leaf_seed, challenges[i])};
    qsort(leaves, n, sizeof *leaves, kiln_compare_indices);
    for (size_t i = 0; i < n; i++)
        if (i == 0 || leaves[i].index != leaves[i - 1].index) leaves[n_distinct++] = leaves[i];
    kiln_tree_shape shape = kiln_replica_tree_shape(type->size);
    return kiln_sparse_tree_build(out, &shape, leaves, n_distinct, &tree_seed, err);
}

static kiln_status invent_sector(const partition *p, size_t position, kiln_err *err)
{
    const kiln_circuit_type *type = p->draw.type.circuit;
    kiln_post_entry entry = {.sector_number = p->first_sector_number + position};
    kiln_word seed = kiln_random_word(&p->seed, entry.sector_number);
    uint32_t challenges[KILN_POST_MAX_CHALLENGES];
    kiln_post_challenges(&p->draw, challenges, entry.sector_number, position);

    kiln_sparse_tree tree;
    kiln_status st = build_tree(&tree, type, challenges, &seed, err);
    if (st == KILN_OK) {
        for (unsigned i = 0; i < kiln_post_entry_challenges(type); i++)
            entry.proofs[i] = kiln_sparse_tree_open(&tree, challenges[i]);
        entry.comm_c = kiln_random_field(&seed, COMM_C);
        entry.comm_r_last = entry.proofs[0].root;
        entry.comm_r = kiln_word_poseidon((kiln_word[]){entry.comm_c, entry.comm_r_last}, 2);
        kiln_post_entry_write(&entry, p->bytes + position * p->entry_bytes, type);
    }
    kiln_sparse_tree_release(&tree);
    return st;
}

static void invent_sectors(void *context, size_t begin, size_t end)
{
    partition *p = context;
    kiln_err err;
    for (size_t i = begin; i < end; i++)
        kiln_first_error_report(&p->error, i, invent_sector(p, i, &err), &err);
}

static partition plan(const kiln_proof_type *type, uint64_t seed, uint32_t partition_index,
                      kiln_err *err)
{
    kiln_word origin = kiln_word_from_u64(seed), zero = {};
    partition p = {.draw = {*type, kiln_random_word(&zero, 0), partition_index},
                   .seed = kiln_random_word(&origin, type->number),
                   .entry_bytes = kiln_post_entry_bytes(type->circuit),
                   .error = kiln_first_error_into(err)};
    uint64_t random;
    memcpy(&random, p.seed.bytes, sizeof random);
    p.first_sector_number =
        random % FIRST_SECTOR_NUMBERS + (uint64_t)partition_index * type->circuit->n_sectors;
    return p;
}

kiln_status kiln_post_fixture_make(kiln_fixture *out, const kiln_proof_type *type, uint64_t seed,
                                   uint32_t n_sectors, uint32_t partition_index, kiln_err *err)
{
    *out = (kiln_fixture){};
    unsigned room = kiln_post_max_entries(type->circuit);
    if (n_sectors > room)
        return kiln_fail(err, KILN_EINPUT, "too many sectors: %u, but %s has room for %u",
                         n_sectors, type->circuit->id, room);
    size_t n = n_sectors ? n_sectors : room;
    partition p = plan(type, seed, partition_index, err);
    kiln_bytes *entries = malloc(n * (sizeof *entries + p.entry_bytes));
    if (!entries) return kiln_fail(err, KILN_ENOMEM, "no memory for a fixture");
    p.bytes = (uint8_t *)(entries + n);
    for (size_t i = 0; i < n; i++)
        entries[i] = (kiln_bytes){p.bytes + i * p.entry_bytes, p.entry_bytes};
    kiln_parallel_for(n, 1, invent_sectors, &p);

    kiln_request request = {.kind = type->circuit->kind,
                            .registered_proof = type->number,
                            .vanilla_proofs = entries,
                            .n_vanilla_proofs = n,
                            .miner_id = KILN_FIXTURE_MINER_ID,
                            .randomness = {p.draw.randomness.bytes, sizeof p.draw.randomness},
                            .partition_index = partition_index};
    kiln_status st = p.error.status;
    if (st == KILN_OK) st = kiln_vanilla_fixture(out, &request, err);
    free(entries);
    return st;
}
