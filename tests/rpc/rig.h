/* A server on the fake engine, with one client connected, and short ways to call it. */
#pragma once

#include "cuzk/v1/proving.pb-c.h"
#include "engine/fake.h"
#include "engine/support.h"
#include "rpc/client.h"
#include "rpc/server.h"

#include <stdlib.h>
#include <string.h>

#define RESULT(name) CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__##name

extern struct rig {
    /* A test may change these before rig_start(). */
    kiln_engine_options options;
    kiln_server_limits limits;
    const char *listen; /* by default a unix socket in `directory` */

    char directory[32]; /* for the test's files, and removed with them */
    kiln_engine *engine;
    kiln_server *server;
    kiln_address address;
    kiln_client *client;
} rig;

int rig_setup(void **state);
int rig_teardown(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

void rig_start(void);

/* Waits a millisecond, and fails the test if that adds up to a minute. It steps the client. */
void rig_be_patient(void);
#define RIG_UNTIL(condition)                                                                       \
    while (!(condition)) rig_be_patient()

unsigned rig_unfinished_jobs(void);

typedef struct {
    const char *script; /* see engine/fake.h */
    const char *id;     /* by default "" */
    kiln_kind kind;     /* by default PoRep */
    int priority;
    size_t padding; /* bytes of payload after the script */
} rig_job;

/* Any thread may call these two. The caller frees the body. */
kiln_grpc_body rig_pack(rig_job job, bool in_prove_request);
bool rig_is_proof_of(const Cuzk__V1__AwaitProofResponse *result, rig_job job,
                     uint32_t n_partitions);

/* These start a call on the rig's client. It lasts, with its body, until the test ends. */
kiln_client_call *rig_begin(kiln_client_call call);
kiln_client_call rig_prove_call(rig_job job);
#define rig_prove(...) rig_begin(rig_prove_call((rig_job){.script = __VA_ARGS__}))
kiln_client_call *rig_submit(rig_job job);
kiln_client_call *rig_await(const char *job_id, uint64_t timeout_ms);
kiln_client_call *rig_cancel(const char *job_id);
kiln_client_call *rig_preload(const char *circuit_id);
kiln_client_call *rig_evict(const char *circuit_id);
kiln_client_call *rig_request(const char *path, const ProtobufCMessage *request,
                              const ProtobufCMessageDescriptor *response_type);

/* These wait for the call to end, and check how. */
const void *rig_response(kiln_client_call *call);
void rig_expect_error(kiln_client_call *call, kiln_grpc_code code, const char *words);
const Cuzk__V1__AwaitProofResponse *rig_result(kiln_client_call *call, int status);
#define rig_expect_proof(call, ...)                                                                \
    assert_true(                                                                                   \
        rig_is_proof_of(rig_result(call, RESULT(COMPLETED)), (rig_job){.script = __VA_ARGS__}, 1))

/* When it returns, the server has also seen all that the client had sent. */
const Cuzk__V1__GetStatusResponse *rig_status(void);

/* Sends the whole of a call's body, or as much as goes before the call ends. */
void rig_upload(const kiln_client_call *call);

/* Runs one program at a time, in the rig's directory. "kiln" is the one built with the test. */
void rig_spawn(const char *const *argv);
#define RIG_SPAWN(...) rig_spawn((const char *const[]){__VA_ARGS__, nullptr})

/* What it has printed so far on either stream. Valid until the next call. */
const char *rig_output(void);

/* Waits for it to exit with `status`, and gives its output. */
const char *rig_reap(int status);
#define RIG_RUN(status, ...) (RIG_SPAWN(__VA_ARGS__), rig_reap(status))
