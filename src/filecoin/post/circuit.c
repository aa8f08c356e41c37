/* The order of every call here is fixed by Filecoin's parameters. */
#include "filecoin/post/circuit.h"

#include "gadgets/merkle.h"
#include "gadgets/number.h"
#include "gadgets/poseidon.h"

#include <stdio.h>

static kiln_wire load(kiln_builder *b, size_t word)
{
    return kiln_number_load(b, word * KILN_FR_BYTES);
}

/* Returns comm_r_last. */
static kiln_wire open_comm_r(kiln_builder *b)
{
    kiln_wire comm_r_last = load(b, KILN_POST_COMM_R_LAST);
    kiln_wire comm_c = load(b, KILN_POST_COMM_C);
    kiln_wire comm_r = load(b, KILN_POST_COMM_R);
    kiln_number_expose(b, comm_r);
    kiln_wire hash = kiln_poseidon_node(b, (kiln_wire[]){comm_c, comm_r_last}, 2);
    kiln_number_equal(b, comm_r, hash, "comm_r is not the hash of comm_c and comm_r_last");
    return comm_r_last;
}

kiln_status kiln_post_compile(kiln_circuit **out, const kiln_circuit_type *type, kiln_err *err)
{
    kiln_tree_shape tree = kiln_replica_tree_shape(type->size);
    kiln_merkle_shape octal = {kiln_poseidon_node, type->size->lg_nodes, 3};
    *out = nullptr;
    kiln_builder *b;
    KILN_TRY(kiln_builder_open(&b, err));
    kiln_builder_segment(b, type->n_sectors,
                         kiln_post_leaf_word(&tree, type->n_challenges) * KILN_FR_BYTES);
    kiln_wire comm_r_last = open_comm_r(b);
    for (unsigned i = 0; i < type->n_challenges; i++) {
        size_t leaf = kiln_post_leaf_word(&tree, i);
        kiln_wire root = kiln_merkle_root(b, &octal, load(b, leaf), (leaf + 1) * KILN_FR_BYTES);
        char label[80] = "the path does not lead to comm_r_last";
        if (type->n_challenges > 1)
            snprintf(label, sizeof label, "challenge %u: the path does not lead to comm_r_last", i);
        kiln_number_equal(b, root, comm_r_last, label);
    }
    return kiln_builder_finish(b, out, err);
}
