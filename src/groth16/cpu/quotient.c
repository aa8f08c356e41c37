#include "groth16/cpu/quotient.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/util.h"
#include "groth16/cpu/ntt.h"
#include "groth16/prepared/prepared.h"
#include "math/msm.h"

#include <stdlib.h>

#define COSET_SHIFT 7 /* generates Fr's multiplicative group, so it is in no domain */
#define N_TRANSFORMS 6
#define GRAIN 4096

typedef struct {
    const kiln_witness *witness;
    const kiln_progress *progress;
    kiln_cpu_ntt ntt;
    size_t n;
    kiln_fr *a, *b, *c, *d; /* the scalars end in a; only a prepared key needs d */
    uint32_t partition, segment;
} quotient;

/* Reports `done` of a partition's `total` as a part of the whole batch. */
static kiln_status step(const quotient *q, const char *stage, uint64_t done, uint64_t total,
                        kiln_err *err)
{
    return kiln_progress_step(q->progress, stage, q->partition * total + done,
                              q->witness->n_partitions * total, err);
}

static void evaluate_segment_rows(void *context, size_t begin, size_t end)
{
    const quotient *q = context;
    const kiln_segment *s = &q->witness->circuit->segments[q->segment];
    for (uint32_t i = (uint32_t)begin; i < end; i++) {
        uint32_t row = i % s->n_rows,
                 lane = i / s->n_rows * q->witness->n_partitions + q->partition;
        size_t at = s->first_row + i;
        q->a[at] = kiln_witness_row(q->witness, q->segment, KILN_A, row, lane);
        q->b[at] = kiln_witness_row(q->witness, q->segment, KILN_B, row, lane);
        blst_fr_mul(&q->c[at], &q->a[at], &q->b[at]);
    }
}

/* The circuit's rows, then input * 0 = 0 for each public input, then zeros. */
static void evaluate_rows(quotient *q)
{
    const kiln_circuit *circuit = q->witness->circuit;
    for (q->segment = 0; q->segment < circuit->n_segments; q->segment++) {
        const kiln_segment *s = &circuit->segments[q->segment];
        kiln_parallel_for((size_t)s->n_copies * s->n_rows, GRAIN, evaluate_segment_rows, q);
    }
    size_t rest_bytes = (q->n - circuit->n_rows) * sizeof(kiln_fr);
    memset(q->a + circuit->n_rows, 0, rest_bytes);
    memset(q->b + circuit->n_rows, 0, rest_bytes);
    memset(q->c + circuit->n_rows, 0, rest_bytes);
    kiln_witness_inputs(q->witness, q->a + circuit->n_rows, q->partition);
}

static void multiply_by_b(void *context, size_t begin, size_t end)
{
    const quotient *q = context;
    for (size_t i = begin; i < end; i++) blst_fr_mul(&q->a[i], &q->a[i], &q->b[i]);
}

static void subtract_c(void *context, size_t begin, size_t end)
{
    const quotient *q = context;
    for (size_t i = begin; i < end; i++) blst_fr_sub(&q->a[i], &q->a[i], &q->c[i]);
}

/* On a coset, x^n - 1 is a constant z. The polynomial that takes the values of a b there is
 * therefore c + z h, and c never has to visit the coset. */
static kiln_status divide(quotient *q, kiln_err *err)
{
    kiln_fr shift = kiln_fr_from_u64(COSET_SHIFT);
    kiln_fr z_inverse = kiln_fr_inv(kiln_fr_sub(kiln_fr_pow(shift, q->n), KILN_FR_ONE));
    kiln_fr *factors[] = {q->a, q->b};
    unsigned done = 0;
    for (size_t i = 0; i < KILN_COUNT(factors); i++) {
        kiln_cpu_ntt_inverse(&q->ntt, factors[i], KILN_FR_ONE, shift);
        KILN_TRY(step(q, "NTT", ++done, N_TRANSFORMS, err));
        kiln_cpu_ntt_forward(&q->ntt, factors[i]);
        KILN_TRY(step(q, "NTT", ++done, N_TRANSFORMS, err));
    }
    kiln_parallel_for(q->n, GRAIN, multiply_by_b, q);
    kiln_cpu_ntt_inverse(&q->ntt, q->a, z_inverse, kiln_fr_inv(shift));
    KILN_TRY(step(q, "NTT", ++done, N_TRANSFORMS, err));
    kiln_cpu_ntt_inverse(&q->ntt, q->c, z_inverse, KILN_FR_ONE);
    kiln_parallel_for(q->n, GRAIN, subtract_c, q);
    return step(q, "NTT", ++done, N_TRANSFORMS, err);
}

static void combine_derivatives(void *context, size_t begin, size_t end)
{
    const quotient *q = context;
    for (size_t i = begin; i < end; i++) {
        kiln_fr varying = kiln_fr_sub(q->a[i], kiln_row_constant(q->witness->circuit, i));
        q->a[i] = kiln_fr_add(kiln_fr_mul(q->c[i], q->b[i]), kiln_fr_mul(varying, q->d[i]));
    }
}

/* The scalars of prepared.h. */
static kiln_status differentiate(quotient *q, kiln_err *err)
{
    kiln_fr *derivatives[] = {memcpy(q->c, q->a, q->n * sizeof *q->a),
                              memcpy(q->d, q->b, q->n * sizeof *q->b)};
    for (size_t i = 0; i < KILN_COUNT(derivatives); i++) {
        kiln_cpu_ntt_inverse(&q->ntt, derivatives[i], kiln_fr_from_u64(q->n), KILN_FR_ONE);
        kiln_multiply_by_index(derivatives[i], q->n, KILN_FR_ONE);
        kiln_cpu_ntt_forward(&q->ntt, derivatives[i]);
        KILN_TRY(step(q, "NTT", i + 1, KILN_COUNT(derivatives), err));
    }
    kiln_parallel_for(q->n, GRAIN, combine_derivatives, q);
    return KILN_OK;
}

static kiln_status sum_over_key(const quotient *q, kiln_point *sum, kiln_cpu_key *key,
                                kiln_err *err)
{
    size_t total = key->base.params->layout.query[KILN_QUERY_H].n_points;
    kiln_msm *msm;
    kiln_status st = kiln_msm_new(&msm, KILN_G1, total, err);
    for (size_t first = 0; st == KILN_OK && first < total; first += KILN_CPU_CHUNK_POINTS) {
        size_t n = kiln_min(total - first, KILN_CPU_CHUNK_POINTS);
        const void *points;
        st = kiln_cpu_key_chunk(key, &points, KILN_QUERY_H, first, n, err);
        if (st != KILN_OK) break;
        kiln_msm_add(msm, points, q->a + first, n);
        st = step(q, "H MSM", first + n, total, err);
    }
    if (st == KILN_OK) kiln_msm_finish(msm, sum);
    kiln_msm_free(msm);
    return st;
}

static kiln_status sum_partition(quotient *q, kiln_point *sum, kiln_stage_times *times,
                                 kiln_cpu_key *key, kiln_err *err)
{
    double began = kiln_clock_s();
    evaluate_rows(q);
    times->rows_s += kiln_clock_s() - began;
    KILN_TRY(step(q, "rows", 1, 1, err));

    began = kiln_clock_s();
    KILN_TRY(key->base.params->prepared ? differentiate(q, err) : divide(q, err));
    times->ntt_s += kiln_clock_s() - began;

    began = kiln_clock_s();
    KILN_TRY(sum_over_key(q, sum, key, err));
    times->h_msm_s += kiln_clock_s() - began;
    return KILN_OK;
}

kiln_status kiln_cpu_sum_quotients(kiln_point *sums, kiln_stage_times *times, kiln_cpu_key *key,
                                   const kiln_witness *witness, const kiln_progress *progress,
                                   kiln_err *err)
{
    unsigned lg_n = key->base.params->layout.lg_domain;
    size_t n = (size_t)1 << lg_n;
    kiln_fr *values = malloc((key->base.params->prepared ? 4 : 3) * n * sizeof *values);
    if (!values) return kiln_fail(err, KILN_ENOMEM, "no memory for 2^%u rows", lg_n);
    quotient q = {.witness = witness,
                  .progress = progress,
                  .n = n,
                  .a = values,
                  .b = values + n,
                  .c = values + 2 * n,
                  .d = values + 3 * n};
    kiln_status st = kiln_cpu_ntt_init(&q.ntt, lg_n, err);
    for (; st == KILN_OK && q.partition < witness->n_partitions; q.partition++)
        st = sum_partition(&q, &sums[q.partition], times, key, err);
    kiln_cpu_ntt_release(&q.ntt);
    free(values);
    return st;
}
