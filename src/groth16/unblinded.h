/* For tests only. No command may include this header. */
#pragma once

#include "groth16/backend.h"

/* As kiln_prove(), but gives the proofs with r = s = 0, which another prover can reproduce byte for
 * byte. They are not zero-knowledge. */
[[nodiscard]] kiln_status kiln_prove_unblinded(kiln_backend *be, uint8_t *proofs, kiln_key *key,
                                               const kiln_batch *batch, kiln_err *err);
