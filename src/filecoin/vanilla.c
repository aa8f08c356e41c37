#include "filecoin/vanilla.h"

#include "base/memory.h"
#include "base/util.h"
#include "filecoin/json.h"

#include <openssl/evp.h>
#include <stdlib.h>

#define MAX_ENTRIES 65536 /* far more than any circuit takes */
#define HEAD_BYTES 48     /* by which every entry has stated a 64-bit count */

static kiln_status no_memory(kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory for the vanilla proofs");
}

static kiln_status allocate(kiln_vanilla *out, size_t n_entries, size_t n_bytes, kiln_err *err)
{
    out->n_entries = n_entries;
    out->entries = calloc(n_entries + 1, sizeof *out->entries);
    out->bytes = kiln_alloc_mapped(n_bytes);
    return out->entries && out->bytes ? KILN_OK : no_memory(err);
}

static kiln_status read_array(kiln_vanilla *out, kiln_json array, size_t file_bytes, kiln_err *err)
{
    size_t n = kiln_json_length(array);
    if (n > MAX_ENTRIES) kiln_json_reject(array, "has too many entries: %zu", n);
    KILN_TRY(kiln_json_status(array, err));
    KILN_TRY(allocate(out, n, file_bytes, err));
    kiln_json *items = calloc(n + 1, sizeof *items);
    if (!items) return no_memory(err);
    kiln_json_items(array, items, n, "entries");
    uint8_t *end = out->bytes;
    for (size_t i = 0; i < n; i++) {
        out->entries[i] = (kiln_bytes){end, kiln_json_base64(items[i], end)};
        end += out->entries[i].size;
    }
    free(items);
    return kiln_json_status(array, err);
}

/* A count has zero bytes in it, and JSON has none. */
static bool is_raw(kiln_bytes file)
{
    return file.size > 0 && memchr(file.data, 0, kiln_min(file.size, HEAD_BYTES));
}

kiln_status kiln_vanilla_read(kiln_vanilla *out, kiln_bytes file, kiln_err *err)
{
    *out = (kiln_vanilla){};
    if (is_raw(file)) {
        KILN_TRY(allocate(out, 1, file.size, err));
        out->entries[0] = (kiln_bytes){memcpy(out->bytes, file.data, file.size), file.size};
        return KILN_OK;
    }
    kiln_json array;
    kiln_status st =
        kiln_json_parse(&array, "the list of vanilla proofs", file.data, file.size, err);
    if (st == KILN_OK) st = read_array(out, array, file.size, err);
    kiln_json_free(array.document);
    return st;
}

void kiln_vanilla_release(kiln_vanilla *vanilla)
{
    free(vanilla->entries);
    free(vanilla->bytes);
    *vanilla = (kiln_vanilla){};
}

static kiln_status write_file(kiln_fixture *out, kiln_err *err)
{
    const kiln_request *request = &out->request;
    size_t room = sizeof "[]\n";
    for (size_t i = 0; i < request->n_vanilla_proofs; i++)
        room += kiln_div_up(request->vanilla_proofs[i].size, 3) * 4 + sizeof ",\"\"";
    out->file = malloc(room);
    if (!out->file) return no_memory(err);

    char *end = stpcpy((char *)out->file, "[");
    for (size_t i = 0; i < request->n_vanilla_proofs; i++) {
        kiln_bytes entry = request->vanilla_proofs[i];
        end = stpcpy(end, i == 0 ? "\"" : ",\"");
        end += EVP_EncodeBlock((uint8_t *)end, entry.data, (int)entry.size);
        end = stpcpy(end, "\"");
    }
    out->file_bytes = (size_t)(stpcpy(end, "]\n") - (char *)out->file);
    return KILN_OK;
}

static kiln_bytes keep(uint8_t **end, kiln_bytes from)
{
    kiln_bytes copy = {*end, from.size};
    if (from.size > 0) *end = mempcpy(*end, from.data, from.size);
    return copy;
}

kiln_status kiln_vanilla_fixture(kiln_fixture *out, const kiln_request *request, kiln_err *err)
{
    kiln_request *copy = &out->request;
    *copy = *request;
    kiln_bytes *fields[] = {&copy->randomness, &copy->comm_r_old, &copy->comm_r_new,
                            &copy->comm_d_new};
    size_t n = request->n_vanilla_proofs, size = n * sizeof(kiln_bytes);
    for (size_t i = 0; i < KILN_COUNT(fields); i++) size += fields[i]->size;
    for (size_t i = 0; i < n; i++) size += request->vanilla_proofs[i].size;
    kiln_bytes *entries = out->storage = kiln_alloc_mapped(size);
    if (!entries) return no_memory(err);

    uint8_t *end = (uint8_t *)(entries + n);
    for (size_t i = 0; i < KILN_COUNT(fields); i++) *fields[i] = keep(&end, *fields[i]);
    for (size_t i = 0; i < n; i++) entries[i] = keep(&end, request->vanilla_proofs[i]);
    copy->vanilla_proofs = entries;
    return write_file(out, err);
}
