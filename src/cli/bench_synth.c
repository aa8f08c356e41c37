/* kiln bench synth: times the host's work for a request, from its file to its witness. */
#include "cli/request_args.h"

#include "base/parallel.h"

typedef struct {
    kiln_request_args request;
    uint32_t n_iterations, n_threads;
} arguments;

static const kiln_option options[] = {
    {KILN_OPTION("iterations", "N", kiln_parse_count, arguments, n_iterations,
                 "go through the inputs N times (default 1)"),
     .letter = 'i'},
    {KILN_OPTION("threads", "N", kiln_parse_count, arguments, n_threads,
                 "use N threads (default: one for each CPU)")},
    {},
};

typedef struct {
    kiln_circuit *circuits[KILN_N_CIRCUIT_TYPES]; /* each is compiled when first needed */
    kiln_lap total;
    unsigned n_requests;
} bench;

static void print_lap(const char *name, const char *subject, kiln_lap lap)
{
    printf("%-17s %8.3f s %8.3f CPU-s  %s\n", name, lap.wall_s, lap.cpu_s, subject);
    fflush(stdout);
}

static void count_lap(bench *b, const char *name, const char *subject, kiln_lap lap)
{
    print_lap(name, subject, lap);
    b->total.wall_s += lap.wall_s;
    b->total.cpu_s += lap.cpu_s;
}

static kiln_status time_witness(bench *b, const kiln_statement *statement, const char *path,
                                kiln_err *err)
{
    const kiln_circuit_type *type = statement->type.circuit;
    kiln_circuit **circuit = &b->circuits[type - kiln_circuit_types];
    kiln_lap clock = {};
    kiln_cli_lap(&clock);
    if (!*circuit) {
        KILN_TRY(kiln_circuit_type_compile(type, circuit, err));
        print_lap("compile (once)", type->id, kiln_cli_lap(&clock));
    }
    for (uint32_t batch = 0; batch < kiln_statement_n_batches(statement); batch++) {
        kiln_witness *witness;
        kiln_status st = kiln_statement_witness(statement, &witness, *circuit, batch, err);
        KILN_TRY(kiln_cli_blame(path, st, err));
        kiln_witness_free(witness);
    }
    count_lap(b, "witness", path, kiln_cli_lap(&clock));
    return KILN_OK;
}

static kiln_status time_request(bench *b, const kiln_request_args *request, const char *path,
                                kiln_err *err)
{
    kiln_statement *statement;
    kiln_lap clock = {};
    kiln_cli_lap(&clock);
    KILN_TRY(kiln_request_args_decode(request, &statement, path, KILN_TO_PROVE, err));
    count_lap(b, "decode", path, kiln_cli_lap(&clock));
    kiln_status st = time_witness(b, statement, path, err);
    kiln_statement_free(statement);
    b->n_requests++;
    return st;
}

static void print_summary(const bench *b)
{
    char subject[64];
    snprintf(subject, sizeof subject, "mean of %u; threads: %u", b->n_requests,
             kiln_parallel_threads());
    print_lap("decode + witness", subject,
              (kiln_lap){b->total.wall_s / b->n_requests, b->total.cpu_s / b->n_requests});
    printf("%-17s %8.3f GiB\n", "peak resident", (double)kiln_cli_peak_memory_bytes() / 0x1p30);
}

int kiln_cmd_bench_synth(int argc, char **argv)
{
    arguments args = {.request = KILN_REQUEST_ARGS_DEFAULT, .n_iterations = 1};
    const kiln_usage usage = {
        "bench synth",
        "(--c1|--vanilla FILE)... [OPTIONS]",
        "Times decoding and witness generation for each input, in wall time and in\n"
        "CPU-seconds. Compiling is done once for a circuit, and is timed apart. Needs no\n"
        "parameters and no card.",
        {{options, &args}, {kiln_request_arg_options, &args.request}},
    };
    kiln_cli_parse(&usage, argc, argv);
    const kiln_payload_files *files = kiln_request_args_files(&args.request, usage.command, true);
    if (args.n_threads) kiln_parallel_set_threads(args.n_threads);

    kiln_err err;
    bench b = {};
    kiln_status st = KILN_OK;
    for (size_t i = 0; st == KILN_OK && i < args.n_iterations * files->n; i++)
        st = time_request(&b, &args.request, files->paths[i % files->n], &err);
    if (st == KILN_OK) print_summary(&b);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) kiln_circuit_free(b.circuits[i]);
    return kiln_cli_finish(st, &err);
}
