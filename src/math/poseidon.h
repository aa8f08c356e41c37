/* Filecoin's Poseidon hash. */
#pragma once

#include "math/field.h"

/* Hashes `arity` elements: 2, 4, 8 or 11. Threads may call it at once. */
kiln_fr kiln_poseidon(const kiln_fr *inputs, unsigned arity);

/* A tag keeps the hashes of one purpose apart from all others. kiln_poseidon() has this one. */
#define KILN_POSEIDON_TREE_TAG(arity) ((UINT64_C(1) << (arity)) - 1)
kiln_fr kiln_poseidon_tagged(const kiln_fr *inputs, unsigned arity, uint64_t tag);

#define KILN_POSEIDON_MAX_WIDTH 12
#define KILN_POSEIDON_MAX_ROUNDS 65
#define KILN_POSEIDON_EDGE_ROUNDS 4 /* full rounds before the partial ones, and again after */
#define KILN_POSEIDON_OUTPUT 1      /* the element of the final state that is the hash */

/* A round raises elements to the fifth power, adds `keys` to them, and multiplies the state by a
 * matrix. A full round raises every element, a partial round only element 0. */
typedef struct {
    kiln_fr keys[KILN_POSEIDON_MAX_WIDTH];

    /* A full round's matrix, by rows; null in a partial round. */
    const kiln_fr (*matrix)[KILN_POSEIDON_MAX_WIDTH];

    /* A partial round's matrix is the identity but for its first row and first column. */
    kiln_fr row[KILN_POSEIDON_MAX_WIDTH], column[KILN_POSEIDON_MAX_WIDTH];
} kiln_poseidon_round;

/* The permutation in the optimised form of the Poseidon paper's appendix B. The first state is
 * `start`, with the tag added to element 0 and input i added to element i + 1. */
typedef struct {
    unsigned width; /* arity + 1 */
    unsigned n_rounds;
    kiln_fr start[KILN_POSEIDON_MAX_WIDTH];
    kiln_poseidon_round rounds[KILN_POSEIDON_MAX_ROUNDS];
} kiln_poseidon_constants;

/* Derived on first use, and kept for the life of the process. Threads may call it at once. */
const kiln_poseidon_constants *kiln_poseidon_constants_of(unsigned arity);

static inline kiln_fr kiln_poseidon_sbox(kiln_fr x, kiln_fr key)
{
    kiln_fr square = kiln_fr_mul(x, x);
    return kiln_fr_add(kiln_fr_mul(kiln_fr_mul(square, square), x), key);
}
