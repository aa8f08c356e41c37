/* Development parameters: the official format, from a trapdoor that anyone can compute. */
#pragma once

#include "groth16/backend.h"

/* Writes the circuit's .params and .vk files. `seed` fixes the trapdoor.
 * Fails before any work if either file exists, and leaves neither behind when it fails. */
[[nodiscard]] kiln_status kiln_setup_dev(kiln_backend *be, const char *params_path,
                                         const char *vk_path, const kiln_circuit *circuit,
                                         uint64_t seed, const kiln_progress *progress,
                                         kiln_err *err);
