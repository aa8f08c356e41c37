/* Small arithmetic that C leaves out. */
#pragma once

#include <stdint.h>

#define KILN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t kiln_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t kiln_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* a - b, or 0 if b is the larger. */
static inline uint64_t kiln_excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t kiln_div_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

/* The least k with 2^k >= n. */
static inline unsigned kiln_lg_up(uint64_t n)
{
    return n <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(n - 1);
}
