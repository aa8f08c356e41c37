#include "rpc/status_json.h"

#include "base/emit.h"
#include "base/log.h"
#include "base/text.h"

#include <math.h>
#include <simdutf_c.h>
#include <string.h>

/* An id that is not UTF-8 is spelt as the log spells it. */
static void emit_id(kiln_emitter *e, const char *key, const char *id)
{
    char escaped[3 * KILN_JOB_ID_BYTES];
    bool valid = simdutf_validate_utf8(id, strlen(id));
    kiln_emit_text(e, key, valid ? id : kiln_log_field(escaped, sizeof escaped, id));
}

static void emit_ms_if_known(kiln_emitter *e, const char *key, double seconds)
{
    if (seconds < 0)
        kiln_emit_null(e, key);
    else
        kiln_emit_integer(e, key, (uint64_t)llround(1000 * seconds));
}

static void emit_capacity(kiln_emitter *e, const kiln_snapshot *s)
{
    kiln_emit_open(e, "memory", '{');
    kiln_emit_integer(e, "total_bytes", s->budget_bytes);
    kiln_emit_integer(e, "used_bytes", s->used_bytes);
    kiln_emit_integer(e, "available_bytes",
                      s->budget_bytes > s->used_bytes ? s->budget_bytes - s->used_bytes : 0);
    kiln_emit_integer(e, "pinned_bytes", s->pinned_bytes);
    kiln_emit_close(e, '}');

    kiln_emit_open(e, "synthesis", '{');
    kiln_emit_integer(e, "max_concurrent", s->max_synthesizing);
    kiln_emit_integer(e, "active", s->n_synthesizing);
    kiln_emit_close(e, '}');

    kiln_emit_open(e, "buffers", '{');
    kiln_emit_integer(e, "synth_in_flight", s->n_synthesizing);
    kiln_emit_integer(e, "provers_in_flight", s->n_synthesized);
    kiln_emit_integer(e, "aux_in_flight", s->n_synthesized + s->n_proving);
    kiln_emit_integer(e, "shells_in_flight", s->n_proving);
    kiln_emit_integer(e, "pending_handles", s->n_verifying);
    kiln_emit_close(e, '}');
}

static void emit_job(kiln_emitter *e, const kiln_job_view *job, double now_s)
{
    kiln_emit_open(e, nullptr, '{');
    emit_id(e, "job_id", job->id);
    kiln_emit_text(e, "proof_kind", kiln_kind_queue_name(job->kind));
    kiln_emit_text(e, "circuit_id", job->circuit ? job->circuit->id : "");
    kiln_emit_text(e, "priority", kiln_priority_name(job->priority));
    kiln_emit_text(e, "state", kiln_job_state_name(job->state));
    kiln_emit_real(e, "started_secs_ago", now_s - job->arrived_at_s);
    kiln_emit_integer(e, "total_partitions", job->n_partitions);
    kiln_emit_integer(e, "partitions_done", job->n_done);
    kiln_emit_open(e, "partitions", '[');
    for (uint32_t i = 0; i < job->n_partitions; i++) {
        kiln_emit_open(e, nullptr, '{');
        kiln_emit_integer(e, "index", i);
        kiln_emit_text(e, "state", kiln_partition_state_name(job->partitions[i].state));
        emit_ms_if_known(e, "synth_ms", job->partitions[i].witness_s);
        emit_ms_if_known(e, "gpu_ms", job->partitions[i].card_s);
        kiln_emit_close(e, '}');
    }
    kiln_emit_close(e, ']');
    kiln_emit_close(e, '}');
}

static void emit_worker(kiln_emitter *e, const kiln_worker_view *w, uint32_t id, double now_s)
{
    bool proving = w->state == KILN_WORKER_PROVING;
    kiln_emit_open(e, nullptr, '{');
    kiln_emit_integer(e, "worker_id", id);
    kiln_emit_integer(e, "gpu_ordinal", w->ordinal > 0 ? (uint64_t)w->ordinal : 0);
    kiln_emit_text(e, "state", proving ? "proving" : "idle");
    if (proving) {
        emit_id(e, "current_job", w->job_id);
        kiln_emit_integer(e, "current_partition", w->partition);
        kiln_emit_real(e, "busy_secs", now_s - w->proving_since_at_s);
    } else {
        kiln_emit_null(e, "current_job");
        kiln_emit_null(e, "current_partition");
        kiln_emit_null(e, "busy_secs");
    }
    emit_id(e, "name", w->name);
    kiln_emit_bool(e, "up", w->state != KILN_WORKER_OUT);
    kiln_emit_integer(e, "restarts", w->restarts);
    emit_id(e, "last_fault", w->fault);
    kiln_emit_integer(e, "vram_total_bytes", w->vram_total_bytes);
    kiln_emit_integer(e, "vram_free_bytes", w->vram_free_bytes);
    kiln_emit_close(e, '}');
}

/* `circuits` picks the compiled circuits, which are what cuzk calls PCE, in place of their keys. */
static void emit_allocations(kiln_emitter *e, const kiln_snapshot *s, bool circuits)
{
    kiln_emit_open(e, circuits ? "pce" : "srs", '[');
    for (const kiln_key_view *key = s->keys; key < s->keys + s->n_keys; key++) {
        kiln_emit_open(e, nullptr, '{');
        kiln_emit_text(e, "circuit_id", key->circuit->id);
        kiln_emit_integer(e, "bytes", circuits ? key->circuit_bytes : key->file_bytes);
        kiln_emit_real(e, "last_used_secs_ago", s->uptime_s - key->last_used_at_s);
        kiln_emit_bool(e, "evictable", key->evictable);
        if (!circuits) {
            kiln_emit_integer(e, "resident_bytes", key->resident_bytes);
            kiln_emit_integer(e, "streamed_bytes", key->streamed_bytes);
            kiln_emit_integer(e, "jobs", key->n_jobs);
        }
        kiln_emit_close(e, '}');
    }
    kiln_emit_close(e, ']');
}

static void emit_counters(kiln_emitter *e, const kiln_snapshot *s)
{
    uint64_t completed = 0, failed = 0, pending = 0, in_progress = 0;
    kiln_emit_open(e, "counters", '{');
    kiln_emit_open(e, "completed_by_kind", '{');
    for (kiln_kind k = KILN_POREP; k < KILN_KIND_SLOTS; k++) {
        kiln_emit_integer(e, kiln_kind_queue_name(k), s->kinds[k].completed);
        completed += s->kinds[k].completed;
        pending += s->kinds[k].pending;
        in_progress += s->kinds[k].in_progress;
    }
    kiln_emit_close(e, '}');
    kiln_emit_open(e, "failed_by_kind", '{');
    for (kiln_kind k = KILN_POREP; k < KILN_KIND_SLOTS; k++) {
        kiln_emit_integer(e, kiln_kind_queue_name(k), s->kinds[k].failed);
        failed += s->kinds[k].failed;
    }
    kiln_emit_close(e, '}');
    kiln_emit_integer(e, "total_completed", completed);
    kiln_emit_integer(e, "total_failed", failed);
    kiln_emit_integer(e, "queue_depth", pending);
    kiln_emit_integer(e, "in_progress", in_progress);
    kiln_emit_close(e, '}');
}

static void emit_span(kiln_emitter *e, const kiln_span *span)
{
    kiln_emit_open(e, nullptr, '{');
    emit_id(e, "job_id", span->job_id);
    kiln_emit_text(e, "proof_kind", kiln_kind_queue_name(span->kind));
    kiln_emit_text(e, "stage", span->on_card ? "gpu" : "synth");
    kiln_emit_integer(e, "worker_id", span->worker);
    kiln_emit_integer(e, "first_partition", span->first_partition);
    kiln_emit_integer(e, "total_partitions", span->n_partitions);
    kiln_emit_real(e, "began_at_secs", span->began_at_s);
    kiln_emit_real(e, "ended_at_secs", span->ended_at_s);
    kiln_emit_close(e, '}');
}

static void print_status(FILE *file, const void *snapshot)
{
    const kiln_snapshot *s = snapshot;
    kiln_emitter *e = &(kiln_emitter){.file = file};
    kiln_emit_open(e, nullptr, '{');
    kiln_emit_real(e, "uptime_secs", s->uptime_s);
    kiln_emit_bool(e, "ready", s->ready);
    kiln_emit_bool(e, "draining", s->draining);
    emit_capacity(e, s);
    emit_counters(e, s);

    kiln_emit_open(e, "pipelines", '[');
    for (uint32_t i = 0; i < s->n_jobs; i++) emit_job(e, &s->jobs[i], s->uptime_s);
    kiln_emit_close(e, ']');

    kiln_emit_open(e, "gpu_workers", '[');
    for (uint32_t i = 0; i < s->n_workers; i++) emit_worker(e, &s->workers[i], i, s->uptime_s);
    kiln_emit_close(e, ']');

    kiln_emit_open(e, "allocations", '{');
    emit_allocations(e, s, false);
    emit_allocations(e, s, true);
    kiln_emit_close(e, '}');

    kiln_emit_open(e, "timeline", '[');
    for (uint32_t i = 0; i < s->n_spans; i++) emit_span(e, &s->spans[i]);
    kiln_emit_close(e, ']');
    kiln_emit_close(e, '}');
    putc('\n', file);
}

char *kiln_status_json(const kiln_snapshot *snapshot)
{
    return kiln_text_of(print_status, snapshot);
}
