/* Each partition's quotient h = (a b - c) / (x^n - 1), summed over the H key. */
#pragma once

#include "groth16/cpu/key.h"

/* Adds partition p's sum to sums[p], and the time it all took to *times. Takes 112 bytes for each
 * point of the domain while it runs, or 144 with a prepared key. */
[[nodiscard]] kiln_status kiln_cpu_sum_quotients(kiln_point *sums, kiln_stage_times *times,
                                                 kiln_cpu_key *key, const kiln_witness *witness,
                                                 const kiln_progress *progress, kiln_err *err);
