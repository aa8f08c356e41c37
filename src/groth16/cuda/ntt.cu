#include "groth16/cuda/ntt.cuh"

constexpr unsigned LG_TILE = 10; /* scalars that a block holds in shared memory */
constexpr uint32_t TILE = 1 << LG_TILE;

/* Scalars in shared memory, as two planes of halves. The swizzle keeps the eight threads that
 * access memory together on different banks, whichever three bits a round works on. The padding
 * does that for the two halves of a scalar. */
struct Tile {
    uint4 planes[2][TILE + 4];

    KILN_INLINE uint4 &half(uint32_t u, unsigned plane)
    {
        return planes[plane][u ^ (u >> 3 & 7)];
    }
    KILN_INLINE Fr get(uint32_t u)
    {
        const uint4 a = half(u, 0), b = half(u, 1);
        return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
    }
    KILN_INLINE void set(uint32_t u, const Fr &x)
    {
        half(u, 0) = {x.v[0], x.v[1], x.v[2], x.v[3]};
        half(u, 1) = {x.v[4], x.v[5], x.v[6], x.v[7]};
    }
};

KILN_INLINE Fr times_eighth(const Roots &roots, Fr x, EighthFactor factor)
{
    const uint32_t nothing[Fr::N + 1] = {};
    x = apply_table(x.v, roots.eighths[factor], nothing);
    /* It is within 2^-19 of being reduced, so this is rare. */
    if (x.v[Fr::N - 1] >= FrModulus::limb(Fr::N - 1)) x = reduce_once(x);
    return x;
}

KILN_INLINE void butterfly(Fr &a, Fr &b)
{
    const Fr difference = a - b;
    a = a + b;
    b = difference;
}

/* Winograd's transform of eight scalars, with four products. Both sides are in natural order. */
KILN_INLINE void transform_eight(Fr x[8], const Roots &roots)
{
    KILN_UNROLL
    for (int k = 0; k < 4; k++) butterfly(x[k], x[k + 4]);
    butterfly(x[0], x[2]);
    butterfly(x[1], x[3]);
    butterfly(x[5], x[7]);
    x[3] = times_eighth(roots, x[3], QUARTER_TURN);
    x[6] = times_eighth(roots, x[6], QUARTER_TURN);
    x[5] = times_eighth(roots, x[5], EIGHTH_SINE);
    x[7] = times_eighth(roots, x[7], EIGHTH_COSINE);
    butterfly(x[0], x[1]);
    butterfly(x[2], x[3]);
    butterfly(x[4], x[7]);
    butterfly(x[6], x[5]);
    butterfly(x[4], x[6]);
    butterfly(x[7], x[5]);
    const Fr ordered[8] = {x[0], x[4], x[2], x[5], x[1], x[7], x[3], x[6]};
    KILN_UNROLL
    for (int k = 0; k < 8; k++) x[k] = ordered[k];
}

/* Levels [first, first + LEVELS) of the tile's transforms, which run over the bits of the tile
 * index from `skip` up: small transforms, and the twiddles that join them to the levels below.
 * LEVELS is 1 or 3. An inverse transform is a forward one with its frequencies negated. */
template <bool INVERSE, unsigned LEVELS>
KILN_INLINE void transform_levels(Tile &tile, const Roots &roots, unsigned skip, unsigned first)
{
    constexpr unsigned N = 1 << LEVELS;
    const unsigned bit = skip + first;
    FOR_EACH_IN_BLOCK (g, TILE / N) {
        const uint32_t u = g >> bit << (bit + LEVELS) | low_bits(g, bit);
        const Fr *twiddles = (INVERSE ? roots.inverse : roots.forward).rounds +
                             (1U << first | low_bits(g, bit) >> skip);
        auto twiddle = [&] {
            if (first == 0) return;
            _Pragma("unroll 2") for (unsigned k = 1; k < N; k++)
            {
                const uint32_t place = u | k << bit;
                tile.set(place, warp_product(tile.get(place), twiddles[k << LG_RADIX]));
            }
        };
        if (!INVERSE) twiddle();
        Fr x[N];
        KILN_UNROLL
        for (unsigned k = 0; k < N; k++)
            x[k] = tile.get(u | (INVERSE ? k : reversed(k, LEVELS)) << bit);
        if constexpr (LEVELS == 3)
            transform_eight(x, roots);
        else
            butterfly(x[0], x[1]);
        KILN_UNROLL
        for (unsigned k = 0; k < N; k++)
            tile.set(u | (INVERSE ? reversed(-k, LEVELS) : k) << bit, x[k]);
        if (INVERSE) twiddle();
    }
    __syncthreads();
}

template <bool INVERSE>
KILN_INLINE void transform_tile(Tile &tile, const Roots &roots, unsigned skip, unsigned n_levels)
{
    for (unsigned done = 0; done < n_levels;) {
        unsigned levels = n_levels - done >= 3 ? 3 : 1;
        unsigned first = INVERSE ? n_levels - done - levels : done;
        if (levels == 3)
            transform_levels<INVERSE, 3>(tile, roots, skip, first);
        else
            transform_levels<INVERSE, 1>(tile, roots, skip, first);
        done += levels;
    }
}

/* A pass does the levels for index bits [first, first + n_levels). */
struct Pass {
    unsigned lg_n, first, n_levels;
    NttGoal goal; /* of a round trip */
};

/* Between passes, the scalar with low bits j and frequency k is multiplied by the (j k)th power of
 * a root: Cooley and Tukey's twiddle. */
KILN_INLINE Fr twiddled(Fr value, uint32_t i, const Twiddles &w, const Pass &p)
{
    const uint32_t j = low_bits(i, p.first), place = low_bits(i >> p.first, p.n_levels);
    if (p.first > LG_RADIX)
        value = warp_product(value, w.fine[low_bits(j, LG_RADIX) << LG_RADIX | place]);
    return warp_product(value, w.coarse[j >> (p.first - LG_RADIX) << LG_RADIX | place]);
}

KILN_INLINE Fr goal_factor(uint32_t i, const Roots &roots, const Pass &p)
{
    /* Not Fr{{k}}: within a ?: nvcc 13.0 leaves its other limbs unset. */
    Fr factor = {};
    factor.v[0] = reversed(i, p.lg_n);
    if (p.goal == NTT_COSET) factor = root_power(roots, factor.v[0], p.lg_n + 1);
    return factor;
}

/* One pass of an inverse transform, of a forward one, or, at first = 0, the last pass of an
 * inverse, the goal's factor for each coefficient and the first pass of a forward.
 * Layout: a tile's index is `skip` low bits of the array's, then the pass's bits, then higher ones.
 *         The tile's number supplies the rest.
 * Bounds: tiles are disjoint. An array that is shorter than a tile is repeated in it, and each copy
 *         gives the same result. 46 KiB of shared memory. */
template <bool INVERSE, bool FORWARD>
__global__ __launch_bounds__(BLOCK_THREADS, 4) static void pass_kernel(Fr *x, const Fr *factors,
                                                                       Roots roots, Pass p)
{
#ifdef __CUDA_ARCH__ /* so that a thread's loads are all under way at once */
    __builtin_assume(blockDim.x == BLOCK_THREADS && threadIdx.x < BLOCK_THREADS);
#endif
    __shared__ Tile tile;
    const uint32_t n = 1U << p.lg_n;
    const unsigned skip = min(p.first, LG_TILE - p.n_levels), gap = p.first - skip;
    for (uint32_t t = blockIdx.x; t * TILE < n; t += gridDim.x) {
        const uint32_t origin = t >> gap << (gap + LG_TILE) | low_bits(t, gap) << skip;
        auto index = [&](uint32_t u) {
            return (origin | u >> skip << p.first | low_bits(u, skip)) & (n - 1);
        };
        /* Two threads move each scalar, so that a warp touches half as many lines. */
        auto move = [&](auto copy) {
            KILN_UNROLL
            for (uint32_t done = 0; done < 2 * TILE; done += blockDim.x) {
                const uint32_t u = (done + threadIdx.x) / 2, half = (done + threadIdx.x) % 2;
                copy(tile.half(u, half), reinterpret_cast<uint4 *>(x + index(u)) + half);
            }
            __syncthreads();
        };
        auto change = [&](auto changed) {
            FOR_EACH_IN_BLOCK (u, TILE) tile.set(u, changed(tile.get(u), index(u)));
            __syncthreads();
        };
        auto twiddle = [&](const Twiddles &w) {
            if (p.first > 0) change([&](Fr a, uint32_t i) { return twiddled(a, i, w, p); });
        };

        move([](uint4 &half, const uint4 *from) { half = __ldcg(from); });
        if constexpr (INVERSE) {
            if (factors) change([&](Fr a, uint32_t i) { return warp_product(a, factors[i]); });
            transform_tile<true>(tile, roots, skip, p.n_levels);
        }
        if constexpr (INVERSE && FORWARD)
            change([&](Fr a, uint32_t i) { return warp_product(a, goal_factor(i, roots, p)); });
        else
            twiddle(INVERSE ? roots.inverse : roots.forward);
        if constexpr (FORWARD) transform_tile<false>(tile, roots, skip, p.n_levels);
        move([](const uint4 &half, uint4 *to) { *to = half; });
    }
}

static unsigned n_passes(unsigned lg_n)
{
    return (unsigned)kiln_max(kiln_div_up(lg_n, LG_RADIX), 1);
}

template <bool INVERSE, bool FORWARD>
static void run_pass(Device *dev, const Roots &roots, Fr *x, const Fr *factors, unsigned lg_n,
                     unsigned number, NttGoal goal = NTT_COSET)
{
    unsigned first = number * LG_RADIX;
    Pass pass = {lg_n, first, (unsigned)kiln_min(lg_n - first, LG_RADIX), goal};
    size_t n_tiles = kiln_div_up(1U << lg_n, TILE);
    launch(dev, pass_kernel<INVERSE, FORWARD>, n_tiles * BLOCK_THREADS, x, factors, roots, pass);
}

void ntt_forward(Device *dev, const Roots &roots, Fr *x, unsigned lg_n)
{
    for (unsigned p = 0; p < n_passes(lg_n); p++)
        run_pass<false, true>(dev, roots, x, nullptr, lg_n, p);
}

void ntt_inverse(Device *dev, const Roots &roots, Fr *x, const Fr *factors, unsigned lg_n)
{
    for (unsigned p = n_passes(lg_n); p-- > 0; factors = nullptr)
        run_pass<true, false>(dev, roots, x, factors, lg_n, p);
}

void ntt_round_trip(Device *dev, const Roots &roots, Fr *x, unsigned lg_n, NttGoal goal,
                    unsigned part)
{
    for (unsigned p = n_passes(lg_n); part == 0 && p-- > 1;)
        run_pass<true, false>(dev, roots, x, nullptr, lg_n, p);
    if (part == 1) run_pass<true, true>(dev, roots, x, nullptr, lg_n, 0, goal);
    for (unsigned p = 1; part == 2 && p < n_passes(lg_n); p++)
        run_pass<false, true>(dev, roots, x, nullptr, lg_n, p);
}

/* ab[i] = ab[i] * g^-k * ab_scale + c[i] * c_scale, where k is i reversed and g makes the coset. */
__global__ static void quotient_kernel(Fr *ab, const Fr *c, Roots roots, Fr ab_scale, Fr c_scale,
                                       unsigned lg_n)
{
    FOR_EACH (i, (size_t)1 << lg_n) {
        Fr unshift = root_power(roots, -reversed((uint32_t)i, lg_n), lg_n + 1);
        ab[i] = dot(ab[i] * unshift, ab_scale, c[i], c_scale);
    }
}

void ntt_quotient(Device *dev, const Roots &roots, Fr *ab, const Fr *c, unsigned lg_n)
{
    /* X^n - 1 is -2 on the coset. `ab` carries n^3 from its three transforms and `c` carries n. A
     * factor that is a plain number takes the product out of Montgomery form. */
    size_t n = (size_t)1 << lg_n;
    kiln_fr c_scale = kiln_fr_inv(kiln_fr_from_u64(2 * n));
    kiln_fr ab_scale = kiln_fr_neg(kiln_fr_mul(c_scale, kiln_fr_inv(kiln_fr_from_u64(n * n))));
    blst_fr_from(&c_scale, &c_scale);
    blst_fr_from(&ab_scale, &ab_scale);
    launch(dev, quotient_kernel, n, ab, c, roots, fr_on_card(ab_scale), fr_on_card(c_scale), lg_n);
    ntt_bit_reverse(dev, ab, lg_n);
}

/* A warp takes four neighbours at each of eight places that differ in their top three bits, so that
 * both sides of its swaps are runs. Each pair is swapped by the thread of its lower index. */
__global__ static void bit_reverse_kernel(Fr *x, unsigned lg_n)
{
    FOR_EACH (t, (size_t)1 << lg_n) {
        uint32_t i = (uint32_t)t;
        if (lg_n >= 5) i = (i >> 2 & 7) << (lg_n - 3) | i >> 5 << 2 | (i & 3);
        uint32_t j = reversed(i, lg_n);
        if (i >= j) continue;
        Fr held = x[i];
        x[i] = x[j];
        x[j] = held;
    }
}

void ntt_bit_reverse(Device *dev, Fr *x, unsigned lg_n)
{
    launch(dev, bit_reverse_kernel, (size_t)1 << lg_n, x, lg_n);
}

__global__ static void scale_kernel(Fr *x, size_t n, Fr factor)
{
    FOR_EACH (i, n) x[i] = x[i] * factor;
}

void scale_scalars(Device *dev, Fr *x, size_t n, Fr factor)
{
    launch(dev, scale_kernel, n, x, n, factor);
}
