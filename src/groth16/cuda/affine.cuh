/* Adds a long sorted list to affine buckets, by the additions of addition.cuh.
 *
 * The list is cut into equal slices, and a thread has many of them. In each round it adds one entry
 * to each, so that the round's additions are independent and can share an inversion. */
#pragma once

#include "groth16/cuda/device.cuh"
#include "groth16/cuda/entry.cuh"
#include "groth16/cuda/sort.cuh"

constexpr uint32_t AFFINE_PADDING = 1024;

/* Room for `capacity` slices. */
struct AffineSlices {
    uint32_t capacity;
    uint4 *additions; /* those under way */
    Pairs left;       /* an entry for each slice, into left_points */
    void *left_points;
};

/* Whether a list of `n` entries is long enough to repay its inversions. */
bool affine_pays(const Device *dev, kiln_group group, size_t n);

/* For lists of up to `n` entries. */
AffineSlices affine_carve(const Device *dev, Carver *memory, kiln_group group, uint32_t n);

/* Adds the `n` sorted entries of pairs[0] to the buckets, but for those that two slices would hold
 * at once. Such sums are left as a sorted list in `slices`. Returns its length, or 0 if the list is
 * too short and nothing was done. pairs[1] is spoiled. Its values must follow its keys, and each
 * have room for AFFINE_PADDING more. */
template <typename F>
uint32_t affine_add(Device *dev, const AffineSlices &slices, Affine<F> *buckets, uint32_t n_buckets,
                    const Pairs pairs[2], uint32_t n, const Affine<F> *bases);
