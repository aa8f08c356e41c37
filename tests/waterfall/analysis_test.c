#include "waterfall/draw.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { N_TASKS = 40, HORIZON_MS = 1500, N_CARDS = 2, LOG_BYTES = 16384 };

typedef struct {
    int witness, ready, start, end, worker;
} task;

static unsigned seed = 1;

static int below(int n)
{
    return rand_r(&seed) % n;
}

/* Tasks start at different times, so the one that ends a gap is never in doubt. */
static size_t invent(task tasks[N_TASKS], char log[LOG_BYTES])
{
    for (int i = 0; i < N_TASKS; i++) {
        task *t = &tasks[i];
        t->start = 100 + 30 * i + below(30);
        t->end = t->start + 1 + below(90);
        t->ready = t->start - below(20);
        t->witness = t->ready - 1 - below(40);
        t->worker = below(2 * N_CARDS);
    }
    FILE *file = fmemopen(log, LOG_BYTES, "w");
    for (int ms = 0; ms < HORIZON_MS; ms++)
        for (int i = 0; i < N_TASKS; i++) {
            const task *t = &tasks[i];
            const int times[] = {t->witness, t->ready, t->start, t->end};
            static const char *const names[] = {"SYNTH_START", "SYNTH_END", "GPU_START", "GPU_END"};
            for (size_t e = 0; e < KILN_COUNT(times); e++)
                if (times[e] == ms)
                    fprintf(file, "TIMELINE,%d,%s,job%d,worker=%d,partition=%d\n", ms, names[e],
                            i / 4, t->worker, i % 4);
        }
    size_t size = (size_t)ftell(file);
    fclose(file);
    return size;
}

static kiln_status read_log(kiln_wf_log *log, char *text, size_t size)
{
    kiln_err err;
    FILE *file = fmemopen(text, size, "r");
    kiln_status st = kiln_wf_log_read(log, file, "log", &(kiln_wf_selection){}, &err);
    fclose(file);
    return st;
}

/* Looks at one millisecond of one card. */
static void tally(const task *tasks, int card, int ms, int64_t *busy_ms, int64_t *idle_ms)
{
    bool busy = false, begun = false, making = false;
    const task *next = nullptr;
    for (const task *t = tasks; t < tasks + N_TASKS; t++) {
        making |= t->witness <= ms && ms < t->ready;
        if (t->worker / 2 != card) continue;
        busy |= t->start <= ms && ms < t->end;
        begun |= t->start <= ms;
        if (!next && t->start > ms) next = t;
    }
    *busy_ms += busy;
    if (busy || !begun || !next) return;
    idle_ms[next->ready <= ms ? KILN_WF_HAND_OVER : making ? KILN_WF_WITNESS : KILN_WF_NO_WORK]++;
}

static void figures_equal_a_count_of_milliseconds(void **)
{
    for (int round = 0; round < 30; round++) {
        task tasks[N_TASKS];
        char text[LOG_BYTES];
        kiln_wf_log log;
        kiln_wf_analysis a;
        kiln_err err;
        assert_int_equal(read_log(&log, text, invent(tasks, text)), KILN_OK);
        assert_int_equal(kiln_wf_analyse(&a, log.runs, &err), KILN_OK);
        assert_int_equal(a.n_cards, N_CARDS);

        int64_t idle_ms[KILN_WF_N_CAUSES] = {};
        for (int card = 0; card < N_CARDS; card++) {
            int64_t busy_ms = 0;
            for (int ms = 0; ms < HORIZON_MS; ms++) tally(tasks, card, ms, &busy_ms, idle_ms);
            assert_int_equal(a.cards[card].busy_ms, busy_ms);
        }
        assert_memory_equal(a.idle_ms, idle_ms, sizeof idle_ms);

        for (size_t place = 0; place < a.largest.count; place++) {
            size_t longer = 0, as_long = 0;
            for (const kiln_wf_gap *gap = a.gaps; gap < a.gaps + a.n_gaps; gap++) {
                longer += gap->end_ms - gap->begin_ms > a.largest.places[place].ms;
                as_long += gap->end_ms - gap->begin_ms >= a.largest.places[place].ms;
            }
            assert_true(longer <= place && place < as_long);
        }
        kiln_wf_analysis_free(&a);
        kiln_wf_log_free(&log);
    }
}

static void a_retry_is_not_stretched_back_to_the_failed_attempt(void **)
{
    char text[] = "TIMELINE,100,GPU_START,a,worker=0,partition=0\n"
                  "TIMELINE,900,GPU_START,a,worker=0,partition=0\n"
                  "TIMELINE,950,GPU_END,a,worker=0,partition=0,gpu_ms=50\n";
    kiln_wf_log log;
    assert_int_equal(read_log(&log, text, strlen(text)), KILN_OK);
    assert_int_equal(log.runs->n_spans, 1);
    assert_int_equal(log.runs->spans->begin_ms, 900);
    assert_int_equal(log.runs->n_unfinished, 1);
    kiln_wf_log_free(&log);
}

static void draw_every_way(FILE *file, const kiln_wf_run *run)
{
    kiln_wf_analysis a;
    kiln_err err;
    assert_int_equal(kiln_wf_analyse(&a, run, &err), KILN_OK);
    assert_true(a.busy_share >= 0 && a.busy_share <= 1);
    kiln_wf_print_report(file, &a);
    kiln_wf_draw_terminal(file, &a, below(2) ? KILN_WF_MIN_COLUMNS : KILN_WF_MAX_COLUMNS, true);
    kiln_wf_draw_svg(file, &a, 1);
    kiln_wf_write_perfetto(file, &a, 1);
    kiln_wf_analysis_free(&a);
}

static void damaged_logs_are_drawn_or_refused(void **)
{
    static const char *const splinters[] = {
        ",",
        "\n",
        "=",
        "\x1b",
        "\xff",
        "999999999999,",
        "99999999999999999999",
        "worker=255,",
        "partition=65534,",
        "\n INFO ",
        "\n INFO cuzk-daemon starting\n",
        "\nTIMELINE,0,GPU_END,,worker=0,gpu_ms=0\n",
        "\nTIMELINE,999999999999,SYNTH_END,x,synth_ms=999999999999\n",
        "\nCUZK_TIMING: worker=9 kernels_ms=0 stalls_ms=0 gap_ms=7\n"};
    FILE *sink = fopen("/dev/null", "w");
    assert_non_null(sink);
    for (int round = 0; round < 300; round++) {
        task tasks[N_TASKS];
        char text[LOG_BYTES];
        size_t size = invent(tasks, text);
        for (int i = 0; i < round % 40; i++) {
            const char *splinter = splinters[below(KILN_COUNT(splinters))];
            for (char *at = text + below((int)size); *splinter;) *at++ = *splinter++;
        }
        kiln_wf_log log;
        kiln_status st = read_log(&log, text, 1 + (size_t)below((int)size));
        assert_true(st == KILN_OK || st == KILN_EINPUT);
        for (size_t i = 0; i < log.n_runs; i++) draw_every_way(sink, &log.runs[i]);
        kiln_wf_log_free(&log);
    }
    fclose(sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_equal_a_count_of_milliseconds),
        cmocka_unit_test(a_retry_is_not_stretched_back_to_the_failed_attempt),
        cmocka_unit_test(damaged_logs_are_drawn_or_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
