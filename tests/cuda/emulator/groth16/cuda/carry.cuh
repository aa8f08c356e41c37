/* Takes the place of the header of this name: PTX's carry arithmetic, as its manual defines it. */
#pragma once

#include <stdint.h>

inline bool carry_flag;

inline uint32_t set_carry(uint64_t result)
{
    carry_flag = result >> 32 != 0;
    return (uint32_t)result;
}

inline uint32_t add_cc(uint32_t a, uint32_t b)
{
    return set_carry((uint64_t)a + b);
}

inline uint32_t addc_cc(uint32_t a, uint32_t b)
{
    return set_carry((uint64_t)a + b + carry_flag);
}

inline uint32_t addc(uint32_t a, uint32_t b)
{
    return a + b + carry_flag;
}

inline uint32_t sub_cc(uint32_t a, uint32_t b)
{
    return set_carry((uint64_t)a - b);
}

inline uint32_t subc_cc(uint32_t a, uint32_t b)
{
    return set_carry((uint64_t)a - b - carry_flag);
}

inline uint32_t subc(uint32_t a, uint32_t b)
{
    return a - b - carry_flag;
}

inline void madc_wide_cc(uint32_t &lo, uint32_t &hi, uint32_t a, uint32_t b)
{
    const uint64_t before = (uint64_t)hi << 32 | lo, sum = before + (uint64_t)a * b + carry_flag;
    carry_flag = sum < before;
    lo = (uint32_t)sum;
    hi = (uint32_t)(sum >> 32);
}

inline void mad_wide_cc(uint32_t &lo, uint32_t &hi, uint32_t a, uint32_t b)
{
    carry_flag = false;
    madc_wide_cc(lo, hi, a, b);
}
