#include "cli/doctor.h"

#include "base/address.h"
#include "base/util.h"
#include "filecoin/digest.h"
#include "filecoin/keys.h"
#include "groth16/prepared/prepared.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEEP(text, err) snprintf((text), sizeof(text), "%.1000s", (err).message)

/* The daemon makes the missing directories, so the nearest one that exists must let it. */
static kiln_status check_socket(const char *listen, kiln_err *err)
{
    kiln_address address;
    KILN_TRY(kiln_address_parse(&address, listen, err));
    if (address.any.sa_family != AF_UNIX) return KILN_OK;
    char *parent = dirname(address.local.sun_path);
    while (access(parent, F_OK) != 0 && errno == ENOENT && strlen(parent) > 1)
        parent = dirname(parent);
    if (access(parent, W_OK | X_OK) == 0) return KILN_OK;
    return kiln_fail(err, KILN_EIO, "cannot write to %s: %s", parent, strerror(errno));
}

static bool has_tried(const kiln_doctor_facts *facts, int device)
{
    for (size_t i = 0; i < facts->n_trials; i++)
        if (facts->trials[i].device == device) return true;
    return false;
}

/* Where none are listed, the first card's trial tells how many there are. */
static void try_cards(kiln_doctor_facts *facts)
{
    const kiln_config *config = &facts->engine.config;
    for (size_t i = 0, n = 1; i < n; i++) {
        int device = (int)(config->n_devices ? kiln_min(config->devices[i], INT_MAX) : i);
        if (!has_tried(facts, device))
            facts->trials[facts->n_trials++] = kiln_doctor_try(config, device);
        uint32_t n_cards = facts->trials[0].memory.n_cards;
        if (n_cards > 0)
            n = config->n_devices ? config->n_devices : kiln_min(n_cards, KILN_CONFIG_MAX_DEVICES);
    }
}

static bool recall_digest(kiln_digest *out, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return false;
    bool is_known = kiln_digest_recall(out, fd, path);
    close(fd);
    return is_known;
}

static kiln_status open_as_the_daemon_does(kiln_keys_facts *out, const kiln_config *config,
                                           const kiln_circuit_type *type, const char *prepared_path,
                                           kiln_err *err)
{
    kiln_circuit *circuit;
    kiln_params *params;
    KILN_TRY(kiln_circuit_type_compile(type, &circuit, err));
    kiln_status st =
        kiln_keys_open_params(&params, config->param_cache, type, circuit, config->dev_params, err);
    if (st == KILN_OK && out->has_prepared &&
        kiln_prepared_examine(params, prepared_path, err) != KILN_OK)
        KEEP(out->problem, *err);
    kiln_params_close(params);
    kiln_circuit_free(circuit);
    return st;
}

/* It hashes no .params file. Curio and Lotus keep the .vk files of all sizes, so one of those alone
 * means nothing. */
static kiln_status examine_keys(kiln_keys_facts *out, const kiln_config *config,
                                const kiln_circuit_type *type, kiln_err *err)
{
    kiln_key_paths paths;
    struct stat info;
    KILN_TRY(kiln_key_paths_of(&paths, config->param_cache, type, err));
    if (stat(paths.params, &info) != 0) return KILN_OK;
    out->file_bytes = (uint64_t)info.st_size;
    out->has_prepared = stat(paths.prepared, &info) == 0;

    kiln_vk *vk;
    bool is_official = kiln_keys_open_vk(&vk, config->param_cache, type, false, err) == KILN_OK;
    kiln_vk_free(vk);
    kiln_digest digest;
    out->state = is_official ? KILN_KEYS_UNCHECKED : KILN_KEYS_DEVELOPMENT;
    if (is_official && recall_digest(&digest, paths.params)) {
        out->state = KILN_KEYS_CHECKED;
        KILN_TRY(kiln_keys_match_digest(&digest, paths.params, type, err));
        if (!out->has_prepared) return KILN_OK;
    }
    return open_as_the_daemon_does(out, config, type, paths.prepared, err);
}

void kiln_doctor_gather(kiln_doctor_facts *out, const kiln_config_sources *sources)
{
    kiln_config config;
    kiln_err err;
    if (kiln_config_load(&config, &out->notes, sources, &err) != KILN_OK) {
        KEEP(out->config_failure, err);
        config = kiln_config_default();
    }
    if (check_socket(config.listen, &err) != KILN_OK) KEEP(out->socket_failure, err);
    out->host = kiln_host_limits_read("");
    out->engine = kiln_engine_options_within(&config, out->host);
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    out->max_open_files = files.rlim_max;

    try_cards(out);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        kiln_keys_facts *keys = &out->keys[i];
        if (examine_keys(keys, &config, &kiln_circuit_types[i], &err) == KILN_OK) continue;
        keys->state = KILN_KEYS_UNUSABLE;
        KEEP(keys->problem, err);
    }
}
