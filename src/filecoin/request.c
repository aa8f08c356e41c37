#include "filecoin/request.h"

#include "base/clock.h"
#include "base/util.h"
#include "filecoin/kind.h"
#include "groth16/prover.h"

#include <assert.h>
#include <stdlib.h>

static const kiln_kind_ops *const kinds[KILN_WINNING_POST + 1] = {
    [KILN_POREP] = &kiln_porep_ops,
    [KILN_SNAP] = &kiln_snap_ops,
    [KILN_WINDOW_POST] = &kiln_post_ops,
    [KILN_WINNING_POST] = &kiln_post_ops,
};

static size_t payload_bytes(const kiln_request *request)
{
    size_t size = request->vanilla_proof.size;
    for (size_t i = 0; i < request->n_vanilla_proofs; i++) size += request->vanilla_proofs[i].size;
    return size;
}

kiln_status kiln_statement_decode(kiln_statement **out, const kiln_request *request,
                                  kiln_purpose purpose, kiln_err *err)
{
    *out = nullptr;
    if (request->kind < KILN_POREP || request->kind > KILN_WINNING_POST)
        return kiln_fail(err, KILN_EINPUT, "%d is not a kind of proof", (int)request->kind);
    if (payload_bytes(request) > KILN_MAX_REQUEST_BYTES)
        return kiln_fail(err, KILN_EINPUT, "the request is larger than the limit of %zu MiB",
                         KILN_MAX_REQUEST_BYTES >> 20);
    kiln_statement *statement = calloc(1, sizeof *statement);
    if (!statement) return kiln_fail(err, KILN_ENOMEM, "no memory to decode the request");
    kiln_status st = kinds[request->kind]->decode(statement, request, purpose, err);
    if (st == KILN_OK)
        *out = statement;
    else
        kiln_statement_free(statement);
    return st;
}

void kiln_statement_free(kiln_statement *statement)
{
    if (!statement) return;
    free(statement->inputs);
    free(statement->data);
    free(statement);
}

uint32_t kiln_statement_n_batches(const kiln_statement *statement)
{
    return (uint32_t)kiln_div_up(statement->n_partitions, KILN_MAX_PARTITIONS);
}

kiln_batch kiln_statement_batch(const kiln_statement *statement, uint32_t batch)
{
    size_t first = (size_t)batch * KILN_MAX_PARTITIONS;
    assert(statement->data && first < statement->n_partitions);
    return (kiln_batch){
        .n_partitions = (uint32_t)kiln_min(statement->n_partitions - first, KILN_MAX_PARTITIONS),
        .data = statement->data + first * statement->data_bytes,
        .inputs = statement->inputs + first * statement->n_inputs,
    };
}

/* Finds a copy that gives a public input another value than the request implies. Such a witness
 * satisfies the circuit, but proves some other statement. */
static bool find_wrong_input(kiln_fault *fault, const kiln_kind_ops *ops,
                             const kiln_witness *witness, const kiln_fr *inputs, uint32_t partition)
{
    for (uint32_t s = 0; s < witness->circuit->n_segments; s++) {
        const kiln_segment *segment = &witness->circuit->segments[s];
        for (uint32_t copy = 0; copy < segment->n_copies; copy++) {
            uint32_t lane = copy * witness->n_partitions + partition;
            uint32_t first = segment->first_input - 1 + copy * segment->n_inputs;
            for (uint32_t i = 0; i < segment->n_inputs; i++) {
                kiln_fr value =
                    kiln_lanes_value(&witness->segments[s], segment->input_wires[i], lane);
                if (kiln_fr_equal(value, inputs[first + i])) continue;
                *fault = (kiln_fault){partition, s, copy, ops->name_input(s, i)};
                return true;
            }
        }
    }
    return false;
}

static kiln_status reject(const kiln_statement *statement, uint32_t batch, const kiln_fault *fault,
                          const char *ending, kiln_err *err)
{
    char place[128];
    kinds[statement->type.circuit->kind]->name_copy(place, sizeof place, statement,
                                                    batch * KILN_MAX_PARTITIONS + fault->partition,
                                                    fault->segment, fault->copy);
    return kiln_fail(err, KILN_EINPUT, "%s: %s%s", place, fault->label, ending);
}

kiln_status kiln_statement_witness(const kiln_statement *statement, kiln_witness **out,
                                   const kiln_circuit *circuit, uint32_t batch, kiln_err *err)
{
    assert(circuit->n_inputs == statement->n_inputs + 1);
    assert(circuit->data_bytes == statement->data_bytes);
    const kiln_kind_ops *ops = kinds[statement->type.circuit->kind];
    kiln_batch part = kiln_statement_batch(statement, batch);
    kiln_fault fault;
    *out = nullptr;
    kiln_status st = kiln_witness_compute(out, &fault, circuit, part.data, part.n_partitions, err);
    if (st == KILN_EINPUT && ops->check) KILN_TRY(ops->check(statement, circuit, err));
    if (st == KILN_EINPUT) return reject(statement, batch, &fault, "", err);
    for (uint32_t p = 0; st == KILN_OK && p < part.n_partitions; p++) {
        if (!find_wrong_input(&fault, ops, *out, part.inputs + (size_t)p * statement->n_inputs, p))
            continue;
        kiln_witness_free(*out);
        *out = nullptr;
        st = reject(statement, batch, &fault, " does not match the public inputs", err);
    }
    return st;
}

kiln_status kiln_statement_check(const kiln_statement *statement, const kiln_circuit *circuit,
                                 uint32_t batch, kiln_err *err)
{
    const kiln_kind_ops *ops = kinds[statement->type.circuit->kind];
    if (ops->check) return ops->check(statement, circuit, err);
    kiln_witness *witness;
    kiln_status st = kiln_statement_witness(statement, &witness, circuit, batch, err);
    kiln_witness_free(witness);
    return st;
}

kiln_status kiln_statement_explain(const kiln_statement *statement, const kiln_circuit *circuit,
                                   uint32_t batch, kiln_err *err)
{
    KILN_TRY(kiln_statement_check(statement, circuit, batch, err));
    return kiln_fail(err, KILN_EDEVICE, "the card rejected a valid witness");
}

kiln_status kiln_statement_prove(const kiln_statement *statement, uint8_t *proofs,
                                 kiln_stage_times *times, kiln_backend *be, kiln_key *key,
                                 uint32_t batch, const kiln_witness *witness,
                                 const kiln_progress *progress, kiln_err *err)
{
    const kiln_circuit *circuit = key->params->circuit;
    kiln_witness *computed = nullptr;
    double host_s = 0;
    if (!witness && !key->computes_witness) {
        double start_s = kiln_clock_s();
        KILN_TRY(kiln_statement_witness(statement, &computed, circuit, batch, err));
        host_s = kiln_clock_s() - start_s;
    }
    kiln_batch part = kiln_statement_batch(statement, batch);
    part.witness = witness ? witness : computed;
    kiln_status st = kiln_prove(be, proofs, times, key, &part, progress, err);
    kiln_witness_free(computed);
    if (st == KILN_OK && times) times->witness_s += host_s;
    bool rejected = st == KILN_EINPUT && !part.witness;
    return rejected ? kiln_statement_explain(statement, circuit, batch, err) : st;
}

kiln_status kiln_statement_verify(const kiln_statement *statement, const kiln_vk *vk,
                                  kiln_bytes proof, kiln_err *err)
{
    size_t expected = (size_t)statement->n_partitions * KILN_PROOF_BYTES;
    if (proof.size != expected)
        return kiln_fail(err, KILN_EPROOF, "the proof has %zu bytes, but a %s proof has %zu",
                         proof.size, statement->type.circuit->id, expected);
    return kiln_verify(vk, proof.data, statement->n_partitions, statement->inputs,
                       statement->n_inputs, err);
}

kiln_status kiln_circuit_type_compile(const kiln_circuit_type *type, kiln_circuit **out,
                                      kiln_err *err)
{
    *out = nullptr;
    return kinds[type->kind]->compile(out, type, err);
}

kiln_status kiln_fixture_make(kiln_fixture *out, const kiln_proof_type *type, uint64_t seed,
                              kiln_err *err)
{
    *out = (kiln_fixture){};
    return kinds[type->circuit->kind]->make_fixture(out, type, seed, err);
}

void kiln_fixture_release(kiln_fixture *fixture)
{
    free(fixture->file);
    free(fixture->storage);
    *fixture = (kiln_fixture){};
}
