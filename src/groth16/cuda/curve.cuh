/* Points of G1 (over Fq) and G2 (over Fq2) on the card. Additions are complete: they handle the
 * identity, equal points and opposite points. Zeroed memory is the identity in every form. */
#pragma once

#include "groth16/cuda/field.cuh"

/* The bytes of blst_p1_affine and blst_p2_affine. */
template <typename F> struct Affine {
    F x, y;
};

/* The bytes of blst_p1 and blst_p2. */
template <typename F> struct Jacobian {
    F x, y, z;
};

/* The point (x / zz, y / zzz), where zz^3 = zzz^2. */
template <typename F> struct Xyzz {
    F x, y, zz, zzz;
};

template <typename F> KILN_INLINE bool is_identity(const Affine<F> &p)
{
    return is_zero(p.y); /* neither curve has a point of order 2 */
}

/* 2^times p. The denominators grow by one factor, which is applied at the end. */
template <typename F> KILN_INLINE Xyzz<F> doubled(Xyzz<F> p, unsigned times = 1)
{
    F scale = p.y + p.y;
    _Pragma("unroll 1") for (;;)
    {
        const F yy = sqr(p.y), yy2 = yy + yy, yy4 = yy2 + yy2, s = p.x * yy4;
        const F xx = sqr(p.x), slope = xx + xx + xx;
        p.x = sqr(slope) - s - s;
        p.y = dot(slope, s - p.x, -yy2, yy4);
        if (--times == 0) break;
        scale = scale * (p.y + p.y);
    }
    const F square = sqr(scale);
    return {p.x, p.y, p.zz * square, p.zzz * (square * scale)};
}

/* Adds to p the point that lies (dx, dy) from it in p's own scale: 6 products and 2 squares. */
template <typename F> KILN_INLINE void add_offset(Xyzz<F> &p, const F &dx, const F &dy)
{
    if (is_zero(dx)) {
        p = is_zero(dy) ? doubled(p) : Xyzz<F>{};
        return;
    }
    F dx2 = sqr(dx), dx3 = dx * dx2;
    p.zz = p.zz * dx2;
    F q = p.x * dx2;
    p.zzz = p.zzz * dx3;
    p.x = sqr(dy) - dx3 - q - q;
    p.y = dot(dy, q - p.x, -p.y, dx3);
}

template <typename F> KILN_INLINE void add(Xyzz<F> &p, Affine<F> q)
{
    if (is_identity(q)) return;
    if (is_zero(p.zz))
        p = {q.x, q.y, F::one(), F::one()};
    else
        add_offset(p, q.x * p.zz - p.x, q.y * p.zzz - p.y);
}

template <typename F> KILN_INLINE void add(Xyzz<F> &p, Xyzz<F> q)
{
    if (is_zero(q.zz)) return;
    if (is_zero(p.zz)) {
        p = q;
        return;
    }
    F x = q.x * p.zz, y = q.y * p.zzz;
    p = {p.x * q.zz, p.y * q.zzz, p.zz * q.zz, p.zzz * q.zzz};
    add_offset(p, x - p.x, y - p.y);
}

template <typename F> KILN_INLINE Jacobian<F> to_jacobian(const Xyzz<F> &p)
{
    return {p.x * p.zz, p.y * p.zzz, p.zz};
}
