/* Multi-scalar multiplication by signed windows, on buckets.cuh.
 *
 * A scalar above r / 2 is negated, which leaves 254 bits and a carry. These 255 bits are cut into
 * windows of two widths. A narrow window has one set of buckets and a wide one two. */
#pragma once

#include "groth16/cuda/buckets.cuh"

struct Windows {
    unsigned count;
    unsigned n_wide; /* the lowest windows have one bit more */
    unsigned lg_set; /* a narrow window has lg_set + 1 bits */

    __host__ __device__ unsigned n_sets() const
    {
        return count + n_wide;
    }
    __host__ __device__ unsigned width(unsigned w) const
    {
        return lg_set + 1 + (w < n_wide);
    }

    /* Points that buckets_reduce() gives for one MSM. */
    unsigned n_reduced() const
    {
        return n_sets() * (lg_set + 1);
    }
};

/* The most that Windows::n_reduced() can be. */
constexpr size_t MSM_MAX_REDUCED = (size_t)2 * KILN_FR_BITS;

/* The cheapest windows for `n_msms` MSMs of `n` scalars each, all in the buckets at once. */
Windows msm_windows(kiln_group group, size_t n, uint32_t n_msms);

/* Where a kernel writes the entries for `n_scalars` scalars: windows.count for each. */
struct DigitList {
    Windows windows;
    Pairs pairs;
    uint32_t n_scalars;
    uint32_t nowhere; /* the key of an entry that adds nothing */
};

/* Lists scalar `i`, a plain number, for the point `base` and the `msm`th MSM in the buckets. */
KILN_INLINE void list_digits(const DigitList &list, size_t i, Fr scalar, uint32_t base,
                             uint32_t msm)
{
    const Windows &windows = list.windows;
    Fr opposite = -scalar;
    if (is_below(opposite, scalar)) {
        scalar = opposite;
        base ^= ENTRY_NEGATE;
    }
    uint32_t first_bucket = msm * windows.n_sets() << windows.lg_set, carry = 0;
    for (unsigned w = 0; w < windows.count; w++, i += list.n_scalars) {
        uint32_t half = 1U << (windows.width(w) - 1);
        uint32_t digit = shift_out(scalar, windows.width(w)) + carry;
        carry = digit > half;
        if (carry) digit = 2 * half - digit;
        list.pairs.keys[i] = digit ? first_bucket + digit - 1 : list.nowhere;
        list.pairs.values[i] = carry ? base ^ ENTRY_NEGATE : base;
        first_bucket += half;
    }
}

/* Queues a count of the scalars that are not zero, into pinned memory. */
void msm_count(Device *dev, uint32_t *count, const Entries &entries, const Fr *scalars, uint32_t n);

/* Lists `n` plain scalars for the buckets of one MSM. The entries must have room. `n_listed` is n,
 * or their count, which leaves the zeros out. */
SortedList msm_list(Device *dev, const Buckets &buckets, const Windows &windows,
                    const Entries &entries, const Fr *scalars, uint32_t n, uint32_t n_listed);

/* On the host: an MSM's value, as a blst_p1 or blst_p2, from its reduced buckets. */
void msm_finish(void *out, kiln_group group, const Windows &windows, const void *reduced);
