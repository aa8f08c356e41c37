/* Priorities, pre-emption, keeping the card fed, and several cards. */
#include "engine/caller.h"

#include "base/util.h"

static void start_with_keys(void)
{
    start_engine();
    assert_completed(preload("porep-2k"));
    assert_completed(preload("snap-2k"));
    assert_completed(preload("wpost-2k"));
    assert_completed(preload("winning-2k"));
}

static void f5_a_post_passes_sealing_at_every_stage(void **)
{
    const fake_stage stages[] = {FAKE_DECODE, FAKE_WITNESS, FAKE_CARD, FAKE_FINISH, FAKE_VERIFY};
    start_with_keys();
    for (size_t i = 0; i < KILN_COUNT(stages); i++) {
        unsigned before = fake_count(stages[i], "seal"), windows = fake_count(stages[i], "window");
        fake_hold(stages[i], "seal");
        caller *seals[] = {prove("", KILN_POREP, "name=seal"), prove("", KILN_POREP, "name=seal"),
                           prove("", KILN_SNAP, "name=seal")};
        fake_await(stages[i], "seal", before + 1);
        fake_hold(stages[i], "window");
        caller *window = prove("", KILN_WINDOW_POST, "name=window");
        fake_await(stages[i], "window", windows + 1);
        assert_own_proof(prove("", KILN_WINNING_POST, "name=winning"));
        fake_let_go(stages[i], "window");
        assert_own_proof(window);
        fake_let_go(stages[i], "seal");
        for (size_t k = 0; k < KILN_COUNT(seals); k++) assert_own_proof(seals[k]);
    }
}

static void f5_a_key_that_is_loading_holds_up_no_other_kind(void **)
{
    const fake_stage stages[] = {FAKE_READ_VK, FAKE_OPEN, FAKE_LOAD};
    start_engine();
    assert_completed(preload("snap-2k"));
    for (size_t i = 0; i < KILN_COUNT(stages); i++) {
        fake_hold(stages[i], "porep-2k");
        caller *seals[] = {prove("", KILN_POREP, "name=a"), prove("", KILN_POREP, "name=b")};
        fake_await(stages[i], "porep-2k", (unsigned)i + 1);
        assert_own_proof(prove("", KILN_WINNING_POST, "name=winning"));
        assert_own_proof(prove("", KILN_WINDOW_POST, "name=window"));
        assert_own_proof(prove("", KILN_SNAP, "name=update"));
        assert_own_proof(prove("", KILN_SNAP, "name=update"));
        fake_let_go(stages[i], "porep-2k");
        assert_own_proof(seals[0]);
        assert_own_proof(seals[1]);
        assert_true(seals[0]->answer.timings.key_load_s > 0);
        EVENTUALLY(evict("porep-2k")->answer.freed_bytes > 0);
    }
}

static void f5_an_urgent_key_loads_in_the_middle_of_a_batch(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "seal");
    prove("", KILN_POREP, "name=seal");
    fake_await(FAKE_CARD, "seal", 1);
    fake_hold(FAKE_OPEN, "wpost-2k");
    preload("wpost-2k");
    fake_await(FAKE_OPEN, "wpost-2k", 1);
    caller *window = prove("", KILN_WINDOW_POST, "name=window");
    fake_let_go(FAKE_OPEN, "wpost-2k");
    assert_own_proof(window);
}

static void f5_jobs_go_by_priority_and_then_by_age(void **)
{
    start_with_keys();
    fake_hold(FAKE_CARD, "first");
    prove_at(KILN_CRITICAL, KILN_POREP, "name=first");
    fake_await(FAKE_CARD, "first", 1);
    caller *last = prove_at(KILN_LOW, KILN_POREP, "name=low");
    await_batches(1, 1);
    prove_at(KILN_NORMAL, KILN_POREP, "name=normal");
    await_batches(1, 2);
    prove_at(KILN_HIGH, KILN_POREP, "name=high");
    await_batches(1, 3);
    fake_let_go(FAKE_CARD, "first");
    assert_own_proof(last);
    assert_string_equal(fake_trace(FAKE_CARD, false), "first high normal low");

    fake_hold(FAKE_CARD, "a");
    prove_at(KILN_NORMAL, KILN_POREP, "name=a");
    prove_at(KILN_NORMAL, KILN_SNAP, "name=b");
    await_decoded(2);
    last = prove_at(KILN_LOW, KILN_POREP, "name=e");
    prove_at(KILN_NORMAL, KILN_POREP, "name=c");
    prove_at((kiln_priority)7, KILN_SNAP, "name=d");
    await_decoded(5);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(last);
    assert_contains(fake_trace(FAKE_CARD, false), " a b c d e");
}

static void a_batch_is_interrupted_only_where_the_back_end_allows(void **)
{
    fake_world.only_small_circuits_interrupt = true;
    start_with_keys();
    fake_hold(FAKE_CARD, "seal");
    prove("", KILN_POREP, "name=seal");
    fake_await(FAKE_CARD, "seal", 1);
    prove("", KILN_POREP, "name=next");
    await_batches(1, 1);
    caller *window = prove("", KILN_WINDOW_POST, "name=window");
    await_batches(1, 2);
    assert_own_proof(prove("", KILN_WINNING_POST, "name=winning"));
    assert_int_equal(fake_count(FAKE_CARD, "window"), 0);
    fake_let_go(FAKE_CARD, "seal");
    assert_own_proof(window);
    fake_await(FAKE_CARD, "next", 1);
    assert_string_equal(fake_trace(FAKE_CARD, false), "seal winning window next");
}

static void low_work_that_has_aged_goes_before_newer_sealing(void **)
{
    start_with_keys();
    fake_hold(FAKE_CARD, "a");
    prove("", KILN_POREP, "name=a");
    prove("", KILN_POREP, "name=b");
    await_decoded(2);
    prove_at(KILN_LOW, KILN_POREP, "name=low");
    caller *last = prove("", KILN_POREP, "name=c");
    await_decoded(4);
    fake_advance_clock(options.ageing_s);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(last);
    assert_string_equal(fake_trace(FAKE_CARD, false), "a b low c");
}

static void a_more_urgent_caller_hurries_the_job_that_it_joins(void **)
{
    start_with_keys();
    fake_hold(FAKE_CARD, "seal");
    prove("", KILN_POREP, "name=seal");
    fake_await(FAKE_CARD, "seal", 1);
    prove("x", KILN_SNAP, "name=update");
    await_batches(1, 1);
    caller *urgent = prepare("x", KILN_SNAP, "name=update");
    urgent->submission.priority = KILN_HIGH;
    assert_own_proof(send_prove(urgent));
    assert_int_equal(fake_count(FAKE_WITNESS, "update"), 1);
}

static void one_witness_is_made_and_offered_while_the_card_works(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    prove("", KILN_POREP, "name=a partitions=10");
    fake_await(FAKE_CARD, "a", 1);
    prove("", KILN_POREP, "name=b partitions=10");
    caller *last = prove("", KILN_POREP, "name=c partitions=10");
    await_decoded(3);
    fake_await(FAKE_PREFETCH, "b", 1);
    assert_string_equal(fake_trace(FAKE_WITNESS, true), "a:10 b:10");
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(last);
    assert_int_equal(fake_count(FAKE_PREFETCH, "b"), 1);
}

static void the_card_goes_on_while_a_batch_is_finished(void **)
{
    start_engine();
    fake_hold(FAKE_FINISH, "a");
    prove("", KILN_POREP, "name=a");
    prove("", KILN_POREP, "name=b");
    fake_await(FAKE_CARD, "b", 1);
}

static void a_card_that_computes_the_witness_gets_only_the_data(void **)
{
    fake_world.card_computes_witness = true;
    fake_world.partition_witness_bytes = 2 * options.budget_bytes;
    start_engine();
    assert_own_proof(prove("", KILN_WINDOW_POST, "name=good"));
    assert_int_equal(fake_count(FAKE_WITNESS, nullptr), 0);
    assert_failed(prove("", KILN_WINDOW_POST, "name=bad fail=witness"), KILN_EINPUT,
                  "fail=witness");
}

static void a_long_job_is_cut_into_batches(void **)
{
    start_engine();
    assert_own_proof(prove("", KILN_POREP, "name=a partitions=38"));
    assert_string_equal(fake_trace(FAKE_CARD, true), "a:16 a:16 a:6");
}

static void idle_cards_share_a_job(void **)
{
    fake_world.n_cards = 3;
    start_with_keys();
    fake_hold(FAKE_CARD, "a");
    caller *c = prove("", KILN_POREP, "name=a partitions=10");
    EVENTUALLY(view()->n_proving == 3);
    const kiln_snapshot *s = view();
    assert_int_equal(s->workers[0].partition, 0);
    assert_int_equal(s->workers[1].partition, 4);
    assert_int_equal(s->workers[2].partition, 7);
    assert_int_equal(s->kinds[KILN_POREP].in_progress, 1);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(c);
}

static void busy_cards_take_whole_jobs(void **)
{
    fake_world.n_cards = 2;
    start_with_keys();
    fake_hold(FAKE_CARD, "a");
    prove("", KILN_POREP, "name=a partitions=10");
    fake_await(FAKE_CARD, "a", 2);
    caller *b = prove("", KILN_POREP, "name=b partitions=10");
    caller *c = prove("", KILN_POREP, "name=b partitions=10");
    await_batches(2, 2);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(b);
    assert_own_proof(c);
    assert_string_equal(fake_trace(FAKE_CARD, true), "a:5 a:5 b:10 b:10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(f5_a_post_passes_sealing_at_every_stage),
        ENGINE_TEST(f5_a_key_that_is_loading_holds_up_no_other_kind),
        ENGINE_TEST(f5_an_urgent_key_loads_in_the_middle_of_a_batch),
        ENGINE_TEST(f5_jobs_go_by_priority_and_then_by_age),
        ENGINE_TEST(a_batch_is_interrupted_only_where_the_back_end_allows),
        ENGINE_TEST(low_work_that_has_aged_goes_before_newer_sealing),
        ENGINE_TEST(a_more_urgent_caller_hurries_the_job_that_it_joins),
        ENGINE_TEST(one_witness_is_made_and_offered_while_the_card_works),
        ENGINE_TEST(the_card_goes_on_while_a_batch_is_finished),
        ENGINE_TEST(a_card_that_computes_the_witness_gets_only_the_data),
        ENGINE_TEST(a_long_job_is_cut_into_batches),
        ENGINE_TEST(idle_cards_share_a_job),
        ENGINE_TEST(busy_cards_take_whole_jobs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
