/* The commands that talk to a daemon, run as a user runs them. */
#include "rpc/rig.h"

#include "base/file.h"

#include <regex.h>
#include <stdio.h>

#define KILN(status, ...) RIG_RUN(status, "kiln", __VA_ARGS__, "-a", rig.address.text)

static const char *path_of(const char *name)
{
    static char path[64];
    snprintf(path, sizeof path, "%s/%s", rig.directory, name);
    return path;
}

/* A raw entry, unlike a list, holds a zero byte. */
static void write_file(const char *name, const char *text)
{
    kiln_err err;
    assert_int_equal(kiln_file_write(path_of(name), text, strlen(text) + (text[0] != '['), &err),
                     KILN_OK);
}

static void start_with_files(void)
{
    rig_start();
    write_file("a", "name=a partitions=2\n");
    write_file("b", "name=b\n");
    write_file("list", "[\"bmFtZT1jCg==\", \"\"]"); /* name=c */
    write_file("bad", "fail=witness\n");
}

static void expect_match(const char *text, const char *pattern)
{
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    int result = regexec(&regex, text, 0, nullptr, 0);
    regfree(&regex);
    if (result != 0) fail_msg("'%s' does not match '%s'", text, pattern);
}

static void single_prints_and_saves_the_proof(void **)
{
    start_with_files();
    expect_match(KILN(0, "bench", "single", "--c1", "a", "--sector-num", "1", "-o", "proof"),
                 "^\n=== Proof Result ===\nstatus:    COMPLETED\njob_id:    [0-9a-f-]{36}\n"
                 "timings:   total=[0-9]+ ms \\(queue=[0-9]+ ms, srs=[0-9]+ ms, synth=[0-9]+ ms, "
                 "gpu=[0-9]+ ms\\)\nwall time: [0-9]+ ms\n"
                 "proof:     384 bytes \\(hex: [0-9a-f]{256}\\.\\.\\.\\)\n$");
    kiln_err err;
    Cuzk__V1__AwaitProofResponse saved = {.status = RESULT(COMPLETED)};
    assert_int_equal(
        kiln_file_read(&saved.proof.data, &saved.proof.len, path_of("proof"), MIB, &err), KILN_OK);
    assert_true(rig_is_proof_of(&saved, (rig_job){"name=a partitions=2", .padding = 1}, 2));
    free(saved.proof.data);
}

static void batch_uses_its_files_in_turn(void **)
{
    start_with_files();
    expect_match(
        KILN(0, "bench", "batch", "-t", "wpost", "--vanilla", "b", "--vanilla", "list"),
        "^=== Batch Benchmark ===\nproof type:  wpost\ncount:       3\nconcurrency: 1\n\n"
        "(  \\[[123]/3\\] COMPLETED — [0-9.]+s \\(prove=[0-9]+ ms, queue=[0-9]+ ms\\)\n){3}"
        "\n=== Batch Summary ===\ntotal time:    [0-9.]+s\ncompleted:     3\n"
        "failed:        0\nwall time:     avg=[0-9.]+s min=[0-9.]+s max=[0-9.]+s\n"
        "prove time:    avg=[0-9.]+s min=[0-9.]+s max=[0-9.]+s\n"
        "throughput:    [0-9]+\\.[0-9]{3} proofs/min \\([0-9.]+s/proof\\)\n$");
    assert_string_equal(fake_trace(FAKE_DECODE, false), "b c b");
}

static void f18_a_failed_proof_fails_the_command(void **)
{
    start_with_files();
    assert_contains(KILN(1, "bench", "single", "-t", "snap", "--vanilla", "bad"),
                    "status:    FAILED");
    assert_contains(KILN(1, "bench", "batch", "-t", "snap", "--vanilla", "b", "--vanilla", "bad",
                         "-c", "5", "-j", "3"),
                    "completed:     3\nfailed:        2\n");
    assert_contains(KILN(1, "bench", "stress", "-t", "snap", "--vanilla", "bad", "-c", "2"),
                    "2 of the calls failed");
}

static void stress_measures_one_load_behind_another(void **)
{
    rig.options.job_limits[KILN_NORMAL] = 3;
    fake_hold(FAKE_CARD, "a");
    start_with_files();
    expect_match(KILN(0, "bench", "stress", "--status-ms", "1", "--c1", "a", "--sector-num", "1",
                      "-j", "5", "--and", "-t", "winning", "--vanilla", "b", "-c", "20",
                      "--pause-ms", "1", "--delay-ms", "10"),
                 "\nporep +0 +0 +[1-9][0-9]* +[345]( +-){4}\n"
                 "winning +20 +0 +0 +0( +[0-9.]+){4}\n"
                 "status +[1-9][0-9]* +0 +0 +[01]( +[0-9.]+){4}\n$");
    RIG_UNTIL(rig_unfinished_jobs() == 0);
}

static void stress_can_wait_for_its_open_calls(void **)
{
    start_with_files();
    write_file("slow", "delay_ms=20\n");
    expect_match(KILN(0, "bench", "stress", "--drain", "-t", "snap", "--vanilla", "slow", "-j", "3",
                      "--and", "-t", "winning", "--vanilla", "b", "-c", "1"),
                 "\nsnap +[1-9][0-9]* +0 +0 +0 ");
}

static void keys_and_status_are_shown(void **)
{
    rig.listen = "127.0.0.1:0";
    rig_start();
    assert_contains(KILN(0, "preload", "-c", "snap-2k"), "snap-2k loaded in ");
    assert_contains(KILN(0, "preload", "-c", "snap-2k"), "snap-2k already loaded");
    assert_contains(KILN(0, "status"), "  snap-2k (tier=0, ");
    assert_contains(KILN(0, "evict", "-c", "snap-2k"), "snap-2k evicted");
    assert_contains(KILN(0, "evict", "-c", "snap-2k"), "snap-2k was not loaded");
    assert_contains(KILN(1, "preload", "-c", "snap-3k"), "snap-3k");

    char url[200];
    snprintf(url, sizeof url, "http://%s", rig.address.text);
    assert_contains(RIG_RUN(0, "kiln", "-a", url, "metrics"), "cuzk_uptime_seconds");
}

static void mistakes_are_named(void **)
{
    start_with_files();
    assert_contains(RIG_RUN(1, "kiln", "status", "-a", "unix://absent"), "cannot connect");
    assert_contains(RIG_RUN(2, "kiln", "status", "-a", "nowhere"), "--addr takes");
    assert_contains(KILN(1, "bench", "single", "--c1", "a"), "a: the envelope");
    assert_contains(KILN(2, "bench", "stress", "--c1", "a", "--and"), "--c1 FILE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(single_prints_and_saves_the_proof),
        RIG_TEST(batch_uses_its_files_in_turn),
        RIG_TEST(f18_a_failed_proof_fails_the_command),
        RIG_TEST(stress_measures_one_load_behind_another),
        RIG_TEST(stress_can_wait_for_its_open_calls),
        RIG_TEST(keys_and_status_are_shown),
        RIG_TEST(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
