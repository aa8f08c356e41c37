/* kiln fixture: writes a valid input, and prints the flags that describe it. */
#include "cli/request_args.h"

#include "filecoin/hash.h"
#include "filecoin/post/fixture.h"

#include <assert.h>
#include <inttypes.h>

typedef struct {
    const kiln_circuit_type *circuit;
    const char *output_path;
    uint64_t seed;
    kiln_optional registered_proof;
    uint32_t n_sectors, partition_index;
} arguments;

static const kiln_option options[] = {
    {KILN_OPTION("output", "FILE", kiln_parse_text, arguments, output_path,
                 "where to write the input"),
     .letter = 'o', .required = true},
    {KILN_OPTION("seed", "N", kiln_parse_u64, arguments, seed,
                 "the same seed gives the same file (default 1)")},
    {KILN_OPTION("registered-proof", "N", kiln_parse_optional, arguments, registered_proof,
                 "the proof type (default: the one that the network uses with the circuit)")},
    {KILN_OPTION("sectors", "N", kiln_parse_count, arguments, n_sectors,
                 "WindowPoSt: how many sectors (default: a full partition)")},
    {KILN_OPTION("partition", "N", kiln_parse_u32, arguments, partition_index,
                 "WindowPoSt: the partition's index (default 0)")},
    {},
};

static kiln_proof_type choose_type(const arguments *args, const char *command)
{
    kiln_err err;
    kiln_proof_type type = kiln_proof_type_default(args->circuit);
    if (!args->registered_proof.given) return type;
    if (kiln_proof_type_find(&type, args->circuit->kind, args->registered_proof.value, &err) !=
        KILN_OK)
        kiln_cli_usage_error(command, "%s", err.message);
    if (type.circuit != args->circuit)
        kiln_cli_usage_error(command, "proof type %" PRIu64 " belongs to %s, not to %s",
                             type.number, type.circuit->id, args->circuit->id);
    return type;
}

/* Prints `text` so that a shell reads it as one word. */
static void print_quoted(const char *text)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    bool quote = false;
    for (const char *c = text; *c; c++) quote |= (unsigned char)*c < 0x80 && !strchr(plain, *c);
    if (quote) putchar('\'');
    for (const char *c = text; *c; c++) printf(*c == '\'' ? "'\\%c'" : "%c", *c);
    if (quote) putchar('\'');
}

static void print_hex_flag(const char *flag, kiln_bytes value)
{
    char hex[2 * sizeof(kiln_word) + 1];
    assert(value.size <= sizeof(kiln_word));
    kiln_hex(hex, value.data, value.size);
    if (value.size > 0) printf(" %s %s", flag, hex);
}

static void print_flags(const kiln_request *request, const char *path)
{
    bool porep = request->kind == KILN_POREP;
    printf("--type %s %s ", kiln_kind_id(request->kind), porep ? "--c1" : "--vanilla");
    print_quoted(path);
    printf(" --registered-proof %" PRIu64 " --miner-id %" PRIu64, request->registered_proof,
           request->miner_id);
    if (porep) printf(" --sector-num %" PRIu64, request->sector_number);
    print_hex_flag("--randomness", request->randomness);
    if (request->partition_index > 0) printf(" --partition %u", request->partition_index);
    print_hex_flag("--comm-r-old", request->comm_r_old);
    print_hex_flag("--comm-r-new", request->comm_r_new);
    print_hex_flag("--comm-d-new", request->comm_d_new);
    putchar('\n');
}

int kiln_cmd_fixture(int argc, char **argv)
{
    arguments args = {.seed = 1};
    const kiln_usage usage = {
        "fixture",
        "ID -o FILE [OPTIONS]",
        "Writes a valid input of full size without sealing a sector, and prints the\n"
        "flags that give it to prove, verify, check or bench.",
        {{kiln_circuit_id_options, &args.circuit}, {options, &args}},
    };
    kiln_cli_parse(&usage, argc, argv);
    kiln_proof_type type = choose_type(&args, usage.command);
    bool shaped = args.n_sectors > 0 || args.partition_index > 0;
    if (shaped && args.circuit->kind != KILN_WINDOW_POST)
        kiln_cli_usage_error(usage.command, "--sectors and --partition are for WindowPoSt");

    kiln_err err;
    kiln_fixture fixture = {};
    kiln_status st = kiln_cli_check_writable(args.output_path, &err);
    if (st == KILN_OK)
        st = shaped ? kiln_post_fixture_make(&fixture, &type, args.seed, args.n_sectors,
                                             args.partition_index, &err)
                    : kiln_fixture_make(&fixture, &type, args.seed, &err);
    if (st == KILN_OK)
        st = kiln_cli_write(args.output_path, fixture.file, fixture.file_bytes, &err);
    if (st == KILN_OK) print_flags(&fixture.request, args.output_path);
    kiln_fixture_release(&fixture);
    return kiln_cli_finish(st, &err);
}
