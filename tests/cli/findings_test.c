/* What kiln doctor makes of machines that the tests do not run on. */
#include "cli/doctor.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define GIB (UINT64_C(1) << 30)

static kiln_doctor_facts facts;
static kiln_config *const config = &facts.engine.config;
static kiln_trial *const second = &facts.trials[1];
static char report[8192];

static kiln_keys_facts *keys_of(const char *id)
{
    const kiln_circuit_type *type;
    kiln_err err;
    assert_int_equal(kiln_circuit_type_find(&type, id, &err), KILN_OK);
    return &facts.keys[type - kiln_circuit_types];
}

/* Two cards of 24 GiB, 128 GiB of memory and PoRep's key. */
static int make_healthy(void **)
{
    kiln_config defaults = kiln_config_default();
    facts = (kiln_doctor_facts){
        .host = {.memory_bytes = 128 * GIB, .n_cpus = 16, .locked_bytes = UINT64_MAX},
        .max_open_files = 524288,
        .n_trials = 2};
    facts.engine = kiln_engine_options_within(&defaults, facts.host);
    for (int i = 0; i < 2; i++)
        facts.trials[i] =
            (kiln_trial){i, "RTX 4090", {2, 24 * GIB, 23 * GIB}, {13000, 89}, 0.25, KILN_OK, ""};
    *keys_of("porep-32g") = (kiln_keys_facts){KILN_KEYS_CHECKED, 44 * GIB, "", true};
    return 0;
}

static void expect_said(const char *words)
{
    if (!strstr(report, words)) fail_msg("the report lacks '%s':\n%s", words, report);
}

/* Judges the facts, and then puts the healthy ones back. */
static void expect_report(unsigned n_failures, unsigned n_warnings, const char *finding,
                          const char *advice)
{
    FILE *file = fmemopen(report, sizeof report, "w");
    kiln_doctor_tally tally = kiln_doctor_judge(file, &facts);
    fclose(file);
    expect_said(finding);
    expect_said(advice);
    assert_int_equal(tally.n_failures, n_failures);
    assert_int_equal(tally.n_warnings, n_warnings);
    make_healthy(nullptr);
}

static void a_healthy_machine_gets_no_advice(void **)
{
    expect_report(0, 0, "ok    card 1: RTX 4090, sm_89, 24.0 GiB\n", "card 1: a small proof took");
    expect_said("128.0 GiB, of which the budget is 123.0 GiB");
    assert_null(strstr(report, "->"));
}

static void a_driver_may_be_missing_old_or_without_cards(void **)
{
    facts.trials[0] = (kiln_trial){.failure = "none was found"};
    expect_report(1, 0, "FAIL  driver: none was found", "Install NVIDIA's driver");
    facts.trials[0] = (kiln_trial){.versions.driver_cuda = 12080, .failure = "none was found"};
    expect_report(1, 0, "it runs CUDA 12.8", "Upgrade NVIDIA's driver to 580");
    facts.trials[0] = (kiln_trial){.versions.driver_cuda = 13010, .failure = "no usable card"};
    expect_report(1, 0, "driver: no usable card", "CUDA_VISIBLE_DEVICES");
}

static void one_bad_card_is_named(void **)
{
    second->versions.capability = 70;
    expect_report(1, 0, "card 1: it is sm_70", "Leave it out of gpus.devices");
    expect_said("card 0: a small proof took");
    second->versions.capability = 75;
    expect_report(0, 0, "sm_75", "card 1: a small proof took");
    second->device = 2;
    expect_report(1, 0, "card 2: the cards here are numbered 0 to 1", "Correct gpus.devices");
}

static void expect_trial_advice(kiln_status status, const char *failure, const char *advice)
{
    second->status = status;
    snprintf(second->failure, sizeof second->failure, "%s", failure);
    expect_report(1, 0, "card 1: a small proof failed", advice);
    expect_said(failure);
}

static void a_failed_proof_gets_the_advice_for_its_cause(void **)
{
    expect_trial_advice(KILN_EDEVICE,
                        "card 1: no kernel image is available for execution on the device",
                        "no code for sm_89");
    expect_trial_advice(KILN_ENOMEM, "card 1: out of memory", "Stop whatever else");
    expect_trial_advice(KILN_ENOMEM, "no memory to make parameters", "Stop whatever else");
    expect_trial_advice(KILN_EIO, "cannot write a key: Disk quota exceeded", "Set TMPDIR");
    expect_trial_advice(KILN_EDEVICE, "card 1: an illegal memory access was encountered", "Xid");
    expect_trial_advice(KILN_EPROOF, "proof 0 does not verify", "overclocking");
}

static void a_card_needs_room_for_a_full_size_domain(void **)
{
    second->memory = (kiln_card_facts){2, 8 * GIB, 8 * GIB};
    expect_report(1, 0, "card 1: a worker may use 8.0 GiB", "a card with more memory");
    second->memory = (kiln_card_facts){2, 8 * GIB, 8 * GIB};
    keys_of("porep-32g")->file_bytes = GIB;
    expect_report(0, 1, "WARN  card 1: a worker may use 8.0 GiB", "a card with more memory");
    config->vram_limit_bytes = 6 * GIB;
    expect_report(2, 0, "card 0: a worker may use 6.0 GiB", "Raise gpus.vram_limit");
    config->n_devices = 3;
    expect_report(1, 0, "card 0: a worker may use 8.0 GiB", "only once");
    second->memory.free_bytes = 3 * GIB;
    expect_report(0, 1, "card 1: only 3.0 GiB of it are free", "nvidia-smi");
}

static void memory_must_hold_the_budget_and_should_hold_what_streams(void **)
{
    facts.engine.budget_bytes = 400 * GIB;
    expect_report(1, 0, "the budget is 400.0 GiB, but this process may use only 128.0", "\"auto\"");
    facts.engine.budget_bytes = 3 * GIB;
    expect_report(0, 1, "a budget of 3.0 GiB", "at least 8 GiB");
    /* The card has 14 GiB for a key of 44. */
    facts.host.memory_bytes = facts.engine.budget_bytes = 32 * GIB;
    expect_report(0, 1, "about 30 GiB of them stream", "Have 38 GiB");
    facts.host.memory_bytes = facts.engine.budget_bytes = 32 * GIB;
    facts.trials[0].memory = second->memory = (kiln_card_facts){2, 80 * GIB, 79 * GIB};
    expect_report(0, 0, "ok    memory", "32.0 GiB");
}

static void low_limits_are_warnings(void **)
{
    facts.engine.pin_limit_bytes = 16 * GIB;
    expect_report(0, 1, "only 16.0 GiB of the keys that stream", "LimitMEMLOCK");
    facts.max_open_files = 1024;
    expect_report(0, 1, "1024 files may be open", "LimitNOFILE");
    facts.engine.n_worker_threads = 96;
    expect_report(0, 1, "96 threads", "gpus.gpu_threads");
    strcpy(facts.socket_failure, "cannot write to /run");
    expect_report(1, 0, "cannot listen on unix:///run/curio/cuzk.sock", "daemon.listen");
}

static void each_state_of_a_key_has_its_command(void **)
{
    *keys_of("wpost-64g") = (kiln_keys_facts){KILN_KEYS_UNCHECKED, 58 * GIB, "", false};
    expect_report(0, 1, "wpost-64g: its first proof will wait while 58.0 GiB",
                  "kiln params verify --params /data/zk/params --size 64GiB --type wpost\n");
    *keys_of("snap-32g") = (kiln_keys_facts){KILN_KEYS_UNUSABLE, 0, "it is\ndamaged", false};
    expect_report(1, 0, "snap-32g: it is?damaged", "fetch --params /data/zk/params --size 32GiB");
    config->preload[config->n_preload++] = &kiln_circuit_types[keys_of("snap-8m") - facts.keys];
    expect_report(1, 0, "snap-8m: srs.preload names it", "--size 8MiB --type snap");
    *keys_of("porep-32g") = (kiln_keys_facts){};
    expect_report(1, 0, "sees none in /data/zk/params", "srs.param_cache");
}

static void a_prepared_key_is_advised_where_it_gains(void **)
{
    keys_of("porep-32g")->has_prepared = false;
    expect_report(0, 1, "would save about a quarter", "kiln params prepare porep-32g --params");
    strcpy(keys_of("porep-32g")->problem, "it is unfinished");
    expect_report(0, 1, "is not used: it is unfinished", "kiln params prepare porep-32g --params");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_machine_gets_no_advice),
        cmocka_unit_test(a_prepared_key_is_advised_where_it_gains),
        cmocka_unit_test(a_driver_may_be_missing_old_or_without_cards),
        cmocka_unit_test(one_bad_card_is_named),
        cmocka_unit_test(a_failed_proof_gets_the_advice_for_its_cause),
        cmocka_unit_test(a_card_needs_room_for_a_full_size_domain),
        cmocka_unit_test(memory_must_hold_the_budget_and_should_hold_what_streams),
        cmocka_unit_test(low_limits_are_warnings),
        cmocka_unit_test(each_state_of_a_key_has_its_command),
    };
    return cmocka_run_group_tests(tests, make_healthy, nullptr);
}
