/* Each card of each run is a "process", and so are a run's witnesses. Slices of one "thread" may
 * not overlap, so spans are dealt out to as many as it takes. Thread 0 holds the idle gaps. */
#include "waterfall/draw.h"

#include "base/emit.h"

#define MAX_LANES 256

typedef struct {
    kiln_emitter e;
    const kiln_wf_run *run;
    uint64_t process;
} trace;

static void begin_event(trace *t, const char *phase, const char *name, size_t lane)
{
    kiln_emit_open(&t->e, nullptr, '{');
    kiln_emit_text(&t->e, "ph", phase);
    kiln_emit_text(&t->e, "name", name);
    kiln_emit_integer(&t->e, "pid", t->process);
    kiln_emit_integer(&t->e, "tid", t->process * (MAX_LANES + 1) + lane);
}

static void emit_name(trace *t, const char *what, size_t lane, const char *name)
{
    begin_event(t, "M", what, lane);
    kiln_emit_open(&t->e, "args", '{');
    kiln_emit_text(&t->e, "name", name);
    kiln_emit_close(&t->e, '}');
    kiln_emit_close(&t->e, '}');
}

/* A gap's span is the one that ends it. */
static void emit_slice(trace *t, const char *name, size_t lane, int64_t begin_ms, int64_t end_ms,
                       const kiln_wf_span *span)
{
    begin_event(t, "X", name, lane);
    kiln_emit_integer(&t->e, "ts", 1000 * (uint64_t)begin_ms);
    kiln_emit_integer(&t->e, "dur", 1000 * (uint64_t)(end_ms - begin_ms));
    kiln_emit_open(&t->e, "args", '{');
    if (lane == 0) kiln_emit_text(&t->e, "next_job", t->run->jobs[span->job]);
    if (span->partition >= 0) kiln_emit_integer(&t->e, "partition", (uint64_t)span->partition);
    if (span->on_card) kiln_emit_integer(&t->e, "worker", span->worker);
    kiln_emit_close(&t->e, '}');
    kiln_emit_close(&t->e, '}');
}

static void emit_process(trace *t, const char *name, const kiln_wf_span *spans, size_t n)
{
    t->process++;
    emit_name(t, "process_name", 0, name);
    int64_t ends_ms[MAX_LANES];
    size_t n_lanes = 0;
    for (const kiln_wf_span *s = spans; s < spans + n; s++) {
        size_t i = 0;
        while (i < n_lanes && i < MAX_LANES - 1 && ends_ms[i] > s->begin_ms) i++;
        if (i == n_lanes)
            emit_name(t, "thread_name", ++n_lanes, s->on_card ? "proving" : "witness");
        ends_ms[i] = s->end_ms;
        emit_slice(t, t->run->jobs[s->job], i + 1, s->begin_ms, s->end_ms, s);
    }
}

static void emit_run(trace *t, const kiln_wf_analysis *a)
{
    char name[64];
    t->run = a->run;
    snprintf(name, sizeof name, "run %zu: witnesses", a->run->number);
    emit_process(t, name, a->run->spans, a->run->n_witnesses);
    for (const kiln_wf_card *card = a->cards; card < a->cards + a->n_cards; card++) {
        snprintf(name, sizeof name, "run %zu: card %u", a->run->number, card->number);
        emit_process(t, name, card->spans, card->n_spans);
        emit_name(t, "thread_name", 0, "idle");
        for (const kiln_wf_gap *gap = card->gaps; gap < card->gaps + card->n_gaps; gap++)
            emit_slice(t, kiln_wf_cause_name(gap->cause), 0, gap->begin_ms, gap->end_ms, gap->next);
    }
}

void kiln_wf_write_perfetto(FILE *file, const kiln_wf_analysis *analyses, size_t n)
{
    trace t = {.e = {.file = file}};
    kiln_emit_open(&t.e, nullptr, '{');
    kiln_emit_open(&t.e, "traceEvents", '[');
    for (size_t i = 0; i < n; i++) emit_run(&t, &analyses[i]);
    kiln_emit_close(&t.e, ']');
    kiln_emit_close(&t.e, '}');
    putc('\n', file);
}
