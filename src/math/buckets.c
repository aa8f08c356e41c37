/* A point that meets another in its bucket takes it along into the queue and leaves the bucket
 * empty. Their sum comes back later like any other point. So no two queued additions depend on
 * each other, and a busy bucket is summed as a tree. */
#include "math/buckets.h"

#include <stdlib.h>

#define QUEUE_LENGTH 512
#define CACHE_LINE_BYTES 64

/* A coordinate is `degree` consecutive blst_fp: one in G1, two in G2. */
#define MAX_DEGREE 2

/* The coordinates of a queued addition of (x, y) and (x', y'), whose slope is rise / run. RISE is
 * kept multiplied by the runs of all earlier additions. The sum replaces X and Y. */
enum { X, Y, X_PLUS_OTHER, RISE, RUN, ADDITION_COORDINATES };

struct kiln_buckets {
    size_t degree;
    blst_fp *points;
    bool *filled; /* the point of a bucket that is not filled means nothing */

    size_t n_queued;
    blst_fp runs[MAX_DEGREE]; /* the product of the queued runs */
    size_t destinations[QUEUE_LENGTH];
    blst_fp queue[];
};

static const kiln_affine IDENTITY;

static inline void add(size_t degree, blst_fp *out, const blst_fp *a, const blst_fp *b)
{
    for (size_t i = 0; i < degree; i++) blst_fp_add(out + i, a + i, b + i);
}

static inline void subtract(size_t degree, blst_fp *out, const blst_fp *a, const blst_fp *b)
{
    for (size_t i = 0; i < degree; i++) blst_fp_sub(out + i, a + i, b + i);
}

static inline void multiply(size_t degree, blst_fp *out, const blst_fp *a, const blst_fp *b)
{
    if (degree == 1)
        blst_fp_mul(out, a, b);
    else
        blst_fp2_mul((blst_fp2 *)out, (const blst_fp2 *)a, (const blst_fp2 *)b);
}

static inline void square(size_t degree, blst_fp *out, const blst_fp *a)
{
    if (degree == 1)
        blst_fp_sqr(out, a);
    else
        blst_fp2_sqr((blst_fp2 *)out, (const blst_fp2 *)a);
}

static inline void invert(size_t degree, blst_fp *out, const blst_fp *a)
{
    if (degree == 1)
        blst_fp_inverse(out, a);
    else
        blst_fp2_inverse((blst_fp2 *)out, (const blst_fp2 *)a);
}

static inline void copy(size_t count, blst_fp *out, const blst_fp *a)
{
    for (size_t i = 0; i < count; i++) out[i] = a[i];
}

static inline bool is_zero(size_t degree, const blst_fp *a)
{
    for (size_t i = 0; i < degree; i++)
        for (size_t limb = 0; limb < sizeof a->l / sizeof a->l[0]; limb++)
            if (a[i].l[limb]) return false;
    return true;
}

kiln_buckets *kiln_buckets_new(kiln_group group, size_t n)
{
    size_t degree = group == KILN_G1 ? 1 : 2;
    kiln_buckets *b =
        malloc(sizeof *b + sizeof(blst_fp) * degree * ADDITION_COORDINATES * QUEUE_LENGTH);
    if (!b) return nullptr;
    b->degree = degree;
    b->n_queued = 0;
    b->points = malloc(n * kiln_affine_bytes(group));
    b->filled = calloc(n, sizeof *b->filled);
    if (b->points && b->filled) return b;
    kiln_buckets_free(b);
    return nullptr;
}

void kiln_buckets_free(kiln_buckets *buckets)
{
    if (!buckets) return;
    free(buckets->points);
    free(buckets->filled);
    free(buckets);
}

static inline blst_fp *queued(kiln_buckets *b, size_t i)
{
    return b->queue + i * ADDITION_COORDINATES * b->degree;
}

/* Queues p + q for a bucket, unless they cancel. Neither is the identity, and there is room. */
static void enqueue(kiln_buckets *b, size_t bucket, const blst_fp *p, const blst_fp *q)
{
    size_t d = b->degree;
    blst_fp *addition = queued(b, b->n_queued);
    blst_fp *rise = addition + RISE * d, *run = addition + RUN * d;
    subtract(d, run, q, p);
    subtract(d, rise, q + d, p + d);
    if (is_zero(d, run)) {
        if (!is_zero(d, rise)) return;
        /* The tangent's slope is 3 x^2 / 2 y. */
        square(d, run, p);
        add(d, rise, run, run);
        add(d, rise, rise, run);
        add(d, run, p + d, p + d);
    }
    copy(2 * d, addition, p);
    add(d, addition + X_PLUS_OTHER * d, p, q);
    if (b->n_queued == 0) {
        copy(d, b->runs, run);
    } else {
        multiply(d, rise, rise, b->runs);
        multiply(d, b->runs, b->runs, run);
    }
    b->destinations[b->n_queued++] = bucket;
}

static void place(kiln_buckets *b, size_t bucket, const blst_fp *point)
{
    blst_fp *held = b->points + bucket * 2 * b->degree;
    if (b->filled[bucket])
        enqueue(b, bucket, held, point);
    else
        copy(2 * b->degree, held, point);
    b->filled[bucket] = !b->filled[bucket];
}

/* Does the queued additions and places their sums, which may queue as many again. */
static void run_queue(kiln_buckets *b)
{
    size_t d = b->degree, n = b->n_queued;
    blst_fp inverse[MAX_DEGREE], slope[MAX_DEGREE], x[MAX_DEGREE], drop[MAX_DEGREE];
    invert(d, inverse, b->runs);
    for (size_t i = n; i-- > 0;) {
        blst_fp *addition = queued(b, i);
        multiply(d, slope, addition + RISE * d, inverse);
        multiply(d, inverse, inverse, addition + RUN * d);
        square(d, x, slope);
        subtract(d, x, x, addition + X_PLUS_OTHER * d);
        subtract(d, drop, addition + X * d, x);
        multiply(d, drop, drop, slope);
        subtract(d, addition + Y * d, drop, addition + Y * d);
        copy(d, addition + X * d, x);
    }
    /* Placing sum i can overwrite the queue's entries up to i, its own included. */
    b->n_queued = 0;
    for (size_t i = 0; i < n; i++) {
        blst_fp sum[2 * MAX_DEGREE];
        copy(2 * d, sum, queued(b, i));
        place(b, b->destinations[i], sum);
    }
}

void kiln_buckets_add(kiln_buckets *buckets, size_t i, const void *affine, bool negate)
{
    size_t d = buckets->degree;
    const blst_fp *point = affine;
    /* Both curves have odd order, so only the identity has y = 0. */
    if (is_zero(d, point + d)) return;
    blst_fp signed_point[2 * MAX_DEGREE];
    copy(d, signed_point, point);
    for (size_t k = d; k < 2 * d; k++) blst_fp_cneg(signed_point + k, point + k, negate);
    place(buckets, i, signed_point);
    while (buckets->n_queued == QUEUE_LENGTH) run_queue(buckets);
}

void kiln_buckets_settle(kiln_buckets *buckets)
{
    while (buckets->n_queued > 0) run_queue(buckets);
}

const void *kiln_buckets_get(const kiln_buckets *buckets, size_t i)
{
    if (!buckets->filled[i]) return &IDENTITY;
    return buckets->points + i * 2 * buckets->degree;
}

bool kiln_buckets_is_empty(const kiln_buckets *buckets, size_t i)
{
    return !buckets->filled[i];
}

void kiln_buckets_prefetch(const kiln_buckets *buckets, size_t i)
{
    size_t bytes = 2 * buckets->degree * sizeof(blst_fp);
    const char *point = (const char *)buckets->points + i * bytes;
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES) __builtin_prefetch(point + at);
    __builtin_prefetch(point + bytes - 1);
    __builtin_prefetch(buckets->filled + i);
}
