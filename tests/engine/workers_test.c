/* Workers that fail, as threads and as real processes. This program is also the worker. */
#include "engine/caller.h"

#include "engine/worker/worker.h"

#include <signal.h>

static void start_processes(size_t n)
{
    options.launcher = &kiln_process_launcher;
    options.config.n_devices = n;
    start_engine();
}

static void every_card_gets_a_worker_unless_some_are_listed(void **)
{
    fake_world.n_cards = 4;
    start_engine();
    assert_int_equal(view()->n_workers, 4);
    assert_int_equal(view()->workers[3].ordinal, 3);
    stop_engine();

    options = fake_options();
    fake_world.n_cards = 4;
    options.config.devices[options.config.n_devices++] = 2;
    options.config.vram_limit_bytes = 100 * MIB;
    start_engine();
    assert_int_equal(view()->n_workers, 1);
    assert_int_equal(view()->workers[0].ordinal, 2);
    assert_string_equal(fake_trace(FAKE_START, true), "card:100");
}

static void the_engine_does_not_start_without_its_cards(void **)
{
    kiln_err err;
    options.config.devices[1] = 5;
    options.config.n_devices = 2;
    assert_int_equal(kiln_engine_start(&engine, &options, &err), KILN_EDEVICE);
    assert_string_equal(err.message, "worker 1 cannot start: there is no card 5");
    assert_null(engine);
}

static void a_device_fault_costs_a_worker_and_no_job(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "a");
    caller *a = prove("", KILN_POREP, "name=a partitions=20 fail=device times=1");
    caller *b = prove("", KILN_POREP, "name=b");
    await_decoded(2);
    fake_let_go(FAKE_CARD, "a");
    assert_own_proof(a);
    assert_own_proof(b);
    assert_int_equal(view()->workers[0].restarts, 1);
}

static void a_job_that_keeps_faulting_the_card_fails_alone(void **)
{
    start_engine();
    fake_hold(FAKE_CARD, "seal");
    caller *seal = prove("", KILN_POREP, "name=seal");
    fake_await(FAKE_CARD, "seal", 1);
    assert_failed(prove("", KILN_WINDOW_POST, "name=bad fail=device"), KILN_EDEVICE,
                  "3 attempts failed; the last because the script says");
    assert_int_equal(fake_count(FAKE_CARD, "bad"), options.max_attempts);
    fake_let_go(FAKE_CARD, "seal");
    assert_own_proof(seal);
}

static void a_key_that_keeps_faulting_the_card_fails_alone(void **)
{
    options.max_attempts = 2;
    start_engine();
    fake_fault(FAKE_LOAD, "porep-2k", KILN_EDEVICE, 100);
    assert_failed(prove("", KILN_POREP, "name=a"), KILN_EDEVICE, "lost while loading porep-2k");
    assert_own_proof(prove("", KILN_SNAP, "name=b"));
}

static void jobs_fail_with_the_cause_while_no_worker_can_start(void **)
{
    start_engine();
    fake_fault(FAKE_START, "card", KILN_EDEVICE, 1);
    assert_failed(prove("", KILN_POREP, "fail=device"), KILN_EDEVICE,
                  "no worker can start: an injected fault in card");
    EVENTUALLY(view()->ready);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
}

static void two_processes_share_a_job(void **)
{
    start_processes(2);
    assert_completed(preload("porep-2k"));
    assert_own_proof(prove("", KILN_POREP, "partitions=10"));
    const kiln_snapshot *s = view();
    unsigned n_proved[2] = {};
    for (uint32_t i = 0; i < s->n_spans; i++) n_proved[s->spans[i].worker] += s->spans[i].on_card;
    assert_int_equal(n_proved[0], 5);
    assert_int_equal(n_proved[1], 5);
    assert_int_not_equal(s->workers[0].pid, s->workers[1].pid);
}

/* The worker is stopped first, so that it cannot finish the job before it is killed. */
static void a_killed_process_is_replaced_and_its_work_run_again(void **)
{
    start_processes(1);
    assert_completed(preload("porep-2k"));
    unsigned n_descriptors = count_descriptors();
    int pid = view()->workers[0].pid;
    assert_true(pid > 0);
    kill(pid, SIGSTOP);
    caller *c = prove("", KILN_POREP, "partitions=10");
    EVENTUALLY(view()->kinds[KILN_POREP].in_progress == 1);
    kill(pid, SIGKILL);
    assert_own_proof(c);
    assert_int_not_equal(view()->workers[0].pid, pid);
    assert_int_equal(count_descriptors(), n_descriptors);
    assert_int_equal(kill(pid, 0), -1);
}

static void a_job_that_crashes_its_processes_fails_with_the_signal(void **)
{
    start_processes(1);
    assert_failed(prove("", KILN_POREP, "fail=crash"), KILN_EDEVICE, "ended by SIGKILL");
    assert_own_proof(prove("", KILN_POREP, "name=next"));
}

static void a_process_leaves_signals_to_its_daemon_and_ends_with_the_engine(void **)
{
    start_processes(1);
    int pid = view()->workers[0].pid;
    assert_true(pid > 0);
    kill(pid, SIGINT);
    kill(pid, SIGTERM);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_int_equal(view()->workers[0].restarts, 0);
    stop_engine();
    assert_int_equal(kill(pid, 0), -1);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], KILN_WORKER_COMMAND) == 0)
        return !kiln_worker_main(&fake_proving);
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(every_card_gets_a_worker_unless_some_are_listed),
        ENGINE_TEST(the_engine_does_not_start_without_its_cards),
        ENGINE_TEST(a_device_fault_costs_a_worker_and_no_job),
        ENGINE_TEST(a_job_that_keeps_faulting_the_card_fails_alone),
        ENGINE_TEST(a_key_that_keeps_faulting_the_card_fails_alone),
        ENGINE_TEST(jobs_fail_with_the_cause_while_no_worker_can_start),
        ENGINE_TEST(two_processes_share_a_job),
        ENGINE_TEST(a_killed_process_is_replaced_and_its_work_run_again),
        ENGINE_TEST(a_job_that_crashes_its_processes_fails_with_the_signal),
        ENGINE_TEST(a_process_leaves_signals_to_its_daemon_and_ends_with_the_engine),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
