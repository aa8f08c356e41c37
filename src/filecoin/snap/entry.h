/* One entry of a SnapDeals request's vanilla proofs: all that one partition opens. */
#pragma once

#include "filecoin/request.h"
#include "filecoin/snap/update.h"

/* About 600 kB, so not for the stack. */
typedef struct {
    kiln_word comm_c;
    kiln_word apex_leaves[KILN_UPDATE_MAX_APEX_LEAVES];
    kiln_merkle_proof paths[KILN_UPDATE_MAX_CHALLENGES][KILN_UPDATE_TREES];
} kiln_snap_entry;

/* KILN_EINPUT unless the bytes are exactly one entry of that shape, all of it in the field. */
[[nodiscard]] kiln_status kiln_snap_entry_read(kiln_snap_entry *out, kiln_bytes bytes,
                                               const kiln_update_shape *shape, kiln_err *err);

/* `out` has room for kiln_snap_entry_bytes(). */
void kiln_snap_entry_write(const kiln_snap_entry *entry, uint8_t *out,
                           const kiln_update_shape *shape);
size_t kiln_snap_entry_bytes(const kiln_update_shape *shape);

/* Checks what the circuit would not see, or could not explain: that the entry is about this update
 * and this partition, and agrees with itself. KILN_EINPUT names the partition and the challenge. */
[[nodiscard]] kiln_status kiln_snap_entry_check(const kiln_snap_entry *entry,
                                                const kiln_update *update, uint32_t partition,
                                                kiln_err *err);
