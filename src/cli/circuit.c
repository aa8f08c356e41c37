/* kiln circuit: a circuit's counts, as its gadgets give them. */
#include "cli/request_args.h"

#include "base/util.h"
#include "r1cs/stream.h"

#include <inttypes.h>

typedef struct {
    const kiln_circuit_type *type;
    bool json, digest;
} arguments;

static const kiln_option options[] = {
    {KILN_OPTION("json", nullptr, kiln_parse_flag, arguments, json, "print one JSON object")},
    {KILN_OPTION("digest", nullptr, kiln_parse_flag, arguments, digest,
                 "add the SHA-256 of all rows, which is slow for a large circuit")},
    {},
};

static void print_circuit(const arguments *args, const kiln_circuit *circuit, const char *digest)
{
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"inputs", circuit->n_inputs},
        {"aux", circuit->n_aux},
        {"constraints", circuit->n_rows},
        {"a_aux", circuit->a_aux.count},
        {"b_aux", circuit->b_aux.count},
        {"params_bytes", kiln_params_layout_of(circuit).file_bytes},
    };
    printf(args->json ? "{\"id\": \"%s\"" : "id            %s", args->type->id);
    for (size_t i = 0; i < KILN_COUNT(counts); i++)
        printf(args->json ? ", \"%s\": %" PRIu64 : "\n%-13s %" PRIu64, counts[i].name,
               counts[i].value);
    if (args->digest) printf(args->json ? ", \"digest\": \"%s\"" : "\ndigest        %s", digest);
    puts(args->json ? "}" : "");
}

int kiln_cmd_circuit(int argc, char **argv)
{
    arguments args = {};
    const kiln_usage usage = {
        "circuit",
        "ID [--json] [--digest]",
        "Compiles a circuit and prints its counts: public inputs (with the constant 1),\n"
        "private variables, constraints (without the prover's row for each input), the\n"
        "private variables that occur in A and in B, and the size of its .params file.",
        {{kiln_circuit_id_options, &args.type}, {options, &args}},
    };
    kiln_cli_parse(&usage, argc, argv);

    kiln_err err;
    kiln_circuit *circuit;
    char digest[KILN_DIGEST_CHARS] = "";
    kiln_status st = kiln_circuit_type_compile(args.type, &circuit, &err);
    if (st == KILN_OK && args.digest) {
        kiln_cli_note("hashing %u rows", circuit->n_rows);
        st = kiln_circuit_digest(circuit, digest, &err);
    }
    if (st == KILN_OK) print_circuit(&args, circuit, digest);
    kiln_circuit_free(circuit);
    return kiln_cli_finish(st, &err);
}
