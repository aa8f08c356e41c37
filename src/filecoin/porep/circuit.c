/* The order of every call here is fixed by Filecoin's parameters. */
#include "filecoin/porep/circuit.h"

#include "gadgets/merkle.h"
#include "gadgets/number.h"
#include "gadgets/poseidon.h"
#include "gadgets/sha256.h"

#include <assert.h>
#include <stdio.h>

enum { PROLOGUE_SEGMENT };

#define MAX_LAYERS 11
#define NODE_BITS 64
#define LABEL_PARENTS 37 /* a label's hash takes the parents round and round, this many in all */

/* What every challenge needs from the prologue. */
typedef struct {
    kiln_wire comm_d, comm_c, comm_r_last;
    kiln_bit replica_id[KILN_FR_BITS];
} sector_wires;

typedef struct {
    kiln_builder *builder;
    unsigned n_layers;
    kiln_porep_block block;
    kiln_merkle_shape binary, octal; /* tree D; trees C and R */
    sector_wires sector;
    kiln_wire parent_labels[KILN_POREP_PARENTS][MAX_LAYERS];
    kiln_bit node[NODE_BITS];
} challenge;

static size_t bytes(size_t words)
{
    return words * KILN_FR_BYTES;
}

static sector_wires prologue(kiln_builder *b)
{
    sector_wires s;
    kiln_number_unpack(b, s.replica_id, kiln_number_load_public(b, bytes(KILN_POREP_REPLICA_ID)));
    s.comm_d = kiln_number_load_public(b, bytes(KILN_POREP_COMM_D));
    kiln_wire comm_r = kiln_number_load_public(b, bytes(KILN_POREP_COMM_R));
    s.comm_r_last = kiln_number_load(b, bytes(KILN_POREP_COMM_R_LAST));
    s.comm_c = kiln_number_load(b, bytes(KILN_POREP_COMM_C));
    kiln_wire hash = kiln_poseidon_node(b, (kiln_wire[]){s.comm_c, s.comm_r_last}, 2);
    kiln_number_equal(b, comm_r, hash, "comm_r is not the hash of comm_c and comm_r_last");
    return s;
}

static sector_wires import_sector(kiln_builder *b, sector_wires s)
{
    s.comm_d = kiln_import_shared(b, PROLOGUE_SEGMENT, s.comm_d);
    s.comm_c = kiln_import_shared(b, PROLOGUE_SEGMENT, s.comm_c);
    s.comm_r_last = kiln_import_shared(b, PROLOGUE_SEGMENT, s.comm_r_last);
    for (unsigned i = 0; i < KILN_FR_BITS; i++)
        s.replica_id[i] = kiln_import_shared(b, PROLOGUE_SEGMENT, s.replica_id[i]);
    return s;
}

/* Enforces that a column of labels is in tree C. */
static void open_column(const challenge *c, const kiln_wire *labels, size_t path, const char *owner)
{
    kiln_builder *b = c->builder;
    kiln_wire leaf = kiln_poseidon_node(b, labels, c->n_layers);
    kiln_wire root = kiln_merkle_root(b, &c->octal, leaf, bytes(path));
    char label[128];
    snprintf(label, sizeof label, "the tree C path of %s does not lead to comm_c", owner);
    kiln_number_equal(b, root, c->sector.comm_c, label);
}

static void open_parent(challenge *c, unsigned parent)
{
    kiln_wire *labels = c->parent_labels[parent];
    kiln_numbers_load(c->builder, labels, bytes(c->block.parent_column[parent]), c->n_layers);
    bool is_drg = parent < KILN_POREP_DRG_PARENTS;
    char name[32];
    snprintf(name, sizeof name, "%s parent %u", is_drg ? "DRG" : "expander",
             is_drg ? parent : parent - KILN_POREP_DRG_PARENTS);
    open_column(c, labels, c->block.parent_path[parent], name);
}

/* The challenged node's label in a layer, counted from 0. It hashes 32-byte pieces: the replica
 * id; the layer's number and the node's, big-endian; then the labels of the DRG parents in this
 * layer and of the expander parents in the one before, if there is one. */
static kiln_wire compute_label(const challenge *c, unsigned layer)
{
    kiln_word32 message[(2 + LABEL_PARENTS) * KILN_SHA256_WORDS];
    kiln_sha256_words(message, c->sector.replica_id);

    kiln_word32 *place = message + KILN_SHA256_WORDS;
    for (unsigned i = 0; i < KILN_SHA256_WORDS; i++) place[i] = kiln_word32_constant(0);
    place[0] = kiln_word32_constant(layer + 1);
    memcpy(place[1].bits, c->node + KILN_WORD_BITS, sizeof place[1].bits);
    memcpy(place[2].bits, c->node, sizeof place[2].bits);

    kiln_word32 *parents = place + KILN_SHA256_WORDS;
    size_t n_parents = layer == 0 ? KILN_POREP_DRG_PARENTS : KILN_POREP_PARENTS;
    for (size_t i = 0; i < n_parents; i++)
        kiln_sha256_unpack(c->builder, parents + i * KILN_SHA256_WORDS,
                           c->parent_labels[i][i < KILN_POREP_DRG_PARENTS ? layer : layer - 1]);
    size_t period = n_parents * KILN_SHA256_WORDS;
    for (kiln_word32 *w = parents + period; w < message + KILN_COUNT(message); w++)
        *w = *(w - period);
    return kiln_sha256_number(c->builder, message, KILN_COUNT(message));
}

static void prove_challenge(challenge *c)
{
    kiln_builder *b = c->builder;
    kiln_wire data = kiln_number_load(b, bytes(c->block.data_leaf));
    kiln_wire d_root = kiln_merkle_root(b, &c->binary, data, bytes(c->block.d_path));
    kiln_number_equal(b, d_root, c->sector.comm_d, "the tree D path does not lead to comm_d");

    for (unsigned parent = 0; parent < KILN_POREP_PARENTS; parent++) open_parent(c, parent);

    kiln_bits_load(b, c->node, 8 * bytes(c->block.node), NODE_BITS);
    kiln_number_expose_index(b, c->node, NODE_BITS, bytes(c->block.node));
    kiln_wire labels[MAX_LAYERS];
    for (unsigned layer = 0; layer < c->n_layers; layer++) labels[layer] = compute_label(c, layer);

    kiln_wire key = labels[c->n_layers - 1];
    kiln_wire replica = kiln_number_of(b, KILN_LC(KILN_PLUS(key), KILN_PLUS(data)));
    kiln_wire r_root = kiln_merkle_root(b, &c->octal, replica, bytes(c->block.r_path));
    kiln_number_equal(b, r_root, c->sector.comm_r_last, nullptr);
    open_column(c, labels, c->block.c_path, "the challenged node");

    /* Wrong labels spoil both paths, so tree R is blamed only once tree C has vouched for them. */
    kiln_op_check(b, r_root, c->sector.comm_r_last, "the tree R path does not lead to comm_r_last");
}

kiln_status kiln_porep_compile(kiln_circuit **out, const kiln_porep_shape *shape, kiln_err *err)
{
    assert(shape->n_layers >= 2 && shape->n_layers <= MAX_LAYERS);
    *out = nullptr;
    kiln_builder *b;
    KILN_TRY(kiln_builder_open(&b, err));
    kiln_builder_segment(b, 1, bytes(KILN_POREP_HEAD_WORDS));
    sector_wires sector = prologue(b);

    challenge c = {.builder = b,
                   .n_layers = shape->n_layers,
                   .block = kiln_porep_block_of(shape),
                   .binary = {kiln_sha256_node, shape->lg_nodes, 1},
                   .octal = {kiln_poseidon_node, shape->lg_nodes, 3}};
    kiln_builder_segment(b, shape->n_challenges, bytes(c.block.n_words));
    c.sector = import_sector(b, sector);
    prove_challenge(&c);
    return kiln_builder_finish(b, out, err);
}
