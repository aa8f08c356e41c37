/* A point of G1 times a scalar of its own.
 *
 * Multiplying x by a cube root of unity multiplies the point by lambda, a number of half the
 * scalars' length. So a scalar is split as low + high lambda, and the two share their doublings. */
#pragma once

#include "groth16/cuda/inverse.cuh"

/* A number below 2^127 with its sign, as 32 digits from -8 to 7. */
struct HalfScalar {
    uint32_t v[4];
    bool negative;

    KILN_INLINE int take_top_digit()
    {
        int digit = (int)(v[3] >> 28) - 8;
        KILN_UNROLL
        for (int i = 3; i >= 0; i--) v[i] = __funnelshift_l(i ? v[i - 1] : 0, v[i], 4);
        return negative ? -digit : digit;
    }
};

/* For a plain number. */
KILN_INLINE void split_scalar(HalfScalar halves[2], Fr scalar)
{
    const Fr lambda = {{0xffffffff, 0x00000000, 0x0001a402, 0xac45a401}}, opposite = -scalar;
    const bool negative = is_below(opposite, scalar);
    if (negative) scalar = opposite;
    /* Long division. The remainder is the upper half, and the quotient takes the lower's place. */
    uint32_t difference[5];
    _Pragma("unroll 1") for (int bit = 0; bit < 128; bit++)
    {
        limbs_add<Fr::N>(scalar.v, scalar.v, scalar.v);
        const uint32_t rest[5] = {scalar.v[4], scalar.v[5], scalar.v[6], scalar.v[7], addc(0, 0)};
        limbs_sub<5>(difference, rest, lambda.v);
        if (subc(0, 0)) continue;
        memcpy(scalar.v + 4, difference, 4 * sizeof(uint32_t));
        scalar.v[0] |= 1;
    }
    Fr low = {{scalar.v[4], scalar.v[5], scalar.v[6], scalar.v[7]}};
    const bool rounds_up = is_below(lambda - low, low);
    if (rounds_up) low = lambda - low;
    const uint32_t eights[4] = {0x88888888, 0x88888888, 0x88888888, 0x88888888};
    const uint32_t rounding[4] = {eights[0] + rounds_up, eights[1], eights[2], eights[3]};
    limbs_add<4>(halves[0].v, low.v, eights);
    limbs_add<4>(halves[1].v, scalar.v, rounding);
    halves[0].negative = negative != rounds_up;
    halves[1].negative = negative;
}

KILN_CALLED Xyzz<Fq> multiplied(Xyzz<Fq> p, Fr scalar)
{
    const Fq cube_root = {{0x8671f071, 0xcd03c9e4, 0x1fcda5d2, 0x5dab2246, 0xd3851b95, 0x587042af,
                           0x01bacb9e, 0x8eb60ebe, 0x83d050d2, 0x03f97d6e, 0x54638741, 0x18f02065}};
    if (is_equal(scalar, Fr{{1}})) return p;
    if (is_zero(scalar) || is_zero(p.zz)) return {};
    Xyzz<Fq> multiples[8] = {p};
    Affine<Fq> table[8];
    _Pragma("unroll 1") for (int i = 1; i < 8; i++) add(multiples[i] = multiples[i - 1], p);
    to_affine(table, multiples, 0, 8, 1);

    HalfScalar halves[2];
    split_scalar(halves, scalar);
    Xyzz<Fq> sum = {};
    _Pragma("unroll 1") for (int step = 0; step < 64; step++)
    {
        if (step % 2 == 0 && !is_zero(sum.zz)) sum = doubled(sum, 4);
        const int digit = halves[step % 2].take_top_digit();
        if (digit == 0) continue;
        Affine<Fq> term = table[abs(digit) - 1];
        if (step % 2) term.x = term.x * cube_root;
        if (digit < 0) term.y = -term.y;
        add(sum, term);
    }
    return sum;
}
