#include "math/msm.h"

#include "base/parallel.h"
#include "base/util.h"
#include "math/buckets.h"
#include "math/digits.h"

#include <stdlib.h>

#define MAX_WINDOW_BITS 17 /* wider windows lose in cache misses what they save in additions */
#define MAX_PIECE_TERMS ((size_t)1 << 16)
#define PREFETCH_DISTANCE 8

/* Costs in field multiplications: of a term in one window, and of weighing one bucket. */
#define TERM_COST 7
#define BUCKET_COST 27

/* One thread's work: one window of one slice of every piece. */
typedef struct {
    kiln_buckets *buckets; /* bucket i has the bases whose digit is i or -i */
    kiln_point sum;
} task;

struct kiln_msm {
    kiln_group group;
    unsigned window_bits, n_windows, n_slices;
    task *tasks; /* [window * n_slices + slice] */

    /* The piece being taken in. */
    const void *bases;
    const kiln_fr *scalars;
    kiln_digits *digits;
    size_t n, capacity;
};

static size_t count_tasks(const kiln_msm *m)
{
    return (size_t)m->n_windows * m->n_slices;
}

/* Chooses the windows and slices with which the last thread finishes soonest. */
static void plan(kiln_msm *m, size_t n_terms, unsigned scalar_bits)
{
    unsigned threads = kiln_parallel_threads();
    uint64_t least = UINT64_MAX;
    for (unsigned bits = 2; bits <= MAX_WINDOW_BITS; bits++) {
        /* The last digit needs a spare bit, to be positive. */
        unsigned windows = (unsigned)kiln_min(scalar_bits / bits + 1, kiln_digits_count(bits));
        for (unsigned slices = 1; slices <= 1 + 2 * threads / windows; slices++) {
            uint64_t cost = kiln_div_up((uint64_t)windows * slices, threads) *
                            (n_terms / slices * TERM_COST + kiln_digit_limit(bits) * BUCKET_COST);
            if (cost >= least) continue;
            least = cost;
            m->window_bits = bits;
            m->n_windows = windows;
            m->n_slices = slices;
        }
    }
}

static bool allocate(kiln_msm *m)
{
    m->digits = malloc(m->capacity * sizeof *m->digits);
    m->tasks = calloc(count_tasks(m), sizeof *m->tasks);
    if (!m->digits || !m->tasks) return false;
    for (size_t i = 0; i < count_tasks(m); i++) {
        m->tasks[i].buckets = kiln_buckets_new(m->group, kiln_digit_limit(m->window_bits) + 1);
        if (!m->tasks[i].buckets) return false;
    }
    return true;
}

static kiln_status make(kiln_msm **out, kiln_group group, size_t n_terms, unsigned scalar_bits,
                        kiln_err *err)
{
    kiln_msm *m = *out = malloc(sizeof *m);
    if (m) {
        *m = (kiln_msm){.group = group,
                        .window_bits = 2,
                        .n_windows = kiln_digits_count(2),
                        .n_slices = 1,
                        .capacity = kiln_min(n_terms + 1, MAX_PIECE_TERMS)};
        plan(m, n_terms, scalar_bits);
        if (allocate(m)) return KILN_OK;
    }
    kiln_msm_free(m);
    *out = nullptr;
    return kiln_fail(err, KILN_ENOMEM, "no memory to sum %zu points", n_terms);
}

kiln_status kiln_msm_new(kiln_msm **out, kiln_group group, size_t n_terms, kiln_err *err)
{
    return make(out, group, n_terms, KILN_FR_BITS, err);
}

void kiln_msm_free(kiln_msm *msm)
{
    if (!msm) return;
    for (size_t i = 0; msm->tasks && i < count_tasks(msm); i++)
        kiln_buckets_free(msm->tasks[i].buckets);
    free(msm->tasks);
    free(msm->digits);
    free(msm);
}

static void recode(void *context, size_t begin, size_t end)
{
    kiln_msm *m = context;
    for (size_t i = begin; i < end; i++) m->digits[i] = kiln_digits_of(m->scalars[i]);
}

static void fill_buckets(void *context, size_t index, size_t)
{
    const kiln_msm *m = context;
    kiln_buckets *buckets = m->tasks[index].buckets;
    unsigned window = (unsigned)(index / m->n_slices), bits = m->window_bits;
    size_t slice = index % m->n_slices, end = m->n * (slice + 1) / m->n_slices;
    for (size_t i = m->n * slice / m->n_slices; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end)
            kiln_buckets_prefetch(buckets,
                                  abs(kiln_digit(&m->digits[i + PREFETCH_DISTANCE], window, bits)));
        int32_t digit = kiln_digit(&m->digits[i], window, bits);
        if (digit != 0)
            kiln_buckets_add(buckets, abs(digit), kiln_affine_at(m->group, m->bases, i), digit < 0);
    }
}

void kiln_msm_add(kiln_msm *msm, const void *bases, const kiln_fr *scalars, size_t n)
{
    for (size_t first = 0; first < n; first += msm->capacity) {
        msm->bases = kiln_affine_at(msm->group, bases, first);
        msm->scalars = scalars + first;
        msm->n = kiln_min(n - first, msm->capacity);
        kiln_parallel_for(msm->n, 2048, recode, msm);
        kiln_parallel_for(count_tasks(msm), 1, fill_buckets, msm);
    }
}

/* Bucket i is in i of the sums of the buckets from the top down. */
static void weigh_buckets(void *context, size_t index, size_t)
{
    const kiln_msm *m = context;
    kiln_buckets *buckets = m->tasks[index].buckets;
    kiln_buckets_settle(buckets);
    size_t top = kiln_digit_limit(m->window_bits);
    while (top > 0 && kiln_buckets_is_empty(buckets, top)) top--;
    kiln_point above = {}, sum = {};
    for (size_t i = top; i > 0; i--) {
        if (!kiln_buckets_is_empty(buckets, i))
            kiln_point_add_affine(m->group, &above, kiln_buckets_get(buckets, i));
        kiln_point_add(m->group, &sum, &above);
    }
    m->tasks[index].sum = sum;
}

void kiln_msm_finish(kiln_msm *msm, kiln_point *sum)
{
    kiln_parallel_for(count_tasks(msm), 1, weigh_buckets, msm);
    kiln_point total = {};
    for (size_t window = msm->n_windows; window-- > 0;) {
        kiln_point_shift(msm->group, &total, msm->window_bits);
        for (size_t slice = 0; slice < msm->n_slices; slice++)
            kiln_point_add(msm->group, &total, &msm->tasks[window * msm->n_slices + slice].sum);
    }
    kiln_point_add(msm->group, sum, &total);
}

kiln_status kiln_msm_sum_short(kiln_group group, kiln_point *sum, const void *bases,
                               const kiln_fr *scalars, unsigned scalar_bits, size_t n,
                               kiln_err *err)
{
    if (n == 0) return KILN_OK;
    kiln_msm *msm;
    KILN_TRY(make(&msm, group, n, scalar_bits, err));
    kiln_msm_add(msm, bases, scalars, n);
    kiln_msm_finish(msm, sum);
    kiln_msm_free(msm);
    return KILN_OK;
}

kiln_status kiln_msm_sum(kiln_group group, kiln_point *sum, const void *bases,
                         const kiln_fr *scalars, size_t n, kiln_err *err)
{
    return kiln_msm_sum_short(group, sum, bases, scalars, KILN_FR_BITS, n, err);
}
