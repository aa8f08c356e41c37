/* kiln bench stress: several loads at once over one connection, and each one's latency. */
#include "cli/load.h"

#include "base/util.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define COMMAND "bench stress"
#define SEPARATOR "--and"
#define MAX_LOADS 8

typedef struct {
    kiln_run_args run;
    uint32_t status_pause_ms;
} run_options;

typedef struct {
    kiln_request_args request;
    uint32_t count, concurrency, delay_ms, pause_ms;
    Cuzk__V1__Priority priority;
} load_options;

static const char *parse_priority(void *field, const char *text)
{
    const ProtobufCEnumDescriptor *priorities = &cuzk__v1__priority__descriptor;
    for (unsigned i = 0; i < priorities->n_values; i++) {
        if (strcasecmp(text, priorities->values[i].name) != 0) continue;
        *(Cuzk__V1__Priority *)field = (Cuzk__V1__Priority)priorities->values[i].value;
        return nullptr;
    }
    return "low, normal, high or critical";
}

static const kiln_option run_option_table[] = {
    {KILN_OPTION("duration", "S", kiln_parse_count, run_options, run.duration_s,
                 "end the run after this many seconds")},
    {KILN_OPTION("drain", nullptr, kiln_parse_flag, run_options, run.drain,
                 "at the end, wait for the calls that are still open")},
    {KILN_OPTION("status-ms", "MS", kiln_parse_count, run_options, status_pause_ms,
                 "also call GetStatus throughout, with this pause between calls")},
    {},
};

static const kiln_option load_option_table[] = {
    {KILN_OPTION("count", "N", kiln_parse_count, load_options, count,
                 "how many calls the load makes (default: as many as fit in the run)"),
     .letter = 'c'},
    {KILN_OPTION("concurrency", "N", kiln_parse_count, load_options, concurrency,
                 "how many it keeps open (default 1)"),
     .letter = 'j'},
    {KILN_OPTION("delay-ms", "MS", kiln_parse_u32, load_options, delay_ms,
                 "how long after the run's start it begins")},
    {KILN_OPTION("pause-ms", "MS", kiln_parse_u32, load_options, pause_ms,
                 "how long it waits after an answer before the next call")},
    {KILN_OPTION("priority", "NAME", parse_priority, load_options, priority,
                 "low, normal, high or critical (default: by the kind)")},
    {},
};

/* What became of one load's calls. */
typedef struct {
    const char *name;
    bool proves, counted;
    double *latencies_s; /* of those that completed */
    size_t n_completed, n_failed, n_refused;
} tally;

static void count_answer(void *context, const kiln_load_slot *slot)
{
    tally *t = context;
    const kiln_client_call *call = &slot->call;
    kiln_proof_outcome outcome = {.completed = call->code == KILN_GRPC_OK, .error = call->message};
    if (t->proves) outcome = kiln_proof_outcome_of(call);
    if (t->proves && !t->counted && call->code == KILN_GRPC_RESOURCE_EXHAUSTED) {
        t->n_refused++;
        return;
    }
    double *latencies_s = nullptr;
    if (outcome.completed) {
        latencies_s = reallocarray(t->latencies_s, t->n_completed + 1, sizeof *latencies_s);
        if (!latencies_s) kiln_err_set(&outcome.error, "no memory for its latency");
    }
    if (latencies_s) {
        latencies_s[t->n_completed++] = call->ended_at_s - call->started_at_s;
        t->latencies_s = latencies_s;
    } else if (t->n_failed++ == 0) {
        kiln_cli_note("first %s failure: %s", t->name, outcome.error.message);
    }
}

/* A percentile is the least latency that at least that share of the calls did not exceed. */
static void print_row(tally *t, const kiln_load *load)
{
    static const unsigned percentiles[] = {50, 90, 99, 100};
    printf("%-8s %9zu %6zu %7zu %5u", t->name, t->n_completed, t->n_failed, t->n_refused,
           load->n_started - load->n_answered);
    kiln_cli_sort_times(t->latencies_s, t->n_completed);
    for (size_t i = 0; i < KILN_COUNT(percentiles); i++) {
        size_t rank = kiln_div_up(t->n_completed * percentiles[i], 100);
        if (rank)
            printf(" %9.1f", t->latencies_s[rank - 1] * 1e3);
        else
            printf(" %9s", "-");
    }
    putchar('\n');
}

typedef struct {
    run_options options;
    load_options load_options[MAX_LOADS];
    size_t n_proving, n_loads; /* the load that asks for the status comes last */
    kiln_load loads[MAX_LOADS + 1];
    tally tallies[MAX_LOADS + 1];
} stress;

static void parse_load(stress *s, int argc, char **argv)
{
    if (s->n_proving == MAX_LOADS)
        kiln_cli_usage_error(COMMAND, "there may be at most %d loads", MAX_LOADS);
    load_options *o = &s->load_options[s->n_proving++];
    *o = (load_options){.request = KILN_REQUEST_ARGS_DEFAULT, .concurrency = 1};
    const kiln_usage usage = {
        COMMAND,
        "LOAD [" SEPARATOR " LOAD]... [-a ADDR] [OPTIONS]",
        "Runs loads side by side over one connection, and prints each one's latency.\n"
        "A LOAD is a request's flags, with any of -c, -j, --delay-ms, --pause-ms and\n"
        "--priority. The run ends when every load that has a count is done, after\n"
        "--duration, or on Ctrl-C. A load with no count may be refused for lack of\n"
        "room; any other call that does not complete fails the run.",
        {{kiln_remote_arg_options, &s->options.run.remote},
         {run_option_table, &s->options},
         {load_option_table, o},
         {kiln_request_arg_options, &o->request}},
    };
    optind = 0; /* has getopt_long() start afresh */
    kiln_cli_parse(&usage, argc, argv);
    kiln_request_args_files(&o->request, COMMAND, true);
}

/* Each separator stands where the command's name does for the first load. */
static void parse(stress *s, int argc, char **argv)
{
    for (int begin = 0, end = 1; begin < argc; begin = end++) {
        while (end < argc && strcmp(argv[end], SEPARATOR) != 0) end++;
        parse_load(s, end - begin, argv + begin);
    }
}

static kiln_load *add_load(stress *s, const char *name, kiln_load load)
{
    size_t i = s->n_loads++;
    s->tallies[i] = (tally){.name = name, .proves = i < s->n_proving, .counted = load.count > 0};
    load.on_answer = count_answer;
    load.context = &s->tallies[i];
    s->loads[i] = load;
    return &s->loads[i];
}

static kiln_status prepare(stress *s, kiln_err *err)
{
    for (const load_options *o = s->load_options; o < s->load_options + s->n_proving; o++) {
        kiln_load *load = add_load(s, kiln_kind_id(o->request.kind),
                                   (kiln_load){.concurrency = o->concurrency,
                                               .count = o->count,
                                               .delay_ms = o->delay_ms,
                                               .pause_ms = o->pause_ms});
        const kiln_payload_files *files = kiln_request_args_files(&o->request, COMMAND, true);
        KILN_TRY(kiln_load_prepare_proofs(load, &o->request, files, o->priority, err));
    }
    if (!s->options.status_pause_ms) return KILN_OK;
    const kiln_load status = {.concurrency = 1, .pause_ms = s->options.status_pause_ms};
    return kiln_load_prepare_status(add_load(s, "status", status), err);
}

static kiln_status run(stress *s, kiln_err *err)
{
    double elapsed_s;
    kiln_status st = kiln_loads_run(s->loads, s->n_loads, &s->options.run, &elapsed_s, err);
    if (st != KILN_OK && elapsed_s == 0) return st;
    printf("=== Stress Summary ===\ntotal time: %.1fs\n\n"
           "load     completed failed refused  open    p50 ms    p90 ms    p99 ms    max ms\n",
           elapsed_s);
    size_t n_failed = 0;
    for (size_t i = 0; i < s->n_loads; i++) {
        print_row(&s->tallies[i], &s->loads[i]);
        n_failed += s->tallies[i].n_failed;
    }
    fflush(stdout);
    if (st != KILN_OK || !n_failed) return st;
    return kiln_fail(err, KILN_EPROOF, "%zu of the calls failed", n_failed);
}

int kiln_cmd_bench_stress(int argc, char **argv)
{
    stress s = {};
    parse(&s, argc, argv);
    kiln_err err;
    kiln_status st = prepare(&s, &err);
    if (st == KILN_OK) {
        kiln_cli_hold_signals();
        st = run(&s, &err);
        kiln_cli_release_signals();
    }
    for (size_t i = 0; i < s.n_loads; i++) {
        kiln_load_release(&s.loads[i]);
        free(s.tallies[i].latencies_s);
    }
    return kiln_cli_finish(st, &err);
}
