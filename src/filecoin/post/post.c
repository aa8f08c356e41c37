/* WindowPoSt and WinningPoSt as kinds of request. */
#include "filecoin/kind.h"
#include "filecoin/post/bad_sectors.h"
#include "filecoin/post/circuit.h"
#include "filecoin/post/decode.h"
#include "filecoin/post/fixture.h"

#include <stdio.h>

/* The entries before the padding. */
static size_t count_entries(const kiln_statement *statement)
{
    size_t n = kiln_post_max_entries(statement->type.circuit), size = statement->data_bytes / n;
    const uint8_t *last = statement->data + (n - 1) * size;
    while (n > 1 && memcmp(statement->data + (n - 2) * size, last, size) == 0) n--;
    return n;
}

static kiln_status check(const kiln_statement *statement, const kiln_circuit *circuit,
                         kiln_err *err)
{
    kiln_bad_sectors bad;
    kiln_bad_sectors_start(&bad, count_entries(statement), err);
    KILN_TRY(kiln_bad_sectors_find(&bad, statement->type.circuit, circuit, statement->data));
    return kiln_bad_sectors_finish(&bad);
}

static void name_copy(char *out, size_t size, const kiln_statement *statement, uint32_t, uint32_t,
                      uint32_t copy)
{
    bool is_entry = kiln_post_entry_copies(statement->type.circuit) == 1;
    snprintf(out, size, "%s %u", is_entry ? "entry" : "challenge", copy);
}

static const char *name_input(uint32_t, uint32_t input)
{
    return input == 0 ? "comm_r" : "a challenged leaf";
}

static kiln_status make_fixture(kiln_fixture *out, const kiln_proof_type *type, uint64_t seed,
                                kiln_err *err)
{
    return kiln_post_fixture_make(out, type, seed, 0, 0, err);
}

const kiln_kind_ops kiln_post_ops = {
    .decode = kiln_post_decode,
    .compile = kiln_post_compile,
    .check = check,
    .name_copy = name_copy,
    .name_input = name_input,
    .make_fixture = make_fixture,
};
