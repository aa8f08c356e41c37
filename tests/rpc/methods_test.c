/* What each method answers, and how calls end when the server does. */
#include "rpc/rig.h"

#include "grpc/health/v1/health.pb-c.h"

#define HEALTH(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name

static void hold_on_card(const char *name)
{
    fake_hold(FAKE_CARD, name);
}

static void wait_until_on_card(const char *name)
{
    RIG_UNTIL(fake_count(FAKE_CARD, name) > 0);
}

static const char *submitted_id(rig_job job)
{
    return ((const Cuzk__V1__SubmitProofResponse *)rig_response(rig_submit(job)))->job_id;
}

static bool cancels(const char *job_id)
{
    return ((const Cuzk__V1__CancelProofResponse *)rig_response(rig_cancel(job_id)))->was_running;
}

static void prove_works_for_every_kind_over_tcp(void **)
{
    rig.listen = "127.0.0.1:0";
    rig_start();
    for (int kind = KILN_POREP; kind <= KILN_WINNING_POST; kind++) {
        rig_job job = {"partitions=10 delay_ms=2", "id", (kiln_kind)kind, .padding = 200000};
        const Cuzk__V1__AwaitProofResponse *result =
            rig_result(rig_begin(rig_prove_call(job)), RESULT(COMPLETED));
        assert_true(rig_is_proof_of(result, job, 10));
        assert_true(result->gpu_compute_ms > 0 && result->total_ms > 0);
    }
}

static void f1_partitions_under_one_id_each_get_their_own_proof(void **)
{
    const char *id = "wdpost-1000-0-[1 2 3 4 5 6 7 8]";
    rig_start();
    hold_on_card("a");
    kiln_client_call *a = rig_prove("name=a", id, KILN_WINDOW_POST);
    wait_until_on_card("a");
    kiln_client_call *b = rig_prove("name=b", id, KILN_WINDOW_POST);
    kiln_client_call *c = rig_prove("name=c", id, KILN_WINDOW_POST);
    RIG_UNTIL(rig_unfinished_jobs() == 3);
    fake_let_go(FAKE_CARD, "a");
    rig_expect_proof(a, "name=a");
    rig_expect_proof(b, "name=b");
    rig_expect_proof(c, "name=c");
    assert_string_equal(rig_result(a, RESULT(COMPLETED))->job_id, id);
    assert_string_not_equal(rig_result(b, RESULT(COMPLETED))->job_id, id);
}

static void f6_cancel_stops_a_job_and_tells_its_waiters(void **)
{
    rig_start();
    hold_on_card("a");
    kiln_client_call *proving = rig_prove("name=a", "a");
    wait_until_on_card("a");
    assert_true(cancels("a"));
    rig_result(proving, RESULT(CANCELLED));
    assert_false(cancels("a"));
    assert_false(cancels("never seen"));
    rig_expect_proof(rig_prove("name=b"), "name=b");
}

static void f6_await_times_out_and_the_job_goes_on(void **)
{
    rig_start();
    hold_on_card("a");
    const char *id = submitted_id((rig_job){"name=a", .id = "a"});
    kiln_client_call *patient = rig_await(id, UINT64_MAX);
    assert_string_equal(rig_result(rig_await(id, 5), RESULT(TIMEOUT))->job_id, "a");
    fake_let_go(FAKE_CARD, "a");
    rig_expect_proof(patient, "name=a");
    rig_expect_proof(rig_await(id, 1), "name=a");
}

static void f6_a_job_stops_when_its_caller_drops_the_stream(void **)
{
    rig_start();
    hold_on_card("a");
    kiln_client_call *proving = rig_prove("name=a", "a");
    wait_until_on_card("a");
    kiln_client_cancel(rig.client, proving);
    rig_result(rig_await("a", 0), RESULT(CANCELLED));
}

static void f6_a_job_stops_when_its_caller_drops_the_connection(void **)
{
    rig_start();
    hold_on_card("a");
    rig_prove("name=a", "a");
    wait_until_on_card("a");
    kiln_client_close(rig.client);
    rig.client = nullptr;
    RIG_UNTIL(rig_unfinished_jobs() == 0);
}

static void f6_a_job_stops_at_its_callers_deadline(void **)
{
    rig_start();
    hold_on_card("a");
    kiln_client_call call = rig_prove_call((rig_job){.script = "name=a"});
    call.timeout = "50m";
    rig_expect_error(rig_begin(call), KILN_GRPC_DEADLINE_EXCEEDED, "deadline");
    RIG_UNTIL(rig_unfinished_jobs() == 0);
}

static void f6_evict_frees_a_key_unless_it_is_in_use(void **)
{
    rig_start();
    const Cuzk__V1__PreloadSrsResponse *loaded = rig_response(rig_preload("porep-2k"));
    assert_false(loaded->already_loaded);
    loaded = rig_response(rig_preload("porep-2k"));
    assert_true(loaded->already_loaded && loaded->load_time_ms == 0);

    hold_on_card("a");
    kiln_client_call *proving = rig_prove("name=a");
    wait_until_on_card("a");
    const Cuzk__V1__EvictSrsResponse *evicted = rig_response(rig_evict("porep-2k"));
    assert_true(evicted->was_loaded && evicted->freed_bytes == 0);
    fake_let_go(FAKE_CARD, "a");
    rig_expect_proof(proving, "name=a");

    evicted = rig_response(rig_evict("porep-2k"));
    assert_true(evicted->was_loaded && evicted->freed_bytes > 0);
    assert_int_equal(rig_status()->n_loaded_srs, 0);
}

static void f13_status_counts_each_job_and_card_once(void **)
{
    rig.options.config.n_devices = 2; /* two workers on card 0 */
    rig_start();
    hold_on_card("a");
    fake_hold(FAKE_DECODE, "b");
    rig_expect_proof(rig_prove("name=done"), "name=done");
    rig_result(rig_prove("fail=witness"), RESULT(FAILED));
    rig_prove("name=a partitions=10", "a");
    wait_until_on_card("a");
    RIG_UNTIL(strcmp(rig_status()->gpus[0]->current_job_id, "a") == 0); /* the daemon has heard */
    rig_upload(rig_prove("name=b", "b", KILN_WINDOW_POST));

    const Cuzk__V1__GetStatusResponse *s = rig_status();
    assert_int_equal(s->total_proofs_completed, 1);
    assert_int_equal(s->total_proofs_failed, 1);
    assert_int_equal(s->n_queues, 4);
    assert_string_equal(s->queues[0]->proof_kind, "porep-c2");
    assert_true(s->queues[0]->pending == 0 && s->queues[0]->in_progress == 1);
    assert_string_equal(s->queues[2]->proof_kind, "window-post");
    assert_true(s->queues[2]->pending == 1 && s->queues[2]->in_progress == 0);
    assert_int_equal(s->n_gpus, 1);
    assert_int_equal(s->gpus[0]->vram_total_bytes, fake_world.vram_bytes);
    assert_string_equal(s->gpus[0]->current_job_id, "a");
    assert_string_equal(s->gpus[0]->current_proof_kind, "porep-c2");
    assert_int_equal(s->n_loaded_srs, 1);
    assert_string_equal(s->loaded_srs[0]->circuit_id, "porep-2k");
    assert_true(s->loaded_srs[0]->size_bytes > 0 && s->loaded_srs[0]->ref_count == 1);
}

static void f18_an_empty_request_id_is_answered_with_a_uuid(void **)
{
    rig_start();
    const char *id = rig_result(rig_prove("name=a"), RESULT(COMPLETED))->job_id;
    assert_true(strlen(id) == 36 && id[14] == '4');
    assert_string_not_equal(submitted_id((rig_job){.script = "name=a"}), id);
    rig_expect_proof(rig_await(id, 0), "name=a");
}

static void a_request_id_comes_back_as_it_was_sent(void **)
{
    const char *id = "a,\"b\"\r\ngrpc-status: 0\n<script>é%";
    rig_start();
    rig_expect_error(rig_await(id, 0), KILN_GRPC_NOT_FOUND, "");
    assert_string_equal(rig_result(rig_prove("name=a", id), RESULT(COMPLETED))->job_id, id);
    rig_expect_error(rig_prove("name=a", "\xff"), KILN_GRPC_INVALID_ARGUMENT, "UTF-8");
}

static void errors_have_the_codes_that_clients_expect(void **)
{
    rig_start();
    Cuzk__V1__ProveRequest empty = CUZK__V1__PROVE_REQUEST__INIT;
    rig_expect_error(rig_request(KILN_PROVING_PATH("Prove"), &empty.base, nullptr),
                     KILN_GRPC_INVALID_ARGUMENT, "submit");
    Cuzk__V1__SubmitProofRequest no_kind = CUZK__V1__SUBMIT_PROOF_REQUEST__INIT;
    rig_expect_error(rig_request(KILN_PROVING_PATH("SubmitProof"), &no_kind.base, nullptr),
                     KILN_GRPC_INVALID_ARGUMENT, "kind");
    rig_expect_error(rig_preload("porep-1t"), KILN_GRPC_INTERNAL, "porep-1t");
    fake_fault(FAKE_OPEN, "porep-2k", KILN_EIO, 1);
    rig_expect_error(rig_preload("porep-2k"), KILN_GRPC_INTERNAL, "");
    rig_expect_error(rig_request(KILN_PROVING_PATH("Verify"), &empty.base, nullptr),
                     KILN_GRPC_UNIMPLEMENTED, "no such method");
}

static void a_full_sealing_queue_refuses_only_sealing(void **)
{
    rig.options.job_limits[KILN_NORMAL] = 1;
    rig_start();
    hold_on_card("a");
    rig_prove("name=a");
    wait_until_on_card("a");
    rig_expect_error(rig_prove("name=b"), KILN_GRPC_RESOURCE_EXHAUSTED, "");
    rig_expect_proof(rig_prove("name=c", .kind = KILN_WINNING_POST), "name=c");
}

static kiln_client_call *ask_health(const char *path, char *service)
{
    Grpc__Health__V1__HealthCheckRequest request = GRPC__HEALTH__V1__HEALTH_CHECK_REQUEST__INIT;
    request.service = service;
    return rig_request(path, &request.base, &grpc__health__v1__health_check_response__descriptor);
}

#define check_health(service) ask_health("/grpc.health.v1.Health/Check", service)
#define watch_health(service) ask_health("/grpc.health.v1.Health/Watch", service)

static int nth_health(const kiln_client_call *call, size_t n)
{
    RIG_UNTIL(call->n_responses >= n);
    assert_int_equal(call->n_responses, n);
    return (int)((const Grpc__Health__V1__HealthCheckResponse *)call->response)->status;
}

static void health_follows_preloading_and_shutdown(void **)
{
    rig.options.config.preload[rig.options.config.n_preload++] = &kiln_circuit_types[0];
    fake_hold(FAKE_LOAD, kiln_circuit_types[0].id);
    rig_start();
    kiln_client_call *watching = watch_health("");
    assert_int_equal(nth_health(watching, 1), HEALTH(NOT_SERVING));
    fake_let_go(FAKE_LOAD, kiln_circuit_types[0].id);
    assert_int_equal(nth_health(watching, 2), HEALTH(SERVING));
    assert_int_equal(nth_health(check_health(KILN_PROVING_SERVICE), 1), HEALTH(SERVING));

    rig_expect_error(check_health("other"), KILN_GRPC_NOT_FOUND, "");
    assert_int_equal(nth_health(watch_health("other"), 1), HEALTH(SERVICE_UNKNOWN));

    kiln_server_stop_intake(rig.server);
    assert_int_equal(nth_health(watching, 3), HEALTH(NOT_SERVING));
    assert_int_equal(nth_health(check_health(""), 1), HEALTH(NOT_SERVING));
}

static void stopping_intake_lets_running_jobs_end(void **)
{
    rig_start();
    hold_on_card("a");
    kiln_client_call *proving = rig_prove("name=a", "a");
    wait_until_on_card("a");
    kiln_server_stop_intake(rig.server);
    rig_expect_error(rig_prove("name=b"), KILN_GRPC_UNAVAILABLE, "shutting down");
    rig_expect_error(rig_preload("snap-2k"), KILN_GRPC_UNAVAILABLE, "shutting down");
    rig_result(rig_await("a", 1), RESULT(TIMEOUT));
    fake_let_go(FAKE_CARD, "a");
    rig_expect_proof(proving, "name=a");
}

static void closing_sends_ready_answers_and_ends_the_other_calls(void **)
{
    rig.listen = "127.0.0.1:0";
    rig_start();
    hold_on_card("a");
    fake_hold(FAKE_DECODE, "b");
    kiln_client_call *a = rig_prove("name=a");
    wait_until_on_card("a");
    kiln_client_call *b = rig_prove("name=b");
    rig_upload(b);

    kiln_client *client = rig.client;
    rig.client = nullptr; /* so that nothing is read before the server has gone */
    fake_let_go(FAKE_CARD, "a");
    RIG_UNTIL(rig_unfinished_jobs() == 1);
    kiln_server_close(rig.server);
    rig.server = nullptr;
    rig.client = client;
    rig_expect_proof(a, "name=a");
    rig_expect_error(b, KILN_GRPC_UNAVAILABLE, "shutting down");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(prove_works_for_every_kind_over_tcp),
        RIG_TEST(f1_partitions_under_one_id_each_get_their_own_proof),
        RIG_TEST(f6_cancel_stops_a_job_and_tells_its_waiters),
        RIG_TEST(f6_await_times_out_and_the_job_goes_on),
        RIG_TEST(f6_a_job_stops_when_its_caller_drops_the_stream),
        RIG_TEST(f6_a_job_stops_when_its_caller_drops_the_connection),
        RIG_TEST(f6_a_job_stops_at_its_callers_deadline),
        RIG_TEST(f6_evict_frees_a_key_unless_it_is_in_use),
        RIG_TEST(f13_status_counts_each_job_and_card_once),
        RIG_TEST(f18_an_empty_request_id_is_answered_with_a_uuid),
        RIG_TEST(a_request_id_comes_back_as_it_was_sent),
        RIG_TEST(errors_have_the_codes_that_clients_expect),
        RIG_TEST(a_full_sealing_queue_refuses_only_sealing),
        RIG_TEST(health_follows_preloading_and_shutdown),
        RIG_TEST(stopping_intake_lets_running_jobs_end),
        RIG_TEST(closing_sends_ready_answers_and_ends_the_other_calls),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
