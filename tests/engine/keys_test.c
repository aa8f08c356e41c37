/* Resident keys and the memory budget. */
#include "engine/caller.h"

#include <unistd.h>

static void preload_at_start(const char *circuit_id)
{
    const kiln_circuit_type **type = &options.config.preload[options.config.n_preload++];
    assert_int_equal(kiln_circuit_type_find(type, circuit_id, &(kiln_err){""}), KILN_OK);
}

/* Sealing may use 896 MiB of it, and KILN_HIGH 1008. */
static void use_a_small_budget(void)
{
    options.budget_bytes = 1024 * MIB;
    options.config.eviction_min_idle_s = 300;
}

static void preloading_waits_for_every_worker(void **)
{
    fake_world.n_cards = 2;
    start_engine();
    caller *first = preload("porep-32g");
    assert_completed(first);
    assert_false(first->answer.was_loaded);
    assert_int_equal(fake_count(FAKE_LOAD, "porep-32g"), 2);
    caller *second = preload("porep-32g");
    assert_completed(second);
    assert_true(second->answer.was_loaded);
    assert_failed(preload("porep-33g"), KILN_EINPUT, "porep-33g");
}

static void the_daemon_is_ready_once_its_keys_have_loaded(void **)
{
    preload_at_start("porep-2k");
    fake_hold(FAKE_LOAD, "porep-2k");
    start_engine();
    assert_false(view()->ready);
    fake_let_go(FAKE_LOAD, "porep-2k");
    EVENTUALLY(view()->ready);
    assert_non_null(key_view("porep-2k"));

    /* Neither an eviction nor the failure of a key that is not listed changes that. */
    assert_completed(evict("porep-2k"));
    assert_int_equal(view()->n_keys, 0);
    fake_fault(FAKE_READ_VK, "snap-2k", KILN_EIO, 1);
    assert_failed(preload("snap-2k"), KILN_EIO, "injected");
    assert_true(view()->ready);
}

static void a_listed_key_that_fails_keeps_the_daemon_unready_until_it_loads(void **)
{
    preload_at_start("snap-2k");
    fake_hold(FAKE_READ_VK, "snap-2k");
    fake_fault(FAKE_READ_VK, "snap-2k", KILN_EIO, 1);
    start_engine();
    caller *loading = preload("snap-2k");
    fake_let_go(FAKE_READ_VK, "snap-2k");
    assert_failed(loading, KILN_EIO, "injected");
    assert_false(view()->ready);
    assert_null(key_view("snap-2k"));

    /* Other kinds are proved meanwhile, and the next try waits for them. */
    fake_hold(FAKE_LOAD, "porep-2k");
    caller *job = prove("", KILN_POREP, "name=a");
    fake_await(FAKE_LOAD, "porep-2k", 1);
    fake_advance_clock(61);
    assert_completed(evict("snap-2k")); /* so that the engine sees the time */
    assert_false(view()->ready);
    assert_int_equal(fake_count(FAKE_READ_VK, "snap-2k"), 1);
    fake_let_go(FAKE_LOAD, "porep-2k");
    assert_own_proof(job);
    EVENTUALLY(view()->ready);
    assert_non_null(key_view("snap-2k"));

    /* The file may go bad later. */
    assert_completed(evict("snap-2k"));
    fake_fault(FAKE_OPEN, "snap-2k", KILN_EPARAMS, 1);
    assert_failed(preload("snap-2k"), KILN_EPARAMS, "injected");
    assert_false(view()->ready);
}

static void a_new_worker_loads_the_winning_key_first(void **)
{
    preload_at_start("porep-2k");
    preload_at_start("winning-2k");
    fake_hold(FAKE_READ_VK, "winning-2k");
    start_engine();
    fake_await(FAKE_READ_VK, "porep-2k", 1);
    fake_let_go(FAKE_READ_VK, "winning-2k");
    assert_own_proof(prove("", KILN_POREP, "fail=device times=1"));
    assert_string_equal(fake_trace(FAKE_LOAD, false), "winning-2k porep-2k winning-2k porep-2k");
}

static void a_key_that_cannot_load_fails_its_jobs_and_is_tried_again(void **)
{
    const fake_stage stages[] = {FAKE_READ_VK, FAKE_OPEN, FAKE_LOAD};
    start_engine();
    for (unsigned i = 0; i < 3; i++) {
        unsigned before = fake_count(stages[i], "porep-2k");
        fake_hold(stages[i], "porep-2k");
        fake_fault(stages[i], "porep-2k", KILN_EPARAMS, 1);
        caller *job = prove("", KILN_POREP, "name=a");
        await_decoded(1);
        caller *loading = preload("porep-2k");
        fake_await(stages[i], "porep-2k", before + 1);
        fake_let_go(stages[i], "porep-2k");
        assert_failed(job, KILN_EPARAMS, "an injected fault in porep-2k");
        assert_failed(loading, KILN_EPARAMS, "an injected fault in porep-2k");
        EVENTUALLY(view()->used_bytes == 0);
    }
    assert_own_proof(prove("", KILN_POREP, "name=a"));
}

static void jobs_go_to_the_workers_that_could_load_their_key(void **)
{
    fake_world.n_cards = 2;
    start_engine();
    fake_fault(FAKE_LOAD, "porep-2k", KILN_ENOMEM, 1);
    assert_failed(preload("porep-2k"), KILN_ENOMEM, "injected");
    assert_own_proof(prove("", KILN_POREP, "name=a partitions=10"));
    assert_string_equal(fake_trace(FAKE_CARD, true), "a:10");
    assert_completed(preload("porep-2k"));
    assert_int_equal(fake_count(FAKE_LOAD, "porep-2k"), 3);
}

static void f6_evicting_frees_a_key_unless_it_is_in_use(void **)
{
    start_engine();
    assert_false(answer_of(evict("porep-2k"))->was_loaded);
    assert_failed(evict("nothing"), KILN_EINPUT, "nothing");
    fake_hold(FAKE_CARD, "a");
    caller *job = prove("", KILN_POREP, "name=a");
    fake_await(FAKE_CARD, "a", 1);
    const kiln_answer *kept = answer_of(evict("porep-2k"));
    assert_true(kept->was_loaded);
    assert_int_equal(kept->freed_bytes, 0);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(job);

    assert_int_equal(answer_of(evict("porep-2k"))->freed_bytes,
                     fake_world.resident_bytes + fake_world.circuit_bytes);
    assert_int_equal(view()->used_bytes, 0);
    assert_own_proof(prove("", KILN_POREP, "name=b"));
    assert_int_equal(fake_count(FAKE_FREE, "porep-2k"), 1);
    assert_int_equal(fake_count(FAKE_LOAD, "porep-2k"), 2);
}

static void f17_a_circuit_is_compiled_once_and_serves_every_job(void **)
{
    start_engine();
    for (int i = 0; i < 3; i++) assert_own_proof(prove("", KILN_POREP, "partitions=10"));
    assert_int_equal(fake_count(FAKE_OPEN, nullptr), 1);
    assert_int_equal(view()->used_bytes, fake_world.circuit_bytes);
}

static void workers_on_one_card_share_its_memory_and_one_pinned_copy(void **)
{
    options.config.n_devices = 2;
    fake_world.streamed_bytes = 500 * MIB;
    start_engine();
    assert_string_equal(fake_trace(FAKE_START, true), "card:40960 card:40960");
    assert_completed(preload("porep-2k"));
    fake_await(FAKE_PIN, "porep-2k", 2);
    EVENTUALLY(view()->pinned_bytes == 500 * MIB);
    assert_int_equal(view()->used_bytes, 500 * MIB + 2 * fake_world.circuit_bytes);
}

static void pinning_leaves_room_to_prove(void **)
{
    use_a_small_budget();
    fake_world.streamed_bytes = 5000 * MIB;
    fake_world.partition_witness_bytes = 10 * MIB;
    start_engine();
    assert_own_proof(prove("", KILN_POREP, "name=a circuit=porep-32g partitions=10"));
    assert_string_equal(fake_trace(FAKE_CARD, true), "a:10");
    /* 896, less the circuit, two witnesses and an eighth for the queue. */
    assert_string_equal(fake_trace(FAKE_PIN, true), "porep-32g:583");
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=window"));
    assert_int_equal(fake_count(FAKE_LOAD, "porep-32g"), 1);
}

static void pinning_gives_way_to_an_urgent_batch_of_its_key(void **)
{
    fake_world.streamed_bytes = MIB;
    start_engine();
    fake_hold(FAKE_PIN, "wpost-2k");
    assert_completed(preload("wpost-2k"));
    fake_await(FAKE_PIN, "wpost-2k", 1);
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=a"));
    fake_let_go(FAKE_PIN, "wpost-2k");
    EVENTUALLY(view()->pinned_bytes == MIB);
}

static void a_key_that_cannot_be_pinned_still_proves(void **)
{
    fake_world.streamed_bytes = MIB;
    start_engine();
    fake_fault(FAKE_PIN, "porep-2k", KILN_ENOMEM, 1);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_int_equal(view()->used_bytes, fake_world.circuit_bytes);
}

static void the_longest_idle_key_makes_way_but_never_the_winning_one(void **)
{
    use_a_small_budget();
    fake_world.circuit_bytes = 250 * MIB;
    start_engine();
    assert_completed(preload("winning-2k"));
    assert_completed(preload("porep-2k"));
    assert_completed(preload("snap-2k"));
    fake_advance_clock(300);
    assert_completed(preload("porep-8m"));
    assert_int_equal(view()->used_bytes, 750 * MIB);
    assert_null(key_view("porep-2k"));
    fake_await(FAKE_FREE, "porep-2k", 1);
}

static void a_key_just_used_is_not_evicted_to_pin_another(void **)
{
    use_a_small_budget();
    fake_world.streamed_bytes = 700 * MIB;
    start_engine();
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_own_proof(prove("", KILN_SNAP, "name=b"));
    assert_int_equal(view()->n_keys, 2);
    assert_int_equal(key_view("porep-2k")->pinned_bytes, 700 * MIB);
    assert_true(key_view("snap-2k")->pinned_bytes < 100 * MIB);

    fake_advance_clock(300);
    assert_own_proof(prove("", KILN_POREP, "name=c circuit=porep-8m"));
    view();
    assert_null(key_view("porep-2k"));
    assert_int_equal(key_view("porep-8m")->pinned_bytes, 700 * MIB);
}

static void a_post_waits_for_no_key_to_grow_idle(void **)
{
    use_a_small_budget();
    fake_world.circuit_bytes = 400 * MIB;
    fake_world.partition_witness_bytes = 300 * MIB;
    start_engine();
    assert_own_proof(prove("", KILN_POREP, "name=seal"));
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=window"));
    view();
    assert_null(key_view("porep-2k"));
}

static void sealing_leaves_memory_for_posts(void **)
{
    use_a_small_budget();
    fake_world.partition_witness_bytes = 100 * MIB;
    start_engine();
    fake_hold(FAKE_CARD, "a");
    prove("", KILN_POREP, "name=a partitions=8");
    caller *waiting = prove("", KILN_POREP, "name=b partitions=1");
    await_decoded(2);
    fake_await(FAKE_CARD, "a", 1);
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=window partitions=2"));
    assert_int_equal(view()->kinds[KILN_POREP].pending, 1);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(waiting);
}

static caller *prove_large(kiln_kind kind, const uint8_t *zeros, size_t size)
{
    caller *c = prepare("", kind, "name=large");
    c->submission.request.randomness = (kiln_bytes){zeros, size};
    return send_prove(c);
}

static void requests_are_refused_when_their_priority_has_no_memory(void **)
{
    static const uint8_t zeros[20 << 10];
    options.budget_bytes = MIB;
    fake_world.circuit_bytes = fake_world.partition_witness_bytes = 1024;
    start_engine();
    fake_hold(FAKE_DECODE, "large");
    unsigned n = 0;
    caller *c;
    while ((c = prove_large(KILN_POREP, zeros, sizeof zeros))->admission == KILN_TAKEN) n++;
    assert_int_equal(n, 22); /* half of 896 KiB */
    assert_contains(c->refusal, "memory budget");
    c = prove_large(KILN_WINDOW_POST, zeros, sizeof zeros);
    fake_let_go(FAKE_DECODE, "large");
    assert_own_proof(c);
}

static void a_job_is_proved_in_smaller_batches_if_it_must_be(void **)
{
    use_a_small_budget();
    fake_world.partition_witness_bytes = 200 * MIB;
    start_engine();
    assert_own_proof(prove("", KILN_POREP, "name=a partitions=10"));
    assert_string_equal(fake_trace(FAKE_CARD, true), "a:4 a:4 a:2");
}

static void f12_a_witness_that_can_never_fit_fails_at_once(void **)
{
    use_a_small_budget();
    fake_world.partition_witness_bytes = 2000 * MIB;
    start_engine();
    assert_failed(prove("", KILN_POREP, "name=a"), KILN_ENOMEM, "needs 2000.0 MiB for a witness");
}

static void f12_a_key_that_can_never_fit_fails_at_once(void **)
{
    use_a_small_budget();
    fake_world.circuit_bytes = 2000 * MIB;
    start_engine();
    assert_failed(prove("", KILN_POREP, "name=a"), KILN_ENOMEM, "porep-2k needs 2000.0 MiB");
    fake_await(FAKE_FREE, "porep-2k", 1);
    assert_int_equal(view()->used_bytes, 0);
}

static void the_cpu_back_end_keeps_its_points_within_the_budget(void **)
{
    use_a_small_budget();
    options.config.cpu_backend = true;
    fake_world.resident_bytes = 100 * MIB;
    start_engine();
    assert_string_equal(fake_trace(FAKE_START, true), "cpu:448");
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_int_equal(view()->used_bytes, 101 * MIB);
}

static void keys_share_the_lock_limit(void **)
{
    options.pin_limit_bytes = 150 * MIB;
    fake_world.streamed_bytes = 100 * MIB;
    start_engine();
    assert_completed(preload("porep-2k"));
    assert_completed(preload("snap-2k"));
    EVENTUALLY(view()->pinned_bytes == 150 * MIB);
    assert_string_equal(fake_trace(FAKE_PIN, true), "porep-2k:100 snap-2k:50");
}

static void f12_a_job_that_can_never_fit_does_not_wait_for_others(void **)
{
    use_a_small_budget();
    fake_world.partition_witness_bytes = 900 * MIB;
    start_engine();
    fake_hold(FAKE_DECODE, "other");
    prove_at(KILN_LOW, KILN_POREP, "name=other");
    fake_await(FAKE_DECODE, "other", 1);
    assert_failed(prove("", KILN_POREP, "name=a"), KILN_ENOMEM, "needs 900.0 MiB for a witness");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(preloading_waits_for_every_worker),
        ENGINE_TEST(the_daemon_is_ready_once_its_keys_have_loaded),
        ENGINE_TEST(a_listed_key_that_fails_keeps_the_daemon_unready_until_it_loads),
        ENGINE_TEST(a_new_worker_loads_the_winning_key_first),
        ENGINE_TEST(a_key_that_cannot_load_fails_its_jobs_and_is_tried_again),
        ENGINE_TEST(jobs_go_to_the_workers_that_could_load_their_key),
        ENGINE_TEST(f6_evicting_frees_a_key_unless_it_is_in_use),
        ENGINE_TEST(f17_a_circuit_is_compiled_once_and_serves_every_job),
        ENGINE_TEST(workers_on_one_card_share_its_memory_and_one_pinned_copy),
        ENGINE_TEST(pinning_leaves_room_to_prove),
        ENGINE_TEST(pinning_gives_way_to_an_urgent_batch_of_its_key),
        ENGINE_TEST(a_key_that_cannot_be_pinned_still_proves),
        ENGINE_TEST(the_longest_idle_key_makes_way_but_never_the_winning_one),
        ENGINE_TEST(a_key_just_used_is_not_evicted_to_pin_another),
        ENGINE_TEST(a_post_waits_for_no_key_to_grow_idle),
        ENGINE_TEST(sealing_leaves_memory_for_posts),
        ENGINE_TEST(requests_are_refused_when_their_priority_has_no_memory),
        ENGINE_TEST(a_job_is_proved_in_smaller_batches_if_it_must_be),
        ENGINE_TEST(f12_a_witness_that_can_never_fit_fails_at_once),
        ENGINE_TEST(f12_a_key_that_can_never_fit_fails_at_once),
        ENGINE_TEST(the_cpu_back_end_keeps_its_points_within_the_budget),
        ENGINE_TEST(keys_share_the_lock_limit),
        ENGINE_TEST(f12_a_job_that_can_never_fit_does_not_wait_for_others),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
