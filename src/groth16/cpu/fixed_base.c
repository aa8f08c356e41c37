#include "groth16/cpu/fixed_base.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "base/util.h"
#include "math/digits.h"

#include <stdlib.h>

#define MAX_WINDOW_BITS 17
#define BLOCK_SCALARS 1024 /* multiplied side by side, so that their additions share inversions */
#define PREFETCH_DISTANCE 8

static kiln_status no_memory(kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory to multiply the generator");
}

void kiln_cpu_table_release(kiln_cpu_table *table)
{
    for (size_t w = 0; w < KILN_COUNT(table->windows); w++) kiln_buckets_free(table->windows[w]);
    *table = (kiln_cpu_table){.group = table->group};
}

/* The width that takes the fewest additions, those that build a new table included. */
static unsigned best_window_bits(const kiln_cpu_table *table, size_t n)
{
    unsigned best = 2;
    uint64_t least = UINT64_MAX;
    for (unsigned bits = 2; bits <= MAX_WINDOW_BITS; bits++) {
        uint64_t to_build = bits == table->window_bits ? 0 : kiln_digit_limit(bits);
        uint64_t additions = kiln_digits_count(bits) * (n + to_build);
        if (additions >= least) continue;
        least = additions;
        best = bits;
    }
    return best;
}

static void fill_window(void *context, size_t w, size_t)
{
    const kiln_cpu_table *table = context;
    kiln_buckets *multiples = table->windows[w];
    kiln_point unit = kiln_point_generator(table->group);
    kiln_point_shift(table->group, &unit, (unsigned)w * table->window_bits);
    kiln_affine affine = kiln_point_to_affine(table->group, &unit);
    kiln_buckets_add(multiples, 1, &affine, false);
    for (size_t known = 1; known < kiln_digit_limit(table->window_bits); known *= 2) {
        for (size_t i = 1; i <= known; i++) {
            kiln_buckets_add(multiples, known + i, kiln_buckets_get(multiples, known), false);
            kiln_buckets_add(multiples, known + i, kiln_buckets_get(multiples, i), false);
        }
        kiln_buckets_settle(multiples);
    }
}

static bool build(kiln_cpu_table *table, unsigned bits)
{
    kiln_cpu_table_release(table);
    for (unsigned w = 0; w < kiln_digits_count(bits); w++) {
        table->windows[w] = kiln_buckets_new(table->group, kiln_digit_limit(bits) + 1);
        if (!table->windows[w]) return false;
    }
    table->window_bits = bits;
    kiln_parallel_for(kiln_digits_count(bits), 1, fill_window, table);
    return true;
}

typedef struct {
    const kiln_cpu_table *table;
    uint8_t *out;
    const kiln_fr *scalars;
    kiln_first_error error;
} multiplication;

static void multiply_block(void *context, size_t begin, size_t end)
{
    multiplication *m = context;
    kiln_group group = m->table->group;
    unsigned bits = m->table->window_bits;
    size_t n = end - begin;
    kiln_buckets *products = kiln_buckets_new(group, n);
    if (!products) {
        kiln_err err;
        kiln_first_error_report(&m->error, begin, no_memory(&err), &err);
        return;
    }
    kiln_digits digits[BLOCK_SCALARS];
    for (size_t i = 0; i < n; i++) digits[i] = kiln_digits_of(m->scalars[begin + i]);
    for (unsigned w = 0; w < kiln_digits_count(bits); w++) {
        const kiln_buckets *multiples = m->table->windows[w];
        for (size_t i = 0; i < n; i++) {
            if (i + PREFETCH_DISTANCE < n)
                kiln_buckets_prefetch(multiples,
                                      abs(kiln_digit(&digits[i + PREFETCH_DISTANCE], w, bits)));
            int32_t digit = kiln_digit(&digits[i], w, bits);
            kiln_buckets_add(products, i, kiln_buckets_get(multiples, abs(digit)), digit < 0);
        }
    }
    kiln_buckets_settle(products);
    for (size_t i = 0; i < n; i++)
        kiln_affine_encode(group, m->out + (begin + i) * kiln_affine_bytes(group),
                           kiln_buckets_get(products, i));
    kiln_buckets_free(products);
}

kiln_status kiln_cpu_table_multiply(kiln_cpu_table *table, uint8_t *out, const kiln_fr *scalars,
                                    size_t n, kiln_err *err)
{
    unsigned bits = best_window_bits(table, n);
    if (bits > table->window_bits && !build(table, bits)) return no_memory(err);
    multiplication m = {table, out, scalars, kiln_first_error_into(err)};
    kiln_parallel_for(n, BLOCK_SCALARS, multiply_block, &m);
    return m.error.status;
}
