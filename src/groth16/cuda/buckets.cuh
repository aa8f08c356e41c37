/* Sums of key points by bucket: the work under every MSM and every bit sum.
 *
 * A caller lists entries, each a bucket and a point. The list is sorted by bucket and cut into
 * equal slices, one for each thread, so the time does not depend on how the entries are spread.
 * Buckets persist over any number of lists, and are reduced once. Long lists may go through
 * affine.cuh, whose additions take fewer products and more memory traffic. */
#pragma once

#include "groth16/cuda/affine.cuh"

/* `n_sets` sets of 2^lg_set buckets. */
struct Buckets {
    kiln_group group;
    uint32_t n_sets;
    unsigned lg_set;
    bool has_affine; /* each bucket has a second part, an affine point; those follow the first */
    void *points;

    uint32_t count() const
    {
        return n_sets << lg_set;
    }
};

inline size_t bucket_bytes(kiln_group group, bool has_affine)
{
    return (2 + has_affine) * kiln_affine_bytes(group);
}

Buckets buckets_carve(Carver *memory, kiln_group group, uint32_t n_sets, unsigned lg_set,
                      bool has_affine);

/* Room for a list and for the work on it. */
struct Entries {
    uint32_t capacity;
    Pairs pairs[2];    /* the caller's kernel fills pairs[0] */
    uint32_t *counter; /* for that kernel's use */
    uint8_t *sort_scratch;
    size_t sort_bytes;
    struct {
        uint32_t *keys;
        void *points;
    } leftovers[2];
    AffineSlices affine;
};

/* For lists that go into `buckets`, or into any that have no affine part. */
Entries entries_carve(const Device *dev, Carver *memory, uint32_t capacity, const Buckets &buckets);

void buckets_clear(Device *dev, const Buckets &buckets);

/* The first `n` entries, in order. */
struct SortedList {
    Entries entries;
    uint32_t n;
};

SortedList entries_sort(Device *dev, const Buckets &buckets, Entries entries, uint32_t n);

/* Adds the entries, which index the affine points `bases`. */
void buckets_add(Device *dev, const Buckets &buckets, const SortedList &list, const void *bases);

/* Writes lg_set + 1 of blst's Jacobian points for each set: for each bit j, the sum of the buckets
 * whose number has that bit; then the sum of them all. The buckets are left spoiled. */
void buckets_reduce(Device *dev, void *out, const Buckets &buckets);
