/* kiln params dev: parameters from a trapdoor that is no secret. */
#include "cli/request_args.h"

#include "base/directory.h"
#include "filecoin/keys.h"
#include "groth16/prepared/prepared.h"
#include "groth16/setup.h"

typedef struct {
    const kiln_circuit_type *type;
    const char *directory;
    uint64_t seed;
    bool prepared;
    kiln_backend_args backend;
} arguments;

static const kiln_option options[] = {
    {KILN_OPTION("params", "DIR", kiln_parse_text, arguments, directory,
                 "where to write the files; made if it is missing"),
     .required = true},
    {KILN_OPTION("seed", "N", kiln_parse_u64, arguments, seed, "fixes the trapdoor (default 1)")},
    {KILN_OPTION("prepared", nullptr, kiln_parse_flag, arguments, prepared,
                 "make the prepared key too, in seconds")},
    {},
};

static kiln_status make_prepared(kiln_backend *be, const kiln_key_paths *paths,
                                 const kiln_circuit *circuit, uint64_t seed, kiln_err *err)
{
    kiln_params *params;
    kiln_output file = {};
    KILN_TRY(kiln_params_open(&params, paths->params, circuit, err));
    kiln_status st = kiln_output_resume(&file, paths->prepared, err);
    if (st == KILN_OK) st = kiln_prepare_dev(be, &file, params, seed, &kiln_cli_progress, err);
    if (st == KILN_OK) st = kiln_output_commit(&file, false, err);
    kiln_output_discard(&file);
    kiln_params_close(params);
    return st;
}

static kiln_status make_parameters(const arguments *args, const kiln_circuit *circuit,
                                   kiln_err *err)
{
    kiln_key_paths paths;
    kiln_backend *be;
    KILN_TRY(kiln_key_paths_of(&paths, args->directory, args->type, err));
    KILN_TRY(kiln_make_parents(paths.vk, err));
    KILN_TRY(kiln_cli_backend_open(&be, &args->backend, err));

    kiln_lap clock = {};
    kiln_cli_lap(&clock);
    kiln_cli_hold_signals();
    kiln_status st =
        kiln_setup_dev(be, paths.params, paths.vk, circuit, args->seed, &kiln_cli_progress, err);
    if (st == KILN_OK && args->prepared) st = make_prepared(be, &paths, circuit, args->seed, err);
    kiln_cli_release_signals();
    if (st == KILN_OK) {
        kiln_cli_note("made %.2f GiB of parameters in %.1f s on %s",
                      (double)kiln_params_layout_of(circuit).file_bytes / 0x1p30,
                      kiln_cli_lap(&clock).wall_s, be->name);
        kiln_cli_note(
            "they are unsafe: anyone can forge proofs under them, and the chain rejects them");
        printf("%s\n%s\n", paths.params, paths.vk);
        if (args->prepared) puts(paths.prepared);
    }
    be->ops->close(be);
    return st;
}

int kiln_cmd_params_dev(int argc, char **argv)
{
    arguments args = {.seed = 1};
    const kiln_usage usage = {
        "params dev",
        "ID --params DIR [OPTIONS]",
        "Makes a circuit's .params and .vk files in the official format and under the\n"
        "official names, and prints their paths. It never overwrites a file. They are\n"
        "unsafe, and prove and verify take them only with --dev-params.",
        {{kiln_circuit_id_options, &args.type},
         {options, &args},
         {kiln_backend_arg_options, &args.backend}},
    };
    kiln_cli_parse(&usage, argc, argv);

    kiln_err err;
    kiln_circuit *circuit;
    kiln_status st = kiln_circuit_type_compile(args.type, &circuit, &err);
    if (st == KILN_OK) st = make_parameters(&args, circuit, &err);
    kiln_circuit_free(circuit);
    return kiln_cli_finish(st, &err);
}
