#include "cli/request_args.h"

#include "base/file.h"

#include <openssl/crypto.h>
#include <stdlib.h>

const char *kiln_parse_kind(void *field, const char *text)
{
    *(kiln_kind *)field = kiln_kind_parse(text);
    return *(kiln_kind *)field != KILN_NO_KIND ? nullptr : "porep, snap, wpost or winning";
}

static const char *parse_file(void *field, const char *text)
{
    kiln_payload_files *files = field;
    if (files->n == KILN_MAX_PAYLOAD_FILES) return "fewer files";
    return kiln_parse_text(&files->paths[files->n++], text);
}

const char *kiln_parse_hex32(void *field, const char *text)
{
    size_t size;
    bool good = OPENSSL_hexstr2buf_ex(field, 32, &size, text, '\0') && size == 32;
    return good ? nullptr : "32 bytes in hex";
}

const kiln_option kiln_request_arg_options[] = {
    {KILN_OPTION("type", "KIND", kiln_parse_kind, kiln_request_args, kind,
                 "porep (the default), snap, wpost or winning"),
     .letter = 't'},
    {KILN_OPTION("c1", "FILE", parse_file, kiln_request_args, c1,
                 "PoRep: the JSON envelope around a C1 output")},
    {KILN_OPTION("miner-id", "N", kiln_parse_u64, kiln_request_args, miner_id,
                 "the miner's actor id (default 1000)")},
    {KILN_OPTION("sector-num", "N", kiln_parse_optional, kiln_request_args, sector_number,
                 "PoRep: the sector's number (default: the envelope's)")},
    {KILN_OPTION("registered-proof", "N", kiln_parse_u64, kiln_request_args, registered_proof,
                 "the proof type; PoRep ignores it, since a C1 output names its own")},
    {KILN_OPTION("vanilla", "FILE", parse_file, kiln_request_args, vanilla,
                 "PoSt and SnapDeals: a JSON array of vanilla proofs in base64, or a raw one")},
    {KILN_OPTION("randomness", "HEX", kiln_parse_hex32, kiln_request_args, randomness,
                 "PoSt: the challenge randomness (default: zeroes)")},
    {KILN_OPTION("partition", "N", kiln_parse_u32, kiln_request_args, partition_index,
                 "WindowPoSt: the partition's index")},
    {KILN_OPTION("comm-r-old", "HEX", kiln_parse_hex32, kiln_request_args, comm_r_old,
                 "SnapDeals: the sector key's commitment")},
    {KILN_OPTION("comm-r-new", "HEX", kiln_parse_hex32, kiln_request_args, comm_r_new,
                 "SnapDeals: the new replica's commitment")},
    {KILN_OPTION("comm-d-new", "HEX", kiln_parse_hex32, kiln_request_args, comm_d_new,
                 "SnapDeals: the new data's commitment")},
    {},
};

const kiln_payload_files *kiln_request_args_files(const kiln_request_args *args,
                                                  const char *command, bool several)
{
    bool porep = args->kind == KILN_POREP;
    const kiln_payload_files *files = porep ? &args->c1 : &args->vanilla;
    const char *option = porep ? "--c1" : "--vanilla";
    if (files->n == 0 || files->n != args->c1.n + args->vanilla.n)
        kiln_cli_usage_error(command, "--type %s takes its input from %s FILE",
                             kiln_kind_id(args->kind), option);
    if (files->n > 1 && !several)
        kiln_cli_usage_error(command, "%s may be given only once", option);
    return files;
}

kiln_status kiln_cli_blame(const char *path, kiln_status status, kiln_err *err)
{
    return status == KILN_EINPUT ? kiln_fail(err, status, "%s: %s", path, err->message) : status;
}

kiln_request kiln_request_args_head(const kiln_request_args *args)
{
    return (kiln_request){
        .kind = args->kind,
        .registered_proof = args->registered_proof,
        .sector_number = args->sector_number.value,
        .sector_from_envelope = !args->sector_number.given,
        .miner_id = args->miner_id,
        .randomness = {args->randomness, sizeof args->randomness},
        .partition_index = args->partition_index,
        .comm_r_old = {args->comm_r_old, sizeof args->comm_r_old},
        .comm_r_new = {args->comm_r_new, sizeof args->comm_r_new},
        .comm_d_new = {args->comm_d_new, sizeof args->comm_d_new},
    };
}

kiln_status kiln_request_args_read(const kiln_request_args *args, kiln_request_file *out,
                                   const char *path, kiln_err *err)
{
    *out = (kiln_request_file){.request = kiln_request_args_head(args)};
    size_t size;
    kiln_status st = kiln_file_read(&out->file, &size, path, KILN_MAX_REQUEST_BYTES, err);
    if (st == KILN_EINPUT)
        kiln_err_set(err, "%s (%zu MiB)", err->message, KILN_MAX_REQUEST_BYTES >> 20);
    if (st != KILN_OK) return st;
    kiln_bytes payload = {out->file, size};
    if (args->kind == KILN_POREP) {
        out->request.vanilla_proof = payload;
        return KILN_OK;
    }
    st = kiln_vanilla_read(&out->vanilla, payload, err);
    out->request.vanilla_proofs = out->vanilla.entries;
    out->request.n_vanilla_proofs = out->vanilla.n_entries;
    return kiln_cli_blame(path, st, err);
}

void kiln_request_file_release(kiln_request_file *file)
{
    kiln_vanilla_release(&file->vanilla);
    free(file->file);
    *file = (kiln_request_file){};
}

kiln_status kiln_request_args_decode(const kiln_request_args *args, kiln_statement **out,
                                     const char *path, kiln_purpose purpose, kiln_err *err)
{
    *out = nullptr;
    kiln_request_file file;
    kiln_status st = kiln_request_args_read(args, &file, path, err);
    if (st == KILN_OK)
        st = kiln_cli_blame(path, kiln_statement_decode(out, &file.request, purpose, err), err);
    kiln_request_file_release(&file);
    return st;
}

void kiln_cli_print_result(const char *result, const kiln_statement *statement)
{
    kiln_cli_progress_end();
    printf("%s: %s, proof type %u, %u partition%s\n", result, statement->type.circuit->id,
           (unsigned)statement->type.number, statement->n_partitions,
           statement->n_partitions == 1 ? "" : "s");
}

const kiln_option kiln_key_arg_options[] = {
    {KILN_OPTION("params", "DIR", kiln_parse_text, kiln_key_args, directory,
                 "the directory of .params and .vk files"),
     .required = true},
    {KILN_OPTION("dev-params", nullptr, kiln_parse_flag, kiln_key_args, dev_params,
                 "accept keys that are not the official ones")},
    {},
};

static const char *parse_circuit_id(void *field, const char *text)
{
    kiln_err unknown;
    return kiln_circuit_type_find(field, text, &unknown) == KILN_OK
               ? nullptr
               : "a circuit id, such as porep-32g, snap-64g, wpost-2k or winning-512m";
}

const kiln_option kiln_circuit_id_options[] = {
    {.value = "ID",
     .help = "the circuit: porep-, snap-, wpost- or winning-, then 2k, 8m, 512m, 32g or 64g",
     .parse = parse_circuit_id,
     .required = true},
    {},
};
