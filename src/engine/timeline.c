/* Where a batch's time goes: TIMELINE and CUZK_TIMING lines, spans, and the partitions' states. */
#include "engine/state.h"

#include "base/log.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static long long ms(double seconds)
{
    return llround(seconds * 1000);
}

static kiln_partition_view *view_of(const kiln_sent_batch *batch, uint32_t partition)
{
    return &batch->job->partitions[batch->range.first + partition].view;
}

static bool is_post(const kiln_job *job)
{
    return job->kind == KILN_WINDOW_POST || job->kind == KILN_WINNING_POST;
}

[[gnu::format(printf, 4, 5)]]
static void emit(const kiln_job *job, double at_s, const char *event, const char *format, ...)
{
    char id[3 * KILN_JOB_ID_BYTES], detail[96];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    kiln_log_line("TIMELINE,%lld,%s,%s,%s", ms(at_s - job->engine->started_s), event,
                  kiln_log_field(id, sizeof id, job->id), detail);
}

static void add_span(const kiln_seat *seat, const kiln_job *job, bool on_card, kiln_range range,
                     double began_s, double ended_s)
{
    kiln_engine *e = job->engine;
    kiln_span *span = &e->spans[e->n_spans++ % KILN_N_SPANS];
    *span = (kiln_span){.kind = job->kind,
                        .on_card = on_card,
                        .worker = seat->index,
                        .first_partition = range.first,
                        .n_partitions = range.n,
                        .began_at_s = began_s - e->started_s,
                        .ended_at_s = ended_s - e->started_s};
    memcpy(span->job_id, job->id, strnlen(job->id, sizeof span->job_id - 1));
}

void kiln_timeline_witness_begun(kiln_sent_batch *batch, double at_s)
{
    const kiln_job *job = batch->job;
    batch->state = KILN_BATCH_SYNTHESIZING;
    batch->witness_began_s = at_s;
    for (uint32_t i = 0; i < batch->range.n; i++) {
        view_of(batch, i)->state = KILN_PARTITION_SYNTHESIZING;
        if (is_post(job))
            emit(job, at_s, "SYNTH_START", "kind=%s", kiln_kind_queue_name(job->kind));
        else
            emit(job, at_s, "SYNTH_START", "partition=%u", batch->range.first + i);
    }
}

void kiln_timeline_witness_ended(const kiln_seat *seat, kiln_sent_batch *batch, double at_s)
{
    kiln_job *job = batch->job;
    double seconds = at_s - batch->witness_began_s;
    batch->state = KILN_BATCH_READY;
    if (!kiln_job_has_ended(job)) job->timings.witness_s += seconds;
    add_span(seat, job, false, batch->range, batch->witness_began_s, at_s);
    for (uint32_t i = 0; i < batch->range.n; i++) {
        uint32_t partition = batch->range.first + i;
        *view_of(batch, i) = (kiln_partition_view){KILN_PARTITION_SYNTH_DONE, seconds, -1};
        if (is_post(job)) {
            emit(job, at_s, "SYNTH_END", "synth_ms=%lld", ms(seconds));
            emit(job, at_s, "GPU_QUEUE", "monolithic");
        } else {
            emit(job, at_s, "SYNTH_END", "partition=%u,synth_ms=%lld", partition, ms(seconds));
            emit(job, at_s, "GPU_QUEUE", "partition=%u", partition);
        }
    }
}

/* An event of the partition that the card is at. */
static void emit_on_card(const kiln_seat *seat, double at_s, const char *event, const char *more)
{
    const kiln_sent_batch *batch = seat->on_card;
    if (batch->job->kind == KILN_WINNING_POST)
        emit(batch->job, at_s, event, "worker=%u%s", seat->index, more);
    else
        emit(batch->job, at_s, event, "worker=%u,partition=%u%s", seat->index,
             batch->range.first + seat->partition, more);
}

static void begin_interval(kiln_seat *seat, kiln_sent_batch *batch, uint32_t partition, double at_s)
{
    seat->on_card = batch;
    seat->partition = partition;
    seat->partition_began_s = at_s;
    if (batch->n_picked_up == 0) batch->card_began_s = at_s;
    if (partition == batch->n_picked_up) {
        batch->n_picked_up++;
        view_of(batch, partition)->state = KILN_PARTITION_GPU;
        emit_on_card(seat, at_s, "GPU_PICKUP", "");
    }
    emit_on_card(seat, at_s, "GPU_START", "");
}

static void end_interval(kiln_seat *seat, double at_s)
{
    const kiln_sent_batch *batch = seat->on_card;
    if (!batch) return;
    double seconds = at_s - seat->partition_began_s;
    kiln_partition_view *view = view_of(batch, seat->partition);
    view->card_s = fmax(view->card_s, 0) + seconds;
    if (!kiln_job_has_ended(batch->job)) batch->job->timings.card_s += seconds;
    seat->busy_s += seconds;
    char more[32];
    snprintf(more, sizeof more, ",gpu_ms=%lld", ms(seconds));
    emit_on_card(seat, at_s, "GPU_END", more);
    add_span(seat, batch->job, true, (kiln_range){batch->range.first + seat->partition, 1},
             seat->partition_began_s, at_s);
    seat->on_card = nullptr;
}

/* A worker's intervals never overlap. A partition that is interrupted has several, and one that the
 * back end passes without a report has an empty one. */
void kiln_timeline_turn(kiln_seat *seat, kiln_sent_batch *batch, uint32_t partition, double at_s)
{
    end_interval(seat, at_s);
    if (!batch) return;
    while (batch->n_picked_up < partition) {
        begin_interval(seat, batch, batch->n_picked_up, at_s);
        end_interval(seat, at_s);
    }
    for (uint32_t i = 0; i < partition; i++) view_of(batch, i)->state = KILN_PARTITION_DONE;
    batch->state = partition < batch->range.n ? KILN_BATCH_ON_CARD : KILN_BATCH_SUMMED;
    if (batch->state == KILN_BATCH_ON_CARD) begin_interval(seat, batch, partition, at_s);
}

void kiln_timeline_stage_times(kiln_seat *seat, const kiln_sent_batch *batch,
                               const kiln_stage_times *times)
{
    double quotients_s = times->rows_s + times->ntt_s + times->h_msm_s;
    double kernels_s = times->witness_s + times->bit_sums_s + times->tail_msm_s + quotients_s;
    uint32_t worker = seat->index;
    seat->kernels_s += kernels_s;
    kiln_log_line("CUZK_TIMING: gpu_tid=%u ntt_msm_h_ms=%lld", worker, ms(quotients_s));
    kiln_log_line("CUZK_TIMING: gpu_tid=%u batch_add_ms=%lld", worker, ms(times->bit_sums_s));
    kiln_log_line("CUZK_TIMING: gpu_tid=%u tail_msm_ms=%lld gpu_total_ms=%lld", worker,
                  ms(times->tail_msm_s), ms(kernels_s + times->stalls_s));
    kiln_log_line("CUZK_TIMING: gpu_tid=%u num_circuits=%u upload_ms=%lld witness_ms=%lld "
                  "rows_ms=%lld ntt_ms=%lld h_msm_ms=%lld kernels_ms=%lld stalls_ms=%lld "
                  "gap_ms=%lld",
                  worker, batch->range.n, ms(times->upload_s), ms(times->witness_s),
                  ms(times->rows_s), ms(times->ntt_s), ms(times->h_msm_s), ms(kernels_s),
                  ms(times->stalls_s), ms(times->gap_s));
}
