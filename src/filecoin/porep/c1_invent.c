/* A proof shows only the challenged nodes and their parents. So with the seed chosen in advance,
 * the parents can have random labels, and the rest of the sector need not exist. */
#include "base/parallel.h"
#include "filecoin/fixture_trees.h"
#include "filecoin/porep/c1.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#define MAX_NODES (KILN_SEAL_MAX_PARTITIONS * KILN_SEAL_MAX_CHALLENGES * (1 + KILN_POREP_PARENTS))

/* What each of the fixture's random streams is for. */
enum { TICKET, SEED, DATA, LABELS, TREE_C, TREE_R };

typedef struct {
    uint32_t index;
    const kiln_challenge *challenge; /* Null for a node that is only a parent */
    kiln_word labels[KILN_SEAL_MAX_LAYERS];
} opened_node;

typedef struct {
    const kiln_seal *seal;
    unsigned n_layers;
    kiln_word seeds[TREE_R + 1];
    kiln_challenges challenges;
    size_t n_nodes;
    opened_node nodes[MAX_NODES]; /* in ascending order */
    kiln_tree_node leaves[MAX_NODES];
    kiln_periodic_tree tree_d;
    kiln_sparse_tree tree_c, tree_r;
} sector;

static opened_node *find_node(sector *s, uint32_t index)
{
    opened_node *node = bsearch(&index, s->nodes, s->n_nodes, sizeof *node, kiln_compare_indices);
    assert(node);
    return node;
}

static void list_nodes(sector *s)
{
    uint32_t indices[MAX_NODES];
    size_t n = 0;
    for (unsigned i = 0; i < s->challenges.n; i++) {
        indices[n++] = s->challenges.items[i].node;
        for (unsigned k = 0; k < KILN_POREP_PARENTS; k++)
            indices[n++] = s->challenges.items[i].parents[k];
    }
    qsort(indices, n, sizeof *indices, kiln_compare_indices);
    for (size_t i = 0; i < n; i++)
        if (i == 0 || indices[i] != indices[i - 1]) s->nodes[s->n_nodes++].index = indices[i];
    for (unsigned i = 0; i < s->challenges.n; i++)
        find_node(s, s->challenges.items[i].node)->challenge = &s->challenges.items[i];
}

static kiln_labeling labeling_of(sector *s, const kiln_challenge *challenge, unsigned layer)
{
    kiln_labeling labeling = {.layer = layer + 1, .node = challenge->node};
    for (unsigned i = 0; i < KILN_LABEL_INPUTS; i++) {
        kiln_label_source from = kiln_label_source_of(layer, i);
        labeling.inputs[i] = find_node(s, challenge->parents[from.parent])->labels[from.layer];
    }
    return labeling;
}

static kiln_word label_of(sector *s, const opened_node *node, unsigned layer)
{
    if (!node->challenge)
        return kiln_random_word(&s->seeds[LABELS], (uint64_t)layer << 32 | node->index);
    kiln_labeling labeling = labeling_of(s, node->challenge, layer);
    struct [[gnu::packed]] {
        kiln_word replica_id;
        uint32_t layer;
        uint64_t node;
        uint8_t zeroes[20];
        kiln_word inputs[KILN_LABEL_INPUTS];
    } message = {.replica_id = s->seal->replica_id,
                 .layer = htobe32(layer + 1),
                 .node = htobe64(node->index)};
    memcpy(message.inputs, labeling.inputs, sizeof message.inputs);
    return kiln_sha254(&message, sizeof message);
}

/* A challenged node may be another's parent, but parents come earlier in this order. */
static void label_nodes(sector *s)
{
    for (unsigned layer = 0; layer < s->n_layers; layer++)
        for (size_t i = 0; i < s->n_nodes; i++)
            s->nodes[i].labels[layer] = label_of(s, &s->nodes[i], layer);
}

static void hash_columns(void *context, size_t begin, size_t end)
{
    sector *s = context;
    for (size_t i = begin; i < end; i++)
        s->leaves[i] = (kiln_tree_node){s->nodes[i].index,
                                        kiln_word_poseidon(s->nodes[i].labels, s->n_layers)};
}

static kiln_status build_replica_trees(sector *s, kiln_err *err)
{
    kiln_tree_shape shape = kiln_replica_tree_shape(s->seal->type.circuit->size);
    kiln_parallel_for(s->n_nodes, 64, hash_columns, s);
    KILN_TRY(
        kiln_sparse_tree_build(&s->tree_c, &shape, s->leaves, s->n_nodes, &s->seeds[TREE_C], err));

    size_t n = 0;
    for (const opened_node *node = s->nodes; node < s->nodes + s->n_nodes; node++) {
        if (!node->challenge) continue;
        kiln_word data = kiln_periodic_tree_open(&s->tree_d, node->index).leaf;
        s->leaves[n++] =
            (kiln_tree_node){node->index, kiln_word_add(&data, &node->labels[s->n_layers - 1])};
    }
    return kiln_sparse_tree_build(&s->tree_r, &shape, s->leaves, n, &s->seeds[TREE_R], err);
}

static void open_column(sector *s, kiln_column *out, uint32_t index)
{
    out->index = index;
    memcpy(out->labels, find_node(s, index)->labels, sizeof out->labels);
    out->proof = kiln_sparse_tree_open(&s->tree_c, index);
}

static void open_challenge(sector *s, kiln_opening *out, const kiln_challenge *challenge)
{
    out->data = kiln_periodic_tree_open(&s->tree_d, challenge->node);
    out->replica = kiln_sparse_tree_open(&s->tree_r, challenge->node);
    open_column(s, &out->column, challenge->node);
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++)
        open_column(s, &out->parents[i], challenge->parents[i]);
    for (unsigned layer = 0; layer < s->n_layers; layer++)
        out->labelings[layer] = labeling_of(s, challenge, layer);
    out->encoding = out->labelings[s->n_layers - 1];
}

static kiln_status seal_sector(sector *s, kiln_c1 *c1, uint64_t miner_id, uint64_t seed,
                               kiln_err *err)
{
    kiln_seal *seal = &c1->seal;
    s->seal = seal;
    s->n_layers = seal->type.circuit->n_layers;
    kiln_word origin = kiln_word_from_u64(seed);
    origin = kiln_random_word(&origin, seal->type.number);
    for (size_t i = 0; i < KILN_COUNT(s->seeds); i++) s->seeds[i] = kiln_random_word(&origin, i);

    KILN_TRY(kiln_periodic_data_build(&s->tree_d, seal->type.circuit->size, &s->seeds[DATA], err));
    seal->comm_d = kiln_periodic_tree_open(&s->tree_d, 0).root;
    seal->ticket = kiln_sha256(&s->seeds[TICKET], sizeof(kiln_word));
    seal->seed = kiln_sha256(&s->seeds[SEED], sizeof(kiln_word));
    seal->replica_id = kiln_seal_replica_id(seal, miner_id, c1->sector_number);
    kiln_seal_challenges(seal, &s->challenges);

    list_nodes(s);
    label_nodes(s);
    KILN_TRY(build_replica_trees(s, err));
    for (unsigned i = 0; i < s->challenges.n; i++)
        open_challenge(s, &c1->openings[i], &s->challenges.items[i]);
    kiln_word roots[] = {c1->openings[0].column.proof.root, c1->openings[0].replica.root};
    seal->comm_r = kiln_word_poseidon(roots, 2);
    return KILN_OK;
}

kiln_status kiln_c1_invent(kiln_c1 *out, const kiln_proof_type *type, uint64_t miner_id,
                           uint64_t sector_number, uint64_t seed, kiln_err *err)
{
    *out = (kiln_c1){.sector_number = sector_number, .seal.type = *type};
    if (type->variant != KILN_VARIANT_V1 && type->variant != KILN_VARIANT_V1_1)
        return kiln_fail(err, KILN_EINPUT,
                         "seal type %u can have no fixture: synthetic and non-interactive "
                         "challenges depend on comm_r, so the sector must really be sealed",
                         (unsigned)type->number);
    size_t n_openings = (size_t)type->circuit->n_partitions * type->circuit->n_challenges;
    out->openings = calloc(n_openings, sizeof *out->openings);
    sector *s = out->openings ? calloc(1, sizeof *s) : nullptr;
    if (!s) return kiln_fail(err, KILN_ENOMEM, "no memory for a fixture");
    kiln_status st = seal_sector(s, out, miner_id, seed, err);
    kiln_periodic_tree_release(&s->tree_d);
    kiln_sparse_tree_release(&s->tree_c);
    kiln_sparse_tree_release(&s->tree_r);
    free(s);
    return st;
}
