/* The arguments that describe a request, as cuzk-bench takes them, a circuit and their keys. */
#pragma once

#include "cli/cli.h"
#include "filecoin/vanilla.h"

#define KILN_MAX_PAYLOAD_FILES 256

typedef struct {
    const char *paths[KILN_MAX_PAYLOAD_FILES];
    size_t n;
} kiln_payload_files;

typedef struct {
    kiln_kind kind;
    kiln_payload_files c1, vanilla;
    uint64_t registered_proof, miner_id;
    kiln_optional sector_number;
    uint32_t partition_index;
    uint8_t randomness[32], comm_r_old[32], comm_r_new[32], comm_d_new[32];
} kiln_request_args;

#define KILN_REQUEST_ARGS_DEFAULT {.kind = KILN_POREP, .miner_id = 1000}
extern const kiln_option kiln_request_arg_options[];

/* The files that hold the payloads, one for each request. Ends the process as wrong usage if there
 * are none, or more than one where `several` is false. */
const kiln_payload_files *kiln_request_args_files(const kiln_request_args *args,
                                                  const char *command, bool several);

/* The request without its payload. It points into `args`. */
kiln_request kiln_request_args_head(const kiln_request_args *args);

/* A request, and the payload that it points into. */
typedef struct {
    kiln_request request;
    uint8_t *file;
    kiln_vanilla vanilla;
} kiln_request_file;

/* Reads one of those files. Messages name it. `args` must outlive *out, which the caller releases
 * even after a failure. */
[[nodiscard]] kiln_status kiln_request_args_read(const kiln_request_args *args,
                                                 kiln_request_file *out, const char *path,
                                                 kiln_err *err);
void kiln_request_file_release(kiln_request_file *file);

/* Reads it and decodes the request. The caller frees *out. */
[[nodiscard]] kiln_status kiln_request_args_decode(const kiln_request_args *args,
                                                   kiln_statement **out, const char *path,
                                                   kiln_purpose purpose, kiln_err *err);

/* Passes `status` on, and puts `path` before a message that is about the input. */
[[nodiscard]] kiln_status kiln_cli_blame(const char *path, kiln_status status, kiln_err *err);

kiln_parser kiln_parse_kind;  /* kiln_kind */
kiln_parser kiln_parse_hex32; /* 32 bytes */

/* Prints a command's result: "valid proof: porep-32g, proof type 8, 10 partitions". */
void kiln_cli_print_result(const char *result, const kiln_statement *statement);

typedef struct {
    const char *directory;
    bool dev_params;
} kiln_key_args;

extern const kiln_option kiln_key_arg_options[]; /* --params, --dev-params */

/* The operand ID. Its group's `fields` is a pointer to a const kiln_circuit_type *. */
extern const kiln_option kiln_circuit_id_options[];
