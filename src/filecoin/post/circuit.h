/* The circuit of WindowPoSt and WinningPoSt: one segment, with a copy for each circuit sector. */
#pragma once

#include "filecoin/merkle.h"
#include "r1cs/circuit.h"

/* A copy's data is 32-byte words: these, then for each challenge its leaf and its path. The program
 * does not read the sector's number, which is there for messages. */
enum {
    KILN_POST_SECTOR_NUMBER,
    KILN_POST_COMM_R,
    KILN_POST_COMM_C,
    KILN_POST_COMM_R_LAST,
    KILN_POST_HEAD_WORDS
};

/* Where a challenge's leaf lies. One past the last challenge gives the length of a copy's data. */
static inline size_t kiln_post_leaf_word(const kiln_tree_shape *tree, unsigned challenge)
{
    return KILN_POST_HEAD_WORDS + challenge * (1 + kiln_path_words(tree));
}

/* A copy's public inputs are comm_r, then the index of each challenged leaf. */
[[nodiscard]] kiln_status kiln_post_compile(kiln_circuit **out, const kiln_circuit_type *type,
                                            kiln_err *err);
