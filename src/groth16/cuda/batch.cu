/* One batch from its witness to its sums. All of its work goes into one queue, so a partition's
 * rows follow the last kernel of the one before, and the host reads results only at the end. */
#include "groth16/cuda/batch.cuh"

#include "groth16/cuda/host_group.cuh"

extern "C" {
#include "base/parallel.h"
}

#include <assert.h>

kiln_status batch_step(Batch *batch, double *seconds)
{
    KILN_TRY(device_end_step(&batch->card->dev, seconds, batch->idle_s, batch->err));
    batch->idle_s = &batch->times->stalls_s;
    return pause_for(batch->pause, batch->err);
}

/* Urgent work waits for two steps, so a long one should lie between short ones. */
kiln_status batch_add(Batch *batch, double *seconds, const Buckets &buckets, const SortedList &list,
                      const void *bases)
{
    KILN_TRY(batch_step(batch, seconds));
    buckets_add(&batch->card->dev, buckets, list, bases);
    return batch_step(batch, seconds);
}

static void occupy(Batch *batch, bool occupied)
{
    if (!batch->key->is_small) batch->card->occupied = occupied;
}

/* A point where the workspace holds nothing of this batch. Other work may use it, and move it. */
static kiln_status rest(Batch *batch)
{
    Device *dev = &batch->card->dev;
    CardKey *key = batch->key;
    occupy(batch, false);
    KILN_TRY(pause_for(batch->pause, batch->err));
    occupy(batch, true);
    const Block &workspace = key->is_small ? key->workspace : dev->workspace;
    batch->plan = plan_workspace(dev, key, workspace.memory, batch->work->n_partitions);
    if (workspace.bytes < batch->plan.bytes)
        return kiln_fail(batch->err, KILN_EDEVICE, "card %d lost its workspace", dev->ordinal);
    return KILN_OK;
}

kiln_status batch_points(Batch *batch, const void **out, kiln_query query, uint32_t first,
                         uint32_t n)
{
    const KeySource &source = batch->key->source;
    const Slab &slab = source_slab(source, query, first);
    batch->pause.done += n;
    if (slab.resident.memory) {
        *out = kiln_affine_at(kiln_query_group(query), slab.resident.memory, first - slab.first);
        return KILN_OK;
    }
    uint8_t *buffer = batch->plan.chunks[batch->next_chunk++ % 2];
    *out = buffer;
    return source_fetch(&batch->card->dev, &batch->card->up, source, buffer, query, first, n,
                        batch->pause, batch->err);
}

/* Leaves the scalars for the H array in plan.x. With an official key those are the quotient's
 * coefficients, from six transforms in two buffers: c's rows are evaluated when b's are no longer
 * needed, and never visit the coset. */
static kiln_status find_scalars(Batch *batch, uint32_t partition)
{
    Device *dev = &batch->card->dev;
    const Roots &roots = batch->card->roots;
    const kiln_params *params = batch->key->base.params;
    Fr *x = batch->plan.x, *y = batch->plan.y;
    const unsigned lg_n = params->layout.lg_domain;
    double *ntt_s = &batch->times->ntt_s;

    KILN_TRY(batch_rows(batch, ROWS_A_AND_B, partition));
    for (unsigned i = 0; i < 2 * NTT_ROUND_TRIP_PARTS; i++) {
        ntt_round_trip(dev, roots, i < NTT_ROUND_TRIP_PARTS ? x : y, lg_n,
                       params->prepared ? NTT_DERIVATIVE : NTT_COSET, i % NTT_ROUND_TRIP_PARTS);
        KILN_TRY(batch_step(batch, ntt_s));
    }
    if (params->prepared) return batch_rows(batch, ROWS_SCALARS, partition);

    ntt_inverse(dev, roots, x, y, lg_n);
    KILN_TRY(batch_step(batch, ntt_s));
    KILN_TRY(batch_rows(batch, ROWS_C, partition));
    ntt_inverse(dev, roots, y, nullptr, lg_n);
    KILN_TRY(batch_step(batch, ntt_s));
    ntt_quotient(dev, roots, x, y, lg_n);
    return batch_step(batch, ntt_s);
}

/* Partition p's reduced buckets among those of `query`. */
template <typename Point>
static Point *reduced_msm(const Batch *batch, kiln_query query, const Windows &windows, size_t p)
{
    return reinterpret_cast<Point *>(batch->key->results->query[query].msms) +
           p * windows.n_reduced();
}

/* Many of a prepared key's scalars are zero. Each chunk's are counted two steps before it is
 * listed, so the card never waits for the host to learn a list's length. */
static kiln_status sum_quotient(Batch *batch, uint32_t partition)
{
    Device *dev = &batch->card->dev;
    const Plan &plan = batch->plan;
    const kiln_params *params = batch->key->base.params;
    const uint32_t n_points = params->layout.query[KILN_QUERY_H].n_points;
    uint32_t *n_nonzero = &batch->key->results->n_nonzero;
    auto length = [&](uint32_t first) { return min(batch->key->chunk, n_points - first); };
    auto count = [&](uint32_t first) {
        if (params->prepared && first < n_points)
            msm_count(dev, n_nonzero, plan.entries, plan.x + first, length(first));
    };
    count(0);
    KILN_TRY(batch_step(batch, &batch->times->h_msm_s));
    buckets_clear(dev, plan.buckets);
    KILN_TRY(batch_step(batch, &batch->times->h_msm_s));
    /* The last rows have been evaluated, so the next batch's witness may arrive. */
    if (partition + 1 == batch->work->n_partitions) batch->key->witness_in_use = false;
    for (uint32_t first = 0; first < n_points; first += length(first)) {
        const uint32_t n = length(first);
        const void *bases;
        KILN_TRY(batch_points(batch, &bases, KILN_QUERY_H, first, n));
        SortedList list = msm_list(dev, plan.buckets, plan.windows, plan.entries, plan.x + first, n,
                                   params->prepared ? *n_nonzero : n);
        count(first + n);
        KILN_TRY(batch_add(batch, &batch->times->h_msm_s, plan.buckets, list, bases));
    }
    buckets_reduce(dev, reduced_msm<blst_p1>(batch, KILN_QUERY_H, plan.windows, partition),
                   plan.buckets);
    return batch_step(batch, &batch->times->h_msm_s);
}

static kiln_status queue_work(Batch *batch)
{
    const kiln_circuit *c = batch->key->circuit.host;
    const uint64_t n = batch->work->n_partitions;
    batch->pause.stage = "variables";
    batch->pause.total = (uint64_t)c->n_aux + c->a_aux.count + c->b_aux.count;
    KILN_TRY(batch_start_witness(batch));
    for (const VariablePass &pass : batch->plan.passes) {
        KILN_TRY(rest(batch));
        KILN_TRY(batch_sum_variables(batch, pass));
    }
    batch->pause = {batch->pause.progress, "quotients", 0,
                    n * batch->key->base.params->layout.query[KILN_QUERY_H].n_points};
    for (uint32_t p = 0; p < n; p++) {
        KILN_TRY(rest(batch));
        KILN_TRY(find_scalars(batch, p));
        KILN_TRY(sum_quotient(batch, p));
    }
    return KILN_OK;
}

template <typename F>
static auto finish_pass(const Batch *batch, const VariablePass &pass, size_t partition)
{
    using Point = typename HostGroup<F>::Point;
    auto *bits = reinterpret_cast<const Point *>(batch->key->results->query[pass.query].bits);
    Point sum;
    msm_finish(&sum, HostGroup<F>::id, pass.windows,
               reduced_msm<Point>(batch, pass.query, pass.windows, partition));
    HostGroup<F>::add(&sum, &sum, &bits[partition]);
    return sum;
}

struct Finishing {
    const Batch *batch;
    kiln_sums *out;
};

/* Three tasks for each partition, one for each of its sums. */
static void finish_sums(void *context, size_t begin, size_t end)
{
    auto [batch, out] = *static_cast<Finishing *>(context);
    const Plan &plan = batch->plan;
    for (size_t task = begin; task < end; task++) {
        size_t p = task / 3;
        if (task % 3 == 0) {
            out[p].b = finish_pass<Fq2>(batch, plan.passes[2], p);
        } else if (task % 3 == 1) {
            out[p].a = finish_pass<Fq>(batch, plan.passes[1], p);
        } else {
            blst_p1 l = finish_pass<Fq>(batch, plan.passes[0], p), h;
            msm_finish(&h, KILN_G1, plan.windows,
                       reduced_msm<blst_p1>(batch, KILN_QUERY_H, plan.windows, p));
            blst_p1_add_or_double(&out[p].c, &l, &h);
        }
    }
}

kiln_status card_sum(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *base,
                     const kiln_batch *work, const kiln_progress *progress, kiln_err *err)
{
    Card *card = card_enter(be);
    Device *dev = &card->dev;
    CardKey *key = card_key(base);
    assert(work->n_partitions <= base->params->batch_partitions);
    *times = {};
    device_wait(dev);
    KILN_TRY(key_make_ready(card, key, progress, err));

    Batch batch = {};
    batch.card = card;
    batch.key = key;
    batch.work = work;
    batch.plan = plan_workspace(dev, key, nullptr, work->n_partitions);
    batch.times = times;
    batch.idle_s = card->has_proved ? &times->gap_s : nullptr;
    batch.pause.progress = progress;
    batch.err = err;
    card->has_proved = key->witness_in_use = true;
    kiln_status st = queue_work(&batch);
    device_wait(dev);
    key->witness_in_use = false;
    occupy(&batch, false);

    KILN_TRY(source_check(&key->source, err));
    KILN_TRY(st);
    KILN_TRY(device_status(dev, err));
    Finishing finishing = {&batch, out};
    kiln_parallel_for((size_t)3 * work->n_partitions, 1, finish_sums, &finishing);
    return KILN_OK;
}
