/* Wrong proofs, cards that hang or keep failing, and their way back into service. */
#include "engine/caller.h"

#include "base/util.h"
#include "engine/probe.h"

#define SHORT_TIMEOUT_S 1

/* An idle engine gives a job of one partition to card 0. */
static void start_two_cards(void)
{
    fake_world.n_cards = 2;
    start_engine();
    assert_completed(preload("porep-2k"));
}

static void a_failed_batch_is_proved_again_with_its_key_reloaded(void **)
{
    const kiln_status causes[] = {KILN_EPROOF, KILN_ENOMEM, KILN_EIO, KILN_EPARAMS};
    start_engine();
    for (unsigned i = 0; i < KILN_COUNT(causes); i++) {
        fake_fault(FAKE_FINISH, "a", causes[i], 1);
        assert_own_proof(prove("", KILN_POREP, "name=a partitions=10"));
        assert_int_equal(fake_count(FAKE_FREE, "porep-2k"), i + 1);
        assert_int_equal(fake_count(FAKE_OPEN, "porep-2k"), i + 2);
    }
    assert_int_equal(view()->workers[0].failed_batches, 4);
    assert_int_equal(view()->workers[0].invalid_proofs, 1);
    assert_int_equal(view()->workers[0].restarts, 0);
}

static void a_proof_that_fails_either_check_moves_to_another_card(void **)
{
    start_two_cards();
    fake_fault(FAKE_FINISH, "worker", KILN_EPROOF, 1);
    assert_own_proof(prove("", KILN_POREP, "name=worker"));
    assert_completed(preload("porep-2k"));
    fake_fault(FAKE_VERIFY, "daemon", KILN_EPROOF, 1);
    assert_own_proof(prove("", KILN_POREP, "name=daemon"));
    assert_completed(preload("porep-2k"));
    assert_string_equal(fake_trace(FAKE_SUM, false), "0 1 0 1");
    assert_int_equal(fake_count(FAKE_LOAD, "porep-2k"), 4);
}

static void a_job_shuns_every_worker_of_the_card_that_failed_it(void **)
{
    fake_world.n_cards = 2;
    options.config.n_devices = 3;
    options.config.devices[2] = 1;
    start_engine();
    assert_completed(preload("porep-2k"));
    fake_fault(FAKE_SUM, "0", KILN_EPROOF, 1);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_string_equal(fake_trace(FAKE_SUM, false), "0 1");
}

static void a_file_that_is_damaged_in_use_fails_the_job_with_the_cause(void **)
{
    start_engine();
    assert_completed(preload("porep-2k"));
    fake_fault(FAKE_CARD, "a", KILN_EIO, 1);
    fake_fault(FAKE_OPEN, "porep-2k", KILN_EPARAMS, 1);
    assert_failed(prove("", KILN_POREP, "name=a"), KILN_EPARAMS, "an injected fault in porep-2k");
    assert_own_proof(prove("", KILN_POREP, "name=a"));
}

static void one_job_that_always_fails_costs_no_worker(void **)
{
    start_engine();
    assert_failed(prove("", KILN_POREP, "name=a fail=proof"), KILN_EPROOF,
                  "3 attempts failed; the last because the finished proof is not valid");
    assert_int_equal(fake_count(FAKE_CARD, "a"), 3);
    assert_int_equal(view()->workers[0].restarts, 0);
}

static void a_card_that_keeps_failing_is_out_until_it_passes_a_probe(void **)
{
    start_two_cards();
    fake_fault(FAKE_SUM, "0", KILN_EPROOF, 3);
    fake_fault(FAKE_PROBE, "0", KILN_EDEVICE, 1000);
    for (int i = 0; i < 3; i++) {
        assert_completed(preload("porep-2k"));
        assert_own_proof(prove("", KILN_POREP, "name=a"));
    }
    EVENTUALLY(strstr(view()->workers[0].fault, "it failed its probe: an injected fault"));
    assert_int_equal(view()->workers[0].state, KILN_WORKER_OUT);
    assert_true(view()->ready);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_string_equal(fake_trace(FAKE_SUM, false), "0 1 0 1 0 1 1");

    fake_fault(FAKE_PROBE, "0", KILN_EDEVICE, 0);
    EVENTUALLY(view()->workers[0].state == KILN_WORKER_IDLE);
    assert_completed(preload("porep-2k"));
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_int_equal(fake_count(FAKE_SUM, "0"), 4);
}

static void a_worker_tries_again_for_a_key_that_it_could_not_load(void **)
{
    fake_world.n_cards = 2;
    start_engine();
    fake_fault(FAKE_LOAD, "porep-2k", KILN_ENOMEM, 1);
    assert_failed(preload("porep-2k"), KILN_ENOMEM, "injected");
    fake_advance_clock(300);
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    EVENTUALLY(view() && key_view("porep-2k")->resident_bytes == 2 * fake_world.resident_bytes);
}

/* The hung worker cannot even end while it is held. */
static void the_work_of_a_card_that_hangs_moves_to_another(void **)
{
    options.config.hang_timeout_s = SHORT_TIMEOUT_S;
    start_two_cards();
    fake_hold(FAKE_SUM, "0");
    assert_own_proof(prove("", KILN_POREP, "name=a"));
    assert_int_equal(view()->workers[0].state, KILN_WORKER_OUT);
    assert_string_equal(view()->workers[0].fault, "its card has made no progress for 1 s");
    fake_let_go(FAKE_SUM, "0");
    EVENTUALLY(view()->workers[0].state == KILN_WORKER_IDLE);
}

static void a_replacement_that_hangs_as_it_starts_fails_the_jobs(void **)
{
    options.start_timeout_s = SHORT_TIMEOUT_S;
    start_engine();
    fake_hold(FAKE_PROBE, "0");
    assert_failed(prove("", KILN_POREP, "fail=device"), KILN_EDEVICE,
                  "no worker can start: it has been starting for 1 s");
}

/* Pulses come at most once a tick, so these outlast the timeout. */
static void expect_patience(fake_stage stage, const char *name)
{
    options.config.hang_timeout_s = SHORT_TIMEOUT_S;
    start_engine();
    fake_hold(stage, name);
    caller *c = prove("", KILN_POREP, "name=a");
    fake_await(stage, name, 1);
    fake_await(FAKE_PULSE, nullptr, fake_count(FAKE_PULSE, nullptr) + 11);
    fake_let_go(stage, name);
    assert_own_proof(c);
    assert_int_equal(view()->workers[0].restarts, 0);
}

static void a_long_load_is_no_hang(void **)
{
    expect_patience(FAKE_LOAD, "porep-2k");
}

static void a_step_that_waits_for_a_slow_disk_is_no_hang(void **)
{
    fake_world.disk_is_busy = true;
    expect_patience(FAKE_SUM, "0");
}

static void a_long_step_of_the_cpu_is_no_hang(void **)
{
    options.config.cpu_backend = true;
    expect_patience(FAKE_SUM, "0");
}

static const kiln_backend_ops *sound_ops;

static kiln_status slipping_ntt(kiln_backend *be, kiln_fr *values, double *seconds, unsigned lg_n,
                                bool inverse, kiln_err *err)
{
    KILN_TRY(sound_ops->ntt(be, values, seconds, lg_n, inverse, err));
    values[1000].l[1] ^= 1;
    return KILN_OK;
}

static void the_probe_notices_one_wrong_bit(void **)
{
    kiln_backend *be;
    kiln_err err;
    assert_int_equal(kiln_cpu_open(&be, &(kiln_backend_options){}, &err), KILN_OK);
    assert_int_equal(kiln_probe(be, &err), KILN_OK);
    kiln_backend_ops ops = *(sound_ops = be->ops);
    ops.ntt = slipping_ntt;
    be->ops = &ops;
    assert_int_equal(kiln_probe(be, &err), KILN_EDEVICE);
    be->ops->close(be);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_failed_batch_is_proved_again_with_its_key_reloaded),
        ENGINE_TEST(a_proof_that_fails_either_check_moves_to_another_card),
        ENGINE_TEST(a_job_shuns_every_worker_of_the_card_that_failed_it),
        ENGINE_TEST(a_file_that_is_damaged_in_use_fails_the_job_with_the_cause),
        ENGINE_TEST(one_job_that_always_fails_costs_no_worker),
        ENGINE_TEST(a_card_that_keeps_failing_is_out_until_it_passes_a_probe),
        ENGINE_TEST(a_worker_tries_again_for_a_key_that_it_could_not_load),
        ENGINE_TEST(the_work_of_a_card_that_hangs_moves_to_another),
        ENGINE_TEST(a_replacement_that_hangs_as_it_starts_fails_the_jobs),
        ENGINE_TEST(a_long_load_is_no_hang),
        ENGINE_TEST(a_step_that_waits_for_a_slow_disk_is_no_hang),
        ENGINE_TEST(a_long_step_of_the_cpu_is_no_hang),
        cmocka_unit_test(the_probe_notices_one_wrong_bit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
