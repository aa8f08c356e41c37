/* Groth16 proofs from a back end's sums. */
#pragma once

#include "groth16/backend.h"

/* Proves a batch, re-randomises each proof with fresh secrets, and verifies it against
 * batch->inputs. Writes KILN_PROOF_BYTES for each partition, and only if all of them verify:
 * KILN_EPROOF otherwise. `times` and `progress` may be null. */
[[nodiscard]] kiln_status kiln_prove(kiln_backend *be, uint8_t *proofs, kiln_stage_times *times,
                                     kiln_key *key, const kiln_batch *batch,
                                     const kiln_progress *progress, kiln_err *err);

/* All of kiln_prove() that follows the back end's `sum`, for a caller that keeps the back end busy
 * meanwhile. Threads may call it at once. The sums reveal the witness, so the caller wipes them. */
[[nodiscard]] kiln_status kiln_prove_finish(uint8_t *proofs, const kiln_sums *sums,
                                            const kiln_params *params, const kiln_batch *batch,
                                            kiln_err *err);
