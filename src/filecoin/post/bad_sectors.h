/* Collects the bad sectors of a request, so that one message names them all and the operator can
 * leave them all out of the next attempt. */
#pragma once

#include "base/first_error.h"
#include "filecoin/post/challenges.h"
#include "r1cs/circuit.h"

typedef struct {
    size_t n_entries;
    struct {
        bool is_bad, has_number; /* an entry may be too short to state its sector's number */
        uint64_t number;
    } entries[KILN_POST_MAX_ENTRIES];
    kiln_first_error first;
} kiln_bad_sectors;

/* The message will go to `err`. */
void kiln_bad_sectors_start(kiln_bad_sectors *bad, size_t n_entries, kiln_err *err);

/* Threads may note different entries at once. `number` may be null. */
void kiln_bad_sectors_note(kiln_bad_sectors *bad, size_t entry, const uint64_t *number,
                           const kiln_err *cause);

/* Runs the witness program on the entries that are not yet known to be bad, and notes those that
 * fail. `data` is the statement's. KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_bad_sectors_find(kiln_bad_sectors *bad,
                                                const kiln_circuit_type *type,
                                                const kiln_circuit *circuit, const uint8_t *data);

/* KILN_OK if none was noted. Otherwise KILN_EINPUT, with the first one's cause and then a list:
 * "sector 7: CAUSE; 3 of 2349 sectors are bad: 7, 8, 212". */
[[nodiscard]] kiln_status kiln_bad_sectors_finish(kiln_bad_sectors *bad);
