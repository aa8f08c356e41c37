/* The scalar field of BLS12-381, by value, on blst. */
#pragma once

#include <blst.h>
#include <stdint.h>
#include <string.h>

typedef blst_fr kiln_fr; /* Montgomery form, fully reduced */

#define KILN_FR_BYTES 32
#define KILN_FR_BITS 255

static const kiln_fr KILN_FR_ZERO = {};
static const kiln_fr KILN_FR_ONE = {
    {0x00000001fffffffe, 0x5884b7fa00034802, 0x998c4fefecbc4ff5, 0x1824b159acc5056f}};

static inline kiln_fr kiln_fr_add(kiln_fr a, kiln_fr b)
{
    blst_fr_add(&a, &a, &b);
    return a;
}

static inline kiln_fr kiln_fr_sub(kiln_fr a, kiln_fr b)
{
    blst_fr_sub(&a, &a, &b);
    return a;
}

static inline kiln_fr kiln_fr_mul(kiln_fr a, kiln_fr b)
{
    blst_fr_mul(&a, &a, &b);
    return a;
}

static inline kiln_fr kiln_fr_neg(kiln_fr a)
{
    blst_fr_cneg(&a, &a, true);
    return a;
}

/* The inverse of zero is zero. */
static inline kiln_fr kiln_fr_inv(kiln_fr a)
{
    blst_fr_inverse(&a, &a);
    return a;
}

static inline bool kiln_fr_equal(kiln_fr a, kiln_fr b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool kiln_fr_is_zero(kiln_fr a)
{
    return (a.l[0] | a.l[1] | a.l[2] | a.l[3]) == 0;
}

kiln_fr kiln_fr_from_u64(uint64_t n);
kiln_fr kiln_fr_pow(kiln_fr base, uint64_t exponent);

/* The generator of the domain of 2^lg_n points that bellperson uses. lg_n is at most 32. */
kiln_fr kiln_fr_root_of_unity(unsigned lg_n);

/* Little-endian, canonical. Decoding returns false for a number that is not below the modulus. */
bool kiln_fr_from_bytes(kiln_fr *out, const uint8_t bytes[KILN_FR_BYTES]);
void kiln_fr_to_bytes(uint8_t bytes[KILN_FR_BYTES], kiln_fr a);

/* The sum of a[i] * b[i], at under half the cost of separate products when there are several. */
kiln_fr kiln_fr_dot(const kiln_fr *a, const kiln_fr *b, size_t n);
