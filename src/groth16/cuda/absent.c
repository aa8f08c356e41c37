/* Stands in for the CUDA back end in a build without the CUDA compiler. */
#include "groth16/backend.h"

kiln_status kiln_cuda_open(kiln_backend **out, const kiln_backend_options *, kiln_err *err)
{
    *out = nullptr;
    return kiln_fail(err, KILN_EDEVICE, "this build of kiln has no CUDA back end");
}
