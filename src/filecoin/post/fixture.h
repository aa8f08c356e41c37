/* PoSt requests about sectors that nobody sealed. */
#pragma once

#include "filecoin/request.h"

/* As kiln_fixture_make(), for a partition of `n_sectors`, or with 0 a full one. All fixtures have
 * the same randomness, so one set of flags serves several files.
 * KILN_EINPUT if the circuit has no room for that many. */
[[nodiscard]] kiln_status kiln_post_fixture_make(kiln_fixture *out, const kiln_proof_type *type,
                                                 uint64_t seed, uint32_t n_sectors,
                                                 uint32_t partition_index, kiln_err *err);
