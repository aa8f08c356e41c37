#include "filecoin/merkle.h"

static void add_tier(kiln_tree_shape *shape, unsigned n_levels, unsigned arity)
{
    shape->tier_levels[shape->n_tiers++] = n_levels;
    for (unsigned i = 0; i < n_levels; i++) shape->arity[shape->n_levels++] = (uint8_t)arity;
    shape->n_siblings += n_levels * (arity - 1);
}

kiln_tree_shape kiln_data_tree_shape(const kiln_sector_size *size)
{
    kiln_tree_shape shape = {};
    add_tier(&shape, size->lg_nodes, 2);
    return shape;
}

kiln_tree_shape kiln_replica_tree_shape(const kiln_sector_size *size)
{
    kiln_tree_shape shape = {};
    unsigned lg_base = size->lg_nodes - kiln_lg_up(size->sub_arity) - kiln_lg_up(size->top_arity);
    add_tier(&shape, lg_base / 3, 8);
    if (size->sub_arity) add_tier(&shape, 1, size->sub_arity);
    if (size->top_arity) add_tier(&shape, 1, size->top_arity);
    return shape;
}

void kiln_path_put(kiln_word *out, const kiln_merkle_proof *proof, const kiln_tree_shape *shape)
{
    out[0] = kiln_word_from_u64(proof->index);
    memcpy(out + 1, proof->siblings, shape->n_siblings * sizeof *out);
}
