/* kiln-probe shows what the product keeps to itself, for comparison with the reference. */
#include "base/util.h"
#include "cli/request_args.h"
#include "filecoin/keys.h"
#include "groth16/unblinded.h"
#include "r1cs/stream.h"

#include <errno.h>
#include <stdlib.h>

/* A command's arguments, and whatever it has acquired. */
typedef struct {
    const kiln_circuit_type *type;
    kiln_request_args request;
    kiln_backend_args backend;
    const char *input_path, *output_path, *directory;
    uint32_t partition;

    uint8_t *proofs;
    kiln_statement *statement;
    kiln_circuit *circuit;
    kiln_witness *witness;
    kiln_params *params;
    kiln_backend *be;
    kiln_key *key;
} probe;

static const kiln_option witness_options[] = {
    {KILN_OPTION("batch-partition", "K", kiln_parse_u32, probe, partition,
                 "which of the request's partitions (default 0)")},
    {},
};

static const kiln_option unblinded_options[] = {
    {KILN_OPTION("params", "DIR", kiln_parse_text, probe, directory,
                 "the directory of development parameters"),
     .required = true},
    {KILN_OPTION("output", "FILE", kiln_parse_text, probe, output_path,
                 "where to write the proofs"),
     .letter = 'o', .required = true},
    {},
};

static void release(probe *p)
{
    if (p->key) p->be->ops->key_free(p->be, p->key);
    if (p->be) p->be->ops->close(p->be);
    kiln_params_close(p->params);
    kiln_witness_free(p->witness);
    kiln_circuit_free(p->circuit);
    kiln_statement_free(p->statement);
    free(p->proofs);
}

static kiln_status output_error(kiln_err *err)
{
    return kiln_fail(err, KILN_EIO, "cannot write to standard output: %s", strerror(errno));
}

static kiln_status write_stream(void *file, const void *bytes, size_t size, kiln_err *err)
{
    return fwrite(bytes, 1, size, file) == size ? KILN_OK : output_error(err);
}

static kiln_status load_statement(probe *p, kiln_err *err)
{
    KILN_TRY(
        kiln_request_args_decode(&p->request, &p->statement, p->input_path, KILN_TO_PROVE, err));
    return kiln_circuit_type_compile(p->statement->type.circuit, &p->circuit, err);
}

/* Of the batch that holds the partition. */
static kiln_status load_witness(probe *p, kiln_err *err)
{
    KILN_TRY(load_statement(p, err));
    if (p->partition >= p->statement->n_partitions)
        return kiln_fail(err, KILN_EINPUT, "%s has no partition %u", p->input_path, p->partition);
    return kiln_statement_witness(p->statement, &p->witness, p->circuit,
                                  p->partition / KILN_MAX_PARTITIONS, err);
}

static kiln_status show_rows(probe *p, kiln_err *err)
{
    KILN_TRY(kiln_circuit_type_compile(p->type, &p->circuit, err));
    return kiln_circuit_stream(p->circuit, write_stream, stdout, err);
}

static kiln_status show_witness(probe *p, kiln_err *err)
{
    KILN_TRY(load_witness(p, err));
    return kiln_witness_stream(p->witness, p->partition % KILN_MAX_PARTITIONS, write_stream, stdout,
                               err);
}

/* Goes on only when the key is refused as official and then accepted as a development key. */
static kiln_status open_dev_params(probe *p, kiln_err *err)
{
    const kiln_circuit_type *type = p->statement->type.circuit;
    kiln_vk *official;
    kiln_status st = kiln_keys_open_vk(&official, p->directory, type, false, err);
    if (st == KILN_EPARAMS)
        return kiln_keys_open_params(&p->params, p->directory, type, p->circuit, true, err);
    KILN_TRY(st);
    kiln_vk_free(official);
    return kiln_fail(err, KILN_EPARAMS,
                     "un-randomised proofs are not made with official parameters");
}

static kiln_status write_unblinded(probe *p, kiln_err *err)
{
    KILN_TRY(load_statement(p, err));
    KILN_TRY(open_dev_params(p, err));
    KILN_TRY(
        kiln_keys_use_prepared(p->params, p->directory, p->statement->type.circuit, nullptr, err));
    KILN_TRY(kiln_cli_backend_open(&p->be, &p->backend, err));
    KILN_TRY(p->be->ops->key_load(p->be, &p->key, p->params, nullptr, err));
    p->proofs = calloc(p->statement->n_partitions, KILN_PROOF_BYTES);
    if (!p->proofs) return kiln_fail(err, KILN_ENOMEM, "no memory for the proofs");
    size_t size = 0;
    for (uint32_t i = 0; i < kiln_statement_n_batches(p->statement); i++) {
        kiln_batch batch = kiln_statement_batch(p->statement, i);
        KILN_TRY(kiln_prove_unblinded(p->be, p->proofs + size, p->key, &batch, err));
        size += (size_t)batch.n_partitions * KILN_PROOF_BYTES;
    }
    return kiln_cli_write(p->output_path, p->proofs, size, err);
}

typedef struct {
    kiln_status (*run)(probe *p, kiln_err *err);
    kiln_usage usage;
} command;

static int run(probe *p, const command *c, int argc, char **argv)
{
    kiln_cli_parse(&c->usage, argc, argv);
    if (!p->type)
        p->input_path = kiln_request_args_files(&p->request, c->usage.command, false)->paths[0];
    kiln_err err;
    kiln_status st = c->run(p, &err);
    if (st == KILN_OK && fflush(stdout) != 0) st = output_error(&err);
    release(p);
    return kiln_cli_finish(st, &err);
}

int main(int argc, char **argv)
{
    probe p = {.request = KILN_REQUEST_ARGS_DEFAULT};
    const command commands[] = {
        {show_rows,
         {"rows", "ID", "Writes a circuit's row stream.", {{kiln_circuit_id_options, &p.type}}}},
        {show_witness,
         {"witness",
          "REQUEST [--batch-partition K]",
          "Writes one partition's witness stream.",
          {{witness_options, &p}, {kiln_request_arg_options, &p.request}}}},
        {write_unblinded,
         {"unblinded",
          "REQUEST --params DIR [--backend cpu|cuda] -o FILE",
          "Proves with r = s = 0, under development parameters only.",
          {{unblinded_options, &p},
           {kiln_request_arg_options, &p.request},
           {kiln_backend_arg_options, &p.backend}}}},
    };
    for (size_t i = 0; argc > 1 && i < KILN_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].usage.command) == 0)
            return run(&p, &commands[i], argc - 1, argv + 1);
    for (size_t i = 0; i < KILN_COUNT(commands); i++)
        fprintf(stderr, "%s kiln-probe %s %s\n", i == 0 ? "usage:" : "      ",
                commands[i].usage.command, commands[i].usage.synopsis);
    return KILN_EXIT_USAGE;
}
