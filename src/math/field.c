#include "math/field.h"

#include <assert.h>
#include <stdckdint.h>

kiln_fr kiln_fr_from_u64(uint64_t n)
{
    kiln_fr out;
    blst_fr_from_uint64(&out, (const uint64_t[4]){n});
    return out;
}

kiln_fr kiln_fr_pow(kiln_fr base, uint64_t exponent)
{
    kiln_fr power = KILN_FR_ONE;
    for (; exponent; exponent >>= 1, base = kiln_fr_mul(base, base))
        if (exponent & 1) power = kiln_fr_mul(power, base);
    return power;
}

kiln_fr kiln_fr_root_of_unity(unsigned lg_n)
{
    /* 7^((r - 1) / 2^32), which has order 2^32. */
    static const uint64_t largest[4] = {0x3829971f439f0d2b, 0xb63683508c2280b9, 0xd09b681922c813b4,
                                        0x16a2a19edfe81f20};
    assert(lg_n <= 32);
    kiln_fr root;
    blst_fr_from_uint64(&root, largest);
    return kiln_fr_pow(root, UINT64_C(1) << (32 - lg_n));
}

bool kiln_fr_from_bytes(kiln_fr *out, const uint8_t bytes[KILN_FR_BYTES])
{
    blst_scalar scalar;
    memcpy(scalar.b, bytes, sizeof scalar.b);
    if (!blst_scalar_fr_check(&scalar)) return false;
    blst_fr_from_scalar(out, &scalar);
    return true;
}

void kiln_fr_to_bytes(uint8_t bytes[KILN_FR_BYTES], kiln_fr a)
{
    blst_scalar scalar;
    blst_scalar_from_fr(&scalar, &a);
    memcpy(bytes, scalar.b, sizeof scalar.b);
}

typedef unsigned __int128 double_limb;

/* Subtracts the modulus from a number of five limbs. False, with no change, if it is smaller. */
static bool subtract_modulus(uint64_t x[5])
{
    static const uint64_t modulus[5] = {0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805,
                                        0x73eda753299d7d48, 0};
    uint64_t difference[5], borrow = 0;
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
        double_limb d = (double_limb)x[i] - modulus[i] - borrow;
        difference[i] = (uint64_t)d;
        borrow = (uint64_t)(d >> 127);
    }
    if (!borrow) memcpy(x, difference, sizeof difference);
    return !borrow;
}

/* Adds up the integer products, a column of limbs at a time, and reduces only once: the sum
 * low + high * 2^256 stands for low / 2^256 + high. */
kiln_fr kiln_fr_dot(const kiln_fr *a, const kiln_fr *b, size_t n)
{
    uint64_t sum[9];
    double_limb column = 0;
#pragma GCC unroll 7
    for (int k = 0; k < 7; k++) {
        uint64_t overflows = 0;
        for (size_t t = 0; t < n; t++) {
#pragma GCC unroll 4
            for (int i = k < 4 ? 0 : k - 3; i <= (k < 4 ? k : 3); i++)
                overflows += ckd_add(&column, column, (double_limb)a[t].l[i] * b[t].l[k - i]);
        }
        sum[k] = (uint64_t)column;
        column = column >> 64 | (double_limb)overflows << 64;
    }
    sum[7] = (uint64_t)column;
    sum[8] = (uint64_t)(column >> 64);

    while (subtract_modulus(sum + 4)) continue;
    kiln_fr low, high;
    memcpy(&low, sum, sizeof low);
    memcpy(&high, sum + 4, sizeof high);
    blst_uint64_from_fr(low.l, &low);
    return kiln_fr_add(low, high);
}
