#include "filecoin/post/bad_sectors.h"

#include "base/parallel.h"
#include "filecoin/post/circuit.h"
#include "r1cs/witness.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#define TASK_ENTRIES 4
#define MAX_NAME_BYTES (sizeof ", 18446744073709551615")
#define MAX_CAUSE_BYTES 1024

static_assert(sizeof(kiln_err) >= KILN_POST_MAX_ENTRIES * MAX_NAME_BYTES + MAX_CAUSE_BYTES,
              "a message has room for every sector");

void kiln_bad_sectors_start(kiln_bad_sectors *bad, size_t n_entries, kiln_err *err)
{
    assert(n_entries <= KILN_POST_MAX_ENTRIES);
    bad->n_entries = n_entries;
    bad->first = kiln_first_error_into(err);
    memset(bad->entries, 0, n_entries * sizeof *bad->entries);
}

void kiln_bad_sectors_note(kiln_bad_sectors *bad, size_t entry, const uint64_t *number,
                           const kiln_err *cause)
{
    bad->entries[entry].is_bad = true;
    bad->entries[entry].has_number = number != nullptr;
    if (number) bad->entries[entry].number = *number;
    kiln_first_error_report(&bad->first, entry, KILN_EINPUT, cause);
}

typedef struct {
    kiln_bad_sectors *bad;
    const kiln_circuit *circuit;
    const uint8_t *data;
    size_t entry_copies, entry_bytes;
    _Atomic bool out_of_memory;
} search;

/* `faults` has a label or null for each of the entry's copies. */
static void note_fault(search *s, size_t entry, const char *const *faults)
{
    size_t copy = 0;
    while (copy < s->entry_copies && !faults[copy]) copy++;
    if (copy == s->entry_copies) return;
    kiln_err cause;
    kiln_err_set(&cause, "%s", faults[copy]);
    if (s->entry_copies > 1) kiln_err_set(&cause, "challenge %zu: %s", copy, faults[copy]);
    uint64_t number;
    const kiln_word *words = (const kiln_word *)(s->data + entry * s->entry_bytes);
    memcpy(&number, &words[KILN_POST_SECTOR_NUMBER], sizeof number);
    kiln_bad_sectors_note(s->bad, entry, &number, &cause);
}

/* Runs each stretch of entries that are not known to be bad. */
static void search_entries(void *context, size_t begin, size_t end)
{
    search *s = context;
    const char *faults[TASK_ENTRIES * KILN_POST_MAX_CHALLENGES];
    for (size_t first = begin, n; first < end; first += n + 1) {
        for (n = 0; first + n < end && !s->bad->entries[first + n].is_bad;) n++;
        if (n == 0) continue;
        if (!kiln_witness_check_copies(s->circuit, faults, s->data + first * s->entry_bytes,
                                       (uint32_t)(n * s->entry_copies))) {
            s->out_of_memory = true;
            return;
        }
        for (size_t i = 0; i < n; i++) note_fault(s, first + i, faults + i * s->entry_copies);
    }
}

kiln_status kiln_bad_sectors_find(kiln_bad_sectors *bad, const kiln_circuit_type *type,
                                  const kiln_circuit *circuit, const uint8_t *data)
{
    size_t copies = kiln_post_entry_copies(type);
    search s = {bad, circuit, data, copies, copies * circuit->segments[0].data_bytes, false};
    kiln_parallel_for(bad->n_entries, TASK_ENTRIES, search_entries, &s);
    if (!s.out_of_memory) return KILN_OK;
    return kiln_fail(bad->first.err, KILN_ENOMEM, "no memory to check the sectors");
}

kiln_status kiln_bad_sectors_finish(kiln_bad_sectors *bad)
{
    if (bad->first.status == KILN_OK) return KILN_OK;
    kiln_err *err = bad->first.err;
    size_t first = bad->first.index, n_bad = 0;
    if (bad->entries[first].has_number)
        kiln_err_set(err, "sector %" PRIu64 ": %s", bad->entries[first].number, err->message);
    else
        kiln_err_set(err, "entry %zu: %s", first, err->message);

    char list[KILN_POST_MAX_ENTRIES * MAX_NAME_BYTES], *end = list;
    for (size_t i = first; i < bad->n_entries; i++) {
        if (!bad->entries[i].is_bad) continue;
        bool numbered = bad->entries[i].has_number;
        end += snprintf(end, MAX_NAME_BYTES, "%s%s%" PRIu64, n_bad++ ? ", " : "",
                        numbered ? "" : "entry ", numbered ? bad->entries[i].number : i);
    }
    if (n_bad <= 1) return KILN_EINPUT;
    return kiln_fail(err, KILN_EINPUT, "%s; %zu of %zu sectors are bad: %s", err->message, n_bad,
                     bad->n_entries, list);
}
