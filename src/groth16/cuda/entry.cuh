/* Entries, each a bucket and a point to add to it, as kernels read them. */
#pragma once

#include "groth16/cuda/curve.cuh"

/* An entry's value is the index of its point, with this bit set to subtract it. Its key is its
 * bucket, or Buckets::count() for an entry that adds nothing. */
constexpr uint32_t ENTRY_NEGATE = 0x80000000;
constexpr uint32_t ENTRY_NOTHING = UINT32_MAX; /* the value of a slice that left nothing over */

template <typename F> KILN_INLINE Affine<F> entry_point(const Affine<F> *bases, uint32_t value)
{
    Affine<F> p = bases[value & ~ENTRY_NEGATE];
    if (value & ENTRY_NEGATE) p.y = -p.y;
    return p;
}

/* How many of the sorted keys are below `limit`. */
KILN_INLINE uint32_t count_below(const uint32_t *keys, uint32_t n, uint32_t limit)
{
    uint32_t low = 0;
    while (low < n) {
        uint32_t middle = low + (n - low) / 2;
        if (keys[middle] < limit)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}
