/* The graph in which a sector's labels depend on each other. The seal type alone fixes it. */
#pragma once

#include "filecoin/hash.h"
#include "filecoin/porep/circuit.h"
#include "filecoin/types.h"

typedef struct {
    unsigned lg_nodes;
    bool v1; /* the first version orders DRG parents differently, and truncates expander parents */
    kiln_word drg_seed, expander_seed;
} kiln_graph;

kiln_graph kiln_graph_of(const kiln_proof_type *type);

/* A node's DRG parents, in its own layer, then its expander parents, in the layer before. */
void kiln_graph_parents(const kiln_graph *graph, uint32_t out[KILN_POREP_PARENTS], uint32_t node);

/* The 32 bytes that stand for the seal type in hashes. */
static inline kiln_word kiln_porep_id(const kiln_proof_type *type)
{
    return kiln_word_from_u64(type->number);
}
