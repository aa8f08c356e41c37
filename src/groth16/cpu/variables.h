/* The sums of private variables over the L, A and B keys. */
#pragma once

#include "groth16/cpu/key.h"

/* Passes once over one of those arrays, and adds to sums[p] each point times its variable's value
 * in partition p. Adds the time it took to *times. */
[[nodiscard]] kiln_status kiln_cpu_sum_variables(kiln_point *sums, kiln_stage_times *times,
                                                 kiln_cpu_key *key, kiln_query query,
                                                 const kiln_witness *witness,
                                                 const kiln_progress *progress, kiln_err *err);
