/* What kiln takes the host's limits to be, and the defaults that follow from them. */
#include "engine/caller.h"

#include <sched.h>
#include <unistd.h>

static void f12_memory_follows_the_lowest_limit_of_any_group(void **)
{
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/v2").memory_bytes, 512 * MIB);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/high").memory_bytes, 128 * MIB);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/v1").memory_bytes, 256 * MIB);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/none").memory_bytes, machine);
}

static void cpus_follow_the_quota_and_the_affinity(void **)
{
    cpu_set_t all, one = {};
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/v2").n_cpus, 1);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/v1").n_cpus, 1);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/high").n_cpus, CPU_COUNT(&all));

    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(kiln_host_limits_read("tests/engine/cgroups/none").n_cpus, 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

static void defaults_follow_the_limits_and_settings_beat_them(void **)
{
    kiln_host_limits host = {.memory_bytes = 64 * GIB, .n_cpus = 6, .locked_bytes = 8 * GIB};
    kiln_config config = kiln_config_default();
    options = kiln_engine_options_within(&config, host);
    assert_int_equal(options.budget_bytes, 59 * GIB);
    assert_int_equal(options.pin_limit_bytes, 8 * GIB);
    assert_int_equal(options.n_daemon_threads, 6);
    assert_int_equal(options.n_worker_threads, 6);

    host.memory_bytes = 4 * GIB;
    assert_int_equal(kiln_engine_options_within(&config, host).budget_bytes, GIB);

    config.total_budget_bytes = 20 * GIB;
    config.synthesis_threads = 2;
    config.gpu_threads = 9;
    options = kiln_engine_options_within(&config, host);
    assert_int_equal(options.budget_bytes, 20 * GIB);
    assert_int_equal(options.pin_limit_bytes, UINT64_MAX);
    assert_int_equal(options.n_daemon_threads, 2);
    assert_int_equal(options.n_worker_threads, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f12_memory_follows_the_lowest_limit_of_any_group),
        cmocka_unit_test(cpus_follow_the_quota_and_the_affinity),
        cmocka_unit_test(defaults_follow_the_limits_and_settings_beat_them),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
