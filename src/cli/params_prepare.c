/* kiln params prepare: derives a prepared key, and proves with it before it gets its name. */
#include "cli/request_args.h"

#include "filecoin/keys.h"
#include "groth16/prepared/prepared.h"

/* A zeroed job may be released. */
typedef struct {
    const kiln_circuit_type *type;
    kiln_key_args keys;
    kiln_backend_args backend;

    kiln_key_paths paths;
    kiln_circuit *circuit;
    kiln_params *params;
    kiln_backend *be;
    kiln_output file;
    kiln_fixture fixture;
    kiln_statement *statement;
    kiln_key *key;
} job;

/* One partition of a fixture, which the prover verifies. */
static kiln_status prove_once(job *j, kiln_err *err)
{
    const kiln_proof_type type = kiln_proof_type_default(j->type);
    uint8_t proof[KILN_PROOF_BYTES];
    KILN_TRY(kiln_fixture_make(&j->fixture, &type, 1, err));
    KILN_TRY(kiln_statement_decode(&j->statement, &j->fixture.request, KILN_TO_PROVE, err));
    KILN_TRY(kiln_prepared_attach(j->params, j->file.temporary, &kiln_cli_progress, err));
    j->statement->n_partitions = j->params->batch_partitions = 1;
    KILN_TRY(j->be->ops->key_load(j->be, &j->key, j->params, &kiln_cli_progress, err));
    return kiln_statement_prove(j->statement, proof, nullptr, j->be, j->key, 0, nullptr,
                                &kiln_cli_progress, err);
}

static kiln_status run(job *j, kiln_err *err)
{
    kiln_lap clock = {};
    kiln_cli_lap(&clock);
    KILN_TRY(kiln_key_paths_of(&j->paths, j->keys.directory, j->type, err));
    KILN_TRY(kiln_circuit_type_compile(j->type, &j->circuit, err));
    KILN_TRY(kiln_keys_open_params(&j->params, j->keys.directory, j->type, j->circuit,
                                   j->keys.dev_params, err));
    if (kiln_prepared_attach(j->params, j->paths.prepared, &kiln_cli_progress, err) == KILN_OK) {
        kiln_cli_note("%s is prepared already", j->type->id);
        return KILN_OK;
    }
    KILN_TRY(kiln_output_resume(&j->file, j->paths.prepared, err));
    KILN_TRY(kiln_keys_check_params(j->params, j->type, &kiln_cli_progress, err));
    KILN_TRY(kiln_cli_backend_open(&j->be, &j->backend, err));
    kiln_status st = kiln_prepare(j->be, &j->file, j->params, 0, &kiln_cli_progress, err);
    if (st == KILN_OK) st = prove_once(j, err);
    if (st == KILN_EPARAMS || st == KILN_EPROOF) {
        kiln_output_discard(&j->file);
        return kiln_fail(err, st, "%s. The work so far has been deleted", err->message);
    }
    KILN_TRY(st);
    KILN_TRY(kiln_output_commit(&j->file, true, err));
    kiln_cli_note("prepared %s in %.0f s on %s. A daemon uses it from the key's next load",
                  j->type->id, kiln_cli_lap(&clock).wall_s, j->be->name);
    return KILN_OK;
}

/* An unfinished file stays for the next run. */
static void release(job *j)
{
    if (j->key) j->be->ops->key_free(j->be, j->key);
    if (j->be) j->be->ops->close(j->be);
    kiln_statement_free(j->statement);
    kiln_fixture_release(&j->fixture);
    kiln_output_suspend(&j->file);
    kiln_params_close(j->params);
    kiln_circuit_free(j->circuit);
}

int kiln_cmd_params_prepare(int argc, char **argv)
{
    job j = {};
    const kiln_usage usage = {
        "params prepare",
        "ID --params DIR [OPTIONS]",
        "Derives a prepared key from the circuit's .params file, writes it beside that,\n"
        "and prints its path. Proofs of PoRep and SnapDeals then take less time. Run it\n"
        "again after an interruption, and it goes on from where it was.",
        {{kiln_circuit_id_options, &j.type},
         {kiln_key_arg_options, &j.keys},
         {kiln_backend_arg_options, &j.backend}},
    };
    kiln_cli_parse(&usage, argc, argv);

    kiln_err err;
    kiln_status st = run(&j, &err);
    if (st == KILN_OK) puts(j.paths.prepared);
    release(&j);
    return kiln_cli_finish(st, &err);
}
