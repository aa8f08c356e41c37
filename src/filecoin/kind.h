/* What each kind of proof provides. A kind is a folder that defines one of these, and a row of the
 * table in request.c. */
#pragma once

#include "filecoin/request.h"

typedef struct {
    /* Fills a zeroed statement, as kiln_statement_decode() says. The caller frees its arrays even
     * after a failure. */
    kiln_status (*decode)(kiln_statement *out, const kiln_request *request, kiln_purpose purpose,
                          kiln_err *err);

    kiln_status (*compile)(kiln_circuit **out, const kiln_circuit_type *type, kiln_err *err);

    /* As kiln_statement_check(), for a kind of one partition that has a better way than to compute
     * its witness, and a fuller message. May be null. */
    kiln_status (*check)(const kiln_statement *statement, const kiln_circuit *circuit,
                         kiln_err *err);

    /* Words for messages. `name_copy` says which part of the request a copy of a segment checks,
     * as in "partition 3, challenge 7". `name_input` says what one of a copy's public inputs is. */
    void (*name_copy)(char *out, size_t size, const kiln_statement *statement, uint32_t partition,
                      uint32_t segment, uint32_t copy);
    const char *(*name_input)(uint32_t segment, uint32_t input);

    /* Fills a zeroed fixture, as kiln_fixture_make() says. */
    kiln_status (*make_fixture)(kiln_fixture *out, const kiln_proof_type *type, uint64_t seed,
                                kiln_err *err);
} kiln_kind_ops;

extern const kiln_kind_ops kiln_porep_ops, kiln_snap_ops, kiln_post_ops;
