/* A submission on the wire: a SubmitProofRequest, alone or in a ProveRequest. */
#pragma once

#include "engine/engine.h"
#include "rpc/grpc.h"

/* Appends the message to `body`. False if there is no memory. */
[[nodiscard]] bool kiln_submission_pack(kiln_grpc_body *body, const kiln_submission *submission,
                                        bool in_prove_request);

/* Takes over `data`, which out->release() frees. After a failure it is already freed.
 *
 * The vanilla proofs stay where they arrived: they are stepped over, and never read or copied. So
 * the time that this takes does not depend on their size, and a 60 MB request needs 60 MB. */
[[nodiscard]] kiln_grpc_code kiln_submission_unpack(kiln_submission *out, uint8_t *data,
                                                    size_t size, bool in_prove_request,
                                                    kiln_err *err);

/* Whether the first bytes of a message show that it asks for HIGH or CRITICAL priority. */
bool kiln_submission_is_urgent(kiln_bytes head, bool in_prove_request);
