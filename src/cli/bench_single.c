/* kiln bench single: one proof through a daemon. */
#include "cli/load.h"

#include <inttypes.h>

#define WHOLE_DUMP_BYTES 256
#define SHORT_DUMP_BYTES 128

static const kiln_option output_option[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "where to write the proof",
     .parse = kiln_parse_text},
    {},
};

static void print_proof(ProtobufCBinaryData proof)
{
    size_t n_shown = proof.len <= WHOLE_DUMP_BYTES ? proof.len : SHORT_DUMP_BYTES;
    printf("proof:     %zu bytes (hex: ", proof.len);
    for (size_t i = 0; i < n_shown; i++) printf("%02x", proof.data[i]);
    puts(n_shown < proof.len ? "...)" : ")");
}

static void print_result(void *context, const kiln_load_slot *slot)
{
    kiln_proof_outcome *outcome = context;
    *outcome = kiln_proof_outcome_of(&slot->call);
    const Cuzk__V1__AwaitProofResponse *r = outcome->result;
    printf("\n=== Proof Result ===\nstatus:    %s\njob_id:    %s\n", outcome->status, r->job_id);
    if (!outcome->completed) {
        printf("error:     %s\n", outcome->error.message);
        return;
    }
    printf("timings:   total=%" PRIu64 " ms (queue=%" PRIu64 " ms, srs=%" PRIu64
           " ms, synth=%" PRIu64 " ms, gpu=%" PRIu64 " ms)\n",
           r->total_ms, r->queue_wait_ms, r->srs_load_ms, r->synthesis_ms, r->gpu_compute_ms);
    printf("wall time: %.0f ms\n", outcome->wall_s * 1e3);
    print_proof(r->proof);
}

int kiln_cmd_bench_single(int argc, char **argv)
{
    kiln_request_args request = KILN_REQUEST_ARGS_DEFAULT;
    kiln_run_args run = {};
    const char *output = nullptr;
    const kiln_usage usage = {
        "bench single",
        "REQUEST [-a ADDR] [-o FILE]",
        "Has a daemon prove one request, and prints the result with its timings.",
        {{kiln_remote_arg_options, &run.remote},
         {output_option, &output},
         {kiln_request_arg_options, &request}},
    };
    kiln_cli_parse(&usage, argc, argv);
    const kiln_payload_files *files = kiln_request_args_files(&request, usage.command, false);

    kiln_err err;
    kiln_proof_outcome outcome = {};
    kiln_load load = {.concurrency = 1, .count = 1, .on_answer = print_result, .context = &outcome};
    double elapsed_s;
    kiln_status st = output ? kiln_cli_check_writable(output, &err) : KILN_OK;
    if (st == KILN_OK)
        st = kiln_load_prepare_proofs(&load, &request, files,
                                      CUZK__V1__PRIORITY__PRIORITY_UNSPECIFIED, &err);
    if (st == KILN_OK) st = kiln_loads_run(&load, 1, &run, &elapsed_s, &err);
    if (st == KILN_OK && !outcome.completed)
        st = kiln_fail(&err, KILN_EPROOF, "the daemon made no proof");
    if (st == KILN_OK && output)
        st = kiln_cli_write(output, outcome.result->proof.data, outcome.result->proof.len, &err);
    kiln_load_release(&load);
    return kiln_cli_finish(st, &err);
}
