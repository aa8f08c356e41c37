/* What the engine writes to the log. */
#include "engine/caller.h"

#include "base/log.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int real_stderr;
static char text[65536];

static void start_captured(void)
{
    int file = memfd_create("log", MFD_CLOEXEC);
    real_stderr = dup(STDERR_FILENO);
    if (file < 0 || real_stderr < 0) abort();
    assert_int_equal(fcntl(file, F_SETFL, O_APPEND), 0);
    dup2(file, STDERR_FILENO);
    close(file);
    start_engine();
}

static void stop_and_read(void)
{
    stop_engine();
    ssize_t size = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    text[size > 0 ? size : 0] = '\0';
}

/* The TIMELINE lines that hold `words`, without their times and durations. */
static const char *events(const char *words)
{
    static char out[sizeof text];
    char *end = out;
    *end = '\0';
    for (const char *line = text; (line = strstr(line, "\nTIMELINE,")); line++) {
        char event[256];
        assert_int_equal(sscanf(line, "\nTIMELINE,%*[0-9],%255[^\n]", event), 1);
        char *duration = strstr(event, "_ms=");
        if (duration) duration[4] = '\0';
        if (strstr(event, words)) end += sprintf(end, "%s\n", event);
    }
    return out;
}

static void each_partition_has_the_six_events(void **)
{
    start_captured();
    assert_own_proof(prove("p", KILN_POREP, "partitions=3"));
    assert_own_proof(prove("w", KILN_WINDOW_POST, "name=w"));
    assert_own_proof(prove("n", KILN_WINNING_POST, "name=n"));
    stop_and_read();
    assert_string_equal(events("partition=2"), "SYNTH_START,p,partition=2\n"
                                               "SYNTH_END,p,partition=2,synth_ms=\n"
                                               "GPU_QUEUE,p,partition=2\n"
                                               "GPU_PICKUP,p,worker=0,partition=2\n"
                                               "GPU_START,p,worker=0,partition=2\n"
                                               "GPU_END,p,worker=0,partition=2,gpu_ms=\n");
    assert_contains(events(",w,"), "GPU_END,w,worker=0,partition=0,gpu_ms=\n");
    assert_string_equal(events(",n,"), "SYNTH_START,n,kind=winning-post\n"
                                       "SYNTH_END,n,synth_ms=\n"
                                       "GPU_QUEUE,n,monolithic\n"
                                       "GPU_PICKUP,n,worker=0\n"
                                       "GPU_START,n,worker=0\n"
                                       "GPU_END,n,worker=0,gpu_ms=\n");
}

static void an_interrupted_partition_ends_and_starts_again(void **)
{
    start_captured();
    assert_completed(preload("winning-2k"));
    fake_hold(FAKE_CARD, "p");
    caller *seal = prove("p", KILN_POREP, "name=p partitions=2");
    fake_await(FAKE_CARD, "p", 1);
    assert_own_proof(prove("n", KILN_WINNING_POST, "name=n"));
    fake_let_go(FAKE_CARD, "p");
    assert_own_proof(seal);
    stop_and_read();
    assert_string_equal(events("worker="), "GPU_PICKUP,p,worker=0,partition=0\n"
                                           "GPU_START,p,worker=0,partition=0\n"
                                           "GPU_END,p,worker=0,partition=0,gpu_ms=\n"
                                           "GPU_PICKUP,n,worker=0\n"
                                           "GPU_START,n,worker=0\n"
                                           "GPU_END,n,worker=0,gpu_ms=\n"
                                           "GPU_START,p,worker=0,partition=0\n"
                                           "GPU_END,p,worker=0,partition=0,gpu_ms=\n"
                                           "GPU_PICKUP,p,worker=0,partition=1\n"
                                           "GPU_START,p,worker=0,partition=1\n"
                                           "GPU_END,p,worker=0,partition=1,gpu_ms=\n");
}

static void partitions_tile_their_batch(void **)
{
    start_engine();
    caller *c = prove("", KILN_POREP, "partitions=10 delay_ms=10");
    assert_own_proof(c);
    const kiln_snapshot *s = view();
    assert_int_equal(s->n_spans, 11);
    assert_false(s->spans[0].on_card);
    for (uint32_t i = 2; i < s->n_spans; i++) {
        assert_int_equal(s->spans[i].first_partition, i - 1);
        assert_true(s->spans[i].began_at_s == s->spans[i - 1].ended_at_s);
    }
    assert_true(fabs(s->spans[10].ended_at_s - s->spans[1].began_at_s - c->answer.timings.card_s) <
                1e-6);
}

static void stage_times_go_out_under_cuzk_names_and_ours(void **)
{
    start_captured();
    assert_own_proof(prove("", KILN_POREP, "partitions=3"));
    stop_and_read();
    assert_contains(text,
                    "\nCUZK_TIMING: gpu_tid=0 ntt_msm_h_ms=14\n"
                    "CUZK_TIMING: gpu_tid=0 batch_add_ms=16\n"
                    "CUZK_TIMING: gpu_tid=0 tail_msm_ms=32 gpu_total_ms=190\n"
                    "CUZK_TIMING: gpu_tid=0 num_circuits=3 upload_ms=1 witness_ms=0 rows_ms=2 "
                    "ntt_ms=4 h_msm_ms=8 kernels_ms=62 stalls_ms=128 gap_ms=64\n");
}

static const char *const HOSTILE_ID = "a,b\nTIMELINE,0,GPU_END,\"<x>\\%\x1b\xff";

static void an_id_cannot_forge_a_line_or_shift_a_field(void **)
{
    start_captured();
    assert_own_proof(prove(HOSTILE_ID, KILN_POREP, "name=a"));
    stop_and_read();
    assert_string_equal(events("GPU_END,"),
                        "GPU_END,a%2cb%0aTIMELINE%2c0%2cGPU_END%2c\"<x>\\%25%1b%ff,"
                        "worker=0,partition=0,gpu_ms=\n");
    assert_contains(text, "job 'a,b\\x0aTIMELINE,0,GPU_END,\"<x>\\%\\x1b\\xff' completed");
}

static void an_id_cannot_break_a_json_log(void **)
{
    kiln_log_configure(KILN_LOG_ERROR, KILN_LOG_JSON);
    start_captured();
    assert_failed(prove(HOSTILE_ID, KILN_POREP, ""), KILN_EINPUT, "empty");
    stop_and_read();
    kiln_log_configure(KILN_LOG_INFO, KILN_LOG_TEXT);
    assert_memory_equal(text, "{\"timestamp\":\"2", 15);
    assert_string_equal(
        strchr(text, 'Z'),
        "Z\",\"level\":\"ERROR\",\"message\":\"porep-c2 job 'a,b\\u000aTIMELINE,0,"
        "GPU_END,\\u0022<x>\\u005c%\\u001b\\u00ff' failed: the payload is empty\"}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(each_partition_has_the_six_events),
        ENGINE_TEST(an_interrupted_partition_ends_and_starts_again),
        ENGINE_TEST(partitions_tile_their_batch),
        ENGINE_TEST(stage_times_go_out_under_cuzk_names_and_ours),
        ENGINE_TEST(an_id_cannot_forge_a_line_or_shift_a_field),
        ENGINE_TEST(an_id_cannot_break_a_json_log),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
