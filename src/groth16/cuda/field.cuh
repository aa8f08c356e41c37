/* The fields of BLS12-381 on the card. Elements are in Montgomery form and fully reduced, so their
 * bytes are those of blst's blst_fr, blst_fp and blst_fp2. Nothing here is constant-time.
 * Arguments go by value, so that one in memory is fetched by whole 16-byte loads. */
#pragma once

#include "groth16/cuda/limbs.cuh"

#define KILN_LIMBS(name, ...)                                                                      \
    __host__ __device__ static constexpr uint32_t name(int i)                                      \
    {                                                                                              \
        constexpr uint32_t limbs[N] = {__VA_ARGS__};                                               \
        return limbs[i];                                                                           \
    }

struct FrModulus {
    static constexpr int N = 8;
    static constexpr uint32_t MINUS_INVERSE = 0xffffffff; /* modulo 2^32 */
    KILN_LIMBS(limb, 0x00000001, 0xffffffff, 0xfffe5bfe, 0x53bda402, 0x09a1d805, 0x3339d808,
               0x299d7d48, 0x73eda753)
    KILN_LIMBS(one, 0xfffffffe, 0x00000001, 0x00034802, 0x5884b7fa, 0xecbc4ff5, 0x998c4fef,
               0xacc5056f, 0x1824b159)
    KILN_LIMBS(radix, 0xf3f29c6d, 0xc999e990, 0x87925c23, 0x2b6cedcb, 0x7254398f, 0x05d31496,
               0x9f59ff11, 0x0748d9d9)
};

struct FqModulus {
    static constexpr int N = 12;
    static constexpr uint32_t MINUS_INVERSE = 0xfffcfffd;
    KILN_LIMBS(limb, 0xffffaaab, 0xb9feffff, 0xb153ffff, 0x1eabfffe, 0xf6b0f624, 0x6730d2a0,
               0xf38512bf, 0x64774b84, 0x434bacd7, 0x4b1ba7b6, 0x397fe69a, 0x1a0111ea)
    KILN_LIMBS(one, 0x0002fffd, 0x76090000, 0xc40c0002, 0xebf4000b, 0x53c758ba, 0x5f489857,
               0x70525745, 0x77ce5853, 0xa256ec6d, 0x5c071a97, 0xfa80e493, 0x15f65ec3)
    KILN_LIMBS(radix, 0x1c341746, 0xf4df1f34, 0x09d104f1, 0x0a76e6a6, 0x4c95b6d5, 0x8de5476c,
               0x939d83c0, 0x67eb88a9, 0xb519952d, 0x9a793e85, 0x92cae3aa, 0x11988fe5)
};

template <typename M> struct alignas(16) Prime {
    static constexpr int N = M::N;
    uint32_t v[N];

    template <uint32_t limb(int)> KILN_INLINE static Prime constant()
    {
        Prime r;
        KILN_UNROLL
        for (int i = 0; i < N; i++) r.v[i] = limb(i);
        return r;
    }
    KILN_INLINE static Prime one()
    {
        return constant<M::one>();
    }
    KILN_INLINE static Prime modulus()
    {
        return constant<M::limb>();
    }
};
using Fr = Prime<FrModulus>;
using Fq = Prime<FqModulus>;

template <typename M> KILN_INLINE bool is_zero(Prime<M> a)
{
    uint32_t any = 0;
    KILN_UNROLL
    for (int i = 0; i < M::N; i++) any |= a.v[i];
    return any == 0;
}

template <typename M> KILN_INLINE bool is_equal(Prime<M> a, Prime<M> b)
{
    KILN_UNROLL
    for (int i = 0; i < M::N; i++) a.v[i] ^= b.v[i];
    return is_zero(a);
}

/* Compares the limbs as plain numbers. */
template <typename M> KILN_INLINE bool is_below(Prime<M> a, Prime<M> b)
{
    uint32_t difference[M::N];
    limbs_sub<M::N>(difference, a.v, b.v);
    return subc(0, 0) != 0;
}

/* From below twice the modulus to below it. */
template <typename M> KILN_INLINE Prime<M> reduce_once(Prime<M> a)
{
    Prime<M> less;
    limbs_sub<M::N>(less.v, a.v, Prime<M>::modulus().v);
    bool borrowed = subc(0, 0) != 0;
    KILN_UNROLL
    for (int i = 0; i < M::N; i++) a.v[i] = borrowed ? a.v[i] : less.v[i];
    return a;
}

template <typename M> KILN_INLINE Prime<M> operator+(Prime<M> a, Prime<M> b)
{
    limbs_add<M::N>(a.v, a.v, b.v);
    return reduce_once(a);
}

template <typename M> KILN_INLINE Prime<M> operator-(Prime<M> a, Prime<M> b)
{
    limbs_sub<M::N>(a.v, a.v, b.v);
    if (subc(0, 0)) limbs_add<M::N>(a.v, a.v, Prime<M>::modulus().v);
    return a;
}

template <typename M> KILN_INLINE Prime<M> operator-(Prime<M> a)
{
    return Prime<M>{} - a;
}

/* Adds the multiple of the modulus that clears the low limb of even + odd. Each has N + 1 limbs,
 * and keeps its pairs aligned: `even` from limb 0 and `odd` from limb 1. */
template <typename M> KILN_INLINE void clear_low_limb(uint32_t *even, uint32_t *odd)
{
    constexpr int N = M::N;
    uint32_t m;
    /* Fr's low limbs are 1 and 2^32 - 1, whose products with m need no multiplier. */
    constexpr bool plain_low_limbs = M::MINUS_INVERSE == 0xffffffff;
    if (plain_low_limbs) {
        /* Where the assembler sees that m is a negation, it splits the wide products. */
        uint32_t less = add_cc(even[0] + odd[0], 0xffffffff), high = ~addc(less, 0);
        m = ~less;
        even[0] = add_cc(even[0], odd[0]);
        odd[1] = addc_cc(odd[1], even[0]);
        odd[2] = addc_cc(odd[2], high);
    } else {
        even[0] = add_cc(even[0], odd[0]);
        m = even[0] * M::MINUS_INVERSE;
        madc_wide_cc(odd[1], odd[2], m, M::limb(1));
    }
    KILN_UNROLL
    for (int j = 3; j < N; j += 2) madc_wide_cc(odd[j], odd[j + 1], m, M::limb(j));
    if (plain_low_limbs) {
        even[0] = add_cc(even[0], m);
        even[1] = addc_cc(even[1], 0);
    } else {
        mad_wide_cc(even[0], even[1], m, M::limb(0));
    }
    KILN_UNROLL
    for (int j = 2; j < N; j += 2) madc_wide_cc(even[j], even[j + 1], m, M::limb(j));
    even[N] = addc(even[N], 0);
}

/* t / 2^(32 N) in the field, for t[2N] below the modulus times 2^(32 N). */
template <typename M> KILN_INLINE Prime<M> montgomery_reduce(const uint32_t *t)
{
    constexpr int N = M::N;
    uint32_t sum[2][2 * N] = {};
    KILN_UNROLL
    for (int i = 0; i < N; i++) sum[0][i] = t[i];
    KILN_UNROLL
    for (int i = 0; i < N; i++) clear_low_limb<M>(sum[i & 1] + i, sum[~i & 1] + i);
    Prime<M> r;
    limbs_add<N>(r.v, sum[0] + N, sum[1] + N);
    limbs_add<N>(r.v, r.v, t + N);
    return reduce_once(r);
}

/* Karatsuba's additions cost more than the products that it saves at Fr's size. */
template <typename M> KILN_INLINE void wide_product(uint32_t *t, Prime<M> a, Prime<M> b)
{
    if constexpr (M::N > 8)
        limbs_mul_halves<M::N>(t, a.v, b.v);
    else
        limbs_mul_rows<M::N>(t, a.v, b.v);
}

template <typename M> KILN_INLINE Prime<M> operator*(Prime<M> a, Prime<M> b)
{
    uint32_t t[2 * M::N];
    wide_product(t, a, b);
    return montgomery_reduce<M>(t);
}

template <typename M> KILN_INLINE Prime<M> sqr(Prime<M> a)
{
    uint32_t t[2 * M::N];
    limbs_sqr<M::N>(t, a.v);
    return montgomery_reduce<M>(t);
}

/* a * b + c * d, with one reduction. */
template <typename M> KILN_INLINE Prime<M> dot(Prime<M> a, Prime<M> b, Prime<M> c, Prime<M> d)
{
    uint32_t t[2 * M::N], u[2 * M::N];
    wide_product(t, a, b);
    wide_product(u, c, d);
    limbs_add<2 * M::N>(t, t, u);
    return montgomery_reduce<M>(t);
}

/* Fq's products are calls. A point addition with them inlined is 80 KB of code, and spends a
 * quarter of its time waiting for instructions. */
#define KILN_CALLED static __device__ __noinline__ __attribute__((unused))

KILN_CALLED Fq operator*(Fq a, Fq b)
{
    return operator* <FqModulus>(a, b);
}

KILN_CALLED Fq sqr(Fq a)
{
    return sqr<FqModulus>(a);
}

KILN_CALLED Fq dot(Fq a, Fq b, Fq c, Fq d)
{
    return dot<FqModulus>(a, b, c, d);
}

/* The number that `a` stands for. */
template <typename M> KILN_INLINE Prime<M> to_plain(Prime<M> a)
{
    uint32_t t[2 * M::N] = {};
    KILN_UNROLL
    for (int i = 0; i < M::N; i++) t[i] = a.v[i];
    return montgomery_reduce<M>(t);
}

template <typename M> KILN_INLINE Prime<M> from_plain(Prime<M> a)
{
    return a * Prime<M>::template constant<M::radix>();
}

/* Takes the low `n` bits, 0 < n < 32, off a plain number. */
KILN_INLINE uint32_t shift_out(Fr &a, unsigned n)
{
    uint32_t low = a.v[0] & ((1U << n) - 1);
    KILN_UNROLL
    for (int i = 0; i < Fr::N; i++)
        a.v[i] = __funnelshift_r(a.v[i], i + 1 < Fr::N ? a.v[i + 1] : 0, n);
    return low;
}

/* c0 + c1 u, where u^2 = -1. */
struct Fq2 {
    Fq c0, c1;
    KILN_INLINE static Fq2 one()
    {
        return {Fq::one(), {}};
    }
};

KILN_INLINE bool is_zero(Fq2 a)
{
    return is_zero(a.c0) && is_zero(a.c1);
}

KILN_INLINE bool is_equal(Fq2 a, Fq2 b)
{
    return is_equal(a.c0, b.c0) && is_equal(a.c1, b.c1);
}

KILN_INLINE Fq2 operator+(Fq2 a, Fq2 b)
{
    return {a.c0 + b.c0, a.c1 + b.c1};
}

KILN_INLINE Fq2 operator-(Fq2 a, Fq2 b)
{
    return {a.c0 - b.c0, a.c1 - b.c1};
}

KILN_INLINE Fq2 operator-(Fq2 a)
{
    return {-a.c0, -a.c1};
}

/* Three products and two reductions. */
KILN_CALLED Fq2 operator*(Fq2 a, Fq2 b)
{
    constexpr int N = Fq::N;
    uint32_t real[2 * N], other[2 * N], both[2 * N];
    wide_product(real, a.c0, b.c0);
    limbs_add<N>(a.c0.v, a.c0.v, a.c1.v);
    limbs_add<N>(b.c0.v, b.c0.v, b.c1.v);
    wide_product(other, a.c1, b.c1);
    wide_product(both, a.c0, b.c0);
    limbs_sub<2 * N>(both, both, real);
    limbs_sub<2 * N>(both, both, other);
    limbs_sub<2 * N>(real, real, other);
    limbs_add_masked<N>(real + N, Fq::modulus().v, subc(0, 0));
    return {montgomery_reduce<FqModulus>(real), montgomery_reduce<FqModulus>(both)};
}

KILN_INLINE Fq2 sqr(Fq2 a)
{
    return {(a.c0 + a.c1) * (a.c0 - a.c1), (a.c0 + a.c0) * a.c1};
}

KILN_INLINE Fq2 dot(Fq2 a, Fq2 b, Fq2 c, Fq2 d)
{
    return a * b + c * d;
}
