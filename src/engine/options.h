/* Everything that an engine is started with: the operator's settings, and limits of its own. */
#pragma once

#include "engine/config.h"
#include "engine/engine.h"
#include "engine/host_limits.h"
#include "engine/launcher.h"
#include "engine/proving.h"

struct kiln_engine_options {
    kiln_config config;
    const kiln_proving *proving; /* the workers must use the same */
    const kiln_launcher *launcher;

    uint64_t budget_bytes, pin_limit_bytes;
    uint32_t n_daemon_threads, n_worker_threads; /* for parallel loops */
    uint32_t job_limits[KILN_PRIORITY_SLOTS];    /* unfinished jobs */
    uint32_t max_results;                        /* ended jobs that are remembered, */
    double max_result_age_s;                     /* and for how long */
    double ageing_s; /* after which a KILN_LOW job ranks as KILN_NORMAL */
    /* So many faults fail a job or a key's load, and so many in a row take a card out. */
    unsigned max_attempts;
    double start_timeout_s; /* for a worker to open its back end */
};

/* For real proofs on worker processes. Whatever is left to kiln follows the host's limits. */
kiln_engine_options kiln_engine_options_within(const kiln_config *config, kiln_host_limits host);
kiln_engine_options kiln_engine_options_from(const kiln_config *config); /* on this host */
