/* A C1 output says most things several times, and the circuit reads only one of the copies. A copy
 * that differs would not spoil the proof, but it shows that the input was damaged. */
#include "filecoin/porep/c1.h"

#include <inttypes.h>

/* `part` numbers a path as its public input is numbered. */
static kiln_status check_path(const kiln_merkle_proof *proof, unsigned part, uint32_t node,
                              const kiln_word *root, const char *root_name, kiln_err *err)
{
    const char *name = kiln_challenge_part_names[part];
    if (proof->index != node)
        return kiln_fail(err, KILN_EINPUT,
                         "%s opens node %u, but the seed and the seal type call for node %u", name,
                         proof->index, node);
    if (!kiln_word_equal(&proof->root, root))
        return kiln_fail(err, KILN_EINPUT, "%s states a root that differs from %s", name,
                         root_name);
    return KILN_OK;
}

static kiln_status check_column(const kiln_column *column, unsigned part, uint32_t node,
                                const kiln_word *comm_c, kiln_err *err)
{
    KILN_TRY(check_path(&column->proof, part, node, comm_c,
                        "comm_c, as the first challenge's own column states it", err));
    if (column->index != node)
        return kiln_fail(err, KILN_EINPUT, "%s opens node %u, but its column has index %" PRIu64,
                         kiln_challenge_part_names[part], node, column->index);
    return KILN_OK;
}

/* `layer` counts from 0. `name` is followed by the layer's number in messages. */
static kiln_status check_labeling(const kiln_opening *opening, const kiln_labeling *labeling,
                                  const char *name, unsigned layer, uint32_t node, kiln_err *err)
{
    if (labeling->layer != layer + 1 || labeling->node != node)
        return kiln_fail(err, KILN_EINPUT,
                         "%s %u should be of node %u, but states layer %" PRIu64
                         " and node %" PRIu64,
                         name, layer + 1, node, labeling->layer, labeling->node);
    for (unsigned i = 0; i < KILN_LABEL_INPUTS; i++) {
        kiln_label_source from = kiln_label_source_of(layer, i);
        if (!kiln_word_equal(&labeling->inputs[i],
                             &opening->parents[from.parent].labels[from.layer]))
            return kiln_fail(
                err, KILN_EINPUT,
                "%s has another label for layer %u than %s %u repeats as its parent %u",
                kiln_challenge_part_names[KILN_INPUT_PARENT_PATHS + from.parent], from.layer + 1,
                name, layer + 1, i);
    }
    return KILN_OK;
}

/* The circuit computes the challenged node's labels and leaves, and ignores the stated ones. */
static kiln_status check_own_leaves(const kiln_opening *opening, unsigned n_layers, kiln_err *err)
{
    kiln_word column_hash = kiln_word_poseidon(opening->column.labels, n_layers);
    if (!kiln_word_equal(&column_hash, &opening->column.proof.leaf))
        return kiln_fail(err, KILN_EINPUT, "the leaf of %s is not the hash of its column's labels",
                         kiln_challenge_part_names[KILN_INPUT_C_PATH]);
    kiln_word encoded = kiln_word_add(&opening->data.leaf, &opening->column.labels[n_layers - 1]);
    if (!kiln_word_equal(&encoded, &opening->replica.leaf))
        return kiln_fail(err, KILN_EINPUT,
                         "the leaf of %s is not the leaf of %s plus the last label",
                         kiln_challenge_part_names[KILN_INPUT_R_PATH],
                         kiln_challenge_part_names[KILN_INPUT_D_PATH]);
    return KILN_OK;
}

static kiln_status check_opening(const kiln_c1 *c1, const kiln_opening *opening,
                                 const kiln_challenge *challenge, kiln_err *err)
{
    const kiln_word *comm_c = &c1->openings[0].column.proof.root;
    unsigned n_layers = c1->seal.type.circuit->n_layers;
    uint32_t node = challenge->node;
    KILN_TRY(check_path(&opening->data, KILN_INPUT_D_PATH, node, &c1->seal.comm_d, "comm_d", err));
    KILN_TRY(check_path(&opening->replica, KILN_INPUT_R_PATH, node, &c1->openings[0].replica.root,
                        "comm_r_last, as the first challenge states it", err));
    KILN_TRY(check_column(&opening->column, KILN_INPUT_C_PATH, node, comm_c, err));
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++)
        KILN_TRY(check_column(&opening->parents[i], KILN_INPUT_PARENT_PATHS + i,
                              challenge->parents[i], comm_c, err));
    for (unsigned layer = 0; layer < n_layers; layer++)
        KILN_TRY(check_labeling(opening, &opening->labelings[layer], "the labeling proof of layer",
                                layer, node, err));
    KILN_TRY(check_labeling(opening, &opening->encoding, "the encoding proof of layer",
                            n_layers - 1, node, err));
    return check_own_leaves(opening, n_layers, err);
}

kiln_status kiln_c1_check(const kiln_c1 *c1, const kiln_challenges *challenges, kiln_err *err)
{
    unsigned per_partition = c1->seal.type.circuit->n_challenges;
    for (unsigned i = 0; i < challenges->n; i++)
        if (check_opening(c1, &c1->openings[i], &challenges->items[i], err) != KILN_OK)
            return kiln_fail(err, KILN_EINPUT, "partition %u, challenge %u: %s", i / per_partition,
                             i % per_partition, err->message);
    return KILN_OK;
}
