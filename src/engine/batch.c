/* Batches that are with workers, and the assembler that makes a job's result from them. */
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

bool kiln_batch_send(kiln_seat *seat, kiln_job *job, kiln_range range)
{
    kiln_engine *e = seat->engine;
    kiln_sent_batch *batch = malloc(sizeof *batch);
    if (!batch) {
        kiln_job_end(job, KILN_ENOMEM, "no memory for a batch");
        return false;
    }
    *batch = (kiln_sent_batch){.id = ++e->last_id,
                               .job = job,
                               .range = range,
                               .charged_bytes = job->key->costs.witness_bytes[range.n]};
    TAILQ_INSERT_TAIL(&seat->batches, batch, link);
    e->witness_bytes += batch->charged_bytes;
    seat->had_work = true;

    job->state = KILN_JOB_RUNNING;
    job->timings.key_load_s = fmax(0, job->key->loaded_s - job->decoded_s);
    job->n_holds++;
    job->n_untaken -= range.n;
    for (uint32_t i = 0; i < range.n; i++) job->partitions[range.first + i].taken = true;
    const kiln_order order = {.type = KILN_ORDER_PROVE,
                              .id = batch->id,
                              .rank = job->rank,
                              .key_id = job->key->copies[seat->index].id,
                              .statement = *job->statement,
                              .range = range};
    kiln_seat_order(seat, &order, job->file);
    return true;
}

void kiln_batches_order(const kiln_job *job, kiln_order_type type)
{
    kiln_engine *e = job->engine;
    const kiln_sent_batch *batch;
    for (kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++)
        TAILQ_FOREACH (batch, &seat->batches, link)
            if (batch->job == job)
                kiln_seat_order(seat, &(kiln_order){type, batch->id, .rank = job->rank}, -1);
}

/* Any of those who proved it may be at fault. */
static void judge(kiln_job *job, kiln_status status, kiln_err *err)
{
    kiln_engine *e = job->engine;
    if (status != KILN_OK) kiln_err_set(err, "the finished proof is not valid: %s", err->message);
    for (kiln_seat *seat = e->seats; seat < e->seats + e->n_seats; seat++) {
        if (!(job->provers & kiln_seat_bit(seat))) continue;
        if (status == KILN_OK) seat->n_strikes = 0;
        if (status == KILN_EPROOF) kiln_fault_blame(seat, job, status, err->message);
    }
    if (status != KILN_EPROOF) {
        kiln_job_end(job, status, err->message);
        return;
    }
    job->provers = job->n_proved = 0;
    kiln_fault_retry(job, (kiln_range){0, job->n_partitions}, true, status, err->message);
}

/* No worker is trusted: the proof must hold for the statement as the daemon decoded it. */
static void run_verifying(void *subject)
{
    kiln_job *job = subject;
    kiln_engine *e = job->engine;
    if (!kiln_job_has_ended(job)) {
        kiln_bytes proof = {job->proof, (size_t)job->n_partitions * KILN_PROOF_BYTES};
        kiln_err err = {""};
        pthread_mutex_unlock(&e->lock);
        kiln_status st = e->options.proving->verify(job->statement, job->key->vk, proof, &err);
        if (st == KILN_OK) close(job->file); /* which takes too long for the lock, if it is large */
        pthread_mutex_lock(&e->lock);
        if (st == KILN_OK) job->file = -1;
        judge(job, st, &err);
    }
    kiln_job_release(job);
    kiln_engine_advance(e);
}

static void assemble(const kiln_seat *seat, const kiln_sent_batch *batch, const uint8_t *proofs)
{
    kiln_job *job = batch->job;
    memcpy(job->proof + (size_t)batch->range.first * KILN_PROOF_BYTES, proofs,
           (size_t)batch->range.n * KILN_PROOF_BYTES);
    job->provers |= kiln_seat_bit(seat);
    job->n_proved += batch->range.n;
    if (job->n_proved == job->n_partitions)
        kiln_job_post(job, &job->engine->verifying, run_verifying);
}

static void discard(kiln_seat *seat, kiln_sent_batch *batch)
{
    TAILQ_REMOVE(&seat->batches, batch, link);
    seat->engine->witness_bytes -= batch->charged_bytes;
    kiln_job_release(batch->job);
    free(batch);
}

static void on_done(kiln_seat *seat, kiln_sent_batch *batch, const kiln_report *report)
{
    if (batch->state == KILN_BATCH_SUMMED) kiln_timeline_stage_times(seat, batch, &report->times);
    kiln_status status = report->status;
    const char *why = report->err.message;
    if (status == KILN_OK)
        assemble(seat, batch, report->proofs);
    else if (status == KILN_EINPUT || status == KILN_ECANCELED)
        kiln_job_end(batch->job, status, why);
    else
        kiln_fault_retry(batch->job, batch->range, kiln_fault_blame(seat, batch->job, status, why),
                         status, why);
    discard(seat, batch);
}

void kiln_batch_on_report(kiln_seat *seat, const kiln_report *report)
{
    kiln_sent_batch *batch;
    TAILQ_FOREACH (batch, &seat->batches, link)
        if (batch->id == report->id) break;
    if (report->type == KILN_REPORT_CARD)
        kiln_timeline_turn(seat, batch, report->partition, report->at_s);
    if (!batch) return;
    if (report->type == KILN_REPORT_WITNESS_BEGUN) kiln_timeline_witness_begun(batch, report->at_s);
    if (report->type == KILN_REPORT_WITNESS_ENDED)
        kiln_timeline_witness_ended(seat, batch, report->at_s);
    if (report->type == KILN_REPORT_DONE) on_done(seat, batch, report);
}

/* Batches that only waited for a card are not held to blame for what happened on it. */
void kiln_batches_recall(kiln_seat *seat)
{
    uint64_t culprit = seat->culprit == 0 && seat->on_card ? seat->on_card->id : seat->culprit;
    kiln_timeline_turn(seat, nullptr, 0, kiln_engine_now(seat->engine));
    for (kiln_sent_batch *batch = TAILQ_FIRST(&seat->batches), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        bool is_suspect = culprit == 0 || batch->id == culprit;
        if (is_suspect) kiln_fault_shun(batch->job, seat);
        kiln_fault_retry(batch->job, batch->range, is_suspect, KILN_EDEVICE, seat->fault);
        discard(seat, batch);
    }
}
