/* kiln check: is this request a valid witness? */
#include "cli/request_args.h"

int kiln_cmd_check(int argc, char **argv)
{
    kiln_request_args request = KILN_REQUEST_ARGS_DEFAULT;
    const kiln_usage usage = {
        "check",
        "--c1|--vanilla FILE [OPTIONS]",
        "Says whether a request can be proved, and if not, which sector, partition,\n"
        "challenge or path is wrong. Needs no parameters and no card.",
        {{kiln_request_arg_options, &request}},
    };
    kiln_cli_parse(&usage, argc, argv);
    const char *path = kiln_request_args_files(&request, usage.command, false)->paths[0];

    kiln_err err;
    kiln_statement *statement;
    kiln_circuit *circuit = nullptr;
    kiln_status st = kiln_request_args_decode(&request, &statement, path, KILN_TO_PROVE, &err);
    if (st == KILN_OK) st = kiln_circuit_type_compile(statement->type.circuit, &circuit, &err);
    for (uint32_t batch = 0; st == KILN_OK && batch < kiln_statement_n_batches(statement); batch++)
        st = kiln_cli_blame(path, kiln_statement_check(statement, circuit, batch, &err), &err);
    if (st == KILN_OK) kiln_cli_print_result("valid input", statement);
    kiln_circuit_free(circuit);
    kiln_statement_free(statement);
    return kiln_cli_finish(st, &err);
}
