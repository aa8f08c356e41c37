/* Many running sums of affine points, at six field multiplications an addition.
 *
 * Additions wait in a queue and share one inversion. That stays efficient however the points are
 * spread, even when all go to one bucket. Not constant-time. One thread at a time may add. */
#pragma once

#include "math/curve.h"

typedef struct kiln_buckets kiln_buckets;

/* `n` empty buckets, or null if there is no memory. */
kiln_buckets *kiln_buckets_new(kiln_group group, size_t n);
void kiln_buckets_free(kiln_buckets *buckets); /* Null is allowed */

/* Adds or subtracts any point of the curve. `affine` is not kept, and may be another bucket. */
void kiln_buckets_add(kiln_buckets *buckets, size_t i, const void *affine, bool negate);

/* Finishes the queued additions. */
void kiln_buckets_settle(kiln_buckets *buckets);

/* The affine sum of a bucket that has had no addition since the last settling. */
const void *kiln_buckets_get(const kiln_buckets *buckets, size_t i);
bool kiln_buckets_is_empty(const kiln_buckets *buckets, size_t i); /* that sum is the identity */

/* Asks the processor for a bucket that will be needed soon. */
void kiln_buckets_prefetch(const kiln_buckets *buckets, size_t i);
