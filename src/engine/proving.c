#include "engine/proving.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/probe.h"
#include "filecoin/keys.h"
#include "groth16/prover.h"
#include "r1cs/program.h"
#include "r1cs/run.h"

#include <sys/resource.h>

kiln_statement kiln_statement_part(const kiln_statement *statement, kiln_range range)
{
    kiln_statement part = *statement;
    part.n_partitions = range.n;
    part.inputs += (size_t)range.first * part.n_inputs;
    part.data += range.first * part.data_bytes;
    return part;
}

/* Its large arrays: the programs, the matrices, the wires and the densities. */
static uint64_t circuit_bytes(const kiln_circuit *c)
{
    uint64_t bytes = 2 * (c->n_aux / 64 + UINT64_C(1)) * (sizeof(uint64_t) + sizeof(uint32_t));
    for (const kiln_segment *s = c->segments; s < c->segments + c->n_segments; s++) {
        bytes += sizeof(uint32_t) *
                 ((uint64_t)s->program->n_words + s->n_aux + (uint64_t)s->n_copies * s->n_imports);
        for (int m = KILN_A; m <= KILN_C; m++)
            bytes +=
                sizeof(uint32_t) * s->n_rows + sizeof(kiln_term) * s->matrix[m].starts[s->n_rows];
    }
    return bytes;
}

static uint64_t witness_bytes(const kiln_circuit *c, uint32_t n_partitions)
{
    uint64_t bytes = 0;
    for (const kiln_segment *s = c->segments; s < c->segments + c->n_segments; s++) {
        uint32_t n_lanes = s->n_copies * n_partitions;
        bytes += sizeof(uint64_t) * s->n_bit_slots * kiln_run_bits_words(n_lanes) +
                 sizeof(kiln_fr) * s->n_field_slots * n_lanes;
    }
    return bytes;
}

static kiln_status open_key(kiln_circuit **circuit, kiln_params **params, kiln_key_costs *costs,
                            const kiln_config *config, const kiln_circuit_type *type,
                            const kiln_progress *progress, kiln_err *err)
{
    KILN_TRY(kiln_circuit_type_compile(type, circuit, err));
    KILN_TRY(kiln_keys_open_params(params, config->param_cache, type, *circuit, config->dev_params,
                                   err));
    KILN_TRY(kiln_keys_check_params(*params, type, progress, err));
    KILN_TRY(kiln_keys_use_prepared(*params, config->param_cache, type, progress, err));
    if ((*params)->prepared)
        kiln_log(KILN_LOG_INFO, "%s has a prepared key", type->id);
    else if (kiln_keys_prepared_saving(type))
        kiln_log(
            KILN_LOG_INFO,
            "a prepared key would save %s about %s of its time: kiln params prepare %s --params %s",
            type->id, kiln_keys_prepared_saving(type), type->id, config->param_cache);
    costs->file_bytes = (*params)->layout.file_bytes;
    costs->circuit_bytes = circuit_bytes(*circuit);
    for (uint32_t n = 1; n <= KILN_MAX_PARTITIONS; n++)
        costs->witness_bytes[n] = witness_bytes(*circuit, n);
    return KILN_OK;
}

/* A part numbers its partitions from 0, so a fault in it is explained by the whole batch. */
static kiln_status witness(const kiln_statement *statement, kiln_witness **out,
                           const kiln_circuit *circuit, kiln_range range, kiln_err *err)
{
    kiln_statement part = kiln_statement_part(statement, range);
    kiln_status st = kiln_statement_witness(&part, out, circuit, 0, err);
    if (st != KILN_EINPUT || range.first == 0) return st;
    return kiln_statement_explain(statement, circuit, range.first / KILN_MAX_PARTITIONS, err);
}

static uint64_t blocks_read(void)
{
    struct rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_inblock;
}

const kiln_proving kiln_filecoin_proving = {
    .clock_s = kiln_clock_s,
    .decode = kiln_statement_decode,
    .open_vk = kiln_keys_open_vk,
    .verify = kiln_statement_verify,
    .survey = kiln_cards_survey,
    .open_card = kiln_cuda_open,
    .open_cpu = kiln_cpu_open,
    .probe = kiln_probe,
    .blocks_read = blocks_read,
    .open_key = open_key,
    .witness = witness,
    .explain = kiln_statement_explain,
    .finish = kiln_prove_finish,
};
