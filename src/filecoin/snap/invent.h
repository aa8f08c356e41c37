/* An update of a sector that nobody sealed.
 *
 * Its challenges depend on comm_r_new, so every leaf of all three trees must exist before any is
 * chosen. The data and the old replica repeat a short period within each range of nodes that share
 * a value of rho. So the new replica does too, and the trees take little hashing. */
#pragma once

#include "filecoin/fixture_trees.h"
#include "filecoin/snap/entry.h"

typedef struct {
    kiln_update update;
    kiln_word comm_c;
    kiln_periodic_tree trees[KILN_UPDATE_TREES];
} kiln_snap_sector;

/* The same type and seed give the same sector. The caller releases *out even after a failure.
 * KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_snap_sector_invent(kiln_snap_sector *out,
                                                  const kiln_circuit_type *type, uint64_t seed,
                                                  kiln_err *err);
void kiln_snap_sector_release(kiln_snap_sector *sector);

void kiln_snap_sector_open(const kiln_snap_sector *sector, kiln_snap_entry *out,
                           uint32_t partition);
