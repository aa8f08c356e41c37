/* Reads and writes the bincode of PoSt and SnapDeals vanilla proofs: little-endian integers of
 * fixed width, and a 64-bit count before each list.
 *
 * A reader remembers the first thing that was not as expected, with its offset. From then on every
 * call gives zeroes, so a caller asks for what it wants and checks once, at the end. The caller
 * knows every count in advance, so no count in the input decides a loop or an allocation. */
#pragma once

#include "filecoin/merkle.h"
#include "filecoin/request.h"

typedef struct {
    kiln_bytes input;
    size_t offset;
    kiln_status status; /* KILN_OK, or KILN_EINPUT with the cause in *err */
    kiln_err *err;
} kiln_bincode;

static inline kiln_bincode kiln_bincode_open(kiln_bytes input, kiln_err *err)
{
    return (kiln_bincode){input, 0, KILN_OK, err};
}

/* `name` is what a message calls the value, such as "comm_r". */
uint64_t kiln_bincode_u64(kiln_bincode *r, const char *name);
kiln_word kiln_bincode_field(kiln_bincode *r, const char *name);

/* Reads a list's count, which must be `n`. `noun` is what the items are, in the plural. */
void kiln_bincode_count(kiln_bincode *r, size_t n, const char *noun);

/* A counted list of exactly `n` field elements. */
void kiln_bincode_fields(kiln_bincode *r, kiln_word *out, size_t n, const char *noun);

/* Checks the proof's shape, and that its nodes are in the field. Hashes nothing. */
void kiln_bincode_merkle_proof(kiln_bincode *r, kiln_merkle_proof *out,
                               const kiln_tree_shape *shape);

/* KILN_EINPUT if anything has been amiss, or if bytes are left over. */
[[nodiscard]] kiln_status kiln_bincode_finish(kiln_bincode *r);

/* Each writer returns the end of what it wrote. The caller has made room. */
uint8_t *kiln_bincode_put_u64(uint8_t *out, uint64_t n);
uint8_t *kiln_bincode_put_word(uint8_t *out, const kiln_word *word);
uint8_t *kiln_bincode_put_words(uint8_t *out, const kiln_word *words, size_t n); /* counted */
uint8_t *kiln_bincode_put_merkle_proof(uint8_t *out, const kiln_merkle_proof *proof,
                                       const kiln_tree_shape *shape);
size_t kiln_bincode_merkle_proof_bytes(const kiln_tree_shape *shape);
