/* The output of sealing's first commit phase: a seal, and what it opens for each challenge. */
#pragma once

#include "filecoin/merkle.h"
#include "filecoin/porep/seal.h"
#include "filecoin/request.h"

#define KILN_LABEL_INPUTS 37

/* A node's label in every layer. Their hash is its leaf of tree C. */
typedef struct {
    uint64_t index;
    kiln_word labels[KILN_SEAL_MAX_LAYERS];
    kiln_merkle_proof proof;
} kiln_column;

/* What is hashed, after the replica id, into one label. */
typedef struct {
    uint64_t layer; /* from 1 */
    uint64_t node;
    kiln_word inputs[KILN_LABEL_INPUTS];
} kiln_labeling;

/* Which parent's label, of which layer, is a label's input `i`. Layers count from 0. The parents
 * repeat until there are enough, and the first layer has only its DRG parents. */
typedef struct {
    unsigned parent, layer;
} kiln_label_source;

static inline kiln_label_source kiln_label_source_of(unsigned layer, unsigned i)
{
    unsigned parent = i % (layer == 0 ? KILN_POREP_DRG_PARENTS : KILN_POREP_PARENTS);
    return (kiln_label_source){parent, parent < KILN_POREP_DRG_PARENTS ? layer : layer - 1};
}

typedef struct {
    kiln_merkle_proof data, replica; /* in trees D and R */
    kiln_column column, parents[KILN_POREP_PARENTS];
    kiln_labeling labelings[KILN_SEAL_MAX_LAYERS];
    kiln_labeling encoding; /* the last labeling again */
} kiln_opening;

typedef struct {
    uint64_t sector_number; /* the envelope's */
    kiln_seal seal;
    kiln_opening *openings; /* [partition * n_challenges + challenge]; the owner frees them */
} kiln_c1;

/* Reads the JSON envelope and the document inside it. Checks counts, and that values are in the
 * field. KILN_TO_VERIFY leaves out the openings. The caller frees them even after a failure.
 * KILN_EINPUT, also for a non-interactive type; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_c1_read(kiln_c1 *out, kiln_bytes envelope, kiln_purpose purpose,
                                       kiln_err *err);

/* Writes the envelope, as Curio does for an ordinary sector. The caller frees *out. KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_c1_write(const kiln_c1 *c1, uint8_t **out, size_t *size,
                                        kiln_err *err);

/* Checks that the openings are of the challenged nodes, and that the values which they repeat
 * agree. Paths and labels are left to the witness program. KILN_EINPUT. */
[[nodiscard]] kiln_status kiln_c1_check(const kiln_c1 *c1, const kiln_challenges *challenges,
                                        kiln_err *err);

/* Makes the C1 output of a sector that was never sealed. The caller frees the openings even after
 * a failure. KILN_EINPUT for a type whose challenges depend on comm_r; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_c1_invent(kiln_c1 *out, const kiln_proof_type *type,
                                         uint64_t miner_id, uint64_t sector_number, uint64_t seed,
                                         kiln_err *err);
