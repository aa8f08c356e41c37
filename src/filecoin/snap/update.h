/* The rules of a SnapDeals update that prover and verifier share: its geometry, its challenges, its
 * encoding and its public inputs.
 *
 * Node i of the new replica is node i of the old one plus rho times node i of the data. The high
 * bits of i decide rho, and the highest of them say which partition may challenge the node. */
#pragma once

#include "filecoin/merkle.h"

#define KILN_UPDATE_MAX_CHALLENGES 86 /* in a partition */
#define KILN_UPDATE_MAX_APEX_LEAVES 128
#define KILN_UPDATE_MAX_PARTITION_BITS 4
#define KILN_UPDATE_H_CHOICES 6

/* The Poseidon tag of the hashes that give challenges and rho. */
#define KILN_UPDATE_TAG (UINT64_C(1) << 40)

typedef struct {
    unsigned lg_nodes, lg_partitions, n_challenges;
    kiln_tree_shape data, replica;

    /* The top of a partition's subtree of tree D is its apex, which it hashes only once. */
    unsigned lg_apex_leaves, apex_height; /* the height is that of those leaves */

    /* A challenge takes this many bits of a digest, and then its partition's number. */
    unsigned n_drawn_bits, challenges_per_digest, n_digests;

    /* How many high bits decide rho. The circuit offers several counts; the network uses one. */
    unsigned h_choices[KILN_UPDATE_H_CHOICES], h_chosen;
} kiln_update_shape;

kiln_update_shape kiln_update_shape_of(const kiln_circuit_type *type);

static inline unsigned kiln_update_h(const kiln_update_shape *shape)
{
    return shape->h_choices[shape->h_chosen];
}

/* In the order of the public inputs. Each commits to one of the update's three trees. */
enum { KILN_UPDATE_OLD, KILN_UPDATE_DATA, KILN_UPDATE_NEW, KILN_UPDATE_TREES };
extern const char *const kiln_update_commitment_names[KILN_UPDATE_TREES];

typedef struct {
    kiln_update_shape shape;
    kiln_word commitments[KILN_UPDATE_TREES]; /* field elements */
} kiln_update;

static inline const kiln_tree_shape *kiln_update_tree_shape(const kiln_update_shape *shape,
                                                            unsigned tree)
{
    return tree == KILN_UPDATE_DATA ? &shape->data : &shape->replica;
}

/* The commitment to one of the trees, given its root. */
kiln_word kiln_update_commit(unsigned tree, const kiln_word *comm_c, const kiln_word *root);

/* A partition's public inputs: its number with a flag above it for the chosen h, then the
 * commitments. */
#define KILN_UPDATE_INPUTS (1 + KILN_UPDATE_TREES)
void kiln_update_inputs(const kiln_update *update, kiln_word out[KILN_UPDATE_INPUTS],
                        uint32_t partition);

/* The nodes that a partition opens. */
void kiln_update_challenges(const kiln_update *update, uint32_t out[KILN_UPDATE_MAX_CHALLENGES],
                            uint32_t partition);

/* The factor for the nodes whose high bits are `high`. It does not depend on comm_r_new. */
kiln_fr kiln_update_rho(const kiln_update *update, uint32_t high);
