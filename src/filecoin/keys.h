/* A circuit's key files, in a directory that holds them under their official names.
 * Threads may make these calls at once. */
#pragma once

#include "filecoin/digest.h"
#include "filecoin/types.h"
#include "groth16/params.h"

#include <limits.h>

typedef struct {
    char vk[PATH_MAX], params[PATH_MAX], prepared[PATH_MAX];
} kiln_key_paths;

/* KILN_EIO if `directory` is too long. */
[[nodiscard]] kiln_status kiln_key_paths_of(kiln_key_paths *out, const char *directory,
                                            const kiln_circuit_type *type, kiln_err *err);

/* Reads the .vk file. The caller frees *out.
 * KILN_EIO:     it cannot be read.
 * KILN_EPARAMS: it is damaged; or it is not the official file, and `dev_params` is false. */
[[nodiscard]] kiln_status kiln_keys_open_vk(kiln_vk **out, const char *directory,
                                            const kiln_circuit_type *type, bool dev_params,
                                            kiln_err *err);

/* Reads the .vk file as above, then opens the .params file as kiln_params_open() does, and checks
 * that it holds the same key. So (*out)->vk is as trustworthy as the .vk, and a proof that verifies
 * under it is good whatever the large file holds. `circuit` is the type's own. */
[[nodiscard]] kiln_status kiln_keys_open_params(kiln_params **out, const char *directory,
                                                const kiln_circuit_type *type,
                                                const kiln_circuit *circuit, bool dev_params,
                                                kiln_err *err);

/* KILN_EPARAMS unless `digest`, of the file at `path`, is that of the official .params file. */
[[nodiscard]] kiln_status kiln_keys_match_digest(const kiln_digest *digest, const char *path,
                                                 const kiln_circuit_type *type, kiln_err *err);

/* Checks the whole of an opened file against the official digest. That takes a second for each
 * gigabyte, but only once: see kiln_digest_find(). A file that holds a development key has no
 * official digest, and passes.
 * KILN_EPARAMS if it is damaged; otherwise as kiln_digest_find(). */
[[nodiscard]] kiln_status kiln_keys_check_params(const kiln_params *params,
                                                 const kiln_circuit_type *type,
                                                 const kiln_progress *progress, kiln_err *err);

/* The time that a prepared key saves, such as "a quarter", or null if it is not worth making. */
const char *kiln_keys_prepared_saving(const kiln_circuit_type *type);

/* Has `params` use the prepared key beside it, if there is one. One that is unfit is reported in
 * the log and left alone, so this fails only with KILN_ECANCELED. */
[[nodiscard]] kiln_status kiln_keys_use_prepared(kiln_params *params, const char *directory,
                                                 const kiln_circuit_type *type,
                                                 const kiln_progress *progress, kiln_err *err);
