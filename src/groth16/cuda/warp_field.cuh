/* Field products with their reductions on the tensor cores. All 32 lanes of a warp must make each
 * call together. */
#pragma once

#include "groth16/cuda/field.cuh"
#include "groth16/cuda/tensor.cuh"

/* (a[N] times the table, plus more[N + 1]) / 2^32 in the field, not yet reduced. */
template <typename M>
KILN_INLINE Prime<M> apply_table(const uint32_t *a, const ByteTable<M> &table, const uint32_t *more)
{
    constexpr int N = M::N;
    uint32_t digits[2 * N], even[N + 1], odd[N + 1];
    warp_multiply(digits, a, table);
    even[0] = add_cc(digits[0], digits[1] << 16);
    KILN_UNROLL
    for (int i = 1; i < N; i++)
        even[i] = addc_cc(digits[2 * i], __funnelshift_l(digits[2 * i - 1], digits[2 * i + 1], 16));
    even[N] = addc(digits[2 * N - 1] >> 16, 0);
    KILN_UNROLL
    for (int i = 0; i <= N; i++) odd[i] = more[i];
    clear_low_limb<M>(even, odd);
    Prime<M> r;
    limbs_add<N>(r.v, even + 1, odd + 1);
    return r;
}

template <typename M> static __device__ const ByteTable<M> REDUCTION({1}, M::N - 1);

/* montgomery_reduce() without its last subtraction. The tensor cores clear all limbs but one. */
template <typename M> KILN_INLINE Prime<M> warp_reduce(const uint32_t *t)
{
    return apply_table(t, REDUCTION<M>, t + M::N - 1);
}

KILN_INLINE Fr warp_product(Fr a, Fr b)
{
    uint32_t t[2 * Fr::N];
    limbs_mul_rows<Fr::N>(t, a.v, b.v);
    return reduce_once(warp_reduce<FrModulus>(t));
}

/* Fq has three bits to spare, so factors may be loose: up to twice the modulus. */
KILN_CALLED Fq loose_product(Fq a, Fq b)
{
    uint32_t t[2 * Fq::N];
    limbs_mul_rows<Fq::N>(t, a.v, b.v);
    return warp_reduce<FqModulus>(t);
}

KILN_CALLED Fq loose_square(Fq a)
{
    uint32_t t[2 * Fq::N];
    limbs_sqr<Fq::N>(t, a.v);
    return warp_reduce<FqModulus>(t);
}

/* a - b or -a - b, for two elements that are not loose. */
KILN_INLINE Fq loose_difference(Fq a, Fq b, bool negate = false)
{
    if (negate) limbs_sub<Fq::N>(a.v, Fq::modulus().v, a.v);
    limbs_add<Fq::N>(a.v, a.v, Fq::modulus().v);
    limbs_sub<Fq::N>(a.v, a.v, b.v);
    return a;
}

/* For what loose_product() or loose_square() gave. */
KILN_INLINE Fq tightened(Fq a)
{
    return reduce_once(a);
}

/* In Fq2 the tensor cores gain nothing, and its product needs the spare bits itself. */
KILN_INLINE Fq2 loose_product(Fq2 a, Fq2 b)
{
    return a * b;
}

KILN_INLINE Fq2 loose_square(Fq2 a)
{
    return sqr(a);
}

KILN_INLINE Fq2 loose_difference(Fq2 a, Fq2 b, bool negate = false)
{
    return (negate ? -a : a) - b;
}

KILN_INLINE Fq2 tightened(Fq2 a)
{
    return a;
}
