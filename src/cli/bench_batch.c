/* kiln bench batch: a daemon's throughput over a number of proofs. */
#include "cli/load.h"

#include <inttypes.h>
#include <math.h>

static const kiln_option options[] = {
    {KILN_OPTION("count", "N", kiln_parse_count, kiln_load, count, "how many proofs (default 3)"),
     .letter = 'c'},
    {KILN_OPTION("concurrency", "N", kiln_parse_count, kiln_load, concurrency,
                 "how many at once (default 1)"),
     .letter = 'j'},
    {},
};

typedef struct {
    double sum_s, min_s, max_s;
} spread;

typedef struct {
    uint32_t count, n_completed;
    spread wall, prove;
} tally;

static void add(spread *s, double seconds)
{
    *s = (spread){s->sum_s + seconds, fmin(s->min_s, seconds), fmax(s->max_s, seconds)};
}

static void print_answer(void *context, const kiln_load_slot *slot)
{
    tally *t = context;
    kiln_proof_outcome outcome = kiln_proof_outcome_of(&slot->call);
    printf("  [%u/%u] %s — %.1fs (prove=%" PRIu64 " ms, queue=%" PRIu64 " ms)\n", slot->index + 1,
           t->count, outcome.status, outcome.wall_s, outcome.result->gpu_compute_ms,
           outcome.result->queue_wait_ms);
    fflush(stdout);
    if (!outcome.completed) {
        kiln_cli_note("proof %u: %s", slot->index + 1, outcome.error.message);
        return;
    }
    t->n_completed++;
    add(&t->wall, outcome.wall_s);
    add(&t->prove, (double)outcome.result->gpu_compute_ms / 1e3);
}

static void print_spread(const char *heading, const spread *s, uint32_t n)
{
    printf("%-14s avg=%.1fs min=%.1fs max=%.1fs\n", heading, s->sum_s / n, s->min_s, s->max_s);
}

static void print_summary(const tally *t, double elapsed_s)
{
    printf("\n=== Batch Summary ===\ntotal time:    %.1fs\ncompleted:     %u\nfailed:        %u\n",
           elapsed_s, t->n_completed, t->count - t->n_completed);
    if (!t->n_completed) return;
    print_spread("wall time:", &t->wall, t->n_completed);
    print_spread("prove time:", &t->prove, t->n_completed);
    printf("throughput:    %.3f proofs/min (%.1fs/proof)\n", t->n_completed / elapsed_s * 60,
           elapsed_s / t->n_completed);
}

int kiln_cmd_bench_batch(int argc, char **argv)
{
    kiln_request_args request = KILN_REQUEST_ARGS_DEFAULT;
    kiln_run_args run = {};
    tally t = {.wall.min_s = INFINITY, .prove.min_s = INFINITY};
    kiln_load load = {.concurrency = 1, .count = 3, .on_answer = print_answer, .context = &t};
    const kiln_usage usage = {
        "bench batch",
        "REQUEST [-a ADDR] [-c N] [-j N]",
        "Has a daemon make a number of proofs, and prints their times and the throughput.\n"
        "--c1 or --vanilla may be repeated, and the files are then used in turn.",
        {{kiln_remote_arg_options, &run.remote},
         {options, &load},
         {kiln_request_arg_options, &request}},
    };
    kiln_cli_parse(&usage, argc, argv);
    const kiln_payload_files *files = kiln_request_args_files(&request, usage.command, true);
    t.count = load.count;

    kiln_err err;
    kiln_status st = kiln_load_prepare_proofs(&load, &request, files,
                                              CUZK__V1__PRIORITY__PRIORITY_UNSPECIFIED, &err);
    if (st == KILN_OK) {
        printf("=== Batch Benchmark ===\nproof type:  %s\ncount:       %u\nconcurrency: %u\n\n",
               kiln_kind_id(request.kind), load.count, load.concurrency);
        fflush(stdout);
        double elapsed_s;
        st = kiln_loads_run(&load, 1, &run, &elapsed_s, &err);
        if (load.n_started) print_summary(&t, elapsed_s);
    }
    if (st == KILN_OK && t.n_completed < t.count)
        st = kiln_fail(&err, KILN_EPROOF, "%u of %u proofs failed", t.count - t.n_completed,
                       t.count);
    kiln_load_release(&load);
    return kiln_cli_finish(st, &err);
}
