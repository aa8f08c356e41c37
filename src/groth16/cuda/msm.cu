#include "groth16/cuda/msm.cuh"

#include "groth16/cuda/host_group.cuh"

#include <assert.h>

static Windows windows_of(unsigned count)
{
    return {count, KILN_FR_BITS % count, KILN_FR_BITS / count - 1};
}

Windows msm_windows(kiln_group group, size_t n, uint32_t n_msms)
{
    /* Less than the transform buffer that the largest MSM's buckets replace. */
    const uint64_t max_bytes = (UINT64_C(3) << 30) / n_msms;
    /* In field products: an entry is one mixed addition, and a bucket two full ones. */
    constexpr uint64_t ENTRY_COST = 10, BUCKET_COST = 32;
    Windows best = windows_of(51);
    uint64_t least = UINT64_MAX;
    for (unsigned count = best.count; count >= 11; count--) {
        Windows w = windows_of(count);
        uint64_t n_buckets = (uint64_t)w.n_sets() << w.lg_set;
        uint64_t cost = ENTRY_COST * n * count + BUCKET_COST * n_buckets;
        if (cost < least && n_buckets * bucket_bytes(group, false) <= max_bytes) {
            least = cost;
            best = w;
        }
    }
    return best;
}

__global__ static void count_kernel(uint32_t *count, const Fr *scalars, uint32_t n)
{
    uint32_t own = 0;
    FOR_EACH (i, n) own += !is_zero(scalars[i]);
    atomicAdd(count, own);
}

void msm_count(Device *dev, uint32_t *count, const Entries &entries, const Fr *scalars, uint32_t n)
{
    constexpr size_t SCALARS_PER_THREAD = 32;
    device_zero(dev, entries.counter, sizeof *count);
    launch(dev, count_kernel, kiln_div_up(n, SCALARS_PER_THREAD), entries.counter, scalars, n);
    device_copy(dev, count, entries.counter, sizeof *count);
}

/* A block takes its places in the list all at once. The list is shorter than `n` if the zeros are
 * to be left out. */
__global__ static void digits_kernel(DigitList list, uint32_t *n_taken, const Fr *scalars,
                                     uint32_t n)
{
    __shared__ uint32_t taken;
    for (uint32_t first = blockIdx.x * blockDim.x; first < n; first += gridDim.x * blockDim.x) {
        const uint32_t i = first + threadIdx.x;
        const Fr scalar = scalars[min(i, n - 1)];
        const bool listed = i < n && (list.n_scalars == n || !is_zero(scalar));
        if (threadIdx.x == 0) taken = 0;
        __syncthreads();
        uint32_t place = listed ? atomicAdd(&taken, 1U) : 0;
        __syncthreads();
        if (threadIdx.x == 0) taken = atomicAdd(n_taken, taken);
        __syncthreads();
        place += taken;
        __syncthreads();
        if (listed && place < list.n_scalars) list_digits(list, place, scalar, i, 0);
    }
}

SortedList msm_list(Device *dev, const Buckets &buckets, const Windows &windows,
                    const Entries &entries, const Fr *scalars, uint32_t n, uint32_t n_listed)
{
    assert(n_listed <= n && (uint64_t)n * windows.count <= entries.capacity);
    device_zero(dev, entries.counter, sizeof *entries.counter);
    launch(dev, digits_kernel, n, DigitList{windows, entries.pairs[0], n_listed, buckets.count()},
           entries.counter, scalars, n);
    return entries_sort(dev, buckets, entries, n_listed * windows.count);
}

/* Horner's rule over all bits. Bucket b of a window stands for the digit b + 1, so a set's total
 * counts once at the window's lowest bit. In a wide window, the second set is the top bit. */
template <typename F> static void finish(void *out, const Windows &windows, const void *reduced)
{
    using Group = HostGroup<F>;
    using Point = typename Group::Point;
    const unsigned lg = windows.lg_set;
    const Point *sets_end = static_cast<const Point *>(reduced) + windows.n_reduced();
    Point sum = {};
    for (unsigned w = windows.count; w-- > 0;) {
        bool wide = w < windows.n_wide;
        const Point *sets = sets_end - (size_t)(wide ? 2 : 1) * (lg + 1);
        for (unsigned bit = windows.width(w); bit-- > 0;) {
            Group::twice(&sum, &sum);
            if (wide && bit == lg) Group::add(&sum, &sum, sets_end - 1);
            for (const Point *set = sets; set < sets_end && bit < lg; set += lg + 1) {
                Group::add(&sum, &sum, &set[bit]);
                if (bit == 0) Group::add(&sum, &sum, &set[lg]);
            }
        }
        sets_end = sets;
    }
    *static_cast<Point *>(out) = sum;
}

void msm_finish(void *out, kiln_group group, const Windows &windows, const void *reduced)
{
    (group == KILN_G1 ? finish<Fq> : finish<Fq2>)(out, windows, reduced);
}
