#include "filecoin/post/decode.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "filecoin/post/bad_sectors.h"
#include "filecoin/post/circuit.h"
#include "filecoin/post/entry.h"

#include <stdlib.h>

#define TASK_COPIES 64

typedef struct {
    const kiln_request *request;
    kiln_purpose purpose;
    kiln_statement *statement;
    const kiln_circuit_type *type;
    kiln_post_draw draw;
    kiln_tree_shape tree;
    size_t copy_inputs, copy_words;
    kiln_bad_sectors bad;
} decoder;

static kiln_status read_draw(kiln_post_draw *out, const kiln_request *request, kiln_err *err)
{
    KILN_TRY(kiln_proof_type_find(&out->type, request->kind, request->registered_proof, err));
    out->partition_index = request->partition_index;
    if (request->randomness.size != sizeof out->randomness)
        return kiln_fail(err, KILN_EINPUT, "the randomness has %zu bytes, not %zu",
                         request->randomness.size, sizeof out->randomness);
    memcpy(&out->randomness, request->randomness.data, sizeof out->randomness);
    if (!kiln_word_in_field(&out->randomness))
        return kiln_fail(err, KILN_EINPUT,
                         "the randomness is outside the field: the top two bits of its last byte "
                         "should have been cleared");
    return KILN_OK;
}

static kiln_status check_count(const kiln_circuit_type *type, size_t n_entries, kiln_err *err)
{
    if (n_entries == 0)
        return kiln_fail(err, KILN_EINPUT, "the list of vanilla proofs is empty: it has no sector");
    if (n_entries > kiln_post_max_entries(type))
        return kiln_fail(err, KILN_EINPUT, "too many sectors: %zu, but %s has room for %u",
                         n_entries, type->id, kiln_post_max_entries(type));
    return KILN_OK;
}

static kiln_status check_proofs(const decoder *d, const kiln_post_entry *entry,
                                const uint32_t *challenges, kiln_err *err)
{
    const char *source = kiln_post_is_positional(&d->draw.type)
                             ? "the randomness, proof type, partition and position"
                             : "the randomness and proof type";
    for (unsigned i = 0; i < kiln_post_entry_challenges(d->type); i++) {
        const kiln_merkle_proof *proof = &entry->proofs[i];
        if (proof->index != challenges[i])
            return kiln_fail(err, KILN_EINPUT,
                             "challenge %u: the path opens node %u, but %s call for node %u", i,
                             proof->index, source, challenges[i]);
        if (!kiln_word_equal(&proof->root, &entry->comm_r_last))
            return kiln_fail(err, KILN_EINPUT,
                             "challenge %u: the path states a root that differs from comm_r_last",
                             i);
    }
    return KILN_OK;
}

static void put_inputs(const decoder *d, size_t copy, const kiln_post_entry *entry,
                       const uint32_t *challenges)
{
    kiln_fr *inputs = d->statement->inputs + copy * d->copy_inputs;
    inputs[0] = kiln_word_to_fr(&entry->comm_r);
    for (unsigned i = 0; i < d->type->n_challenges; i++)
        inputs[1 + i] = kiln_fr_from_u64(challenges[i]);
}

static kiln_word *words_of(const decoder *d, size_t copy)
{
    return (kiln_word *)d->statement->data + copy * d->copy_words;
}

static void put_data(const decoder *d, size_t copy, const kiln_post_entry *entry,
                     const kiln_merkle_proof *proofs)
{
    kiln_word *words = words_of(d, copy);
    words[KILN_POST_SECTOR_NUMBER] = kiln_word_from_u64(entry->sector_number);
    words[KILN_POST_COMM_R] = entry->comm_r;
    words[KILN_POST_COMM_C] = entry->comm_c;
    words[KILN_POST_COMM_R_LAST] = entry->comm_r_last;
    for (unsigned i = 0; i < d->type->n_challenges; i++) {
        kiln_word *leaf = words + kiln_post_leaf_word(&d->tree, i);
        *leaf = proofs[i].leaf;
        kiln_path_put(leaf + 1, &proofs[i], &d->tree);
    }
}

static kiln_status decode_entry(const decoder *d, kiln_post_entry *entry, size_t position,
                                kiln_err *err)
{
    bool has_proofs = d->purpose == KILN_TO_PROVE;
    KILN_TRY(kiln_post_entry_read(entry, d->request->vanilla_proofs[position], d->type, d->purpose,
                                  err));
    uint32_t challenges[KILN_POST_MAX_CHALLENGES];
    kiln_post_challenges(&d->draw, challenges, entry->sector_number, position);
    if (has_proofs) KILN_TRY(check_proofs(d, entry, challenges, err));

    size_t n_copies = kiln_post_entry_copies(d->type);
    for (size_t i = 0; i < n_copies; i++) {
        size_t copy = position * n_copies + i, first = i * d->type->n_challenges;
        put_inputs(d, copy, entry, challenges + first);
        if (has_proofs) put_data(d, copy, entry, entry->proofs + first);
    }
    return KILN_OK;
}

static void decode_entries(void *context, size_t begin, size_t end)
{
    decoder *d = context;
    kiln_post_entry entry;
    kiln_err cause;
    for (size_t i = begin; i < end; i++) {
        if (decode_entry(d, &entry, i, &cause) == KILN_OK) continue;
        bool has_number = d->request->vanilla_proofs[i].size >= sizeof entry.sector_number;
        kiln_bad_sectors_note(&d->bad, i, has_number ? &entry.sector_number : nullptr, &cause);
    }
}

/* The ranges count from the first copy that has no entry of its own. */
static void pad(void *context, size_t begin, size_t end)
{
    const decoder *d = context;
    size_t last = d->request->n_vanilla_proofs - 1;
    kiln_fr *inputs = d->statement->inputs;
    for (size_t copy = last + 1 + begin; copy < last + 1 + end; copy++) {
        memcpy(inputs + copy * d->copy_inputs, inputs + last * d->copy_inputs,
               d->copy_inputs * sizeof *inputs);
        if (d->purpose == KILN_TO_PROVE)
            memcpy(words_of(d, copy), words_of(d, last), d->copy_words * sizeof(kiln_word));
    }
}

static kiln_status allocate(const decoder *d, kiln_err *err)
{
    kiln_statement *out = d->statement;
    out->type = d->draw.type;
    out->n_partitions = 1;
    out->n_inputs = (uint32_t)(d->type->n_sectors * d->copy_inputs);
    out->inputs = malloc(out->n_inputs * sizeof *out->inputs);
    if (!out->inputs) return kiln_fail(err, KILN_ENOMEM, "no memory for the public inputs");
    if (d->purpose == KILN_TO_VERIFY) return KILN_OK;
    out->data_bytes = d->type->n_sectors * d->copy_words * sizeof(kiln_word);
    out->data = kiln_alloc_mapped(out->data_bytes);
    return out->data ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory for the vanilla proofs");
}

static kiln_status reject(decoder *d, kiln_err *err)
{
    if (d->purpose == KILN_TO_PROVE && d->request->n_vanilla_proofs > 1) {
        kiln_circuit *circuit;
        KILN_TRY(kiln_post_compile(&circuit, d->type, err));
        kiln_status st = kiln_bad_sectors_find(&d->bad, d->type, circuit, d->statement->data);
        kiln_circuit_free(circuit);
        KILN_TRY(st);
    }
    return kiln_bad_sectors_finish(&d->bad);
}

kiln_status kiln_post_decode(kiln_statement *out, const kiln_request *request, kiln_purpose purpose,
                             kiln_err *err)
{
    size_t n_entries = request->n_vanilla_proofs;
    decoder d = {.request = request, .purpose = purpose, .statement = out};
    KILN_TRY(read_draw(&d.draw, request, err));
    d.type = d.draw.type.circuit;
    d.tree = kiln_replica_tree_shape(d.type->size);
    d.copy_inputs = 1 + d.type->n_challenges;
    d.copy_words = kiln_post_leaf_word(&d.tree, d.type->n_challenges);
    KILN_TRY(check_count(d.type, n_entries, err));
    KILN_TRY(allocate(&d, err));

    kiln_bad_sectors_start(&d.bad, n_entries, err);
    kiln_parallel_for(n_entries, TASK_COPIES, decode_entries, &d);
    if (d.bad.first.status != KILN_OK) return reject(&d, err);
    kiln_parallel_for(kiln_post_max_entries(d.type) - n_entries, TASK_COPIES, pad, &d);
    return KILN_OK;
}
