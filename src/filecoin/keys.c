#include "filecoin/keys.h"

#include "base/file.h"
#include "base/log.h"
#include "base/util.h"
#include "groth16/prepared/prepared.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_VK_BYTES ((size_t)16 << 20) /* the largest official one has 2.5 MB */

kiln_status kiln_key_paths_of(kiln_key_paths *out, const char *directory,
                              const kiln_circuit_type *type, kiln_err *err)
{
    char stem[KILN_FILE_STEM_BYTES];
    kiln_circuit_type_file_stem(type, stem);
    if (snprintf(out->prepared, PATH_MAX, "%s/%s.prepared", directory, stem) >= PATH_MAX ||
        snprintf(out->params, PATH_MAX, "%s/%s.params", directory, stem) >= PATH_MAX ||
        snprintf(out->vk, PATH_MAX, "%s/%s.vk", directory, stem) >= PATH_MAX)
        return kiln_fail(err, KILN_EIO, "the path %.80s... is too long", directory);
    return KILN_OK;
}

static kiln_status require_official(const char *path, const uint8_t *bytes, size_t size,
                                    const kiln_circuit_type *type, kiln_err *err)
{
    kiln_digest digest = kiln_digest_of(bytes, size);
    if (strcmp(digest.hex, type->vk_digest) == 0) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS,
                     "%s is not the official key for %s: its digest is %s, not %s. The chain "
                     "rejects proofs made with other keys; --dev-params allows them for testing",
                     path, type->id, digest.hex, type->vk_digest);
}

static kiln_status decode_vk(kiln_vk **out, const char *path, const uint8_t *bytes, size_t size,
                             kiln_err *err)
{
    size_t used;
    kiln_status st = kiln_vk_decode(out, &used, bytes, size, err);
    if (st != KILN_OK) return kiln_fail(err, st, "%s: %s", path, err->message);
    if (used == size) return KILN_OK;
    kiln_vk_free(*out);
    *out = nullptr;
    return kiln_fail(err, KILN_EPARAMS, "%s has %zu bytes after the key", path, size - used);
}

kiln_status kiln_keys_open_vk(kiln_vk **out, const char *directory, const kiln_circuit_type *type,
                              bool dev_params, kiln_err *err)
{
    *out = nullptr;
    kiln_key_paths paths;
    KILN_TRY(kiln_key_paths_of(&paths, directory, type, err));
    uint8_t *bytes;
    size_t size;
    kiln_status st = kiln_file_read(&bytes, &size, paths.vk, MAX_VK_BYTES, err);
    if (st != KILN_OK)
        return kiln_fail(err, st == KILN_EINPUT ? KILN_EPARAMS : st, "parameters for %s: %s",
                         type->id, err->message);
    if (!dev_params) st = require_official(paths.vk, bytes, size, type, err);
    if (st == KILN_OK) st = decode_vk(out, paths.vk, bytes, size, err);
    free(bytes);
    return st;
}

kiln_status kiln_keys_open_params(kiln_params **out, const char *directory,
                                  const kiln_circuit_type *type, const kiln_circuit *circuit,
                                  bool dev_params, kiln_err *err)
{
    *out = nullptr;
    kiln_key_paths paths;
    kiln_vk *vk;
    KILN_TRY(kiln_key_paths_of(&paths, directory, type, err));
    KILN_TRY(kiln_keys_open_vk(&vk, directory, type, dev_params, err));
    kiln_status st = kiln_params_open(out, paths.params, circuit, err);
    if (st == KILN_OK && !kiln_vk_equal(vk, (*out)->vk)) {
        kiln_params_close(*out);
        *out = nullptr;
        st = kiln_fail(err, KILN_EPARAMS,
                       "%s holds another key than the .vk file beside it: they come from "
                       "different setups",
                       paths.params);
    }
    if (st == KILN_OK)
        (*out)->batch_partitions = (uint32_t)kiln_min(type->n_partitions, (*out)->batch_partitions);
    kiln_vk_free(vk);
    return st;
}

static kiln_status has_official_key(const kiln_params *params, bool *official,
                                    const kiln_circuit_type *type, kiln_err *err)
{
    size_t size = params->layout.vk_bytes;
    uint8_t *bytes = malloc(size);
    if (!bytes) return kiln_fail(err, KILN_ENOMEM, "no memory to check %s", params->path);
    kiln_status st = kiln_file_read_at(params->fd, bytes, size, 0, params->path, err);
    *official = st == KILN_OK && strcmp(kiln_digest_of(bytes, size).hex, type->vk_digest) == 0;
    free(bytes);
    return st;
}

kiln_status kiln_keys_match_digest(const kiln_digest *digest, const char *path,
                                   const kiln_circuit_type *type, kiln_err *err)
{
    if (strcmp(digest->hex, type->params_digest) == 0) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS,
                     "%s is damaged: its digest is %s, not %s. 'kiln params fetch' replaces it",
                     path, digest->hex, type->params_digest);
}

kiln_status kiln_keys_check_params(const kiln_params *params, const kiln_circuit_type *type,
                                   const kiln_progress *progress, kiln_err *err)
{
    bool official;
    KILN_TRY(has_official_key(params, &official, type, err));
    if (!official) return KILN_OK;
    kiln_digest digest;
    KILN_TRY(kiln_digest_find(&digest, params->fd, params->path, progress, err));
    return kiln_keys_match_digest(&digest, params->path, type, err);
}

const char *kiln_keys_prepared_saving(const kiln_circuit_type *type)
{
    return type->kind == KILN_POREP ? "a quarter" : type->kind == KILN_SNAP ? "half" : nullptr;
}

kiln_status kiln_keys_use_prepared(kiln_params *params, const char *directory,
                                   const kiln_circuit_type *type, const kiln_progress *progress,
                                   kiln_err *err)
{
    kiln_key_paths paths;
    if (kiln_key_paths_of(&paths, directory, type, err) != KILN_OK ||
        access(paths.prepared, F_OK) != 0)
        return KILN_OK;
    kiln_status st = kiln_prepared_attach(params, paths.prepared, progress, err);
    if (st == KILN_OK || st == KILN_ECANCELED) return st;
    kiln_log(KILN_LOG_WARN, "%s. It is not used; 'kiln params prepare %s' replaces it",
             err->message, type->id);
    return KILN_OK;
}
