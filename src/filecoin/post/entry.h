/* One sector's vanilla proof, as an entry of a PoSt request. */
#pragma once

#include "filecoin/merkle.h"
#include "filecoin/post/challenges.h"
#include "filecoin/request.h"

typedef struct {
    uint64_t sector_number;
    kiln_word comm_r, comm_c, comm_r_last;
    kiln_merkle_proof proofs[KILN_POST_MAX_CHALLENGES];
} kiln_post_entry;

/* An entry starts with the sector's number and comm_r, and a verifier needs no more of it. */
#define KILN_POST_PUBLIC_BYTES (sizeof(uint64_t) + sizeof(kiln_word))
void kiln_post_entry_write_public(uint8_t out[KILN_POST_PUBLIC_BYTES], uint64_t sector_number,
                                  const kiln_word *comm_r);

/* Checks the entry's shape, and that its values are in the field. KILN_TO_VERIFY reads only the
 * public part. The sector's number is set whenever the entry is long enough to hold it.
 * KILN_EINPUT. */
[[nodiscard]] kiln_status kiln_post_entry_read(kiln_post_entry *out, kiln_bytes bytes,
                                               const kiln_circuit_type *type, kiln_purpose purpose,
                                               kiln_err *err);

size_t kiln_post_entry_bytes(const kiln_circuit_type *type);
void kiln_post_entry_write(const kiln_post_entry *entry, uint8_t *out,
                           const kiln_circuit_type *type);
