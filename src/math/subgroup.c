/* A round throws each point into a random bucket, and tests the buckets' sums. Wherever the other
 * points fall, at most one bucket can hide a given point that is outside the subgroup. */
#include "math/subgroup.h"

#include "base/parallel.h"
#include "math/buckets.h"

#include <openssl/rand.h>
#include <stdatomic.h>
#include <stdlib.h>

#define N_BUCKETS 128
#define N_ROUNDS 10
#define MANY_POINTS ((size_t)2 * N_BUCKETS * N_ROUNDS)

typedef struct {
    kiln_group group;
    const void *points;
    size_t n;
    atomic_bool in_doubt;
    atomic_size_t first_outsider;
} test;

static bool sums_are_members(const test *t, kiln_buckets *buckets, const uint8_t *choices)
{
    for (size_t i = 0; i < t->n; i++) {
        const void *point = kiln_affine_at(t->group, t->points, i);
        if (kiln_affine_is_identity(t->group, point)) return false;
        kiln_buckets_add(buckets, choices[i] % N_BUCKETS, point, false);
    }
    kiln_buckets_settle(buckets);
    for (size_t i = 0; i < N_BUCKETS; i++)
        if (!kiln_buckets_is_empty(buckets, i) &&
            !kiln_affine_has_prime_order(t->group, kiln_buckets_get(buckets, i)))
            return false;
    return true;
}

/* A round that lacks memory or random numbers leaves the points in doubt. */
static void run_round(void *context, size_t, size_t)
{
    test *t = context;
    kiln_buckets *buckets = kiln_buckets_new(t->group, N_BUCKETS);
    uint8_t *choices = malloc(t->n);
    if (!buckets || !choices || RAND_bytes_ex(nullptr, choices, t->n, 0) != 1 ||
        !sums_are_members(t, buckets, choices))
        t->in_doubt = true;
    free(choices);
    kiln_buckets_free(buckets);
}

static void test_each(void *context, size_t begin, size_t end)
{
    test *t = context;
    size_t first = t->first_outsider;
    for (size_t i = begin; i < end && i < first; i++) {
        if (kiln_affine_has_prime_order(t->group, kiln_affine_at(t->group, t->points, i))) continue;
        while (i < first && !atomic_compare_exchange_weak(&t->first_outsider, &first, i)) continue;
        return;
    }
}

size_t kiln_subgroup_first_outsider(kiln_group group, const void *points, size_t n)
{
    test t = {group, points, n, .in_doubt = n < MANY_POINTS, .first_outsider = n};
    if (!t.in_doubt) kiln_parallel_for(N_ROUNDS, 1, run_round, &t);
    if (t.in_doubt) kiln_parallel_for(n, 16, test_each, &t);
    return t.first_outsider;
}
