/* Affine additions in two halves, with one inversion between the halves of many. An addition takes
 * five products and a square. All 32 lanes of a warp must make each call together. */
#pragma once

#include "groth16/cuda/inverse.cuh"
#include "groth16/cuda/warp_field.cuh"

/* An addition between its two halves: `sum` plus the point at `other_x`. */
template <typename F> struct Addition {
    Affine<F> sum;
    F other_x;
    F rise; /* loose: the slope's numerator, times the denominators of the earlier additions */
};

/* An addition in memory: word w of slice s is at ((s / 32) N_WORDS + w) 32 + s % 32. */
template <typename F> struct Stored {
    static constexpr unsigned N_WORDS = sizeof(Addition<F>) / sizeof(uint4);
    uint4 *words;

    KILN_INLINE Stored(uint4 *all, uint32_t s)
        : words(all + (size_t)(s / 32) * N_WORDS * 32 + s % 32)
    {
    }
    KILN_INLINE Addition<F> get() const
    {
        uint4 parts[N_WORDS];
        KILN_UNROLL
        for (size_t w = 0; w < N_WORDS; w++) parts[w] = __ldcg(words + w * 32);
        Addition<F> a;
        memcpy(&a, parts, sizeof a);
        return a;
    }
    KILN_INLINE void set(const Addition<F> &a) const
    {
        uint4 parts[N_WORDS];
        memcpy(parts, &a, sizeof a);
        KILN_UNROLL
        for (size_t w = 0; w < N_WORDS; w++) __stcg(words + w * 32, parts[w]);
    }
    /* Into the L2 cache. Asking for the points too costs more traffic than it hides waiting. */
    KILN_INLINE void prefetch() const
    {
#ifdef __CUDA_ARCH__
        KILN_UNROLL
        for (size_t w = 0; w < N_WORDS; w += 2)
            asm volatile("prefetch.global.L2 [%0];" : : "l"(words + (w + threadIdx.x % 2) * 32));
#endif
    }
};

/* For points that have the same x. */
template <typename F> KILN_INLINE Affine<F> rare_sum(Affine<F> p, Affine<F> q)
{
    if (!is_equal(p.y, q.y)) return {};
    const F xx = sqr(p.x), slope = (xx + xx + xx) * inverse(p.y + p.y);
    const F x = sqr(slope) - p.x - p.x;
    return {x, slope * (p.x - x) - p.y};
}

/* An addition along a level line that gives `sum`, so that finishing has no special cases. */
template <typename F> KILN_INLINE Addition<F> settled(Affine<F> sum)
{
    F x = {};
    if (is_zero(sum.x)) x = F::one();
    return {{x, -sum.y}, -(sum.x + x), {}};
}

/* Begins p + q or p - q. `denominators` is the loose product of those of the round so far. */
template <typename F>
KILN_INLINE void begin_addition(const Stored<F> &to, Affine<F> p, Affine<F> q, bool negate,
                                F &denominators)
{
    Addition<F> a = {p, q.x, loose_difference(q.y, p.y, negate)};
    if (is_identity(p) || is_identity(q) || is_equal(p.x, q.x)) {
        if (negate) q.y = -q.y;
        a = settled(is_identity(p) ? q : is_identity(q) ? p : rare_sum(p, q));
    }
    a.rise = loose_product(a.rise, denominators);
    to.set(a);
    denominators = loose_product(denominators, loose_difference(a.other_x, a.sum.x));
}

/* For the round's additions in reverse. `inverse` is that of the denominators up to this one. */
template <typename F> KILN_INLINE Affine<F> finish_addition(Addition<F> a, F &inverse)
{
    const F slope = loose_product(a.rise, inverse);
    inverse = loose_product(inverse, loose_difference(a.other_x, a.sum.x));
    const F x = tightened(loose_square(slope)) - a.sum.x - a.other_x;
    return {x, tightened(loose_product(slope, loose_difference(a.sum.x, x))) - a.sum.y};
}
