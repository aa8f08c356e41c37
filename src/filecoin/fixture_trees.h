/* Merkle trees for fixtures: true trees of a whole sector's size, made with little hashing. */
#pragma once

#include "filecoin/merkle.h"

/* Pseudo-random words. One is a function of a seed and an index, so the order in which they are
 * drawn does not matter, and may be the seed of more. */
kiln_word kiln_random_word(const kiln_word *seed, uint64_t index);  /* like a SHA-256 node */
kiln_word kiln_random_field(const kiln_word *seed, uint64_t index); /* like a Poseidon node */

/* A tree over up to 1,024 equal ranges of leaves, each of which repeats its own short period. Any
 * leaf can be opened, so the root may decide which. A zeroed tree may be released. */
typedef struct {
    kiln_tree_shape shape;
    unsigned lg_range;
    uint8_t lg_span[KILN_MAX_LEVELS + 1];   /* the leaves below a node of each height */
    kiln_word *levels[KILN_MAX_LEVELS + 1]; /* the distinct nodes of each height */
} kiln_periodic_tree;

/* Tree D, over random data. */
[[nodiscard]] kiln_status kiln_periodic_data_build(kiln_periodic_tree *out,
                                                   const kiln_sector_size *size,
                                                   const kiln_word *seed, kiln_err *err);

/* Tree R, with the same ranges and periods. `leaf` is asked for the first period of each range,
 * from several threads, and gives field elements. */
typedef kiln_word kiln_leaf_fn(const void *context, uint32_t index);
[[nodiscard]] kiln_status kiln_periodic_replica_build(kiln_periodic_tree *out,
                                                      const kiln_sector_size *size,
                                                      kiln_leaf_fn *leaf, const void *context,
                                                      kiln_err *err);

/* Leaves have height 0. */
kiln_word kiln_periodic_tree_node(const kiln_periodic_tree *tree, unsigned height, uint32_t index);
kiln_merkle_proof kiln_periodic_tree_open(const kiln_periodic_tree *tree, uint32_t index);
void kiln_periodic_tree_release(kiln_periodic_tree *tree);

typedef struct {
    uint32_t index;
    kiln_word value;
} kiln_tree_node;

/* A Poseidon tree in which only the given leaves can be opened. A subtree that holds none of them
 * is just a random root. A zeroed tree may be released. */
typedef struct {
    kiln_tree_shape shape;
    kiln_word seed;
    struct {
        kiln_tree_node *nodes; /* those above a given leaf, in order */
        size_t n;
    } levels[KILN_MAX_LEVELS + 1];
} kiln_sparse_tree;

/* `leaves` are in strictly ascending order of index, and are copied. */
[[nodiscard]] kiln_status kiln_sparse_tree_build(kiln_sparse_tree *out,
                                                 const kiln_tree_shape *shape,
                                                 const kiln_tree_node *leaves, size_t n_leaves,
                                                 const kiln_word *seed, kiln_err *err);
kiln_merkle_proof kiln_sparse_tree_open(const kiln_sparse_tree *tree, uint32_t index);
void kiln_sparse_tree_release(kiln_sparse_tree *tree);

/* For qsort() and bsearch(), on node indices or on structs that begin with one. */
int kiln_compare_indices(const void *a, const void *b);
