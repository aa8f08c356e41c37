/* kiln doctor gathers facts about the machine, and then judges them. */
#pragma once

#include "engine/options.h"

#include <stdio.h>

/* Plain data, since it comes from another process. */
typedef struct {
    int device;
    char name[128];
    kiln_card_facts memory;
    kiln_card_versions versions;
    double proof_s;     /* that the small proof took */
    kiln_status status; /* or why there was none */
    char failure[1024];
} kiln_trial;

typedef enum {
    KILN_KEYS_ABSENT,      /* there is no .params file */
    KILN_KEYS_UNUSABLE,    /* the daemon would refuse them */
    KILN_KEYS_DEVELOPMENT, /* they are unofficial, and that is allowed */
    KILN_KEYS_UNCHECKED,   /* the .params file has not been hashed as it is now */
    KILN_KEYS_CHECKED
} kiln_keys_state;

typedef struct {
    kiln_keys_state state;
    uint64_t file_bytes;
    char problem[1024]; /* with unusable ones; with others, why the prepared key is unfit */
    bool has_prepared;
} kiln_keys_facts;

typedef struct {
    char config_failure[1024]; /* unless it is "", the rest is of the default configuration */
    kiln_config_notes notes;
    kiln_engine_options engine;
    char socket_failure[1024]; /* why this user cannot make the daemon's socket, or "" */

    kiln_host_limits host;
    uint64_t max_open_files;

    kiln_trial trials[KILN_CONFIG_MAX_DEVICES]; /* one for each card in use, or for the CPU */
    size_t n_trials;                            /* at least 1 */
    kiln_keys_facts keys[KILN_N_CIRCUIT_TYPES];
} kiln_doctor_facts;

/* doctor_facts.c. Fills a zeroed *out. It forks, so the process must have no other thread yet. */
void kiln_doctor_gather(kiln_doctor_facts *out, const kiln_config_sources *sources);

/* doctor_trial.c. Surveys a card and proves on it, in a process of its own that is given up on if
 * it hangs. For a while that takes 12 MB in the directory for temporary files. */
kiln_trial kiln_doctor_try(const kiln_config *config, int device);

typedef struct {
    unsigned n_failures, n_warnings;
} kiln_doctor_tally;

/* doctor_findings.c. Prints a line for each finding, and under a bad one what to change. It looks
 * at nothing but `facts`. */
kiln_doctor_tally kiln_doctor_judge(FILE *file, const kiln_doctor_facts *facts);
