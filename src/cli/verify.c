/* kiln verify: does this proof prove this request? */
#include "cli/request_args.h"

#include "base/file.h"
#include "filecoin/keys.h"
#include "filecoin/post/entry.h"

#include <stdlib.h>

#define MAX_PROOF_FILE_BYTES ((size_t)1 << 20)

/* Each is the public part of an entry. */
typedef struct {
    uint8_t entries[KILN_POST_MAX_ENTRIES][KILN_POST_PUBLIC_BYTES];
    size_t n;
} sector_list;

typedef struct {
    const char *proof_path;
    sector_list sectors;
} arguments;

static const char *parse_sector(void *field, const char *text)
{
    sector_list *sectors = field;
    if (sectors->n == KILN_POST_MAX_ENTRIES) return "at most one partition's sectors";
    char digits[24];
    int length = 0;
    uint64_t number;
    kiln_word comm_r;
    if (sscanf(text, "%23[0-9]:%n", digits, &length) != 1 || length == 0 ||
        kiln_parse_u64(&number, digits) || kiln_parse_hex32(&comm_r, text + length))
        return "a sector's number, a colon and 32 bytes in hex";
    kiln_post_entry_write_public(sectors->entries[sectors->n++], number, &comm_r);
    return nullptr;
}

static const kiln_option options[] = {
    {KILN_OPTION("proof", "FILE", kiln_parse_text, arguments, proof_path,
                 "the proof: 192 bytes for each partition"),
     .required = true},
    {KILN_OPTION("sector", "NUM:COMM_R", parse_sector, arguments, sectors,
                 "PoSt, in place of --vanilla: once for each sector, in the order proved")},
    {},
};

static void require_sectors_alone(const kiln_request_args *request, const char *command)
{
    if (request->kind != KILN_WINDOW_POST && request->kind != KILN_WINNING_POST)
        kiln_cli_usage_error(command, "--sector needs --type wpost or winning");
    if (request->c1.n + request->vanilla.n > 0)
        kiln_cli_usage_error(command, "--sector takes the place of an input file");
}

/* An update needs no sectors: its commitments are all that is public. */
static kiln_status decode_flags(kiln_statement **out, const kiln_request_args *args,
                                const sector_list *sectors, kiln_err *err)
{
    kiln_bytes entries[KILN_POST_MAX_ENTRIES];
    for (size_t i = 0; i < sectors->n; i++)
        entries[i] = (kiln_bytes){sectors->entries[i], KILN_POST_PUBLIC_BYTES};
    kiln_request request = kiln_request_args_head(args);
    request.vanilla_proofs = entries;
    request.n_vanilla_proofs = sectors->n;
    return kiln_statement_decode(out, &request, KILN_TO_VERIFY, err);
}

int kiln_cmd_verify(int argc, char **argv)
{
    arguments args = {};
    kiln_request_args request = KILN_REQUEST_ARGS_DEFAULT;
    kiln_key_args keys = {};
    const kiln_usage usage = {
        "verify",
        "--c1|--vanilla FILE --params DIR --proof FILE [OPTIONS]",
        "Verifies a proof against the public inputs that the request implies. Needs only\n"
        "the .vk file. For SnapDeals, the three commitments serve without --vanilla.",
        {{options, &args}, {kiln_key_arg_options, &keys}, {kiln_request_arg_options, &request}},
    };
    kiln_cli_parse(&usage, argc, argv);
    const char *path = nullptr;
    if (args.sectors.n > 0)
        require_sectors_alone(&request, usage.command);
    else if (request.kind != KILN_SNAP || request.c1.n + request.vanilla.n > 0)
        path = kiln_request_args_files(&request, usage.command, false)->paths[0];

    kiln_err err;
    kiln_statement *statement;
    kiln_vk *vk = nullptr;
    uint8_t *proof = nullptr;
    size_t size = 0;
    kiln_status st =
        path ? kiln_request_args_decode(&request, &statement, path, KILN_TO_VERIFY, &err)
             : decode_flags(&statement, &request, &args.sectors, &err);
    if (st == KILN_OK)
        st = kiln_file_read(&proof, &size, args.proof_path, MAX_PROOF_FILE_BYTES, &err);
    if (st == KILN_OK)
        st = kiln_keys_open_vk(&vk, keys.directory, statement->type.circuit, keys.dev_params, &err);
    if (st == KILN_OK) st = kiln_statement_verify(statement, vk, (kiln_bytes){proof, size}, &err);
    if (st == KILN_OK) kiln_cli_print_result("valid proof", statement);
    if (st == KILN_EPROOF) kiln_err_set(&err, "%s is invalid: %s", args.proof_path, err.message);
    free(proof);
    kiln_vk_free(vk);
    kiln_statement_free(statement);
    return kiln_cli_finish(st, &err);
}
