#include "filecoin/bincode.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Complains about the value that starts at `offset`, unless there has been a complaint. */
[[gnu::format(printf, 3, 4)]]
static void reject(kiln_bincode *r, size_t offset, const char *format, ...)
{
    if (r->status != KILN_OK) return;
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    r->status = kiln_fail(r->err, KILN_EINPUT, "at byte %zu: %s", offset, cause);
}

static void take(kiln_bincode *r, void *out, size_t size, const char *name)
{
    if (r->input.size - r->offset < size)
        reject(r, r->offset, "the entry is truncated: it ends at byte %zu, without %s",
               r->input.size, name);
    if (r->status != KILN_OK) {
        memset(out, 0, size);
        return;
    }
    memcpy(out, r->input.data + r->offset, size);
    r->offset += size;
}

uint64_t kiln_bincode_u64(kiln_bincode *r, const char *name)
{
    uint64_t n;
    take(r, &n, sizeof n, name);
    return n;
}

kiln_word kiln_bincode_field(kiln_bincode *r, const char *name)
{
    kiln_word word;
    take(r, &word, sizeof word, name);
    if (kiln_word_in_field(&word)) return word;
    reject(r, r->offset - sizeof word, "%s is outside the field", name);
    return (kiln_word){};
}

void kiln_bincode_count(kiln_bincode *r, size_t n, const char *noun)
{
    size_t offset = r->offset;
    uint64_t count = kiln_bincode_u64(r, "a list's count");
    if (count != n)
        reject(r, offset, "the count of %s is %" PRIu64 ", but the proof type calls for %zu", noun,
               count, n);
}

void kiln_bincode_fields(kiln_bincode *r, kiln_word *out, size_t n, const char *noun)
{
    kiln_bincode_count(r, n, noun);
    for (size_t i = 0; i < n; i++) out[i] = kiln_bincode_field(r, "a tree node");
}

/* A proof with one tier states its root and leaf before the path, and any other after it. */
static bool ends_come_first(const kiln_tree_shape *shape)
{
    return shape->n_tiers == 1;
}

static void read_ends(kiln_bincode *r, kiln_merkle_proof *out)
{
    out->root = kiln_bincode_field(r, "a Merkle root");
    out->leaf = kiln_bincode_field(r, "a Merkle leaf");
}

static void read_tiers(kiln_bincode *r, kiln_merkle_proof *out, const kiln_tree_shape *shape)
{
    kiln_word *siblings = out->siblings;
    const uint8_t *arity = shape->arity;
    uint32_t n_leaves_below = 1;
    out->index = 0;
    for (unsigned tier = 0; tier < shape->n_tiers; tier++) {
        kiln_bincode_count(r, shape->tier_levels[tier], "path levels");
        for (unsigned i = 0; i < shape->tier_levels[tier]; i++, arity++) {
            kiln_bincode_fields(r, siblings, *arity - 1U, "siblings");
            siblings += *arity - 1;
            uint64_t position = kiln_bincode_u64(r, "a position in a path");
            if (position >= *arity)
                reject(r, r->offset - sizeof position,
                       "a position is %" PRIu64 ", but its level has only %u nodes", position,
                       *arity);
            else
                out->index += (uint32_t)position * n_leaves_below;
            n_leaves_below *= *arity;
        }
    }
}

void kiln_bincode_merkle_proof(kiln_bincode *r, kiln_merkle_proof *out,
                               const kiln_tree_shape *shape)
{
    uint32_t tag;
    size_t offset = r->offset;
    take(r, &tag, sizeof tag, "a Merkle proof");
    if (tag != shape->n_tiers - 1)
        reject(r, offset, "a Merkle proof has the tag %u, but this sector size calls for %u", tag,
               shape->n_tiers - 1);
    if (ends_come_first(shape)) read_ends(r, out);
    read_tiers(r, out, shape);
    if (!ends_come_first(shape)) read_ends(r, out);
}

kiln_status kiln_bincode_finish(kiln_bincode *r)
{
    if (r->offset < r->input.size)
        reject(r, r->offset, "the entry has trailing bytes: it goes on to byte %zu", r->input.size);
    return r->status;
}

uint8_t *kiln_bincode_put_u64(uint8_t *out, uint64_t n)
{
    return mempcpy(out, &n, sizeof n);
}

uint8_t *kiln_bincode_put_word(uint8_t *out, const kiln_word *word)
{
    return mempcpy(out, word, sizeof *word);
}

uint8_t *kiln_bincode_put_words(uint8_t *out, const kiln_word *words, size_t n)
{
    return mempcpy(kiln_bincode_put_u64(out, n), words, n * sizeof *words);
}

static uint8_t *put_ends(uint8_t *out, const kiln_merkle_proof *proof)
{
    return kiln_bincode_put_word(kiln_bincode_put_word(out, &proof->root), &proof->leaf);
}

uint8_t *kiln_bincode_put_merkle_proof(uint8_t *out, const kiln_merkle_proof *proof,
                                       const kiln_tree_shape *shape)
{
    const kiln_word *siblings = proof->siblings;
    const uint8_t *arity = shape->arity;
    uint32_t index = proof->index, tag = shape->n_tiers - 1;
    out = mempcpy(out, &tag, sizeof tag);
    if (ends_come_first(shape)) out = put_ends(out, proof);
    for (unsigned tier = 0; tier < shape->n_tiers; tier++) {
        out = kiln_bincode_put_u64(out, shape->tier_levels[tier]);
        for (unsigned i = 0; i < shape->tier_levels[tier]; i++, arity++) {
            out = kiln_bincode_put_words(out, siblings, *arity - 1U);
            out = kiln_bincode_put_u64(out, index % *arity);
            siblings += *arity - 1;
            index /= *arity;
        }
    }
    return ends_come_first(shape) ? out : put_ends(out, proof);
}

size_t kiln_bincode_merkle_proof_bytes(const kiln_tree_shape *shape)
{
    return sizeof(uint32_t) + (shape->n_tiers + 2 * shape->n_levels) * sizeof(uint64_t) +
           (2 + shape->n_siblings) * sizeof(kiln_word);
}
