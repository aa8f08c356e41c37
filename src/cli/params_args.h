/* The arguments that choose parameter files. */
#pragma once

#include "cli/request_args.h"
#include "filecoin/manifest.h"

#include <limits.h>

/* Zeroed arguments choose every file. */
typedef struct {
    const char *directory, *manifest;
    unsigned kinds, sizes; /* a bit for each that was named */
    bool vk_only;
} kiln_params_args;

extern const kiln_option kiln_params_arg_options[];
kiln_parser kiln_parse_sector_size; /* adds to `sizes` */

typedef struct {
    kiln_key_file files[KILN_N_CIRCUIT_TYPES * KILN_N_KEY_PARTS];
    size_t n;
} kiln_key_files;

/* Lists the chosen files, the proofs with deadlines first. With `only_present` it leaves out those
 * that the directory lacks. Fails as kiln_manifest_apply(), or if a path is too long. */
[[nodiscard]] kiln_status kiln_params_args_files(const kiln_params_args *args, kiln_key_files *out,
                                                 bool only_present, kiln_err *err);

/* For a file of that list. Returns `out`. */
const char *kiln_params_args_path(const kiln_params_args *args, char out[PATH_MAX],
                                  const kiln_key_file *file);
