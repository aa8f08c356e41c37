#include "filecoin/json.h"
#include "filecoin/porep/c1.h"
#include "filecoin/porep/c1_names.h"

#include <inttypes.h>
#include <stdlib.h>

static kiln_word read_bytes(kiln_json value)
{
    kiln_word word;
    kiln_json_bytes(value, word.bytes, sizeof word);
    return word;
}

static kiln_word read_field(kiln_json value)
{
    kiln_word word = read_bytes(value);
    if (!kiln_word_in_field(&word))
        kiln_json_reject(value, "is outside the field: it is not below the modulus");
    return word;
}

static void read_fields(kiln_json array, kiln_word *out, size_t n, const char *noun)
{
    kiln_json items[KILN_LABEL_INPUTS]; /* the longest such list */
    kiln_json_items(array, items, n, noun);
    for (size_t i = 0; i < n; i++) out[i] = read_field(items[i]);
}

static void read_merkle_proof(kiln_json value, kiln_merkle_proof *out, const kiln_tree_shape *shape)
{
    kiln_json proof = kiln_json_member(kiln_json_member(value, "data"), kiln_tree_key(shape));
    out->root = read_field(kiln_json_member(proof, "root"));
    out->leaf = read_field(kiln_json_member(proof, "leaf"));

    kiln_json levels[KILN_MAX_LEVELS];
    unsigned n_levels = 0;
    for (unsigned tier = 0; tier < shape->n_tiers; tier++) {
        kiln_json path = kiln_json_member(proof, kiln_tier_key(shape, tier));
        kiln_json_items(kiln_json_member(path, "path"), &levels[n_levels], shape->tier_levels[tier],
                        "path levels");
        n_levels += shape->tier_levels[tier];
    }
    kiln_word *siblings = out->siblings;
    uint32_t n_leaves_below = 1;
    out->index = 0;
    for (unsigned level = 0; level < n_levels; level++) {
        unsigned arity = shape->arity[level];
        read_fields(kiln_json_member(levels[level], "hashes"), siblings, arity - 1, "siblings");
        siblings += arity - 1;
        kiln_json index = kiln_json_member(levels[level], "index");
        uint64_t position = kiln_json_u64(index);
        if (position >= arity)
            kiln_json_reject(index, "is %" PRIu64 ", but the level has only %u nodes", position,
                             arity);
        out->index += (uint32_t)position * n_leaves_below;
        n_leaves_below *= arity;
    }
}

typedef struct {
    kiln_tree_shape data, replica;
    unsigned n_layers;
} geometry;

static void read_column(kiln_json value, kiln_column *out, const geometry *g)
{
    kiln_json column = kiln_json_member(value, "column");
    out->index = kiln_json_u64(kiln_json_member(column, "index"));
    read_fields(kiln_json_member(column, "rows"), out->labels, g->n_layers, "layers");
    read_merkle_proof(kiln_json_member(value, "inclusion_proof"), &out->proof, &g->replica);
}

static void read_labeling(kiln_json value, kiln_labeling *out)
{
    read_fields(kiln_json_member(value, "parents"), out->inputs, KILN_LABEL_INPUTS, "parents");
    out->layer = kiln_json_u64(kiln_json_member(value, "layer_index"));
    out->node = kiln_json_u64(kiln_json_member(value, "node"));
}

static void read_opening(kiln_json value, kiln_opening *out, const geometry *g)
{
    read_merkle_proof(kiln_json_member(value, "comm_d_proofs"), &out->data, &g->data);
    read_merkle_proof(kiln_json_member(value, "comm_r_last_proof"), &out->replica, &g->replica);

    kiln_json columns = kiln_json_member(value, "replica_column_proofs");
    kiln_json parents[KILN_POREP_PARENTS];
    read_column(kiln_json_member(columns, "c_x"), &out->column, g);
    kiln_json_items(kiln_json_member(columns, "drg_parents"), parents, KILN_POREP_DRG_PARENTS,
                    "parents");
    kiln_json_items(kiln_json_member(columns, "exp_parents"), parents + KILN_POREP_DRG_PARENTS,
                    KILN_POREP_PARENTS - KILN_POREP_DRG_PARENTS, "parents");
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++) read_column(parents[i], &out->parents[i], g);

    kiln_json labelings[KILN_SEAL_MAX_LAYERS];
    kiln_json_items(kiln_json_member(value, "labeling_proofs"), labelings, g->n_layers, "layers");
    for (unsigned i = 0; i < g->n_layers; i++) read_labeling(labelings[i], &out->labelings[i]);
    read_labeling(kiln_json_member(value, "encoding_proof"), &out->encoding);
}

static kiln_status read_openings(kiln_json document, kiln_c1 *out, kiln_err *err)
{
    const kiln_circuit_type *circuit = out->seal.type.circuit;
    geometry g = {kiln_data_tree_shape(circuit->size), kiln_replica_tree_shape(circuit->size),
                  circuit->n_layers};
    kiln_seal_name key = kiln_seal_name_of(circuit, KILN_VARIANT_V1);
    kiln_json partitions[KILN_SEAL_MAX_PARTITIONS];
    kiln_json_items(kiln_json_member(kiln_json_member(document, "vanilla_proofs"), key.text),
                    partitions, circuit->n_partitions, "partitions");
    KILN_TRY(kiln_json_status(document, err));

    out->openings =
        calloc((size_t)circuit->n_partitions * circuit->n_challenges, sizeof *out->openings);
    if (!out->openings) return kiln_fail(err, KILN_ENOMEM, "no memory for the C1 output");
    for (unsigned p = 0; p < circuit->n_partitions; p++) {
        kiln_json challenges[KILN_SEAL_MAX_CHALLENGES];
        kiln_json_items(partitions[p], challenges, circuit->n_challenges, "challenges");
        if (kiln_json_status(document, err) != KILN_OK)
            return kiln_fail(err, KILN_EINPUT, "partition %u: %s", p, err->message);
        for (unsigned c = 0; c < circuit->n_challenges; c++) {
            read_opening(challenges[c], &out->openings[p * circuit->n_challenges + c], &g);
            if (kiln_json_status(document, err) != KILN_OK)
                return kiln_fail(err, KILN_EINPUT, "partition %u, challenge %u: %s", p, c,
                                 err->message);
        }
    }
    return KILN_OK;
}

static void read_type(kiln_json value, kiln_proof_type *out)
{
    const char *name = kiln_json_string(value);
    kiln_err past_the_last;
    for (uint64_t n = 0; kiln_proof_type_find(out, KILN_POREP, n, &past_the_last) == KILN_OK; n++) {
        kiln_seal_name candidate = kiln_seal_name_of(out->circuit, out->variant);
        if (strcmp(name, candidate.text) != 0) continue;
        if (out->variant == KILN_VARIANT_NON_INTERACTIVE)
            kiln_json_reject(value,
                             "is %s: non-interactive PoRep is not supported, since its proof is a "
                             "SnarkPack aggregate",
                             name);
        return;
    }
    kiln_json_reject(value, "is not a known seal proof type: '%.80s'", name);
}

static kiln_word read_nonzero(kiln_json value, kiln_word (*read)(kiln_json))
{
    kiln_word word = read(value);
    if (kiln_word_equal(&word, &(kiln_word){})) kiln_json_reject(value, "is all zero");
    return word;
}

static kiln_status read_seal(kiln_json document, kiln_seal *out, kiln_err *err)
{
    read_type(kiln_json_member(document, "registered_proof"), &out->type);
    out->comm_r = read_nonzero(kiln_json_member(document, "comm_r"), read_field);
    out->comm_d = read_nonzero(kiln_json_member(document, "comm_d"), read_field);
    out->replica_id = read_field(kiln_json_member(document, "replica_id"));
    out->seed = read_nonzero(kiln_json_member(document, "seed"), read_bytes);
    out->ticket = read_bytes(kiln_json_member(document, "ticket"));
    return kiln_json_status(document, err);
}

/* The caller frees *document even after a failure. */
static kiln_status open_envelope(kiln_json *document, uint64_t *sector_number, kiln_bytes text,
                                 kiln_err *err)
{
    kiln_json envelope;
    kiln_status st = kiln_json_parse(&envelope, "the C1 envelope", text.data, text.size, err);
    if (st == KILN_OK) {
        if (!kiln_json_has(envelope, "Phase1Out") && kiln_json_has(envelope, "vanilla_proofs"))
            kiln_json_reject(envelope,
                             "is missing: this is a bare C1 output. Wrap it as "
                             "{\"SectorNum\":N,\"Phase1Out\":\"BASE64\",\"SectorSize\":N}");
        kiln_json base64 = kiln_json_member(envelope, "Phase1Out");
        *sector_number = kiln_json_u64(kiln_json_member(envelope, "SectorNum"));
        kiln_json_u64(
            kiln_json_member(envelope, "SectorSize")); /* required, but the type decides */
        st = kiln_json_parse_base64(document, "the C1 output", base64, err);
    }
    kiln_json_free(envelope.document);
    return st;
}

kiln_status kiln_c1_read(kiln_c1 *out, kiln_bytes envelope, kiln_purpose purpose, kiln_err *err)
{
    *out = (kiln_c1){};
    kiln_json document = {};
    kiln_status st = open_envelope(&document, &out->sector_number, envelope, err);
    if (st == KILN_OK) st = read_seal(document, &out->seal, err);
    if (st == KILN_OK && purpose == KILN_TO_PROVE) st = read_openings(document, out, err);
    kiln_json_free(document.document);
    return st;
}
