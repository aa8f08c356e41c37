/* Many multiples of a group's generator, from a table. Not constant-time. */
#pragma once

#include "base/status.h"
#include "math/buckets.h"

/* A table, kept from call to call. One that is zeroed but for its group is empty. */
typedef struct {
    kiln_group group;
    unsigned window_bits;
    kiln_buckets *windows[KILN_FR_BITS]; /* bucket i of window w holds i * 2^(w * window_bits) */
} kiln_cpu_table;

/* Writes scalars[i] times the generator as key files encode it. First builds a table, or a wider
 * one, if this call repays it. The widest takes 95 MB in G1 and twice that in G2. */
[[nodiscard]] kiln_status kiln_cpu_table_multiply(kiln_cpu_table *table, uint8_t *out,
                                                  const kiln_fr *scalars, size_t n, kiln_err *err);

/* Makes the table empty. */
void kiln_cpu_table_release(kiln_cpu_table *table);
