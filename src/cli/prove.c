/* kiln prove: one request, from its file to a verified proof. */
#include "cli/request_args.h"

#include "filecoin/keys.h"

#include <stdlib.h>

typedef struct {
    const char *input_path, *output_path;
    kiln_request_args request;
    kiln_key_args keys;
    kiln_backend_args backend;
} arguments;

static const kiln_option options[] = {
    {KILN_OPTION("output", "FILE", kiln_parse_text, arguments, output_path,
                 "where to write the proof"),
     .letter = 'o', .required = true},
    {},
};

/* A zeroed job may be released. */
typedef struct {
    kiln_statement *statement;
    kiln_circuit *circuit;
    uint32_t n_batches;
    kiln_witness **witnesses;
    kiln_params *params;
    kiln_backend *be;
    kiln_key *key;
    uint8_t *proofs;

    kiln_lap clock, decode, compile, witness, key_load, proving;
    kiln_stage_times stages;
} job;

/* Shows bad input before the keys are loaded. Only a flat circuit's witness waits for them, since
 * the back end may compute it. */
static kiln_status prepare_input(job *j, const arguments *args, kiln_err *err)
{
    KILN_TRY(kiln_request_args_decode(&args->request, &j->statement, args->input_path,
                                      KILN_TO_PROVE, err));
    j->decode = kiln_cli_lap(&j->clock);
    KILN_TRY(kiln_circuit_type_compile(j->statement->type.circuit, &j->circuit, err));
    j->compile = kiln_cli_lap(&j->clock);

    j->n_batches = kiln_statement_n_batches(j->statement);
    j->witnesses = calloc(j->n_batches, sizeof(kiln_witness *));
    j->proofs = calloc(j->statement->n_partitions, KILN_PROOF_BYTES);
    if (!j->witnesses || !j->proofs) return kiln_fail(err, KILN_ENOMEM, "no memory for the proof");
    for (uint32_t i = 0; i < j->n_batches && !kiln_circuit_is_flat(j->circuit); i++) {
        kiln_status st = kiln_statement_witness(j->statement, &j->witnesses[i], j->circuit, i, err);
        KILN_TRY(kiln_cli_blame(args->input_path, st, err));
    }
    j->witness = kiln_cli_lap(&j->clock);
    return KILN_OK;
}

static kiln_status load_key(job *j, const arguments *args, kiln_err *err)
{
    KILN_TRY(kiln_keys_open_params(&j->params, args->keys.directory, j->statement->type.circuit,
                                   j->circuit, args->keys.dev_params, err));
    KILN_TRY(
        kiln_keys_check_params(j->params, j->statement->type.circuit, &kiln_cli_progress, err));
    KILN_TRY(kiln_keys_use_prepared(j->params, args->keys.directory, j->statement->type.circuit,
                                    &kiln_cli_progress, err));
    KILN_TRY(kiln_cli_backend_open(&j->be, &args->backend, err));
    KILN_TRY(j->be->ops->key_load(j->be, &j->key, j->params, &kiln_cli_progress, err));
    j->key_load = kiln_cli_lap(&j->clock);
    return KILN_OK;
}

static kiln_status prove_batches(job *j, kiln_err *err)
{
    for (uint32_t i = 0; i < j->n_batches; i++) {
        uint8_t *proofs = j->proofs + (size_t)i * KILN_MAX_PARTITIONS * KILN_PROOF_BYTES;
        kiln_stage_times t = {};
        KILN_TRY(kiln_statement_prove(j->statement, proofs, &t, j->be, j->key, i, j->witnesses[i],
                                      &kiln_cli_progress, err));
        j->stages.witness_s += t.witness_s;
        j->stages.upload_s += t.upload_s;
        j->stages.rows_s += t.rows_s;
        j->stages.ntt_s += t.ntt_s;
        j->stages.h_msm_s += t.h_msm_s;
        j->stages.bit_sums_s += t.bit_sums_s;
        j->stages.tail_msm_s += t.tail_msm_s;
        j->stages.stalls_s += t.stalls_s;
    }
    j->proving = kiln_cli_lap(&j->clock);
    return KILN_OK;
}

static void print_lap(const char *name, kiln_lap lap)
{
    fprintf(stderr, "%-24s %8.3f s  %8.3f CPU-s\n", name, lap.wall_s, lap.cpu_s);
}

static void print_stage(const char *name, double seconds)
{
    fprintf(stderr, "  %-22s %8.3f s\n", name, seconds);
}

static void print_timings(const job *j)
{
    kiln_cli_progress_end();
    fprintf(stderr, "%s on %s; %skey: %.2f GiB resident, %.2f GiB streamed\n",
            j->statement->type.circuit->id, j->be->name, j->params->prepared ? "prepared " : "",
            (double)j->key->resident_bytes / 0x1p30, (double)j->key->streamed_bytes / 0x1p30);
    print_lap("decode", j->decode);
    print_lap("compile", j->compile);
    if (j->witnesses[0]) print_lap("witness", j->witness);
    print_lap("key load", j->key_load);
    print_lap("proving", j->proving);
    print_stage("upload", j->stages.upload_s);
    if (!j->witnesses[0]) print_stage("witness", j->stages.witness_s);
    print_stage("bit sums", j->stages.bit_sums_s);
    print_stage("tail MSMs", j->stages.tail_msm_s);
    print_stage("rows", j->stages.rows_s);
    print_stage("NTTs", j->stages.ntt_s);
    print_stage("H MSM", j->stages.h_msm_s);
    if (j->be->is_card) print_stage("card idle", j->stages.stalls_s);
    print_lap("total with keys loaded",
              (kiln_lap){j->decode.wall_s + j->witness.wall_s + j->proving.wall_s,
                         j->decode.cpu_s + j->witness.cpu_s + j->proving.cpu_s});
    fprintf(stderr, "%-24s %8.3f GiB\n", "peak resident memory",
            (double)kiln_cli_peak_memory_bytes() / 0x1p30);
}

static kiln_status run(job *j, const arguments *args, kiln_err *err)
{
    KILN_TRY(kiln_cli_check_writable(args->output_path, err));
    kiln_cli_lap(&j->clock);
    KILN_TRY(prepare_input(j, args, err));
    KILN_TRY(load_key(j, args, err));
    KILN_TRY(kiln_cli_blame(args->input_path, prove_batches(j, err), err));
    KILN_TRY(kiln_cli_write(args->output_path, j->proofs,
                            (size_t)j->statement->n_partitions * KILN_PROOF_BYTES, err));
    print_timings(j);
    kiln_cli_print_result("proved and verified", j->statement);
    return KILN_OK;
}

static void release(job *j)
{
    if (j->key) j->be->ops->key_free(j->be, j->key);
    if (j->be) j->be->ops->close(j->be);
    kiln_params_close(j->params);
    for (uint32_t i = 0; j->witnesses && i < j->n_batches; i++) kiln_witness_free(j->witnesses[i]);
    free(j->witnesses);
    free(j->proofs);
    kiln_circuit_free(j->circuit);
    kiln_statement_free(j->statement);
}

int kiln_cmd_prove(int argc, char **argv)
{
    arguments args = {.request = KILN_REQUEST_ARGS_DEFAULT};
    const kiln_usage usage = {
        "prove",
        "--c1|--vanilla FILE --params DIR -o FILE [OPTIONS]",
        "Proves one request, verifies the proof, and writes it: 192 bytes for each\n"
        "partition. Timings go to standard error.",
        {{options, &args},
         {kiln_key_arg_options, &args.keys},
         {kiln_request_arg_options, &args.request},
         {kiln_backend_arg_options, &args.backend}},
    };
    kiln_cli_parse(&usage, argc, argv);
    args.input_path = kiln_request_args_files(&args.request, usage.command, false)->paths[0];

    kiln_err err;
    job j = {};
    kiln_status st = run(&j, &args, &err);
    release(&j);
    return kiln_cli_finish(st, &err);
}
