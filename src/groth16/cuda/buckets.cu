#include "groth16/cuda/buckets.cuh"

/* A whole number of waves, whether an SM holds two, three or four blocks. */
constexpr unsigned BLOCKS_PER_SM = 12;
constexpr uint32_t SHORTEST_SLICE = 4;

static uint32_t max_slices(const Device *dev)
{
    return dev->n_sms * BLOCKS_PER_SM * BLOCK_THREADS;
}

static uint32_t slices_for(const Device *dev, uint32_t n)
{
    return (uint32_t)kiln_min(kiln_div_up(n, SHORTEST_SLICE), max_slices(dev));
}

Entries entries_carve(const Device *dev, Carver *memory, uint32_t capacity, const Buckets &buckets)
{
    Entries e = {};
    e.capacity = capacity;
    if (buckets.has_affine) e.affine = affine_carve(dev, memory, buckets.group, capacity);
    size_t room = (size_t)capacity + AFFINE_PADDING;
    for (Pairs &p : e.pairs) p = {memory->take<uint32_t>(room), memory->take<uint32_t>(room)};
    e.counter = memory->take<uint32_t>(1);
    e.sort_bytes = sort_scratch_bytes(capacity);
    e.sort_scratch = memory->take<uint8_t>(e.sort_bytes);
    uint32_t n = (uint32_t)room;
    for (auto &level : e.leftovers) {
        n = slices_for(dev, n);
        level = {memory->take<uint32_t>(n), memory->take<Xyzz<Fq2>>(n)};
    }
    return e;
}

Buckets buckets_carve(Carver *memory, kiln_group group, uint32_t n_sets, unsigned lg_set,
                      bool has_affine)
{
    Buckets buckets = {group, n_sets, lg_set, has_affine, nullptr};
    buckets.points = memory->take<uint8_t>(bucket_bytes(group, has_affine) * buckets.count());
    return buckets;
}

void buckets_clear(Device *dev, const Buckets &b)
{
    device_zero(dev, b.points, bucket_bytes(b.group, b.has_affine) * b.count());
}

template <typename F> static Affine<F> *affine_parts(const Buckets &b)
{
    return reinterpret_cast<Affine<F> *>(static_cast<Xyzz<F> *>(b.points) + b.count());
}

/* The kinds of list: entries that index key points, and sums that affine slices or these slices
 * left over. Only the second skips entries, since that costs registers: G2's kernel then spills. */
template <typename F> struct KeyPoints {
    static constexpr int BLOCKS = sizeof(F) == sizeof(Fq) ? 3 : 2; /* that an SM should hold */
    const uint32_t *values;
    const Affine<F> *bases;

    KILN_INLINE Affine<F> operator[](uint32_t i) const
    {
        return entry_point(bases, values[i]);
    }
};

template <typename F> struct AffineLeftovers : KeyPoints<F> {
    KILN_INLINE bool is_empty(uint32_t i) const
    {
        return this->values[i] == ENTRY_NOTHING;
    }
};

template <typename F> struct Leftovers {
    static constexpr int BLOCKS = 2;
    const Xyzz<F> *points;

    KILN_INLINE Xyzz<F> operator[](uint32_t i) const
    {
        return points[i];
    }
};

/* Adds points[i] to buckets[keys[i]] for every i < n whose key is below n_buckets.
 * Layout: keys ascend. A bucket belongs to the slice that holds its first entry, so no two threads
 *         write one. What slice s has of an earlier slice's bucket goes to left_points[s], under
 *         left_keys[s]: that is again a sorted list, n_slices long, and slice 0 leaves nothing.
 * Bounds: n is below 2^31. */
template <typename F, typename Points>
__global__ __launch_bounds__(BLOCK_THREADS, Points::BLOCKS) void accumulate_kernel(
    Xyzz<F> *buckets, uint32_t n_buckets, const uint32_t *keys, Points points, uint32_t n,
    uint32_t *left_keys, Xyzz<F> *left_points, uint32_t n_slices)
{
    n = count_below(keys, n, n_buckets);
    uint32_t length = (n + n_slices - 1) / n_slices;
    FOR_EACH (s, n_slices) {
        uint32_t i = (uint32_t)s * length, end = min(i + length, n);
        uint32_t key = i < end ? keys[i] : n_buckets;
        left_keys[s] = key;
        left_points[s] = {};
        if (i >= end) continue;

        Xyzz<F> *home = i > 0 && keys[i - 1] == key ? &left_points[s] : &buckets[key];
        Xyzz<F> sum = *home;
        for (; i < end; i++) {
            if constexpr (requires { points.is_empty(i); })
                if (points.is_empty(i)) continue;
            if (keys[i] != key) {
                *home = sum;
                key = keys[i];
                home = &buckets[key];
                sum = *home;
            }
            add(sum, points[i]);
        }
        *home = sum;
    }
}

template <typename F>
static void accumulate(Device *dev, const Buckets &b, const Entries &e, uint32_t n,
                       const void *bases)
{
    unsigned level = 0;
    const uint32_t *keys = e.pairs[0].keys;
    auto leftovers = [&](unsigned i) { return static_cast<Xyzz<F> *>(e.leftovers[i % 2].points); };
    /* Adds a list under `keys`. Moves them on to what it leaves over, and returns how many. */
    auto add_level = [&]<typename Points>(Points points, uint32_t length) {
        const uint32_t n_slices = slices_for(dev, length);
        uint32_t *left_keys = e.leftovers[level % 2].keys;
        launch(dev, accumulate_kernel<F, Points>, n_slices, static_cast<Xyzz<F> *>(b.points),
               b.count(), keys, points, length, left_keys, leftovers(level), n_slices);
        keys = left_keys;
        level++;
        return n_slices;
    };
    const KeyPoints<F> points = {e.pairs[0].values, static_cast<const Affine<F> *>(bases)};
    if (uint32_t n_left = b.has_affine ? affine_add(dev, e.affine, affine_parts<F>(b), b.count(),
                                                    e.pairs, n, points.bases)
                                       : 0) {
        keys = e.affine.left.keys;
        const auto *left_points = static_cast<const Affine<F> *>(e.affine.left_points);
        n = add_level(AffineLeftovers<F>{{e.affine.left.values, left_points}}, n_left);
    } else {
        n = add_level(points, n);
    }
    while (n > 1) n = add_level(Leftovers<F>{leftovers(level - 1)}, n);
}

SortedList entries_sort(Device *dev, const Buckets &buckets, Entries entries, uint32_t n)
{
    if (n > 0 && dev->error == cudaSuccess)
        device_note(dev, sort_pairs(entries.pairs, n, kiln_lg_up(buckets.count() + 1),
                                    entries.sort_scratch, entries.sort_bytes, dev->stream));
    return {entries, n};
}

void buckets_add(Device *dev, const Buckets &buckets, const SortedList &list, const void *bases)
{
    (buckets.group == KILN_G1 ? accumulate<Fq> : accumulate<Fq2>)(dev, buckets, list.entries,
                                                                  list.n, bases);
}

/* One level of the reduction, for bit = lg_set - 1 down to 0: two additions a bucket in all.
 * Layout: a set holds lg_set - bit live runs of 2^(bit + 1) points. The run at 0 has all buckets,
 *         summed over their higher bits; the run at 2^j, for each j above `bit`, has only those
 *         with bit j. Each run's upper half is added to its lower. The first run's upper half stays
 *         where it is, and is the run for `bit`.
 * Bounds: n is the number of sets times (lg_set - bit) times 2^bit. */
template <typename F>
__global__ void fold_kernel(Xyzz<F> *buckets, unsigned lg_set, unsigned bit, size_t n)
{
    FOR_EACH (t, n) {
        uint32_t half = 1U << bit, n_runs = lg_set - bit;
        uint32_t set = (uint32_t)(t >> bit) / n_runs, run = (uint32_t)(t >> bit) % n_runs;
        Xyzz<F> *low = buckets + ((size_t)set << lg_set) + (run ? half << run : 0) + t % half;
        Xyzz<F> sum = *low;
        add(sum, low[half]);
        *low = sum;
    }
}

/* Collects what the folds leave at 2^j and at 0 of each set. n is sets times (lg_set + 1). */
template <typename F>
__global__ void collect_kernel(Jacobian<F> *out, const Xyzz<F> *buckets, unsigned lg_set, size_t n)
{
    FOR_EACH (t, n) {
        size_t set = t / (lg_set + 1), j = t % (lg_set + 1);
        out[t] = to_jacobian(buckets[(set << lg_set) + (j < lg_set ? 1U << j : 0)]);
    }
}

/* The first two levels, for buckets of two parts. Most have only the affine one, which is cheaper
 * to add. n is a quarter of the buckets. */
template <typename F>
__global__ __launch_bounds__(BLOCK_THREADS,
                             KeyPoints<F>::BLOCKS) void fold_parts_kernel(Xyzz<F> *buckets,
                                                                          const Affine<F> *parts,
                                                                          unsigned lg_set, size_t n)
{
    FOR_EACH (t, n) {
        const size_t quarter = (size_t)1 << (lg_set - 2),
                     first = (t / quarter << lg_set) + t % quarter;
        Xyzz<F> sum = {};
        /* 3 + 2 goes to 2, that + 1 + 0 to 0, and 3 + 1 to 1. */
        _Pragma("unroll 1") for (unsigned step = 0; step < 6; step++)
        {
            const size_t i = first + (step < 4 ? 3 - step : step == 4 ? 3 : 1) * quarter;
            if (step == 4) sum = {};
            add(sum, parts[i]);
            if (!is_zero(buckets[i].zz)) add(sum, buckets[i]);
            if (step % 2) buckets[i] = sum;
        }
    }
}

template <typename F> static void reduce_all(Device *dev, void *out, const Buckets &b)
{
    auto *buckets = static_cast<Xyzz<F> *>(b.points);
    if (b.has_affine)
        launch(dev, fold_parts_kernel<F>, b.count() / 4, buckets, affine_parts<F>(b), b.lg_set,
               (size_t)b.count() / 4);
    for (unsigned bit = b.lg_set - (b.has_affine ? 2 : 0); bit-- > 0;) {
        size_t n = (size_t)b.n_sets * (b.lg_set - bit) << bit;
        launch(dev, fold_kernel<F>, n, buckets, b.lg_set, bit, n);
    }
    size_t n = (size_t)b.n_sets * (b.lg_set + 1);
    launch(dev, collect_kernel<F>, n, static_cast<Jacobian<F> *>(out), buckets, b.lg_set, n);
}

void buckets_reduce(Device *dev, void *out, const Buckets &buckets)
{
    (buckets.group == KILN_G1 ? reduce_all<Fq> : reduce_all<Fq2>)(dev, out, buckets);
}
