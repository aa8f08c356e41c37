#include "filecoin/fixture_trees.h"

#include "base/parallel.h"

#include <assert.h>
#include <stdlib.h>

#define LG_RANGES 10
#define LG_PERIOD 6

kiln_word kiln_random_word(const kiln_word *seed, uint64_t index)
{
    kiln_word message[] = {*seed, kiln_word_from_u64(index)};
    return kiln_sha254(message, sizeof message);
}

kiln_word kiln_random_field(const kiln_word *seed, uint64_t index)
{
    kiln_word word = kiln_random_word(seed, index);
    do word = kiln_sha256(&word, sizeof word);
    while (!kiln_word_in_field(&word));
    return word;
}

int kiln_compare_indices(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static kiln_status no_memory(kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory for a fixture's trees");
}

typedef kiln_word node_fn(const void *tree, unsigned height, uint32_t index);

static kiln_merkle_proof open_leaf(const void *tree, node_fn *node, const kiln_tree_shape *shape,
                                   uint32_t index)
{
    kiln_merkle_proof proof = {
        .root = node(tree, shape->n_levels, 0), .leaf = node(tree, 0, index), .index = index};
    kiln_word *sibling = proof.siblings;
    for (unsigned height = 0; height < shape->n_levels; height++) {
        unsigned arity = shape->arity[height];
        for (uint32_t k = index - index % arity, end = k + arity; k < end; k++)
            if (k != index) *sibling++ = node(tree, height, k);
        index /= arity;
    }
    return proof;
}

/* At one height, each run of 2^lg_run nodes repeats its first 2^lg_period. */
typedef struct {
    unsigned lg_run, lg_period;
} pattern;

static pattern pattern_at(const kiln_periodic_tree *tree, unsigned height)
{
    unsigned lg_span = tree->lg_span[height];
    unsigned lg_run = lg_span < tree->lg_range ? tree->lg_range - lg_span : 0;
    unsigned lg_period = lg_span < LG_PERIOD ? LG_PERIOD - lg_span : 0;
    return (pattern){lg_run, (unsigned)kiln_min(lg_period, lg_run)};
}

/* Where a node's value is among the distinct ones of its height. */
static size_t place_of(pattern p, size_t index)
{
    return index >> p.lg_run << p.lg_period | index % (1U << p.lg_period);
}

static uint32_t first_index_at(pattern p, size_t place)
{
    return (uint32_t)(place >> p.lg_period << p.lg_run | place % (1U << p.lg_period));
}

kiln_word kiln_periodic_tree_node(const kiln_periodic_tree *tree, unsigned height, uint32_t index)
{
    return tree->levels[height][place_of(pattern_at(tree, height), index)];
}

typedef struct {
    kiln_periodic_tree *tree;
    kiln_word (*hash)(const kiln_word *children, unsigned arity);
    kiln_leaf_fn *leaf;
    const void *leaf_context;
    unsigned height;
} periodic_level;

static kiln_word make_node(const periodic_level *level, uint32_t index)
{
    if (level->height == 0) return level->leaf(level->leaf_context, index);
    unsigned below = level->height - 1, arity = level->tree->shape.arity[below];
    kiln_word children[KILN_MAX_ARITY];
    for (unsigned k = 0; k < arity; k++)
        children[k] = kiln_periodic_tree_node(level->tree, below, index * arity + k);
    return level->hash(children, arity);
}

static void make_nodes(void *context, size_t begin, size_t end)
{
    const periodic_level *level = context;
    pattern p = pattern_at(level->tree, level->height);
    for (size_t i = begin; i < end; i++)
        level->tree->levels[level->height][i] = make_node(level, first_index_at(p, i));
}

static kiln_status build_periodic(periodic_level level, kiln_tree_shape shape, unsigned lg_leaves,
                                  kiln_err *err)
{
    kiln_periodic_tree *tree = level.tree;
    *tree = (kiln_periodic_tree){.shape = shape,
                                 .lg_range = lg_leaves > LG_RANGES ? lg_leaves - LG_RANGES : 0};
    for (unsigned height = 0; height < shape.n_levels; height++)
        tree->lg_span[height + 1] =
            (uint8_t)(tree->lg_span[height] + kiln_lg_up(shape.arity[height]));
    for (; level.height <= shape.n_levels; level.height++) {
        pattern p = pattern_at(tree, level.height);
        size_t n = (size_t)1 << (lg_leaves - tree->lg_span[level.height] - p.lg_run + p.lg_period);
        tree->levels[level.height] = calloc(n, sizeof(kiln_word));
        if (!tree->levels[level.height]) return no_memory(err);
        kiln_parallel_for(n, 64, make_nodes, &level);
    }
    return KILN_OK;
}

typedef struct {
    const kiln_periodic_tree *tree;
    const kiln_word *seed;
} random_data;

static kiln_word data_leaf(const void *context, uint32_t index)
{
    const random_data *data = context;
    return kiln_random_word(data->seed, place_of(pattern_at(data->tree, 0), index));
}

static kiln_word data_hash(const kiln_word *children, unsigned arity)
{
    return kiln_sha254(children, arity * sizeof *children);
}

kiln_status kiln_periodic_data_build(kiln_periodic_tree *out, const kiln_sector_size *size,
                                     const kiln_word *seed, kiln_err *err)
{
    return build_periodic((periodic_level){out, data_hash, data_leaf, &(random_data){out, seed}, 0},
                          kiln_data_tree_shape(size), size->lg_nodes, err);
}

kiln_status kiln_periodic_replica_build(kiln_periodic_tree *out, const kiln_sector_size *size,
                                        kiln_leaf_fn *leaf, const void *context, kiln_err *err)
{
    return build_periodic((periodic_level){out, kiln_word_poseidon, leaf, context, 0},
                          kiln_replica_tree_shape(size), size->lg_nodes, err);
}

static kiln_word periodic_node(const void *tree, unsigned height, uint32_t index)
{
    return kiln_periodic_tree_node(tree, height, index);
}

kiln_merkle_proof kiln_periodic_tree_open(const kiln_periodic_tree *tree, uint32_t index)
{
    return open_leaf(tree, periodic_node, &tree->shape, index);
}

void kiln_periodic_tree_release(kiln_periodic_tree *tree)
{
    for (size_t i = 0; i < KILN_COUNT(tree->levels); i++) free(tree->levels[i]);
    *tree = (kiln_periodic_tree){};
}

static kiln_word sparse_node(const void *context, unsigned height, uint32_t index)
{
    const kiln_sparse_tree *tree = context;
    const kiln_tree_node *node = bsearch(&index, tree->levels[height].nodes, tree->levels[height].n,
                                         sizeof *node, kiln_compare_indices);
    return node ? node->value : kiln_random_field(&tree->seed, (uint64_t)height << 32 | index);
}

typedef struct {
    kiln_sparse_tree *tree;
    unsigned height; /* of the children */
} sparse_level;

static void hash_parents(void *context, size_t begin, size_t end)
{
    const sparse_level *level = context;
    unsigned arity = level->tree->shape.arity[level->height];
    for (size_t i = begin; i < end; i++) {
        kiln_tree_node *parent = &level->tree->levels[level->height + 1].nodes[i];
        kiln_word children[KILN_MAX_ARITY];
        for (unsigned k = 0; k < arity; k++)
            children[k] = sparse_node(level->tree, level->height, parent->index * arity + k);
        parent->value = kiln_word_poseidon(children, arity);
    }
}

kiln_status kiln_sparse_tree_build(kiln_sparse_tree *out, const kiln_tree_shape *shape,
                                   const kiln_tree_node *leaves, size_t n_leaves,
                                   const kiln_word *seed, kiln_err *err)
{
    assert(n_leaves > 0);
    *out = (kiln_sparse_tree){.shape = *shape, .seed = *seed};
    for (unsigned height = 0; height <= shape->n_levels; height++) {
        out->levels[height].nodes = calloc(n_leaves, sizeof *leaves);
        if (!out->levels[height].nodes) return no_memory(err);
    }
    memcpy(out->levels[0].nodes, leaves, n_leaves * sizeof *leaves);
    out->levels[0].n = n_leaves;
    for (unsigned height = 0; height < shape->n_levels; height++) {
        kiln_tree_node *parents = out->levels[height + 1].nodes;
        size_t n = 0;
        for (size_t i = 0; i < out->levels[height].n; i++) {
            uint32_t parent = out->levels[height].nodes[i].index / shape->arity[height];
            if (n == 0 || parents[n - 1].index != parent) parents[n++].index = parent;
        }
        out->levels[height + 1].n = n;
        kiln_parallel_for(n, 64, hash_parents, &(sparse_level){out, height});
    }
    return KILN_OK;
}

kiln_merkle_proof kiln_sparse_tree_open(const kiln_sparse_tree *tree, uint32_t index)
{
    return open_leaf(tree, sparse_node, &tree->shape, index);
}

void kiln_sparse_tree_release(kiln_sparse_tree *tree)
{
    for (size_t i = 0; i < KILN_COUNT(tree->levels); i++) free(tree->levels[i].nodes);
    *tree = (kiln_sparse_tree){};
}
