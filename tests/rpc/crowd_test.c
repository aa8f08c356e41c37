/* 2,000 mixed jobs from 64 clients, which cancel, hang up, reuse ids and fail. */
#include "rpc/rig.h"

#include "base/log.h"
#include "r1cs/seeded.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#define N_CLIENTS 64
#define N_WARM_UP_JOBS 256
#define N_JOBS 2000
#define PADDING_BYTES 8192

typedef struct {
    pthread_t thread;
    unsigned first_job, end_job;
    uint64_t seed;
    kiln_client *client;
    char complaint[256]; /* the first */
} customer;

typedef struct {
    char script[96], id[32];
    rig_job job;
    uint32_t n_partitions;
} order;

static void expect(customer *c, const order *o, bool holds, const char *what)
{
    if (!holds && !c->complaint[0])
        snprintf(c->complaint, sizeof c->complaint, "'%s' as %s: %.100s", o->script, o->id, what);
}

static void make_order(order *o, customer *c, unsigned number, const char *words)
{
    o->n_partitions = 1 + seeded_u64(&c->seed) % 4;
    snprintf(o->script, sizeof o->script, "name=%u partitions=%u %s", number, o->n_partitions,
             words);
    snprintf(o->id, sizeof o->id, "reused-%u", (unsigned)(seeded_u64(&c->seed) % 8));
    kiln_kind kind = (kiln_kind)(1 + seeded_u64(&c->seed) % 4);
    o->job = (rig_job){o->script, o->id, kind, (int)(seeded_u64(&c->seed) % 5), PADDING_BYTES};
}

static void reconnect(customer *c)
{
    kiln_err err;
    kiln_client_close(c->client);
    if (kiln_client_open(&c->client, &rig.address, &err) != KILN_OK) abort();
}

static void discard(kiln_client_call *call)
{
    kiln_client_call_release(call);
    free(call->body.data);
}

static bool answered_once(customer *c, const order *o, kiln_client_call *call)
{
    kiln_client_wait(c->client, call);
    expect(c, o, call->code == KILN_GRPC_OK, call->message.message);
    expect(c, o, call->n_responses == 1, "there was not exactly one answer");
    return call->code == KILN_GRPC_OK;
}

static void finish_proving(customer *c, const order *o, kiln_client_call *call)
{
    if (answered_once(c, o, call)) {
        const Cuzk__V1__AwaitProofResponse *result =
            ((Cuzk__V1__ProveResponse *)call->response)->result;
        bool right = strstr(o->script, "fail=") ? result->status == RESULT(FAILED)
                                                : rig_is_proof_of(result, o->job, o->n_partitions);
        expect(c, o, right, "the answer was not its own");
    }
    discard(call);
}

static void prove(customer *c, const order *o)
{
    kiln_client_call call = rig_prove_call(o->job);
    kiln_client_start(c->client, &call);
    finish_proving(c, o, &call);
}

/* Both callers of one job get its proof. */
static void prove_twice(customer *c, const order *o)
{
    kiln_client_call calls[] = {rig_prove_call(o->job), rig_prove_call(o->job)};
    for (int i = 0; i < 2; i++) kiln_client_start(c->client, &calls[i]);
    for (int i = 0; i < 2; i++) finish_proving(c, o, &calls[i]);
}

static void walk_away(customer *c, const order *o, bool hang_up)
{
    kiln_client_call call = rig_prove_call(o->job);
    kiln_client_start(c->client, &call);
    for (uint64_t n = seeded_u64(&c->seed) % 6; n; n--) kiln_client_step(c->client, 1);
    if (hang_up)
        reconnect(c);
    else
        kiln_client_cancel(c->client, &call);
    discard(&call);
}

static bool cancel(customer *c, const order *o, char *job_id)
{
    Cuzk__V1__CancelProofRequest request = CUZK__V1__CANCEL_PROOF_REQUEST__INIT;
    kiln_client_call call = {KILN_PROVING_PATH("CancelProof"),
                             .response_type = &cuzk__v1__cancel_proof_response__descriptor};
    request.job_id = job_id;
    kiln_client_ask(c->client, &call, &request.base);
    bool stopped =
        answered_once(c, o, &call) && ((Cuzk__V1__CancelProofResponse *)call.response)->was_running;
    discard(&call);
    return stopped;
}

static void await(customer *c, const order *o, char *job_id, bool cancelled)
{
    Cuzk__V1__AwaitProofRequest request = CUZK__V1__AWAIT_PROOF_REQUEST__INIT;
    kiln_client_call call = {KILN_PROVING_PATH("AwaitProof"),
                             .response_type = &cuzk__v1__await_proof_response__descriptor};
    request.job_id = job_id;
    kiln_client_ask(c->client, &call, &request.base);
    const Cuzk__V1__AwaitProofResponse *result = call.response;
    if (answered_once(c, o, &call))
        expect(c, o,
               cancelled ? result->status == RESULT(CANCELLED)
                         : rig_is_proof_of(result, o->job, o->n_partitions),
               "the awaited answer was not its own");
    discard(&call);
}

static void submit(customer *c, const order *o, bool then_cancel)
{
    kiln_client_call call = {KILN_PROVING_PATH("SubmitProof"), rig_pack(o->job, false),
                             .response_type = &cuzk__v1__submit_proof_response__descriptor};
    kiln_client_start(c->client, &call);
    if (answered_once(c, o, &call)) {
        char *job_id = ((Cuzk__V1__SubmitProofResponse *)call.response)->job_id;
        await(c, o, job_id, then_cancel && cancel(c, o, job_id));
    }
    discard(&call);
}

static void *shop(void *context)
{
    static const char *const failures[] = {"fail=decode", "fail=witness", "fail=card"};
    customer *c = context;
    reconnect(c);
    for (unsigned number = c->first_job; number < c->end_job; number += N_CLIENTS) {
        order o;
        uint64_t choice = seeded_u64(&c->seed) % 10;
        make_order(&o, c, number, choice == 0 ? failures[number % 3] : "");
        if (choice <= 4)
            prove(c, &o);
        else if (choice == 5)
            prove_twice(c, &o);
        else if (choice <= 7)
            submit(c, &o, choice == 7);
        else
            walk_away(c, &o, choice == 9);
    }
    kiln_client_close(c->client);
    return nullptr;
}

/* Returns when the server has let go of every connection, job and result. */
static void run_crowd(unsigned first_job, unsigned end_job)
{
    static customer crowd[N_CLIENTS];
    rig_expect_proof(rig_prove("name=first"), "name=first");
    unsigned n_descriptors = count_descriptors();
    for (unsigned i = 0; i < N_CLIENTS; i++) {
        crowd[i] =
            (customer){.first_job = first_job + i, .end_job = end_job, .seed = first_job + i};
        assert_int_equal(pthread_create(&crowd[i].thread, nullptr, shop, &crowd[i]), 0);
    }
    for (unsigned i = 0; i < N_CLIENTS; i++) pthread_join(crowd[i].thread, nullptr);
    for (unsigned i = 0; i < N_CLIENTS; i++) assert_string_equal(crowd[i].complaint, "");
    RIG_UNTIL(rig_unfinished_jobs() == 0 && count_descriptors() == n_descriptors);
    fake_advance_clock(rig.options.max_result_age_s + 1);
    rig_expect_proof(rig_prove("name=last"), "name=last");
}

static void each_caller_gets_one_answer_its_own_and_nothing_grows(void **)
{
    rig.options.config.n_devices = 2;
    rig.options.max_results = N_WARM_UP_JOBS + N_JOBS;
    for (int p = KILN_LOW; p <= KILN_CRITICAL; p++) rig.options.job_limits[p] = 1000;
    rig_start();
    run_crowd(0, N_WARM_UP_JOBS);
    size_t warm_bytes = mallinfo2().uordblks;
    run_crowd(N_WARM_UP_JOBS, N_WARM_UP_JOBS + N_JOBS);
    /* Under a sanitizer both figures are 0, and its own leak check takes over. */
    assert_true(mallinfo2().uordblks < warm_bytes + (size_t)N_JOBS * 128);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_caller_gets_one_answer_its_own_and_nothing_grows),
    };
    kiln_log_configure(KILN_LOG_ERROR, KILN_LOG_TEXT);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
