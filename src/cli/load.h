/* A load is one kind of call, made again and again. The benchmarks run one or several of them over
 * a single connection. */
#pragma once

#include "cli/remote.h"
#include "cli/request_args.h"

typedef struct {
    kiln_client_call call;
    bool busy;
    uint32_t index;   /* of the call among its load's, from 0 */
    double free_at_s; /* when it may start its next call */
} kiln_load_slot;

/* Set the first group in a zeroed load, prepare it, run it and release it. */
typedef struct kiln_load {
    uint32_t concurrency;
    uint32_t count;    /* 0: for as long as the run lasts */
    uint32_t delay_ms; /* before its first call */
    uint32_t pause_ms; /* between an answer and the call that takes its place */
    void (*on_answer)(void *context, const kiln_load_slot *slot);
    void *context;

    const char *path;
    const ProtobufCMessageDescriptor *response_type;
    kiln_grpc_body bodies[KILN_MAX_PAYLOAD_FILES]; /* used in turn */
    size_t n_bodies;
    kiln_load_slot *slots;
    uint32_t n_started, n_answered;
} kiln_load;

/* Calls to Prove, with each of `files` in turn. The daemon picks each job's id. */
[[nodiscard]] kiln_status kiln_load_prepare_proofs(kiln_load *load, const kiln_request_args *args,
                                                   const kiln_payload_files *files,
                                                   Cuzk__V1__Priority priority, kiln_err *err);

/* Calls to GetStatus. */
[[nodiscard]] kiln_status kiln_load_prepare_status(kiln_load *load, kiln_err *err);

void kiln_load_release(kiln_load *load);

typedef struct {
    kiln_remote_args remote;
    uint32_t duration_s; /* 0 for no limit */
    bool drain;          /* at the end, wait for open calls and do not drop them */
} kiln_run_args;

/* Runs until the duration is over, or until each load that has a count, if any has, has had all its
 * answers. A held signal ends it at once. KILN_EIO if the connection fails. */
[[nodiscard]] kiln_status kiln_loads_run(kiln_load *loads, size_t n_loads,
                                         const kiln_run_args *args, double *elapsed_s,
                                         kiln_err *err);

/* How a call to Prove ended. */
typedef struct {
    const Cuzk__V1__AwaitProofResponse *result; /* never null; empty if the call itself failed */
    const char *status;                         /* "COMPLETED", "FAILED", or a gRPC code's name */
    bool completed;
    kiln_err error;
    double wall_s;
} kiln_proof_outcome;

/* It points into the call. */
kiln_proof_outcome kiln_proof_outcome_of(const kiln_client_call *call);
