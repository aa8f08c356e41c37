/* Quantities as people write them: a decimal number and a unit, in any case. */
#pragma once

#include <stdint.h>

/* Each returns null, or else what the text should have been, and then leaves its output alone. */
const char *kiln_read_u64(uint64_t *number, const char *text);     /* digits and nothing else */
const char *kiln_read_size(uint64_t *bytes, const char *text);     /* 4096, 24GiB, 1.5GB */
const char *kiln_read_duration(double *seconds, const char *text); /* 90, 30s, 5m, 1.5h */
