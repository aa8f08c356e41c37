#include "filecoin/porep/c1.h"
#include "filecoin/porep/c1_names.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <stdlib.h>

/* Opens a list before its first item, and separates the later ones. */
static void begin_item(FILE *file, size_t i)
{
    fputc(i == 0 ? '[' : ',', file);
}

/* A 32 GiB sector has ten million of these numbers, which is too many for fprintf(). */
static void write_word(FILE *file, const kiln_word *word)
{
    char text[4 * sizeof *word + 1], *end = text;
    for (size_t i = 0; i < sizeof *word; i++) {
        unsigned byte = word->bytes[i];
        *end++ = i == 0 ? '[' : ',';
        if (byte >= 100) *end++ = (char)('0' + byte / 100);
        if (byte >= 10) *end++ = (char)('0' + byte / 10 % 10);
        *end++ = (char)('0' + byte % 10);
    }
    *end++ = ']';
    fwrite(text, 1, (size_t)(end - text), file);
}

/* `before` is the brace or comma that precedes the member. */
static void write_member(FILE *file, char before, const char *key, const kiln_word *word)
{
    fprintf(file, "%c\"%s\":", before, key);
    write_word(file, word);
}

static void write_words(FILE *file, const kiln_word *words, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        begin_item(file, i);
        write_word(file, &words[i]);
    }
    fputc(']', file);
}

static void write_tiers(FILE *file, char before, const kiln_merkle_proof *proof,
                        const kiln_tree_shape *shape)
{
    const kiln_word *siblings = proof->siblings;
    const uint8_t *arity = shape->arity;
    uint32_t index = proof->index;
    for (unsigned tier = 0; tier < shape->n_tiers; tier++) {
        fprintf(file, "%c\"%s\":{\"path\":", tier == 0 ? before : ',', kiln_tier_key(shape, tier));
        for (unsigned i = 0; i < shape->tier_levels[tier]; i++, arity++) {
            begin_item(file, i);
            fputs("{\"hashes\":", file);
            write_words(file, siblings, *arity - 1);
            fprintf(file, ",\"index\":%u}", index % *arity);
            siblings += *arity - 1;
            index /= *arity;
        }
        fputs("]}", file);
    }
}

static void write_merkle_proof(FILE *file, const kiln_merkle_proof *proof,
                               const kiln_tree_shape *shape)
{
    bool path_first = shape->n_tiers > 1;
    fprintf(file, "{\"data\":{\"%s\":", kiln_tree_key(shape));
    if (path_first) write_tiers(file, '{', proof, shape);
    write_member(file, path_first ? ',' : '{', "root", &proof->root);
    write_member(file, ',', "leaf", &proof->leaf);
    if (!path_first) write_tiers(file, ',', proof, shape);
    fputs("}}}", file);
}

static void write_column(FILE *file, const kiln_column *column, const kiln_circuit_type *circuit)
{
    kiln_tree_shape shape = kiln_replica_tree_shape(circuit->size);
    fprintf(file, "{\"column\":{\"index\":%" PRIu64 ",\"rows\":", column->index);
    write_words(file, column->labels, circuit->n_layers);
    fputs(",\"_h\":null},\"inclusion_proof\":", file);
    write_merkle_proof(file, &column->proof, &shape);
    fputc('}', file);
}

static void write_labeling(FILE *file, const kiln_labeling *labeling)
{
    fputs("{\"parents\":", file);
    write_words(file, labeling->inputs, KILN_LABEL_INPUTS);
    fprintf(file, ",\"layer_index\":%" PRIu64 ",\"node\":%" PRIu64 "}", labeling->layer,
            labeling->node);
}

static void write_opening(FILE *file, const kiln_opening *opening, const kiln_circuit_type *circuit)
{
    kiln_tree_shape data = kiln_data_tree_shape(circuit->size);
    kiln_tree_shape replica = kiln_replica_tree_shape(circuit->size);
    fputs("{\"comm_d_proofs\":", file);
    write_merkle_proof(file, &opening->data, &data);
    fputs(",\"comm_r_last_proof\":", file);
    write_merkle_proof(file, &opening->replica, &replica);
    fputs(",\"replica_column_proofs\":{\"c_x\":", file);
    write_column(file, &opening->column, circuit);
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++) {
        fputs(i == 0                        ? ",\"drg_parents\":["
              : i == KILN_POREP_DRG_PARENTS ? "],\"exp_parents\":["
                                            : ",",
              file);
        write_column(file, &opening->parents[i], circuit);
    }
    fputs("]},\"labeling_proofs\":", file);
    for (unsigned i = 0; i < circuit->n_layers; i++) {
        begin_item(file, i);
        write_labeling(file, &opening->labelings[i]);
    }
    fputs("],\"encoding_proof\":", file);
    write_labeling(file, &opening->encoding);
    fputc('}', file);
}

static void write_document(FILE *file, const kiln_c1 *c1)
{
    const kiln_circuit_type *circuit = c1->seal.type.circuit;
    kiln_seal_name type = kiln_seal_name_of(circuit, c1->seal.type.variant);
    kiln_seal_name key = kiln_seal_name_of(circuit, KILN_VARIANT_V1);
    fprintf(file, "{\"registered_proof\":\"%s\",\"vanilla_proofs\":{\"%s\":", type.text, key.text);
    for (unsigned p = 0; p < circuit->n_partitions; p++) {
        begin_item(file, p);
        for (unsigned c = 0; c < circuit->n_challenges; c++) {
            begin_item(file, c);
            write_opening(file, &c1->openings[p * circuit->n_challenges + c], circuit);
        }
        fputc(']', file);
    }
    fputs("]}", file);
    write_member(file, ',', "comm_r", &c1->seal.comm_r);
    write_member(file, ',', "comm_d", &c1->seal.comm_d);
    write_member(file, ',', "replica_id", &c1->seal.replica_id);
    write_member(file, ',', "seed", &c1->seal.seed);
    write_member(file, ',', "ticket", &c1->seal.ticket);
    fputc('}', file);
}

/* Null if there is no memory. */
static uint8_t *wrap(size_t *size, const kiln_c1 *c1, const char *document, size_t document_bytes)
{
    enum { ROOM_FOR_KEYS = 128 };
    char *envelope = malloc(kiln_div_up(document_bytes, 3) * 4 + ROOM_FOR_KEYS), *end = envelope;
    if (!envelope) return nullptr;
    end += sprintf(end, "{\"SectorNum\":%" PRIu64 ",\"Phase1Out\":\"", c1->sector_number);
    end += EVP_EncodeBlock((uint8_t *)end, (const uint8_t *)document, (int)document_bytes);
    end += sprintf(end, "\",\"SectorSize\":%" PRIu64 "}",
                   kiln_sector_bytes(c1->seal.type.circuit->size));
    *size = (size_t)(end - envelope);
    return (uint8_t *)envelope;
}

kiln_status kiln_c1_write(const kiln_c1 *c1, uint8_t **out, size_t *size, kiln_err *err)
{
    *out = nullptr;
    char *document = nullptr;
    size_t document_bytes;
    FILE *file = open_memstream(&document, &document_bytes);
    if (file) {
        write_document(file, c1);
        bool complete = !ferror(file);
        if (fclose(file) == 0 && complete) *out = wrap(size, c1, document, document_bytes);
    }
    free(document);
    return *out ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory to write the C1 output");
}
