#include "engine/config.h"

#include "base/file.h"
#include "base/util.h"
#include "engine/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EVERY_KEY "tests/engine/every_key.toml"

static kiln_config config;
static kiln_config_notes notes;
static kiln_err err;
static char path[64];

static kiln_status load_bytes(const void *text, size_t size, kiln_config_sources sources)
{
    int fd = memfd_create("config", 0);
    assert_int_equal(write(fd, text, size), size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    sources.path = path;
    kiln_status st = kiln_config_load(&config, &notes, &sources, &err);
    close(fd);
    return st;
}

static void load_with(const char *text, kiln_config_sources sources)
{
    if (load_bytes(text, strlen(text), sources) != KILN_OK) fail_msg("%s", err.message);
}

static void load(const char *text)
{
    load_with(text, (kiln_config_sources){});
}

/* `part` must follow the file's name. */
static void expect_error(const char *text, const char *part)
{
    char expected[256];
    assert_int_equal(load_bytes(text, strlen(text), (kiln_config_sources){}), KILN_EINPUT);
    snprintf(expected, sizeof expected, "%s%s", path, part);
    assert_contains(err.message, expected);
}

static void expect_every_key(void)
{
    assert_string_equal(config.listen, "127.0.0.1:9820");
    assert_string_equal(config.status_listen, "127.0.0.1:9821");
    assert_int_equal(config.peers.n_ranges, KILN_N_PRIVATE_RANGES + 2);
    assert_true(config.shutdown_delay_s == 5 && config.shutdown_grace_s == 90);
    assert_true(config.hang_timeout_s == 45);
    assert_string_equal(config.param_cache, "/var/lib/kiln/params");
    assert_int_equal(config.n_preload, 2);
    assert_string_equal(config.preload[0]->id, "winning-32g");
    assert_string_equal(config.preload[1]->id, "porep-32g");
    assert_true(config.dev_params);
    assert_int_equal(config.total_budget_bytes, 1024 * GIB);
    assert_int_equal(config.safety_margin_bytes, 1500000000);
    assert_true(config.eviction_min_idle_s == 120);
    assert_true(config.cpu_backend);
    assert_int_equal(config.n_devices, 2);
    assert_int_equal(config.devices[0], 2);
    assert_int_equal(config.devices[1], 0);
    assert_int_equal(config.vram_limit_bytes, 15 * GIB);
    assert_int_equal(config.gpu_threads, 6);
    assert_int_equal(config.synthesis_threads, 12);
    assert_int_equal(config.log_level, KILN_LOG_DEBUG);
    assert_int_equal(config.log_format, KILN_LOG_JSON);
    assert_int_equal(notes.n_lines, 1);
    assert_false(notes.lines[0].warning);
}

static void expect_defaults(void)
{
    assert_string_equal(config.listen, "unix:///run/curio/cuzk.sock");
    assert_string_equal(config.status_listen, "");
    assert_string_equal(config.param_cache, "/data/zk/params");
    assert_int_equal(config.total_budget_bytes, 0);
    assert_int_equal(config.safety_margin_bytes, 5 * GIB);
    assert_true(config.eviction_min_idle_s == 300);
    assert_true(config.shutdown_delay_s == 0 && config.shutdown_grace_s == 60);
    assert_true(config.hang_timeout_s == 60);
    assert_int_equal(config.peers.n_ranges, KILN_N_PRIVATE_RANGES);
    assert_false(config.dev_params || config.cpu_backend || config.n_devices || config.n_preload);
    assert_false(config.gpu_threads || config.synthesis_threads || config.vram_limit_bytes);
    assert_int_equal(config.log_level, KILN_LOG_INFO);
    assert_int_equal(config.log_format, KILN_LOG_TEXT);
}

static void load_file(const char *name)
{
    if (kiln_config_load(&config, &notes, &(kiln_config_sources){.path = name}, &err) != KILN_OK)
        fail_msg("%s", err.message);
}

static size_t read_every_key(char *out, size_t room)
{
    uint8_t *text;
    size_t size;
    assert_int_equal(kiln_file_read(&text, &size, EVERY_KEY, room - 1, &err), KILN_OK);
    memcpy(out, text, size);
    out[size] = '\0';
    free(text);
    return size;
}

static void every_key_loads_and_the_idle_ones_are_named(void **)
{
    load_file(EVERY_KEY);
    expect_every_key();
    assert_contains(
        notes.lines[0].text,
        ": memory.pinned_budget, memory.working_memory_budget, "
        "gpus.gpu_workers_per_device, scheduler.max_batch_size, "
        "scheduler.max_batch_wait_ms, scheduler.sort_by_type, "
        "synthesis.partition_workers, pipeline.enabled, pipeline.synthesis_concurrency, "
        "pipeline.synthesis_lookahead, pipeline.max_parallel_synthesis, "
        "pipeline.max_gpu_queue_depth, pipeline.slot_size");
}

static void keys_that_ration_bulk_change_nothing(void **)
{
    load("[pipeline]\nenabled = false\nmax_parallel_synthesis = 1\nslot_size = 1\n"
         "[synthesis]\npartition_workers = 1\n[gpus]\ngpu_workers_per_device = 1\n");
    expect_defaults();
}

static void empty_file_empty_sections_and_our_example_give_the_defaults(void **)
{
    load("");
    expect_defaults();
    load("[daemon]\n[gpus]\ndevices = []\n[memory]\ntotal_budget = 'auto'\n");
    expect_defaults();
    assert_int_equal(notes.n_lines, 0);
    load_file("deploy/kiln.example.toml");
    expect_defaults();
    assert_int_equal(notes.n_lines, 0);
}

static void crlf_bom_and_reversed_keys_give_the_same_result(void **)
{
    char text[2048], section[32] = "", reversed[8192] = "", rest[4096];
    read_every_key(text, sizeof text);
    for (char *line = strtok(text, "\n"); line; line = strtok(nullptr, "\n")) {
        if (line[0] == '#' || sscanf(line, "[%31[a-z]", section) == 1) continue;
        snprintf(rest, sizeof rest, "%.4000s", reversed);
        snprintf(reversed, sizeof reversed, "\t %s.%s\r\n%s", section, line, rest);
    }
    snprintf(rest, sizeof rest, "\xef\xbb\xbf%.4000s", reversed);
    load(rest);
    expect_every_key();
}

static void f16_a_missing_file_is_an_error_unless_it_is_the_default(void **)
{
    kiln_config_sources named = {.path = "tests/absent.toml", .default_path = EVERY_KEY};
    assert_int_equal(kiln_config_load(&config, &notes, &named, &err), KILN_EIO);
    assert_contains(err.message, "tests/absent.toml");

    kiln_config_sources unnamed = {.default_path = "tests/absent.toml"};
    assert_int_equal(kiln_config_load(&config, &notes, &unnamed, &err), KILN_OK);
    expect_defaults();
    unnamed.default_path = EVERY_KEY;
    assert_int_equal(kiln_config_load(&config, &notes, &unnamed, &err), KILN_OK);
    expect_every_key();
    unnamed.default_path = "tests";
    assert_int_equal(kiln_config_load(&config, &notes, &unnamed, &err), KILN_EIO);
}

static void f16_a_bad_value_names_file_line_and_key(void **)
{
    expect_error("\n[memory]\ntotal_budget = '64 gigs'", ":3: memory.total_budget takes");
    assert_contains(err.message, "not \"64 gigs\"");
    static const char *const wrong[] = {
        "memory.total_budget = '0GiB'",
        "memory.total_budget = -1",
        "memory.total_budget = '1,5GiB'",
        "memory.safety_margin = 'auto'",
        "memory.safety_margin = 1.5",
        "memory.safety_margin = '99999999TiB'",
        "memory.eviction_min_idle = '5d'",
        "memory.pinned_budget = true",
        "daemon.listen = 9820",
        "daemon.listen = ''",
        "daemon.listen = ['a']",
        "daemon.listen = {}",
        "daemon.listen = 'localhost:9820'",
        "daemon.status_listen = '9821'",
        "daemon.allow = '203.0.113.7'",
        "daemon.allow = ['203.0.113.7/24']",
        "srs.param_cache = \"/a\\u0000b\"",
        "srs.preload = 'porep-32g'",
        "srs.dev_params = 'true'",
        "gpus.backend = 'opencl'",
        "gpus.devices = [-1]",
        "gpus.devices = [[0]]",
        "gpus.devices = ['0']",
        "gpus.gpu_threads = 4097",
        "synthesis.threads = '8'",
        "pipeline.slot_size = 4294967296",
        "pipeline.enabled = 1",
        "logging.level = 'inof'",
        "logging.format = 'xml'",
    };
    for (size_t i = 0; i < KILN_COUNT(wrong); i++) {
        char part[64];
        snprintf(part, sizeof part, ":1: %.*s takes ", (int)strcspn(wrong[i], " "), wrong[i]);
        expect_error(wrong[i], part);
    }
    expect_error("[srs]\npreload = [\n 'porep-32g',\n 'porep-33g',\n]", ":4: srs.preload takes");
    assert_contains(err.message, "not \"porep-33g\"");
    expect_error("[[gpus]]\ndevices = [0]", ":1: gpus must be a section");
}

/* toml++ overflows while it measures a list of these numbers for printing. */
static void a_list_of_any_numbers_is_refused_by_name(void **)
{
    static const char *const numbers[] = {"0.05", "inf", "nan", "-9223372036854775808"};
    for (size_t i = 0; i < KILN_COUNT(numbers); i++) {
        char text[64];
        snprintf(text, sizeof text, "gpus.devices = [%s]", numbers[i]);
        expect_error(text, ":1: gpus.devices takes");
        snprintf(text, sizeof text, "daemon.listen = [[%s]]", numbers[i]);
        expect_error(text, ":1: daemon.listen takes");
        assert_contains(err.message, ", not a list");
    }
}

static void f16_bad_toml_names_file_line_and_key(void **)
{
    expect_error("[memory]\r\ntotal_budget = 64GiB\r\n", ":2: bad TOML in `total_budget = 64GiB`");
    expect_error("[gpus]\ndevices = [0]\ndevices = [1]\n", ":3: bad TOML in `devices = [1]`");
    expect_error("[daemon\n", ":1: bad TOML in `[daemon`");
    expect_error("[=", ":1: bad TOML");
    expect_error("[srs]\ncl\xc3\xa9 = 1\n", ":2: bad TOML in `cl");
}

static void a_misspelt_key_is_named_with_the_nearest(void **)
{
    static const char *const expected[] = {
        ":1: unknown key listen is ignored; did you mean daemon.listen?",
        ":3: unknown key memory.totl_budget is ignored; did you mean memory.total_budget?",
        ":4: unknown key memory.threads is ignored; did you mean synthesis.threads?",
        ":6: unknown key gpu.devices is ignored; did you mean gpus.devices?",
        ":8: unknown key Srs.ParamCache is ignored; did you mean srs.param_cache?",
        ":9: unknown key Srs.colour is ignored",
    };
    load("listen = 'x'\n[memory]\ntotl_budget = '1GiB'\nthreads = 1\n[gpu]\ndevices = [0]\n"
         "[Srs]\nParamCache = '/p'\ncolour = 1\n");
    expect_defaults();
    assert_int_equal(notes.n_lines, KILN_COUNT(expected));
    for (size_t i = 0; i < KILN_COUNT(expected); i++) {
        assert_true(notes.lines[i].warning);
        assert_string_equal(notes.lines[i].text + strlen(path), expected[i]);
    }
}

static void many_unknown_keys_are_counted(void **)
{
    char text[1024] = "pipeline.enabled = true\n";
    for (int i = 0; i < 50; i++) sprintf(text + strlen(text), "k%d = 1\n", i);
    char *environment[] = {"RUST_LOG=loud", "FIL_PROOFS_PARAMETER_CACHE=/x", nullptr};
    load_with(text, (kiln_config_sources){.environment = environment});
    assert_int_equal(notes.n_lines, 14);
    assert_contains(notes.lines[10].text, "40 more unknown keys");
}

static void flags_beat_the_file_and_rust_log_beats_both(void **)
{
    const char *file = "daemon.listen = 'unix://a'\nlogging.level = 'error'";
    kiln_config_sources sources = {.listen = "unix://b", .log_level = "WARN"};
    load_with(file, sources);
    assert_string_equal(config.listen, "unix://b");
    assert_int_equal(config.log_level, KILN_LOG_WARN);

    static const struct {
        char *variable;
        kiln_log_level level;
        size_t n_notes;
    } cases[] = {
        {"RUST_LOG=debug", KILN_LOG_DEBUG, 0},
        {"RUST_LOG=info,h2=trace", KILN_LOG_INFO, 0},
        {"RUST_LOG=cuzk_core::engine=debug,cuzk_server=info,error", KILN_LOG_DEBUG, 0},
        {"RUST_LOG=kiln", KILN_LOG_TRACE, 0},
        {"RUST_LOG=off", KILN_LOG_ERROR, 0},
        {"RUST_LOG=bellperson=trace", KILN_LOG_WARN, 0},
        {"RUST_LOG=", KILN_LOG_WARN, 0},
        {"RUST_LOG_STYLE=never", KILN_LOG_WARN, 0},
        {"RUST_LOG=trace,loud", KILN_LOG_WARN, 1},
    };
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        char *environment[] = {cases[i].variable, nullptr};
        sources.environment = environment;
        load_with(file, sources);
        assert_int_equal(config.log_level, cases[i].level);
        assert_int_equal(notes.n_lines, cases[i].n_notes);
    }
    assert_int_equal(load_bytes("", 0, (kiln_config_sources){.log_level = "loud"}), KILN_EINPUT);
    assert_contains(err.message, "--log-level takes");
}

static void cuzk_variables_apply_or_are_named(void **)
{
    char *environment[] = {"CUZK_GPU_THREADS=8",
                           "CUZK_DISABLE_PCE=1",
                           "CUZK_VALIDATE_PARTITIONS=1",
                           "CUZK_DISABLE_SPLIT_PROVE=1",
                           "FIL_PROOFS_PARAMETER_CACHE=/elsewhere",
                           nullptr};
    kiln_config_sources sources = {.environment = environment};
    load_with("gpus.gpu_threads = 3", sources);
    assert_int_equal(config.gpu_threads, 3);
    load_with("gpus.gpu_threads = 0", sources);
    assert_int_equal(config.gpu_threads, 8);
    assert_string_equal(config.param_cache, "/data/zk/params");
    assert_contains(notes.lines[0].text, "FIL_PROOFS_PARAMETER_CACHE (/elsewhere)");
    assert_contains(notes.lines[1].text,
                    "CUZK_VALIDATE_PARTITIONS, CUZK_DISABLE_SPLIT_PROVE, CUZK_DISABLE_PCE");
    environment[0] = "CUZK_GPU_THREADS=many";
    assert_int_equal(load_bytes("", 0, sources), KILN_EINPUT);
    assert_contains(err.message, "CUZK_GPU_THREADS takes");
}

/* `head`, `n` times `part`, then `tail`. */
static const char *repeated(const char *head, const char *part, size_t n, const char *tail)
{
    static char text[2 * KILN_CONFIG_MAX_BYTES];
    char *end = stpcpy(text, head);
    while (n--) end = stpcpy(end, part);
    stpcpy(end, tail);
    return text;
}

static void size_and_nesting_are_limited(void **)
{
    load(repeated("#", ".", KILN_CONFIG_MAX_BYTES - 1, ""));
    expect_error(repeated("#", ".", KILN_CONFIG_MAX_BYTES, ""), " is larger than the limit");
    load("a.b.c.d = [[[[1]]]]");
    expect_error("a.b.c.d = [[[[[1]]]]]", ":1: bad TOML");
    assert_contains(err.message, "nested more than 8 deep");
    expect_error(repeated("\n", "a.", 30000, "a = 1"), ":2: bad TOML");
    expect_error(repeated("a = ", "[", 60000, ""), ":1: bad TOML");
    load(repeated("gpus.devices = [", "0,", 32, "]"));
    expect_error(repeated("gpus.devices = [", "0,", 33, "]"), ":1: gpus.devices takes");
    expect_error(repeated("srs.param_cache = '", "x", PATH_MAX, "'"), ":1: srs.param_cache takes");
}

static void damaged_files_load_or_name_a_line(void **)
{
    static const char marks[] = "[]{}=.,\"'#\\\n\r\0-+_:0eT \xc2\xa0\xff";
    unsigned seed = 1;
    for (int round = 0; round < 1500; round++) {
        char text[2048];
        size_t size = read_every_key(text, sizeof text);
        for (int i = 0; i <= round % 3; i++)
            text[(size_t)rand_r(&seed) % size] = marks[(size_t)rand_r(&seed) % sizeof marks];
        if (round % 4 == 0) size = (size_t)rand_r(&seed) % size;
        if (load_bytes(text, size, (kiln_config_sources){}) == KILN_OK) continue;
        assert_memory_equal(err.message, path, strlen(path));
        assert_int_in_range(strtol(err.message + strlen(path) + 1, nullptr, 10), 1, 60);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_loads_and_the_idle_ones_are_named),
        cmocka_unit_test(keys_that_ration_bulk_change_nothing),
        cmocka_unit_test(empty_file_empty_sections_and_our_example_give_the_defaults),
        cmocka_unit_test(crlf_bom_and_reversed_keys_give_the_same_result),
        cmocka_unit_test(f16_a_missing_file_is_an_error_unless_it_is_the_default),
        cmocka_unit_test(f16_a_bad_value_names_file_line_and_key),
        cmocka_unit_test(a_list_of_any_numbers_is_refused_by_name),
        cmocka_unit_test(f16_bad_toml_names_file_line_and_key),
        cmocka_unit_test(a_misspelt_key_is_named_with_the_nearest),
        cmocka_unit_test(many_unknown_keys_are_counted),
        cmocka_unit_test(flags_beat_the_file_and_rust_log_beats_both),
        cmocka_unit_test(cuzk_variables_apply_or_are_named),
        cmocka_unit_test(size_and_nesting_are_limited),
        cmocka_unit_test(damaged_files_load_or_name_a_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
