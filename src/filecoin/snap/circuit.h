/* The SnapDeals circuit for one partition. Its segments are, in order: the head, which takes the
 * public inputs; one for each level of the apex, with a copy for each node; the draw, which ties
 * the apex to comm_d_new and derives the challenges; and one with a copy for each challenge. */
#pragma once

#include "filecoin/snap/update.h"
#include "r1cs/circuit.h"

static inline uint32_t kiln_snap_challenge_segment(const kiln_update_shape *shape)
{
    return shape->lg_apex_leaves + 2;
}

/* The witness programs' data is a list of 32-byte words, each a canonical little-endian field
 * element: a head, which starts with the public inputs, then a block for each challenge. This says
 * at which words things lie in each. A path is its siblings, leaf first and left to right. */
typedef struct {
    size_t comm_c, old_root, new_root, apex_leaves;
    size_t apex_path; /* from the apex's root to comm_d_new */
    size_t head_words;

    size_t leaf[KILN_UPDATE_TREES];
    size_t path[KILN_UPDATE_TREES];
    unsigned path_words[KILN_UPDATE_TREES]; /* the data's path ends at the apex */
    size_t block_words;
} kiln_snap_layout;

kiln_snap_layout kiln_snap_layout_of(const kiln_update_shape *shape);

/* The program's checks are labelled as clauses for a message, such as "the old replica's path does
 * not lead to the root in comm_r_old". */
[[nodiscard]] kiln_status kiln_snap_compile(kiln_circuit **out, const kiln_circuit_type *type,
                                            kiln_err *err);
