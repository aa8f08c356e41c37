/* PoRep as a kind of request. */
#include "filecoin/kind.h"
#include "filecoin/porep/c1.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FIXTURE_SECTOR_NUMBER 1 /* cuzk-bench's default */

static kiln_porep_shape shape_of(const kiln_circuit_type *type)
{
    return (kiln_porep_shape){type->size->lg_nodes, type->n_layers, type->n_challenges};
}

static kiln_status compile(kiln_circuit **out, const kiln_circuit_type *type, kiln_err *err)
{
    kiln_porep_shape shape = shape_of(type);
    return kiln_porep_compile(out, &shape, err);
}

static void put_opening(kiln_word *out, const kiln_porep_block *block, const kiln_opening *opening,
                        const kiln_circuit_type *type)
{
    kiln_tree_shape data = kiln_data_tree_shape(type->size);
    kiln_tree_shape replica = kiln_replica_tree_shape(type->size);
    out[block->node] = kiln_word_from_u64(opening->labelings[0].node);
    out[block->data_leaf] = opening->data.leaf;
    kiln_path_put(out + block->d_path, &opening->data, &data);
    kiln_path_put(out + block->c_path, &opening->column.proof, &replica);
    kiln_path_put(out + block->r_path, &opening->replica, &replica);
    for (unsigned i = 0; i < KILN_POREP_PARENTS; i++) {
        memcpy(out + block->parent_column[i], opening->parents[i].labels,
               type->n_layers * sizeof *out);
        kiln_path_put(out + block->parent_path[i], &opening->parents[i].proof, &replica);
    }
}

static kiln_status put_data(kiln_statement *out, const kiln_c1 *c1, kiln_err *err)
{
    const kiln_circuit_type *type = c1->seal.type.circuit;
    kiln_porep_shape shape = shape_of(type);
    kiln_porep_block block = kiln_porep_block_of(&shape);
    out->data_bytes =
        (KILN_POREP_HEAD_WORDS + type->n_challenges * block.n_words) * sizeof(kiln_word);
    out->data = calloc(out->n_partitions, out->data_bytes);
    if (!out->data) return kiln_fail(err, KILN_ENOMEM, "no memory for the C1 output");

    kiln_word *words = (kiln_word *)out->data;
    const kiln_opening *opening = c1->openings;
    for (unsigned p = 0; p < out->n_partitions; p++) {
        words[KILN_POREP_REPLICA_ID] = c1->seal.replica_id;
        words[KILN_POREP_COMM_D] = c1->seal.comm_d;
        words[KILN_POREP_COMM_R] = c1->seal.comm_r;
        words[KILN_POREP_COMM_R_LAST] = opening->replica.root;
        words[KILN_POREP_COMM_C] = opening->column.proof.root;
        words += KILN_POREP_HEAD_WORDS;
        for (unsigned c = 0; c < type->n_challenges; c++, words += block.n_words)
            put_opening(words, &block, opening++, type);
    }
    return KILN_OK;
}

static kiln_status check_replica_id(const kiln_c1 *c1, const kiln_request *request, kiln_err *err)
{
    uint64_t sector = request->sector_from_envelope ? c1->sector_number : request->sector_number;
    kiln_word expected = kiln_seal_replica_id(&c1->seal, request->miner_id, sector);
    if (kiln_word_equal(&expected, &c1->seal.replica_id)) return KILN_OK;
    return kiln_fail(err, KILN_EINPUT,
                     "the C1 output's replica id is not that of miner %" PRIu64 ", sector %" PRIu64
                     ": the miner or the sector is wrong, or else its ticket, comm_d or proof type",
                     request->miner_id, sector);
}

static kiln_status state(kiln_statement *out, const kiln_c1 *c1, kiln_err *err)
{
    out->type = c1->seal.type;
    out->n_partitions = out->type.circuit->n_partitions;
    out->n_inputs = kiln_seal_n_inputs(out->type.circuit);
    out->inputs = calloc((size_t)out->n_partitions * out->n_inputs, sizeof *out->inputs);
    if (!out->inputs) return kiln_fail(err, KILN_ENOMEM, "no memory for the public inputs");
    kiln_challenges challenges;
    kiln_seal_challenges(&c1->seal, &challenges);
    kiln_seal_inputs(&c1->seal, out->inputs, &challenges);
    if (!c1->openings) return KILN_OK;
    KILN_TRY(kiln_c1_check(c1, &challenges, err));
    return put_data(out, c1, err);
}

static kiln_status decode(kiln_statement *out, const kiln_request *request, kiln_purpose purpose,
                          kiln_err *err)
{
    kiln_c1 c1;
    kiln_status st = kiln_c1_read(&c1, request->vanilla_proof, purpose, err);
    if (st == KILN_OK) st = check_replica_id(&c1, request, err);
    if (st == KILN_OK) st = state(out, &c1, err);
    free(c1.openings);
    return st;
}

static void name_copy(char *out, size_t size, const kiln_statement *, uint32_t partition,
                      uint32_t segment, uint32_t copy)
{
    if (segment == 0)
        snprintf(out, size, "partition %u", partition);
    else
        snprintf(out, size, "partition %u, challenge %u", partition, copy);
}

static const char *name_input(uint32_t segment, uint32_t input)
{
    static const char *const head[KILN_SEAL_HEAD_INPUTS] = {"the replica id", "comm_d", "comm_r"};
    assert(input < (segment == 0 ? KILN_SEAL_HEAD_INPUTS : KILN_CHALLENGE_INPUTS));
    return segment == 0 ? head[input] : kiln_challenge_part_names[input];
}

static kiln_status make_fixture(kiln_fixture *out, const kiln_proof_type *type, uint64_t seed,
                                kiln_err *err)
{
    kiln_c1 c1;
    kiln_status st =
        kiln_c1_invent(&c1, type, KILN_FIXTURE_MINER_ID, FIXTURE_SECTOR_NUMBER, seed, err);
    if (st == KILN_OK) st = kiln_c1_write(&c1, &out->file, &out->file_bytes, err);
    free(c1.openings);
    out->request = (kiln_request){.kind = KILN_POREP,
                                  .registered_proof = type->number,
                                  .vanilla_proof = {out->file, out->file_bytes},
                                  .sector_number = FIXTURE_SECTOR_NUMBER,
                                  .miner_id = KILN_FIXTURE_MINER_ID};
    return st;
}

const kiln_kind_ops kiln_porep_ops = {
    .decode = decode,
    .compile = compile,
    .name_copy = name_copy,
    .name_input = name_input,
    .make_fixture = make_fixture,
};
