/* The daemon's settings, from cuzk's configuration file, flags and environment. */
#pragma once

#include "base/log.h"
#include "engine/peers.h"
#include "filecoin/types.h"

#include <limits.h>

#define KILN_CONFIG_DEFAULT_PATH "/data/zk/cuzk.toml"
#define KILN_CONFIG_MAX_BYTES 65536
#define KILN_CONFIG_MAX_DEVICES 32
#define KILN_CONFIG_TEXT_BYTES 256

/* Plain data that holds no resources. docs/configuration.md describes each key. */
typedef struct {
    /* [daemon]. Addresses are as written; status_listen is "" when there is to be no HTTP. */
    char listen[KILN_CONFIG_TEXT_BYTES], status_listen[KILN_CONFIG_TEXT_BYTES];
    kiln_peers peers; /* the private ranges, and daemon.allow */
    double shutdown_delay_s, shutdown_grace_s;

    /* [srs] */
    char param_cache[PATH_MAX];
    bool dev_params;
    const kiln_circuit_type *preload[KILN_N_CIRCUIT_TYPES]; /* in the order given, each once */
    size_t n_preload;

    /* [memory] */
    uint64_t total_budget_bytes; /* 0 for "auto": the machine's memory less the margin */
    uint64_t safety_margin_bytes;
    double eviction_min_idle_s;

    /* [gpus] */
    bool cpu_backend;
    uint32_t devices[KILN_CONFIG_MAX_DEVICES]; /* a card listed twice gets two workers */
    size_t n_devices;                          /* 0 for all cards */
    uint64_t vram_limit_bytes;                 /* 0 for none */
    double hang_timeout_s;                     /* 0 for never */
    uint32_t gpu_threads;                      /* of each worker process; 0 for all CPUs */

    /* [synthesis] */
    uint32_t synthesis_threads; /* 0 for all CPUs */

    /* [logging] */
    kiln_log_level log_level;
    kiln_log_format log_format;
} kiln_config;

kiln_config kiln_config_default(void);

/* Where settings come from. Any member may be null. */
typedef struct {
    const char *path;               /* --config: it must exist */
    const char *default_path;       /* read when there is no `path`, and only if it exists */
    const char *listen, *log_level; /* flags, which beat the file */
    char *const *environment;       /* in the form of `environ` */
} kiln_config_sources;

/* What the operator should hear once the log is set up. Lines quote the file as it is. */
typedef struct {
    struct {
        bool warning; /* as opposed to information */
        char text[1024];
    } lines[16];
    size_t n_lines;
} kiln_config_notes;

/* Fills both outputs. Unknown keys, and keys that kiln has no use for, are notes and not errors.
 * KILN_EIO:    the file cannot be read.
 * KILN_EINPUT: it is not TOML or is too large, or a value is wrong. `err` names the file, line and
 *              key, or else the flag or variable. */
[[nodiscard]] kiln_status kiln_config_load(kiln_config *out, kiln_config_notes *notes,
                                           const kiln_config_sources *sources, kiln_err *err);
