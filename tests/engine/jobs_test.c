/* Identity, results, cancellation and limits. docs/testing.md explains the names' numbers. */
#include "engine/caller.h"

#include "base/util.h"

#include <stdio.h>

static void f1_partitions_under_one_id_each_get_their_own_proof(void **)
{
    const char *id = "wdpost-1000-0-[1 2 3 4 5 6 7 8]";
    caller *c[4];
    start_engine();
    fake_hold(FAKE_CARD, "w");
    for (int i = 0; i < 4; i++) {
        char script[32];
        snprintf(script, sizeof script, "name=w\n%d", i);
        c[i] = prove(id, KILN_WINDOW_POST, script);
    }
    await_decoded(4);
    fake_let_go(FAKE_CARD, "w");
    for (int i = 0; i < 4; i++) {
        assert_own_proof(c[i]);
        assert_proof_of(await_job(c[i]->job_id), c[i]);
    }
    assert_string_equal(c[0]->job_id, id);
}

static void f1_every_field_of_a_request_tells_jobs_apart(void **)
{
    static const uint8_t byte = 1;
    static const kiln_bytes one = {&byte, 1};
    const kiln_request changes[] = {{.kind = KILN_SNAP},
                                    {.registered_proof = 1},
                                    {.sector_number = 1},
                                    {.miner_id = 1},
                                    {.partition_index = 1},
                                    {.randomness = one},
                                    {.comm_r_old = one},
                                    {.comm_r_new = one},
                                    {.comm_d_new = one},
                                    {.vanilla_proofs = &one, .n_vanilla_proofs = 1},
                                    {}};
    start_engine();
    for (size_t i = 0; i < KILN_COUNT(changes); i++) {
        caller *c = prepare("x", KILN_POREP, "name=a");
        kiln_request *request = &c->submission.request;
        kiln_bytes payload = request->vanilla_proof;
        *request = changes[i];
        request->vanilla_proof = payload;
        if (!request->kind) request->kind = KILN_POREP;
        assert_own_proof(send_prove(c));
        assert_int_equal(fake_count(FAKE_CARD, "a"), i + 1);
    }
}

static void f2_an_id_used_again_never_gives_the_earlier_result(void **)
{
    start_engine();
    caller *first = prove("porep-1000-1", KILN_POREP, "name=old partitions=3");
    assert_own_proof(first);
    caller *second = submit("porep-1000-1", KILN_POREP, "name=new partitions=3");
    assert_int_equal(answer_of(second)->outcome, KILN_ACCEPTED);
    assert_string_not_equal(second->job_id, first->job_id);
    assert_proof_of(await_job(second->job_id), second);
    assert_proof_of(await_job(first->job_id), first);
}

static void f2_an_id_used_again_while_running_mixes_no_partitions(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *a = prove("x", KILN_POREP, "name=a partitions=20");
    fake_await(FAKE_CARD, "a", 1);
    caller *b = prove("x", KILN_POREP, "name=b partitions=20");
    await_decoded(2);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(a);
    assert_own_proof(b);
}

static void the_same_request_again_is_the_same_job(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *other = prove("x", KILN_POREP, "name=other");
    caller *first = prove("x", KILN_POREP, "name=a"), *second = prove("x", KILN_POREP, "name=a");
    EVENTUALLY(second->n_releases == 1);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(other);
    assert_own_proof(first);
    assert_own_proof(second);
    caller *late = prove("x", KILN_POREP, "name=a");
    assert_own_proof(late);
    assert_string_equal(first->job_id, second->job_id);
    assert_string_equal(first->job_id, late->job_id);
    assert_int_equal(fake_count(FAKE_DECODE, "a"), 1);
    assert_int_equal(view()->kinds[KILN_POREP].completed, 2);
}

static void a_failed_job_runs_afresh_under_its_id(void **)
{
    start_engine();
    fake_fault(FAKE_CARD, "a", KILN_ENOMEM, options.max_attempts);
    assert_failed(prove("x", KILN_POREP, "name=a"), KILN_ENOMEM, "injected");
    assert_failed(await_job("x"), KILN_ENOMEM, "injected");
    caller *again = prove("x", KILN_POREP, "name=a");
    assert_own_proof(again);
    assert_proof_of(await_job("x"), again);
}

static void f3_no_post_that_waits_for_the_card_is_lost(void **)
{
    caller *c[12];
    start_engine();
    fake_hold(FAKE_CARD, "first");
    c[0] = prove("", KILN_WINNING_POST, "name=first");
    fake_await(FAKE_CARD, "first", 1);
    for (size_t i = 1; i < KILN_COUNT(c); i++)
        c[i] = prove("", (kiln_kind)(KILN_POREP + i % 4), "name=later");
    await_decoded(KILN_COUNT(c));
    fake_let_go(FAKE_CARD, "first");
    for (size_t i = 0; i < KILN_COUNT(c); i++) assert_own_proof(c[i]);
}

static void f4_a_wrong_proof_of_any_kind_is_never_delivered(void **)
{
    start_engine();
    for (kiln_kind kind = KILN_POREP; kind <= KILN_WINNING_POST; kind++)
        assert_failed(prove("", kind, "fail=proof"), KILN_EPROOF, "does not verify");
}

static void f6_cancelling_stops_a_job_at_any_stage(void **)
{
    const fake_stage stages[] = {FAKE_DECODE, FAKE_WITNESS, FAKE_CARD, FAKE_FINISH, FAKE_VERIFY};
    start_engine();
    for (size_t i = 0; i < KILN_COUNT(stages); i++) {
        char script[32];
        snprintf(script, sizeof script, "name=%zu", i);
        const char *name = strchr(script, '=') + 1;
        fake_hold(stages[i], name);
        caller *c = prove(name, KILN_POREP, script);
        fake_await(stages[i], name, 1);
        assert_true(kiln_engine_cancel(engine, name));
        assert_cancelled(c);
        assert_cancelled(await_job(name));
        assert_false(kiln_engine_cancel(engine, name));
        /* Orders arrive in turn, so after this the worker has heard of the cancellation. */
        assert_own_proof(prove_at(KILN_HIGH, KILN_POREP, "name=urgent"));
        if (stages[i] != FAKE_CARD) fake_let_go(stages[i], name);
        assert_own_proof(prove("", KILN_POREP, "name=next"));
        if (i + 1 < KILN_COUNT(stages) && stages[i] != FAKE_FINISH)
            assert_int_equal(fake_count(stages[i + 1], name), 0);
    }
    assert_false(kiln_engine_cancel(engine, "unknown"));
    assert_int_equal(view()->kinds[KILN_POREP].cancelled, KILN_COUNT(stages));
    EVENTUALLY(view()->used_bytes == fake_world.circuit_bytes);
}

static void f6_a_job_ends_with_its_last_caller(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *first = prove("x", KILN_POREP, "name=a"), *second = prove("x", KILN_POREP, "name=a");
    fake_await(FAKE_CARD, "a", 1);
    EVENTUALLY(second->n_releases == 1);
    kiln_engine_detach(engine, &first->waiter);
    assert_int_equal(view()->kinds[KILN_POREP].in_progress, 1);
    kiln_engine_detach(engine, &second->waiter);
    assert_int_equal(view()->kinds[KILN_POREP].cancelled, 1);
    assert_own_proof(prove("", KILN_POREP, "name=next"));
    assert_int_equal(first->n_answers + second->n_answers, 0);
}

static void f6_a_submitted_job_outlives_a_waiter_that_gives_up(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *sender = submit("x", KILN_POREP, "name=a");
    assert_int_equal(answer_of(sender)->outcome, KILN_ACCEPTED);
    kiln_engine_detach(engine, &await_job("x")->waiter);
    fake_let_go(FAKE_CARD, "a");
    assert_proof_of(await_job("x"), sender);
}

static void f7_each_priority_has_a_limit_of_its_own(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "seal");
    uint32_t limit = options.job_limits[KILN_NORMAL];
    assert_true(limit >= 200);
    for (uint32_t i = 0; i < limit; i++)
        assert_int_equal(prove("", KILN_POREP, "name=seal")->admission, KILN_TAKEN);
    caller *refused = prove("", KILN_SNAP, "name=seal");
    assert_int_equal(refused->admission, KILN_REFUSED_FULL);
    assert_contains(refused->refusal, "256 jobs of normal priority");
    assert_int_equal(refused->n_releases, 1);
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=window"));
    assert_own_proof(prove("", KILN_WINNING_POST, "name=winning"));
    assert_int_equal(view()->kinds[KILN_SNAP].refused, 1);
}

static void f7_results_are_limited_in_number_and_age(void **)
{
    options.max_results = 2;
    start_engine();
    assert_own_proof(prove("a", KILN_POREP, "name=a"));
    assert_failed(prove("b", KILN_POREP, "partitions=3 fail=card"), KILN_ENOMEM, "fail=card");
    assert_own_proof(prove("c", KILN_POREP, "name=c"));
    assert_int_equal(await_job("a")->admission, KILN_REFUSED_UNKNOWN);
    assert_int_equal(view()->n_jobs, 2);
    assert_int_equal(job_view("b")->partitions[2].state, KILN_PARTITION_FAILED);
    EVENTUALLY(view()->used_bytes == fake_world.circuit_bytes);

    fake_advance_clock(31);
    assert_int_equal(view()->n_jobs, 0);
    assert_completed(await_job("c"));
    fake_advance_clock(options.max_result_age_s);
    EVENTUALLY(await_job("c")->admission == KILN_REFUSED_UNKNOWN);
}

static void f7_a_waiting_job_keeps_no_payload(void **)
{
    start_engine();
    fake_hold(FAKE_LOAD, "porep-2k");
    caller *c = prove("", KILN_POREP, "name=a");
    await_decoded(1);
    assert_int_equal(c->n_releases, 1);
}

static void f8_each_size_is_proved_with_its_own_key(void **)
{
    start_engine();
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        const kiln_circuit_type *type = &kiln_circuit_types[i];
        char script[64];
        snprintf(script, sizeof script, "circuit=%s partitions=%u", type->id, type->n_partitions);
        assert_own_proof(prove("", type->kind, script));
        assert_int_equal(fake_count(FAKE_LOAD, type->id), 1);
    }
}

static void f9_bad_input_fails_only_its_own_job(void **)
{
    start_engine();
    assert_failed(prove("", KILN_WINDOW_POST, ""), KILN_EINPUT, "empty");
    assert_failed(prove("", KILN_POREP, "fail=decode"), KILN_EINPUT, "fail=decode");
    assert_failed(prove("", KILN_POREP, "fail=witness partitions=40"), KILN_EINPUT, "fail=witness");
    fake_fault(FAKE_OPEN, "snap-2k", KILN_EPARAMS, 1);
    assert_failed(prove("", KILN_SNAP, "name=a"), KILN_EPARAMS, "snap-2k");
    assert_int_equal(prove("", KILN_NO_KIND, "name=a")->admission, KILN_REFUSED_INVALID);
    assert_own_proof(prove("", KILN_SNAP, "name=a"));
    assert_int_equal(view()->workers[0].restarts, 0);
}

static void ids_are_limited_in_length(void **)
{
    char id[KILN_MAX_REQUEST_ID_BYTES + 2] = "";
    start_engine();
    memset(id, 'x', KILN_MAX_REQUEST_ID_BYTES);
    assert_own_proof(prove(id, KILN_POREP, "name=a"));
    assert_own_proof(prove(id, KILN_POREP, "name=b"));
    id[KILN_MAX_REQUEST_ID_BYTES] = 'x';
    assert_int_equal(prove(id, KILN_POREP, "name=a")->admission, KILN_REFUSED_INVALID);
}

static void f10_a_partition_index_is_no_index_into_the_job(void **)
{
    start_engine();
    caller *c = prepare("", KILN_WINDOW_POST, "name=a");
    c->submission.request.partition_index = 7;
    assert_own_proof(send_prove(c));
}

static void f11_updates_that_wait_together_are_all_proved(void **)
{
    start_engine();
    fake_hold(FAKE_LOAD, "snap-2k");
    caller *c[] = {prove("", KILN_SNAP, "name=a partitions=16"),
                   prove("", KILN_SNAP, "name=b partitions=16"),
                   prove("", KILN_SNAP, "name=c partitions=16")};
    await_decoded(3);
    fake_let_go(FAKE_LOAD, "snap-2k");
    for (size_t i = 0; i < KILN_COUNT(c); i++) assert_own_proof(c[i]);
}

static void f13_status_counts_each_unfinished_job_once(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "w");
    assert_own_proof(prove("", KILN_POREP, "name=done delay_ms=2"));
    prove("first", KILN_WINDOW_POST, "name=w");
    fake_await(FAKE_CARD, "w", 1);
    prove("second", KILN_WINDOW_POST, "name=w");
    caller *third = submit("third", KILN_WINDOW_POST, "name=w");
    await_decoded(3);
    caller *fourth = submit("fourth", KILN_WINDOW_POST, "name=w");
    assert_int_equal(answer_of(third)->outcome, KILN_ACCEPTED);
    assert_int_equal(answer_of(fourth)->queue_position, 1);
    await_decoded(4);
    await_batches(1, 1);

    const kiln_snapshot *s = view();
    assert_int_equal(s->kinds[KILN_WINDOW_POST].in_progress, 2);
    assert_int_equal(s->kinds[KILN_WINDOW_POST].pending, 2);
    assert_int_equal(s->priorities[KILN_HIGH].n_jobs, 4);
    assert_int_equal(s->kinds[KILN_POREP].total.count, 1);
    assert_int_equal(s->kinds[KILN_POREP].total.counts[KILN_N_BUCKETS - 1], 1);
    assert_int_equal(s->workers[0].state, KILN_WORKER_PROVING);
    assert_string_equal(s->workers[0].job_id, "first");
    assert_int_equal(s->workers[0].vram_total_bytes, fake_world.vram_bytes);
    assert_int_equal(job_view("first")->partitions[0].state, KILN_PARTITION_GPU);
    assert_int_equal(job_view("second")->partitions[0].state, KILN_PARTITION_SYNTH_DONE);
    assert_int_equal(job_view("third")->partitions[0].state, KILN_PARTITION_PENDING);
    assert_int_equal(key_view("wpost-2k")->n_jobs, 4);
    assert_int_equal(key_view("wpost-2k")->resident_bytes, fake_world.resident_bytes);
    assert_true(key_view("porep-2k")->evictable);
}

static void f14_draining_refuses_new_jobs_and_finishes_the_rest(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *c[] = {prove("", KILN_POREP, "name=a"), prove("", KILN_POREP, "name=b"),
                   prove("", KILN_POREP, "name=c")};
    caller *drained = drain(1000);
    assert_int_equal(prove("", KILN_WINNING_POST, "name=late")->admission, KILN_REFUSED_DRAINING);
    assert_false(view()->ready);
    assert_int_equal(drained->n_answers, 0);
    fake_let_go(FAKE_CARD, "a");
    assert_completed(drained);
    for (size_t i = 0; i < KILN_COUNT(c); i++) assert_own_proof(c[i]);
}

static void f14_jobs_are_cancelled_when_the_grace_is_over(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *c = prove("", KILN_POREP, "name=a"), *drained = drain(1000);
    fake_advance_clock(1000);
    assert_completed(drained);
    assert_cancelled(c);
    assert_contains(c->message, "shutting down");
}

static void stopping_answers_everyone(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    fake_hold(FAKE_LOAD, "snap-2k");
    caller *running = prove("", KILN_POREP, "name=a");
    fake_await(FAKE_CARD, "a", 1);
    caller *waiting = prove("", KILN_POREP, "name=b"), *loading = preload("snap-2k");
    kiln_engine_stop(engine);
    engine = nullptr;
    assert_cancelled(running);
    assert_cancelled(waiting);
    assert_cancelled(loading);
}

static void f18_an_empty_id_becomes_a_uuid(void **)
{
    start_engine();
    caller *a = prove("", KILN_POREP, "name=a"), *b = prove("", KILN_POREP, "name=a");
    assert_own_proof(a);
    assert_own_proof(b);
    assert_int_equal(strlen(a->job_id), 36);
    assert_memory_equal(a->job_id + 13, "-4", 2);
    assert_string_not_equal(a->job_id, b->job_id);
}

static uint32_t draw(uint32_t n)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(seed >> 33) % n;
}

static caller *prove_at_random(const char *id)
{
    static const char *const faults[] = {"decode", "witness", "card", "proof", "device times=1"};
    char script[96];
    snprintf(script, sizeof script, "partitions=%u delay_ms=%u fail=%s", 1 + draw(3) * 9, draw(2),
             draw(8) == 0 ? faults[draw(KILN_COUNT(faults))] : "never");
    caller *c = prepare(id, (kiln_kind)(KILN_POREP + draw(4)), script);
    c->submission.priority = (int)draw(6);
    return send_prove(c);
}

static void a_crowd_leaves_nothing_behind(void **)
{
    fake_world.n_cards = 3;
    options.max_results = 16;
    start_engine();
    unsigned n_descriptors = count_descriptors();
    for (int round = 0; round < 20; round++) {
        caller *c[32];
        char id[2] = "";
        for (size_t i = 0; i < KILN_COUNT(c); i++) {
            id[0] = (char)('a' + draw(12));
            c[i] = prove_at_random(id);
            if (draw(10) == 0) kiln_engine_cancel(engine, id);
            if (draw(10) == 0) evict(draw(2) ? "snap-2k" : "wpost-2k");
        }
        for (size_t i = 0; i < KILN_COUNT(c); i++) {
            if (draw(8) == 0)
                kiln_engine_detach(engine, &c[i]->waiter);
            else if (answer_of(c[i])->outcome == KILN_COMPLETED)
                assert_own_proof(c[i]);
            else if (c[i]->answer.outcome == KILN_FAILED && c[i]->answer.status != KILN_EDEVICE)
                assert_null(strstr(c[i]->payload, "never"));
        }
    }
    assert_completed(drain(1000));
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++)
        EVENTUALLY(evict(kiln_circuit_types[i].id)->answer.was_loaded == false);
    EVENTUALLY(view()->used_bytes == 0);
    EVENTUALLY(count_descriptors() == n_descriptors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(f1_partitions_under_one_id_each_get_their_own_proof),
        ENGINE_TEST(f1_every_field_of_a_request_tells_jobs_apart),
        ENGINE_TEST(f2_an_id_used_again_never_gives_the_earlier_result),
        ENGINE_TEST(f2_an_id_used_again_while_running_mixes_no_partitions),
        ENGINE_TEST(the_same_request_again_is_the_same_job),
        ENGINE_TEST(a_failed_job_runs_afresh_under_its_id),
        ENGINE_TEST(f3_no_post_that_waits_for_the_card_is_lost),
        ENGINE_TEST(f4_a_wrong_proof_of_any_kind_is_never_delivered),
        ENGINE_TEST(f6_cancelling_stops_a_job_at_any_stage),
        ENGINE_TEST(f6_a_job_ends_with_its_last_caller),
        ENGINE_TEST(f6_a_submitted_job_outlives_a_waiter_that_gives_up),
        ENGINE_TEST(f7_each_priority_has_a_limit_of_its_own),
        ENGINE_TEST(f7_results_are_limited_in_number_and_age),
        ENGINE_TEST(f7_a_waiting_job_keeps_no_payload),
        ENGINE_TEST(f8_each_size_is_proved_with_its_own_key),
        ENGINE_TEST(f9_bad_input_fails_only_its_own_job),
        ENGINE_TEST(ids_are_limited_in_length),
        ENGINE_TEST(f10_a_partition_index_is_no_index_into_the_job),
        ENGINE_TEST(f11_updates_that_wait_together_are_all_proved),
        ENGINE_TEST(f13_status_counts_each_unfinished_job_once),
        ENGINE_TEST(f14_draining_refuses_new_jobs_and_finishes_the_rest),
        ENGINE_TEST(f14_jobs_are_cancelled_when_the_grace_is_over),
        ENGINE_TEST(stopping_answers_everyone),
        ENGINE_TEST(f18_an_empty_id_becomes_a_uuid),
        ENGINE_TEST(a_crowd_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
