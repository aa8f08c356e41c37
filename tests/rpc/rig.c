#include "rpc/rig.h"

#include "base/clock.h"
#include "base/directory.h"
#include "rpc/submission.h"

#include <assert.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 60

struct rig rig;
static char default_listen[64];
static double waited_s;
static kiln_client_call **calls;
static size_t n_calls;

int rig_setup(void **)
{
    rig = (struct rig){fake_options(), .listen = default_listen, .directory = "/tmp/kiln-XXXXXX"};
    waited_s = 0;
    if (!mkdtemp(rig.directory)) return -1;
    snprintf(default_listen, sizeof default_listen, "unix://%s/socket", rig.directory);
    return 0;
}

int rig_teardown(void **)
{
    kiln_client_close(rig.client);
    kiln_server_close(rig.server);
    if (rig.engine) fake_stop(rig.engine);
    for (; n_calls; n_calls--) {
        kiln_client_call *call = calls[n_calls - 1];
        kiln_client_call_release(call);
        free(call->body.data);
        free(call);
    }
    return !kiln_remove_tree(rig.directory);
}

void rig_start(void)
{
    kiln_err err;
    if (kiln_address_parse(&rig.address, rig.listen, &err) != KILN_OK ||
        kiln_server_bind(&rig.server, &rig.address, &rig.options.config.peers, &rig.limits, &err) !=
            KILN_OK ||
        kiln_engine_start(&rig.engine, &rig.options, &err) != KILN_OK ||
        kiln_server_serve(rig.server, rig.engine, &err) != KILN_OK ||
        kiln_client_open(&rig.client, kiln_server_address(rig.server), &err) != KILN_OK)
        fail_msg("%s", err.message);
    rig.address = *kiln_server_address(rig.server);
}

void rig_be_patient(void)
{
    double began_at_s = kiln_clock_s();
    if (!rig.client || !kiln_client_step(rig.client, 1)) usleep(1000);
    waited_s += kiln_clock_s() - began_at_s;
    if (waited_s > PATIENCE_S) fail_msg("what the test waits for has not happened");
}

unsigned rig_unfinished_jobs(void)
{
    kiln_snapshot *snapshot = kiln_engine_snapshot(rig.engine, false);
    unsigned n = 0;
    for (int kind = 0; kind < KILN_KIND_SLOTS; kind++)
        n += snapshot->kinds[kind].pending + snapshot->kinds[kind].in_progress;
    free(snapshot);
    return n;
}

/* The caller frees the data. */
static kiln_bytes payload_of(rig_job job)
{
    size_t length = strlen(job.script), size = length + 1 + job.padding;
    uint8_t *data = calloc(1, size + 1);
    assert(data);
    sprintf((char *)data, "%s\n", job.script);
    for (size_t i = length + 1; i < size; i += 251) data[i] = (uint8_t)(i >> 8);
    return (kiln_bytes){data, size};
}

kiln_grpc_body rig_pack(rig_job job, bool in_prove_request)
{
    kiln_bytes payload = payload_of(job);
    kiln_submission s = {job.id, job.priority, .request.kind = job.kind ? job.kind : KILN_POREP};
    if (s.request.kind == KILN_POREP) {
        s.request.vanilla_proof = payload;
    } else {
        s.request.vanilla_proofs = &payload;
        s.request.n_vanilla_proofs = 1;
    }
    kiln_grpc_body body = {};
    bool packed = kiln_submission_pack(&body, &s, in_prove_request);
    assert(packed);
    free((void *)payload.data);
    return body;
}

bool rig_is_proof_of(const Cuzk__V1__AwaitProofResponse *result, rig_job job, uint32_t n_partitions)
{
    uint8_t proof[KILN_MAX_PARTITIONS * KILN_PROOF_BYTES];
    kiln_bytes payload = payload_of(job);
    fake_proof(proof, payload, n_partitions);
    free((void *)payload.data);
    return result->status == RESULT(COMPLETED) &&
           result->proof.len == (size_t)n_partitions * KILN_PROOF_BYTES &&
           memcmp(result->proof.data, proof, result->proof.len) == 0;
}

kiln_client_call *rig_begin(kiln_client_call call)
{
    kiln_client_call *kept = malloc(sizeof *kept);
    kiln_client_call **longer = reallocarray(calls, n_calls + 1, sizeof(kiln_client_call *));
    assert(kept && longer);
    calls = longer;
    calls[n_calls++] = kept;
    *kept = call;
    kiln_client_start(rig.client, kept);
    return kept;
}

kiln_client_call rig_prove_call(rig_job job)
{
    return (kiln_client_call){KILN_PROVING_PATH("Prove"), rig_pack(job, true),
                              .response_type = &cuzk__v1__prove_response__descriptor};
}

kiln_client_call *rig_submit(rig_job job)
{
    return rig_begin(
        (kiln_client_call){KILN_PROVING_PATH("SubmitProof"), rig_pack(job, false),
                           .response_type = &cuzk__v1__submit_proof_response__descriptor});
}

kiln_client_call *rig_request(const char *path, const ProtobufCMessage *request,
                              const ProtobufCMessageDescriptor *response_type)
{
    kiln_client_call call = {path, .response_type = response_type};
    assert_true(kiln_grpc_body_append(&call.body, request));
    return rig_begin(call);
}

kiln_client_call *rig_await(const char *job_id, uint64_t timeout_ms)
{
    Cuzk__V1__AwaitProofRequest request = CUZK__V1__AWAIT_PROOF_REQUEST__INIT;
    request.job_id = (char *)job_id;
    request.timeout_ms = timeout_ms;
    return rig_request(KILN_PROVING_PATH("AwaitProof"), &request.base,
                       &cuzk__v1__await_proof_response__descriptor);
}

kiln_client_call *rig_cancel(const char *job_id)
{
    Cuzk__V1__CancelProofRequest request = CUZK__V1__CANCEL_PROOF_REQUEST__INIT;
    request.job_id = (char *)job_id;
    return rig_request(KILN_PROVING_PATH("CancelProof"), &request.base,
                       &cuzk__v1__cancel_proof_response__descriptor);
}

kiln_client_call *rig_preload(const char *circuit_id)
{
    Cuzk__V1__PreloadSrsRequest request = CUZK__V1__PRELOAD_SRS_REQUEST__INIT;
    request.circuit_id = (char *)circuit_id;
    return rig_request(KILN_PROVING_PATH("PreloadSRS"), &request.base,
                       &cuzk__v1__preload_srs_response__descriptor);
}

kiln_client_call *rig_evict(const char *circuit_id)
{
    Cuzk__V1__EvictSrsRequest request = CUZK__V1__EVICT_SRS_REQUEST__INIT;
    request.circuit_id = (char *)circuit_id;
    return rig_request(KILN_PROVING_PATH("EvictSRS"), &request.base,
                       &cuzk__v1__evict_srs_response__descriptor);
}

const void *rig_response(kiln_client_call *call)
{
    kiln_err err;
    RIG_UNTIL(call->ended);
    if (kiln_client_call_status(call, &err) != KILN_OK) fail_msg("%s", err.message);
    assert_int_equal(call->n_responses, 1);
    return call->response;
}

void rig_expect_error(kiln_client_call *call, kiln_grpc_code code, const char *words)
{
    RIG_UNTIL(call->ended);
    assert_contains(call->message.message, words);
    assert_int_equal(call->code, code);
}

const Cuzk__V1__AwaitProofResponse *rig_result(kiln_client_call *call, int status)
{
    const void *response = rig_response(call);
    const Cuzk__V1__AwaitProofResponse *result =
        call->response_type == &cuzk__v1__prove_response__descriptor
            ? ((const Cuzk__V1__ProveResponse *)response)->result
            : response;
    if ((int)result->status != status)
        fail_msg("the status is %d, not %d: %s", result->status, status, result->error_message);
    return result;
}

const Cuzk__V1__GetStatusResponse *rig_status(void)
{
    Cuzk__V1__GetStatusRequest request = CUZK__V1__GET_STATUS_REQUEST__INIT;
    return rig_response(rig_request(KILN_PROVING_PATH("GetStatus"), &request.base,
                                    &cuzk__v1__get_status_response__descriptor));
}

void rig_upload(const kiln_client_call *call)
{
    RIG_UNTIL(call->ended || call->own.n_sent == call->body.size);
    rig_status();
}

static pid_t child;
static int output_fd;

void rig_spawn(const char *const *argv)
{
    char self[PATH_MAX] = "", kiln[PATH_MAX];
    assert_true(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    snprintf(kiln, sizeof kiln, "%s/kiln", dirname(self));

    output_fd = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, rig.directory);
    int error = posix_spawnp(&child, strcmp(argv[0], "kiln") == 0 ? kiln : argv[0], &actions,
                             nullptr, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail_msg("cannot run %s: %s", argv[0], strerror(error));
}

const char *rig_output(void)
{
    static char output[1 << 16];
    ssize_t size = pread(output_fd, output, sizeof output - 1, 0);
    output[size > 0 ? size : 0] = '\0';
    return output;
}

const char *rig_reap(int status)
{
    int how = 0;
    assert_int_equal(waitpid(child, &how, 0), child);
    const char *output = rig_output();
    close(output_fd);
    if (!WIFEXITED(how) || WEXITSTATUS(how) != status)
        fail_msg("the program ended with %#x, not exit status %d: %s", how, status, output);
    return output;
}
