/* The PoRep circuit for one partition: a prologue, then one copy of a template per challenge. */
#pragma once

#include "r1cs/circuit.h"

/* What fixes the circuit. */
typedef struct {
    unsigned lg_nodes;     /* also the depth of tree D */
    unsigned n_layers;     /* 2 or 11 */
    unsigned n_challenges; /* in a partition */
} kiln_porep_shape;

#define KILN_POREP_DRG_PARENTS 6
#define KILN_POREP_PARENTS 14 /* DRG parents, then expander parents */

/* Trees C and R have arity 8, under a top level of arity 2 at 64 GiB. */
static inline unsigned kiln_porep_levels(const kiln_porep_shape *s)
{
    return (s->lg_nodes + 2) / 3;
}

static inline unsigned kiln_porep_level_arity(const kiln_porep_shape *s, unsigned level)
{
    return level < s->lg_nodes / 3 ? 8 : 1U << (s->lg_nodes % 3);
}

/* The witness programs' data is a list of 32-byte words, each a canonical little-endian field
 * element. A partition has these, then a block for each challenge. */
enum {
    KILN_POREP_REPLICA_ID,
    KILN_POREP_COMM_D,
    KILN_POREP_COMM_R,
    KILN_POREP_COMM_R_LAST,
    KILN_POREP_COMM_C,
    KILN_POREP_HEAD_WORDS
};

/* Where things lie in a challenge's block, in words. A path is its leaf's index, then the siblings
 * of each level from the leaf up, left to right. */
typedef struct {
    size_t node;      /* the challenged node's index, as it is hashed into the labels */
    size_t data_leaf; /* its leaf of tree D */
    size_t d_path;
    size_t c_path; /* of the challenged node, whose column the circuit computes */
    size_t r_path;
    size_t parent_column[KILN_POREP_PARENTS]; /* a label for each layer */
    size_t parent_path[KILN_POREP_PARENTS];   /* in tree C */
    size_t n_words;
} kiln_porep_block;

static inline kiln_porep_block kiln_porep_block_of(const kiln_porep_shape *s)
{
    size_t path = 1;
    for (unsigned level = 0; level < kiln_porep_levels(s); level++)
        path += kiln_porep_level_arity(s, level) - 1;
    kiln_porep_block b = {.node = 0, .data_leaf = 1, .d_path = 2};
    b.c_path = b.d_path + 1 + s->lg_nodes;
    b.r_path = b.c_path + path;
    b.n_words = b.r_path + path;
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++) {
        b.parent_column[i] = b.n_words;
        b.parent_path[i] = b.n_words + s->n_layers;
        b.n_words += s->n_layers + path;
    }
    return b;
}

/* Segment 0 is the prologue, and copy k of segment 1 is challenge k. The program's checks are
 * labelled as clauses for a message, such as "the tree C path of DRG parent 3 does not lead to
 * comm_c". */
[[nodiscard]] kiln_status kiln_porep_compile(kiln_circuit **out, const kiln_porep_shape *shape,
                                             kiln_err *err);
