/* Tables of roots of unity. They serve transforms of every size. */
#pragma once

#include "groth16/cuda/device.cuh"

constexpr unsigned LG_RADIX = 9; /* most levels in one pass over memory */
constexpr unsigned NTT_MAX_LG = 3 * LG_RADIX;
constexpr unsigned LG_ORDER = NTT_MAX_LG + 1;
constexpr unsigned LG_LOW = 10; /* root^e = high[e >> LG_LOW] * low[e % 2^LG_LOW] */

/* Twiddles in the order of their use, so that a warp reads runs of them. w(l) is the root of order
 * 2^l, or its inverse, and p' is p with its bits reversed. */
struct Twiddles {
    Fr *rounds; /* [p << LG_RADIX | 1 << l | j] = w(l + 3)^(j p'), for p < 8 and j < 2^l */
    Fr *coarse; /* [j << LG_RADIX | p] = w(2 LG_RADIX)^(j p'), for j and p below 2^LG_RADIX */
    Fr *fine;   /* likewise, of w(3 LG_RADIX) */
};

/* With w of order 8: w^2, (w - w^3) / 2 and (w + w^3) / 2. */
enum EighthFactor { QUARTER_TURN, EIGHTH_COSINE, EIGHTH_SINE, N_EIGHTH_FACTORS };

struct Roots {
    Fr *low, *high; /* powers of the root of order 2^LG_ORDER */
    Twiddles forward, inverse;
    ByteTable<FrModulus> *eighths;
};

/* The e-th power of the root of order 2^lg_order. A negative e wraps correctly. */
KILN_INLINE Fr root_power(const Roots &roots, uint32_t e, unsigned lg_order)
{
    e = (e << (LG_ORDER - lg_order)) % (1U << LG_ORDER);
    Fr power = roots.high[e >> LG_LOW];
    return lg_order > LG_ORDER - LG_LOW ? power * roots.low[e % (1U << LG_LOW)] : power;
}

KILN_INLINE uint32_t low_bits(uint32_t i, unsigned bits)
{
    return i & ((1U << bits) - 1);
}

KILN_INLINE uint32_t reversed(uint32_t i, unsigned bits)
{
    return bits ? __brev(i) >> (32 - bits) : 0;
}

Roots roots_carve(Carver *memory);
void roots_fill(Device *dev, const Roots &roots);
