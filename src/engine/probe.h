#pragma once

#include "groth16/backend.h"

/* Has the back end do an NTT and an MSM whose answer the host knows. It needs no key.
 * KILN_EDEVICE if the answer is wrong, or whatever stopped the work. */
[[nodiscard]] kiln_status kiln_probe(kiln_backend *be, kiln_err *err);
