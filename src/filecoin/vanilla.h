/* The file that holds a PoSt or SnapDeals request's vanilla proofs, as cuzk-bench's --vanilla reads
 * it: a JSON array of base64 strings, or one raw entry. */
#pragma once

#include "filecoin/request.h"

/* A zeroed list may be released. */
typedef struct {
    kiln_bytes *entries;
    size_t n_entries;
    uint8_t *bytes; /* what the entries point into */
} kiln_vanilla;

/* `file` is not kept, and the entries are not examined. The caller releases *out even after a
 * failure. KILN_EINPUT; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_vanilla_read(kiln_vanilla *out, kiln_bytes file, kiln_err *err);
void kiln_vanilla_release(kiln_vanilla *vanilla);

/* Fills a zeroed fixture with a copy of `request`, down to its entries, randomness and commitments,
 * and with the file of those entries. KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_vanilla_fixture(kiln_fixture *out, const kiln_request *request,
                                               kiln_err *err);
