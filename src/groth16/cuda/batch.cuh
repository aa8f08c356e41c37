/* One batch on the card. */
#pragma once

#include "groth16/cuda/plan.cuh"

struct Batch {
    Card *card;
    CardKey *key;
    const kiln_batch *work;
    KeptPlan kept;
    Plan plan; /* made anew at each resting point */
    unsigned next_chunk;
    kiln_stage_times *times;
    double *idle_s; /* where the wait before the next step is counted */
    Pause pause;
    kiln_err *err;
};

/* Ends the current step, and lets the caller pause, cancel or run a small batch. */
[[nodiscard]] kiln_status batch_step(Batch *batch, double *seconds);

/* Ends the step that made the list, and adds it to the buckets in a step of its own. */
[[nodiscard]] kiln_status batch_add(Batch *batch, double *seconds, const Buckets &buckets,
                                    const SortedList &list, const void *bases);

/* Affine points [first, first + n) of one slab, for kernels queued from now on. A step must end
 * between two calls, and the points are good until the call after next. */
[[nodiscard]] kiln_status batch_points(Batch *batch, const void **out, kiln_query query,
                                       uint32_t first, uint32_t n);

/* witness.cu: puts the witness and the inputs on the card. Where the card runs the programs, it
 * runs them all now: KILN_EINPUT if a check fails. */
[[nodiscard]] kiln_status batch_start_witness(Batch *batch);

/* Makes key->lanes[segment] hold the range of copies that `copy` is in. */
[[nodiscard]] kiln_status batch_hold_copy(Batch *batch, uint32_t segment, uint32_t copy);

/* The first of a segment's last copies, if the card runs its program and they all have the same
 * data. Otherwise its last copy. */
uint32_t batch_first_repeat(const Batch *batch, uint32_t segment);

/* variables.cu: queues one pass. Its reduced buckets go to key->results. */
[[nodiscard]] kiln_status batch_sum_variables(Batch *batch, const VariablePass &pass);

enum RowsWanted {
    ROWS_A_AND_B, /* a to plan.x and b to plan.y, over the whole domain */
    ROWS_C,       /* c to plan.y, likewise */
    ROWS_SCALARS  /* from D(a) in plan.x and D(b) in plan.y, the scalars of prepared.h to plan.x */
};

/* rows.cu: queues the evaluation of one partition's rows. */
[[nodiscard]] kiln_status batch_rows(Batch *batch, RowsWanted wanted, uint32_t partition);
