/* The order of every call here that allocates or states a row is fixed by Filecoin's parameters. */
#include "filecoin/snap/circuit.h"

#include "gadgets/merkle.h"
#include "gadgets/number.h"
#include "gadgets/poseidon.h"
#include "gadgets/sha256.h"

enum { HEAD_SEGMENT };

/* What later segments import. */
typedef struct {
    kiln_bit
        selector[KILN_UPDATE_MAX_PARTITION_BITS + KILN_UPDATE_H_CHOICES]; /* number, then flags */
    kiln_wire partition, comm_d_new, comm_r_new, phi, old_root, new_root;
    kiln_wire apex_leaves[KILN_UPDATE_MAX_APEX_LEAVES];
    kiln_wire apex_path[KILN_UPDATE_MAX_PARTITION_BITS];
} head_wires;

typedef struct {
    kiln_builder *builder;
    kiln_update_shape shape;
    kiln_snap_layout layout;
    head_wires head;
    kiln_bit drawn[KILN_UPDATE_MAX_CHALLENGES][KILN_MAX_LEVELS]; /* wires of the draw */
} compiler;

kiln_snap_layout kiln_snap_layout_of(const kiln_update_shape *shape)
{
    kiln_snap_layout l = {.comm_c = KILN_UPDATE_INPUTS};
    l.old_root = l.comm_c + 1;
    l.new_root = l.old_root + 1;
    l.apex_leaves = l.new_root + 1;
    l.apex_path = l.apex_leaves + (1U << shape->lg_apex_leaves);
    l.head_words = l.apex_path + shape->lg_partitions;
    for (unsigned tree = 0; tree < KILN_UPDATE_TREES; tree++) {
        l.leaf[tree] = l.block_words;
        l.path[tree] = l.leaf[tree] + 1;
        l.path_words[tree] =
            tree == KILN_UPDATE_DATA ? shape->apex_height : shape->replica.n_siblings;
        l.block_words = l.path[tree] + l.path_words[tree];
    }
    return l;
}

static size_t bytes(size_t words)
{
    return words * KILN_FR_BYTES;
}

static kiln_wire draw(kiln_builder *b, kiln_wire x, kiln_wire y)
{
    return kiln_poseidon_tagged_node(b, (kiln_wire[]){x, y}, 2, KILN_UPDATE_TAG);
}

static kiln_wire from_head(const compiler *c, kiln_wire wire)
{
    return kiln_import_shared(c->builder, HEAD_SEGMENT, wire);
}

static void all_from_head(const compiler *c, kiln_wire *out, const kiln_wire *wires, unsigned n)
{
    for (unsigned i = 0; i < n; i++) out[i] = from_head(c, wires[i]);
}

static void head_segment(compiler *c)
{
    kiln_builder *b = c->builder;
    const kiln_snap_layout *l = &c->layout;
    head_wires *h = &c->head;
    kiln_builder_segment(b, 1, bytes(l->head_words));

    unsigned n_bits = c->shape.lg_partitions + KILN_UPDATE_H_CHOICES;
    kiln_wire selector = kiln_number_load_public(b, 0);
    kiln_bits_load(b, h->selector, 0, n_bits);
    kiln_number_equal_bits(b, selector, h->selector, n_bits,
                           "the first public input is out of range");
    h->partition = kiln_number_pack(b, h->selector, c->shape.lg_partitions);

    kiln_wire comm_r_old = kiln_number_load_public(b, bytes(1 + KILN_UPDATE_OLD));
    h->comm_d_new = kiln_number_load_public(b, bytes(1 + KILN_UPDATE_DATA));
    h->comm_r_new = kiln_number_load_public(b, bytes(1 + KILN_UPDATE_NEW));
    h->phi = draw(b, h->comm_d_new, comm_r_old);

    kiln_wire comm_c = kiln_number_load(b, bytes(l->comm_c));
    h->old_root = kiln_number_load(b, bytes(l->old_root));
    h->new_root = kiln_number_load(b, bytes(l->new_root));
    kiln_numbers_load(b, h->apex_leaves, bytes(l->apex_leaves), 1U << c->shape.lg_apex_leaves);
    kiln_numbers_load(b, h->apex_path, bytes(l->apex_path), c->shape.lg_partitions);
    kiln_number_equal(b, kiln_poseidon_node(b, (kiln_wire[]){comm_c, h->old_root}, 2), comm_r_old,
                      "comm_r_old is not the hash of comm_c and the old replica's root");
    kiln_number_equal(b, kiln_poseidon_node(b, (kiln_wire[]){comm_c, h->new_root}, 2),
                      h->comm_r_new,
                      "comm_r_new is not the hash of comm_c and the new replica's root");
}

/* Returns the apex's root. As one template, its 127 hashes would be six million rows to compile
 * and to hold, and would fill only as many lanes as there are partitions. */
static kiln_source apex_segments(const compiler *c)
{
    kiln_builder *b = c->builder;
    kiln_source nodes[KILN_UPDATE_MAX_APEX_LEAVES] = {};
    uint32_t n = 1U << c->shape.lg_apex_leaves;
    for (uint32_t i = 0; i < n; i++)
        nodes[i] = (kiln_source){HEAD_SEGMENT, 0, c->head.apex_leaves[i]};

    for (uint32_t segment = HEAD_SEGMENT + 1; (n /= 2) > 0; segment++) {
        kiln_builder_segment(b, n, 0);
        kiln_wire children[2];
        for (unsigned side = 0; side < 2; side++) {
            kiln_source sources[KILN_UPDATE_MAX_APEX_LEAVES / 2];
            for (uint32_t i = 0; i < n; i++) sources[i] = nodes[2 * i + side];
            children[side] = kiln_import(b, sources);
        }
        kiln_wire parent = kiln_sha256_node(b, children, 2);
        for (uint32_t i = 0; i < n; i++) nodes[i] = (kiln_source){segment, i, parent};
    }
    return nodes[0];
}

static void tie_apex(const compiler *c, kiln_source apex_root)
{
    kiln_builder *b = c->builder;
    kiln_merkle_shape top = {kiln_sha256_node, c->shape.lg_partitions, 1};
    kiln_wire index[KILN_UPDATE_MAX_PARTITION_BITS], path[KILN_UPDATE_MAX_PARTITION_BITS];
    all_from_head(c, index, c->head.selector, top.lg_leaves);
    all_from_head(c, path, c->head.apex_path, top.lg_leaves);
    kiln_wire root = kiln_merkle_climb(b, &top, kiln_import(b, &apex_root), index, path);
    kiln_number_equal(b, root, from_head(c, c->head.comm_d_new),
                      "the apex leaves do not lead to comm_d_new");
}

/* Digests are numbered across all partitions. */
static void draw_digest(kiln_builder *b, kiln_bit bits[KILN_FR_BITS], kiln_wire seed,
                        kiln_wire partition, unsigned n_digests, unsigned which)
{
    kiln_wire number = kiln_number_of(
        b, KILN_LC(KILN_TIMES(partition, kiln_coeff(b, kiln_fr_from_u64(n_digests))),
                   KILN_TIMES(KILN_WIRE_ONE, kiln_coeff(b, kiln_fr_from_u64(which)))));
    kiln_wire digest = draw(b, seed, number);
    kiln_bits_new(b, bits, KILN_FR_BITS);
    kiln_op_unpack(b, bits[0], digest);
    kiln_number_equal_bits(b, digest, bits, KILN_FR_BITS, nullptr);
}

static void draw_segment(compiler *c, kiln_source apex_root)
{
    const kiln_update_shape *s = &c->shape;
    kiln_builder_segment(c->builder, 1, 0);
    tie_apex(c, apex_root);

    kiln_wire seed = from_head(c, c->head.comm_r_new), partition = from_head(c, c->head.partition);
    kiln_bit bits[KILN_FR_BITS];
    for (unsigned i = 0; i < s->n_challenges; i++) {
        size_t place = i % s->challenges_per_digest;
        if (place == 0)
            draw_digest(c->builder, bits, seed, partition, s->n_digests,
                        i / s->challenges_per_digest);
        memcpy(c->drawn[i], bits + place * s->n_drawn_bits, s->n_drawn_bits * sizeof *bits);
    }
}

/* The challenged node's index, low bit first. */
static void import_node(const compiler *c, kiln_bit *node)
{
    const kiln_update_shape *s = &c->shape;
    uint32_t segment = kiln_snap_challenge_segment(s) - 1;
    for (unsigned i = 0; i < s->n_drawn_bits; i++) {
        kiln_source sources[KILN_UPDATE_MAX_CHALLENGES];
        for (unsigned k = 0; k < s->n_challenges; k++)
            sources[k] = (kiln_source){segment, 0, c->drawn[k][i]};
        node[i] = kiln_import(c->builder, sources);
    }
    all_from_head(c, node + s->n_drawn_bits, c->head.selector, s->lg_partitions);
}

/* The node's high bits are taken at every length on offer, and the flags keep one of them. */
static kiln_wire compute_rho(const compiler *c, const kiln_bit *node)
{
    kiln_builder *b = c->builder;
    kiln_term kept[KILN_UPDATE_H_CHOICES];
    for (unsigned i = 0; i < KILN_UPDATE_H_CHOICES; i++) {
        unsigned h = c->shape.h_choices[i];
        kiln_bit flag = from_head(c, c->head.selector[c->shape.lg_partitions + i]);
        kiln_wire high = kiln_number_pack(b, node + c->shape.lg_nodes - h, h);
        kept[i] = KILN_PLUS(kiln_number_multiply(b, high, flag));
    }
    kiln_wire high = kiln_number_of(b, (kiln_lc){kept, KILN_COUNT(kept)});
    return draw(b, from_head(c, c->head.phi), high);
}

/* Returns where a leaf's path leads: to a replica's root, or to the data's apex. */
static kiln_wire follow_path(const compiler *c, unsigned tree, kiln_wire leaf, const kiln_bit *node)
{
    kiln_merkle_shape binary = {kiln_sha256_node, c->shape.apex_height, 1};
    kiln_merkle_shape octal = {kiln_poseidon_node, c->shape.lg_nodes, 3};
    kiln_wire siblings[KILN_MAX_SIBLINGS];
    kiln_numbers_load(c->builder, siblings, bytes(c->layout.path[tree]),
                      c->layout.path_words[tree]);
    return kiln_merkle_climb(c->builder, tree == KILN_UPDATE_DATA ? &binary : &octal, leaf, node,
                             siblings);
}

static kiln_wire select_apex_leaf(const compiler *c, const kiln_bit *node)
{
    kiln_wire leaves[KILN_UPDATE_MAX_APEX_LEAVES];
    all_from_head(c, leaves, c->head.apex_leaves, 1U << c->shape.lg_apex_leaves);
    return kiln_number_select(c->builder, leaves, node + c->shape.apex_height,
                              c->shape.lg_apex_leaves);
}

static void challenge_segment(const compiler *c)
{
    kiln_builder *b = c->builder;
    const kiln_snap_layout *l = &c->layout;
    kiln_builder_segment(b, c->shape.n_challenges, bytes(l->block_words));
    kiln_bit node[KILN_MAX_LEVELS];
    import_node(c, node);

    kiln_wire rho = compute_rho(c, node);
    kiln_wire old_leaf = kiln_number_load(b, bytes(l->leaf[KILN_UPDATE_OLD]));
    kiln_wire data_leaf = kiln_number_load(b, bytes(l->leaf[KILN_UPDATE_DATA]));
    kiln_wire scaled = kiln_number_multiply(b, data_leaf, rho);
    kiln_wire new_leaf = kiln_number_of(b, KILN_LC(KILN_PLUS(old_leaf), KILN_PLUS(scaled)));

    kiln_wire old_root = from_head(c, c->head.old_root), new_root = from_head(c, c->head.new_root);
    kiln_number_equal(b, follow_path(c, KILN_UPDATE_OLD, old_leaf, node), old_root,
                      "the old replica's path does not lead to the root in comm_r_old");
    kiln_wire new_end = follow_path(c, KILN_UPDATE_NEW, new_leaf, node);
    kiln_number_equal(b, new_end, new_root, nullptr);
    kiln_wire apex_leaf = select_apex_leaf(c, node);
    kiln_number_equal(b, follow_path(c, KILN_UPDATE_DATA, data_leaf, node), apex_leaf,
                      "the data's path does not lead to its apex leaf");

    /* The new leaf is made from the other two, so it is blamed only once their paths have vouched
     * for them. No row reads the leaf that the request states. */
    kiln_op_load(b, KILN_REGISTER(0), bytes(l->leaf[KILN_UPDATE_NEW]));
    kiln_op_check(b, new_leaf, KILN_REGISTER(0),
                  "the new replica's leaf is not the old one plus rho times the data");
    kiln_op_check(b, new_end, new_root,
                  "the new replica's path does not lead to the root in comm_r_new");
}

kiln_status kiln_snap_compile(kiln_circuit **out, const kiln_circuit_type *type, kiln_err *err)
{
    *out = nullptr;
    compiler c = {.shape = kiln_update_shape_of(type)};
    c.layout = kiln_snap_layout_of(&c.shape);
    KILN_TRY(kiln_builder_open(&c.builder, err));
    head_segment(&c);
    draw_segment(&c, apex_segments(&c));
    challenge_segment(&c);
    return kiln_builder_finish(c.builder, out, err);
}
