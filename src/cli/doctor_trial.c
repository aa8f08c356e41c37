/* A WindowPoSt of two 2 KiB sectors, from its development parameters to its verification. */
#include "cli/doctor.h"

#include "base/clock.h"
#include "base/directory.h"
#include "cli/cli.h"
#include "filecoin/keys.h"
#include "groth16/setup.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_LIMIT_S 300

typedef struct {
    kiln_backend *be;
    kiln_circuit *circuit;
    kiln_params *params;
    kiln_key *key;
    kiln_fixture fixture;
    kiln_statement *statement;
} job;

static kiln_status make_key(job *j, const kiln_circuit_type *type, const char *folder,
                            kiln_err *err)
{
    kiln_key_paths paths;
    KILN_TRY(kiln_key_paths_of(&paths, folder, type, err));
    KILN_TRY(kiln_circuit_type_compile(type, &j->circuit, err));
    KILN_TRY(kiln_setup_dev(j->be, paths.params, paths.vk, j->circuit, 1, nullptr, err));
    KILN_TRY(kiln_keys_open_params(&j->params, folder, type, j->circuit, true, err));
    return j->be->ops->key_load(j->be, &j->key, j->params, nullptr, err);
}

static kiln_status prove(job *j, kiln_trial *trial, const kiln_config *config, const char *folder,
                         kiln_err *err)
{
    kiln_backend_options options = {trial->device, config->vram_limit_bytes};
    if (!config->cpu_backend) {
        trial->versions = kiln_cards_versions(trial->device);
        trial->memory = kiln_cards_survey(trial->device);
    }
    KILN_TRY((config->cpu_backend ? kiln_cpu_open : kiln_cuda_open)(&j->be, &options, err));
    memcpy(trial->name, j->be->name, sizeof trial->name);

    const kiln_circuit_type *circuit;
    KILN_TRY(kiln_circuit_type_find(&circuit, "wpost-2k", err));
    kiln_proof_type type = kiln_proof_type_default(circuit);
    KILN_TRY(make_key(j, circuit, folder, err));
    KILN_TRY(kiln_fixture_make(&j->fixture, &type, 1, err));
    KILN_TRY(kiln_statement_decode(&j->statement, &j->fixture.request, KILN_TO_PROVE, err));
    uint8_t proof[KILN_PROOF_BYTES];
    double start_s = kiln_clock_s();
    KILN_TRY(kiln_statement_prove(j->statement, proof, nullptr, j->be, j->key, 0, nullptr, nullptr,
                                  err));
    trial->proof_s = kiln_clock_s() - start_s;
    return KILN_OK;
}

static void record_failure(kiln_trial *trial, kiln_status status, const kiln_err *err)
{
    trial->status = status;
    snprintf(trial->failure, sizeof trial->failure, "%.1000s", err->message);
}

/* The process's end releases the job. */
[[noreturn]] static void run_child(kiln_trial *trial, const kiln_config *config, const char *folder)
{
    job j = {};
    kiln_err err;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    kiln_status st = prove(&j, trial, config, folder, &err);
    if (st != KILN_OK) record_failure(trial, st, &err);
    _exit(0);
}

/* A process that is stuck in the driver may outlast SIGKILL, so nothing waits for that. */
static kiln_status await_child(pid_t child, kiln_err *err)
{
    int status = 0;
    for (double start_s = kiln_clock_s(); waitpid(child, &status, WNOHANG) == 0; usleep(20000)) {
        if (kiln_clock_s() - start_s < TIME_LIMIT_S && !kiln_cli_interrupted()) continue;
        kill(child, SIGKILL);
        return kiln_fail(err, KILN_EDEVICE, "it did not finish in %d s", TIME_LIMIT_S);
    }
    if (status == 0) return KILN_OK;
    return kiln_fail(err, KILN_EDEVICE, "its process died: %s",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited early");
}

static kiln_status run_apart(kiln_trial *shared, const kiln_config *config, kiln_err *err)
{
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !temporary[0]) temporary = "/tmp";
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/kiln-doctor-XXXXXX", temporary);
    /* The child then fails to write its key, but still surveys the card. */
    bool has_folder = mkdtemp(folder) != nullptr;
    pid_t child = fork();
    if (child == 0) run_child(shared, config, folder);
    kiln_status st = child > 0 ? await_child(child, err)
                               : kiln_fail(err, KILN_ENOMEM, "cannot fork: %s", strerror(errno));
    if (has_folder) kiln_remove_tree(folder);
    return st;
}

kiln_trial kiln_doctor_try(const kiln_config *config, int device)
{
    kiln_trial *shared =
        mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (kiln_trial){.device = device, .status = KILN_ENOMEM, .failure = "no memory"};
    shared->device = device;
    kiln_err err;
    kiln_cli_hold_signals();
    kiln_status st = run_apart(shared, config, &err);
    kiln_cli_release_signals();
    kiln_trial trial = *shared;
    munmap(shared, sizeof *shared);
    if (st != KILN_OK) record_failure(&trial, st, &err);
    return trial;
}
