/* cuzk.v1.ProvingEngine: its eight methods, in the engine's terms. */
#include "rpc/method.h"

#include "cuzk/v1/proving.pb-c.h"
#include "rpc/metrics.h"
#include "rpc/submission.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t whole_ms(double seconds)
{
    return (uint64_t)llround(seconds * 1000);
}

static void fail_unless_taken(kiln_call *call, kiln_admission admission, const kiln_err *err)
{
    static const kiln_grpc_code codes[] = {
        [KILN_REFUSED_INVALID] = KILN_GRPC_INVALID_ARGUMENT,
        [KILN_REFUSED_UNKNOWN] = KILN_GRPC_NOT_FOUND,
        [KILN_REFUSED_FULL] = KILN_GRPC_RESOURCE_EXHAUSTED,
        [KILN_REFUSED_DRAINING] = KILN_GRPC_UNAVAILABLE,
    };
    if (admission != KILN_TAKEN) kiln_call_fail(call, codes[admission], "%s", err->message);
}

static bool require_intake(kiln_call *call)
{
    bool open = kiln_call_intake_is_open(call);
    if (!open) kiln_call_fail(call, KILN_GRPC_UNAVAILABLE, KILN_SHUTTING_DOWN);
    return open;
}

static void start_job(kiln_call *call, uint8_t *data, size_t size, bool prove)
{
    if (!require_intake(call)) {
        free(data);
        return;
    }
    kiln_submission submission;
    kiln_err err;
    kiln_grpc_code code = kiln_submission_unpack(&submission, data, size, prove, &err);
    if (code != KILN_GRPC_OK) {
        kiln_call_fail(call, code, "%s", err.message);
        return;
    }
    kiln_admission admission = (prove ? kiln_engine_prove : kiln_engine_submit)(
        kiln_call_engine(call), kiln_call_waiter(call), &submission, &err);
    fail_unless_taken(call, admission, &err);
}

/* Clients refuse a response whose strings are not UTF-8, and a message may quote any bytes. */
static char *as_ascii(kiln_err *out, const char *message)
{
    kiln_err_set(out, "%s", message);
    for (char *c = out->message; *c; c++)
        if (*c & 0x80) *c = '?';
    return out->message;
}

/* The result points into both arguments. */
static Cuzk__V1__AwaitProofResponse result_of(const kiln_answer *answer, kiln_err *message)
{
    static const Cuzk__V1__AwaitProofResponse__Status statuses[] = {
        [KILN_COMPLETED] = CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__COMPLETED,
        [KILN_FAILED] = CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__FAILED,
        [KILN_CANCELLED] = CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__CANCELLED,
    };
    Cuzk__V1__AwaitProofResponse result = CUZK__V1__AWAIT_PROOF_RESPONSE__INIT;
    result.job_id = (char *)answer->job_id;
    result.status = statuses[answer->outcome];
    result.proof = (ProtobufCBinaryData){answer->proof.size, (uint8_t *)answer->proof.data};
    result.error_message = as_ascii(message, answer->message);
    result.queue_wait_ms = whole_ms(answer->timings.queue_s);
    result.srs_load_ms = whole_ms(answer->timings.key_load_s);
    result.synthesis_ms = whole_ms(answer->timings.witness_s);
    result.gpu_compute_ms = whole_ms(answer->timings.card_s);
    result.total_ms = whole_ms(answer->timings.total_s);
    return result;
}

static void prove(kiln_call *call, uint8_t *data, size_t size)
{
    start_job(call, data, size, true);
}

static bool prove_is_urgent(kiln_bytes head)
{
    return kiln_submission_is_urgent(head, true);
}

static void prove_answered(kiln_call *call, const kiln_answer *answer)
{
    kiln_err message;
    Cuzk__V1__AwaitProofResponse result = result_of(answer, &message);
    Cuzk__V1__ProveResponse response = CUZK__V1__PROVE_RESPONSE__INIT;
    response.result = &result;
    kiln_call_post_reply(call, &response.base);
}

static void submit(kiln_call *call, uint8_t *data, size_t size)
{
    start_job(call, data, size, false);
}

static bool submit_is_urgent(kiln_bytes head)
{
    return kiln_submission_is_urgent(head, false);
}

static void submit_answered(kiln_call *call, const kiln_answer *answer)
{
    Cuzk__V1__SubmitProofResponse response = CUZK__V1__SUBMIT_PROOF_RESPONSE__INIT;
    response.job_id = (char *)answer->job_id;
    response.queue_position = answer->queue_position;
    if (answer->outcome == KILN_ACCEPTED)
        kiln_call_post_reply(call, &response.base);
    else
        kiln_call_post_failure(call, KILN_GRPC_UNAVAILABLE, answer->message);
}

static void await(kiln_call *call, const void *message)
{
    const Cuzk__V1__AwaitProofRequest *request = message;
    kiln_err err;
    snprintf(kiln_call_notes_of(call)->job_id, KILN_JOB_ID_BYTES, "%s", request->job_id);
    if (request->timeout_ms) kiln_call_set_alarm(call, request->timeout_ms);
    kiln_admission admission =
        kiln_engine_await(kiln_call_engine(call), kiln_call_waiter(call), request->job_id, &err);
    fail_unless_taken(call, admission, &err);
}

static void await_answered(kiln_call *call, const kiln_answer *answer)
{
    kiln_err message;
    Cuzk__V1__AwaitProofResponse result = result_of(answer, &message);
    kiln_call_post_reply(call, &result.base);
}

static void await_timed_out(kiln_call *call)
{
    Cuzk__V1__AwaitProofResponse result = CUZK__V1__AWAIT_PROOF_RESPONSE__INIT;
    result.job_id = kiln_call_notes_of(call)->job_id;
    result.status = CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__TIMEOUT;
    kiln_call_reply(call, &result.base);
}

static void cancel(kiln_call *call, const void *message)
{
    const Cuzk__V1__CancelProofRequest *request = message;
    Cuzk__V1__CancelProofResponse response = CUZK__V1__CANCEL_PROOF_RESPONSE__INIT;
    response.was_running = kiln_engine_cancel(kiln_call_engine(call), request->job_id);
    kiln_call_reply(call, &response.base);
}

static Cuzk__V1__GPUStatus gpu_status(kiln_worker_view *worker)
{
    Cuzk__V1__GPUStatus gpu = CUZK__V1__GPUSTATUS__INIT;
    gpu.ordinal = (uint32_t)worker->ordinal;
    gpu.name = worker->name;
    if (worker->state == KILN_WORKER_OUT) /* the schema has no other place to say so */
        strncat(worker->name, " (taken out)", sizeof worker->name - strlen(worker->name) - 1);
    gpu.vram_total_bytes = worker->vram_total_bytes;
    gpu.vram_free_bytes = worker->vram_free_bytes;
    if (worker->state == KILN_WORKER_PROVING) {
        gpu.current_job_id = worker->job_id;
        gpu.current_proof_kind = (char *)kiln_kind_queue_name(worker->kind);
    }
    return gpu;
}

/* A response with the lists that it points to. */
typedef struct {
    Cuzk__V1__GetStatusResponse response;
    Cuzk__V1__GPUStatus gpus[KILN_MAX_WORKERS], *gpu_list[KILN_MAX_WORKERS];
    Cuzk__V1__SRSStatus keys[KILN_N_CIRCUIT_TYPES], *key_list[KILN_N_CIRCUIT_TYPES];
    Cuzk__V1__QueueStatus queues[KILN_KIND_SLOTS], *queue_list[KILN_KIND_SLOTS];
} status_report;

/* A card is listed once, however many workers share it, with the job of any that has one. */
static void report_gpus(status_report *r, kiln_snapshot *snapshot)
{
    r->response.gpus = r->gpu_list;
    for (uint32_t w = 0; w < snapshot->n_workers; w++) {
        Cuzk__V1__GPUStatus gpu = gpu_status(&snapshot->workers[w]);
        size_t i = 0;
        while (i < r->response.n_gpus && r->gpus[i].ordinal != gpu.ordinal) i++;
        if (i < r->response.n_gpus && !gpu.current_job_id[0]) continue;
        if (i == r->response.n_gpus) r->gpu_list[r->response.n_gpus++] = &r->gpus[i];
        r->gpus[i] = gpu;
    }
}

static void report_keys(status_report *r, const kiln_snapshot *snapshot)
{
    r->response.loaded_srs = r->key_list;
    r->response.n_loaded_srs = snapshot->n_keys;
    for (uint32_t i = 0; i < snapshot->n_keys; i++) {
        const kiln_key_view *view = &snapshot->keys[i];
        Cuzk__V1__SRSStatus *key = r->key_list[i] = &r->keys[i];
        cuzk__v1__srsstatus__init(key);
        key->circuit_id = (char *)view->circuit->id;
        key->tier = view->streamed_bytes > view->pinned_bytes ? CUZK__V1__SRSSTATUS__TIER__WARM
                                                              : CUZK__V1__SRSSTATUS__TIER__HOT;
        key->size_bytes = view->file_bytes;
        key->ref_count = view->n_jobs;
    }
}

static void report_kinds(status_report *r, const kiln_snapshot *snapshot)
{
    r->response.queues = r->queue_list;
    for (int kind = KILN_POREP; kind < KILN_KIND_SLOTS; kind++) {
        const kiln_kind_view *view = &snapshot->kinds[kind];
        Cuzk__V1__QueueStatus *queue = r->queue_list[r->response.n_queues++] = &r->queues[kind];
        cuzk__v1__queue_status__init(queue);
        queue->proof_kind = (char *)kiln_kind_queue_name((kiln_kind)kind);
        queue->pending = view->pending;
        queue->in_progress = view->in_progress;
        r->response.total_proofs_completed += view->completed;
        r->response.total_proofs_failed += view->failed;
    }
}

static void get_status(kiln_call *call, const void *)
{
    kiln_snapshot *snapshot = kiln_call_snapshot(call);
    if (!snapshot) return;
    status_report report = {.response = CUZK__V1__GET_STATUS_RESPONSE__INIT};
    report_gpus(&report, snapshot);
    report_keys(&report, snapshot);
    report_kinds(&report, snapshot);
    report.response.uptime_seconds = (uint64_t)snapshot->uptime_s;
    report.response.pinned_memory_bytes = snapshot->pinned_bytes;
    report.response.pinned_memory_limit_bytes = snapshot->budget_bytes;
    kiln_call_reply(call, &report.response.base);
    free(snapshot);
}

static void get_metrics(kiln_call *call, const void *)
{
    kiln_snapshot *snapshot = kiln_call_snapshot(call);
    if (!snapshot) return;
    Cuzk__V1__GetMetricsResponse response = CUZK__V1__GET_METRICS_RESPONSE__INIT;
    response.prometheus_text = kiln_metrics_text(snapshot);
    if (response.prometheus_text)
        kiln_call_reply(call, &response.base);
    else
        kiln_call_fail(call, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for the metrics");
    free(response.prometheus_text);
    free(snapshot);
}

static void preload(kiln_call *call, const void *message)
{
    const Cuzk__V1__PreloadSrsRequest *request = message;
    if (require_intake(call))
        kiln_engine_preload(kiln_call_engine(call), kiln_call_waiter(call), request->circuit_id);
}

static void post_key_answer(kiln_call *call, const kiln_answer *answer,
                            const ProtobufCMessage *response)
{
    if (answer->outcome == KILN_COMPLETED)
        kiln_call_post_reply(call, response);
    else
        kiln_call_post_failure(
            call, answer->outcome == KILN_FAILED ? KILN_GRPC_INTERNAL : KILN_GRPC_UNAVAILABLE,
            answer->message);
}

static void preload_answered(kiln_call *call, const kiln_answer *answer)
{
    Cuzk__V1__PreloadSrsResponse response = CUZK__V1__PRELOAD_SRS_RESPONSE__INIT;
    response.already_loaded = answer->was_loaded;
    response.load_time_ms = whole_ms(answer->timings.key_load_s);
    post_key_answer(call, answer, &response.base);
}

static void evict(kiln_call *call, const void *message)
{
    const Cuzk__V1__EvictSrsRequest *request = message;
    kiln_engine_evict(kiln_call_engine(call), kiln_call_waiter(call), request->circuit_id);
}

static void evict_answered(kiln_call *call, const kiln_answer *answer)
{
    Cuzk__V1__EvictSrsResponse response = CUZK__V1__EVICT_SRS_RESPONSE__INIT;
    response.was_loaded = answer->was_loaded;
    response.freed_bytes = answer->freed_bytes;
    post_key_answer(call, answer, &response.base);
}

const kiln_method kiln_proving_methods[] = {
    {KILN_PROVING_PATH("Prove"), .handle_large = prove, .is_urgent = prove_is_urgent,
     .answered = prove_answered},
    {KILN_PROVING_PATH("SubmitProof"), .handle_large = submit, .is_urgent = submit_is_urgent,
     .answered = submit_answered},
    {KILN_PROVING_PATH("AwaitProof"), &cuzk__v1__await_proof_request__descriptor, .handle = await,
     .answered = await_answered, .alarm = await_timed_out},
    {KILN_PROVING_PATH("CancelProof"), &cuzk__v1__cancel_proof_request__descriptor,
     .handle = cancel},
    {KILN_PROVING_PATH("GetStatus"), &cuzk__v1__get_status_request__descriptor,
     .handle = get_status},
    {KILN_PROVING_PATH("GetMetrics"), &cuzk__v1__get_metrics_request__descriptor,
     .handle = get_metrics},
    {KILN_PROVING_PATH("PreloadSRS"), &cuzk__v1__preload_srs_request__descriptor, .handle = preload,
     .answered = preload_answered},
    {KILN_PROVING_PATH("EvictSRS"), &cuzk__v1__evict_srs_request__descriptor, .handle = evict,
     .answered = evict_answered},
    {},
};
