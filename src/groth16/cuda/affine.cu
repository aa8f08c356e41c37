#include "groth16/cuda/affine.cuh"

#include "groth16/cuda/addition.cuh"

#include <assert.h>

constexpr uint32_t SHORTEST = 6, LONGEST = 32; /* entries of a slice */
constexpr uint32_t NO_HOME = UINT32_MAX;

template <typename F> constexpr kiln_group GROUP = sizeof(F) == sizeof(Fq) ? KILN_G1 : KILN_G2;

constexpr unsigned blocks_per_sm(kiln_group group)
{
    return group == KILN_G1 ? 3 : 2;
}

static uint32_t n_threads_of(const Device *dev, kiln_group group)
{
    return dev->n_sms * blocks_per_sm(group) * BLOCK_THREADS;
}

/* Short slices cut more buckets in two, and each round of a long one costs a thread an inversion.
 * The two balance where a thread has about four times as many slices as a slice has entries. */
static uint32_t slice_length(const Device *dev, kiln_group group, size_t n)
{
    const uint64_t ratio = group == KILN_G1 ? 4 : 2, n_each = n / n_threads_of(dev, group);
    uint32_t length = SHORTEST;
    while (length < LONGEST && ratio * length * length < n_each) length++;
    return length;
}

/* In whole warps. */
__host__ __device__ static uint32_t slices_of(uint32_t n, uint32_t length)
{
    return (n + 32 * length - 1) / (32 * length) * 32;
}

bool affine_pays(const Device *dev, kiln_group group, size_t n)
{
    return n / n_threads_of(dev, group) >= dev->tuning.affine_entries;
}

AffineSlices affine_carve(const Device *dev, Carver *memory, kiln_group group, uint32_t n)
{
    /* A shorter list may have shorter slices, and so a few more. */
    const uint32_t capacity =
        slices_of(n, (uint32_t)kiln_max(slice_length(dev, group, n) - 1, SHORTEST));
    const size_t point_bytes = kiln_affine_bytes(group);
    return {capacity,
            memory->take<uint4>(capacity * (2 * point_bytes / sizeof(uint4))),
            {memory->take<uint32_t>(capacity), memory->take<uint32_t>(capacity)},
            memory->take<uint8_t>(capacity * point_bytes)};
}

/* A sorted list in slices, of which each warp has a range. Slice s starts at entry s * length. */
template <typename F> struct Slicing {
    Pairs sorted;
    uint32_t n, length, n_buckets, n_warps;
    const Affine<F> *bases;
    Affine<F> *buckets, *left_points;
    uint2 *by_round; /* each entry's home and value */

    /* A home is a bucket, or past the buckets a slice's leftover. */
    KILN_INLINE Affine<F> &at(uint32_t home) const
    {
        return home < n_buckets ? buckets[home] : left_points[home - n_buckets];
    }
    /* 32 slices lie side by side. */
    KILN_INLINE uint2 &entry(uint32_t s, uint32_t r) const
    {
        return by_round[(s / 32 * length + r) * 32 + s % 32];
    }
    /* Those that hold more than entries that add nothing. */
    KILN_INLINE uint32_t n_used() const
    {
        return slices_of(count_below(sorted.keys, n, n_buckets), length);
    }
    KILN_INLINE uint32_t n_for_a_warp(uint32_t n_slices) const
    {
        return max((n_slices / 32 + n_warps - 1) / n_warps, 1U) * 32;
    }
};

/* Fills by_round, 32 slices at a time. A slice's first bucket may be the last of the slice before.
 * Both can use it, if one warp has both and the bucket has fewer entries than a slice: the later
 * slice is then done with it a round before the earlier begins. Otherwise the later slice's share
 * goes to its leftover. */
template <typename F> __global__ void arrange_kernel(Slicing<F> list, Pairs left)
{
    __shared__ uint2 tile[32][LONGEST + 1];
    __shared__ bool has_leftover[32];
    const uint32_t n_slices = slices_of(list.n, list.length);
    const uint32_t n_each = list.n_for_a_warp(list.n_used());
    for (uint32_t first = blockIdx.x * 32; first < n_slices; first += gridDim.x * 32) {
        FOR_EACH_IN_BLOCK (u, 32 * list.length) {
            const uint32_t i = first * list.length + u;
            tile[u / list.length][u % list.length] =
                i < list.n ? uint2{list.sorted.keys[i], list.sorted.values[i]}
                           : uint2{list.n_buckets, 0};
        }
        __syncthreads();
        FOR_EACH_IN_BLOCK (u, 32) {
            const uint32_t s = first + u, key = tile[u][0].x;
            uint32_t share = 1;
            while (share < list.length && tile[u][share].x == key) share++;
            has_leftover[u] =
                key < list.n_buckets &&
                (s % n_each == 0 || list.sorted.keys[(s - 1) * list.length + share] == key);
            if (has_leftover[u]) list.left_points[s] = {};
            left.keys[s] = key;
            left.values[s] = has_leftover[u] ? s : ENTRY_NOTHING;
        }
        __syncthreads();
        FOR_EACH_IN_BLOCK (u, 32 * list.length) {
            const uint32_t s = first + u % 32, r = u / 32;
            uint2 entry = tile[u % 32][r];
            if (entry.x == list.n_buckets)
                entry = {NO_HOME, 0};
            else if (has_leftover[u % 32] && entry.x == tile[u % 32][0].x)
                entry.x = list.n_buckets + s;
            list.entry(s, r) = entry;
        }
        __syncthreads();
    }
}

/* Round r finishes the additions of entry r - 1 and begins those of entry r, in the order opposite
 * to the last round's, as the shared inversion needs.
 * Layout: a lane has every 32nd slice of its warp's range. In any round, a bucket is in the hands
 *         of at most one slice.
 * Bounds: the lanes of a warp loop alike. */
template <typename F>
__global__ __launch_bounds__(BLOCK_THREADS,
                             blocks_per_sm(GROUP<F>)) void rounds_kernel(Slicing<F> list,
                                                                         uint4 *additions)
{
    const uint32_t n_slices = list.n_used(), n_each = list.n_for_a_warp(n_slices);
    FOR_EACH (t, (size_t)32 * ((n_slices + n_each - 1) / n_each)) {
        const uint32_t first = (uint32_t)t / 32 * n_each, n = min(n_each, n_slices - first);
        F inverted = F::one();
        uint32_t s = first + (uint32_t)t % 32, stride = 32;
        for (uint32_t r = 0; r <= list.length; r++, stride = -stride) {
            auto entry_of = [&](uint32_t slice, uint32_t round) {
                return round < list.length ? list.entry(slice, round) : uint2{NO_HOME, 0};
            };
            F denominators = F::one();
            uint2 entry = entry_of(s, r);
            uint32_t earlier = entry_of(s, r - 1).x;
            for (;; s += stride) {
                const Stored<F> stored(additions, s);
                const uint32_t home = entry.x, value = entry.y, last_home = earlier;
                const bool goes_on = s + stride - first < n;
                Affine<F> sum = {};
                if (r > 0) sum = finish_addition(stored.get(), inverted);
                /* A store or a call waits for all earlier loads, so the slow ones go together. */
                if (home != last_home && r > 0) list.at(last_home) = sum;
                if (home != last_home && home != NO_HOME) sum = list.at(home);
                const Affine<F> point = list.bases[value & ~ENTRY_NEGATE];
                if (goes_on) {
                    entry = entry_of(s + stride, r);
                    earlier = entry_of(s + stride, r - 1).x;
                }
                if (goes_on && r > 0) Stored<F>(additions, s + stride).prefetch();
                if (r < list.length)
                    begin_addition(stored, sum, point, value & ENTRY_NEGATE, denominators);
                if (!goes_on) break;
            }
            __syncwarp();
            if (r < list.length) inverted = inverse(tightened(denominators));
        }
    }
}

template <typename F>
uint32_t affine_add(Device *dev, const AffineSlices &slices, Affine<F> *buckets, uint32_t n_buckets,
                    const Pairs pairs[2], uint32_t n, const Affine<F> *bases)
{
    constexpr kiln_group group = GROUP<F>;
    if (!affine_pays(dev, group, n)) return 0;
    const uint32_t n_threads = n_threads_of(dev, group);
    const Slicing<F> list = {pairs[0],
                             n,
                             slice_length(dev, group, n),
                             n_buckets,
                             n_threads / 32,
                             bases,
                             buckets,
                             static_cast<Affine<F> *>(slices.left_points),
                             reinterpret_cast<uint2 *>(pairs[1].keys)};
    const uint32_t n_slices = slices_of(n, list.length);
    assert(n_slices <= slices.capacity);
    launch(dev, arrange_kernel<F>, (size_t)min(n_slices / 32, dev->n_sms * 64) * BLOCK_THREADS,
           list, slices.left);
    launch(dev, rounds_kernel<F>, n_threads, list, slices.additions);
    return n_slices;
}

template uint32_t affine_add(Device *, const AffineSlices &, Affine<Fq> *, uint32_t, const Pairs[2],
                             uint32_t, const Affine<Fq> *);
template uint32_t affine_add(Device *, const AffineSlices &, Affine<Fq2> *, uint32_t,
                             const Pairs[2], uint32_t, const Affine<Fq2> *);
