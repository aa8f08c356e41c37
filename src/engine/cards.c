#include "engine/cards.h"

#ifdef KILN_CUDA
#include <cuda_runtime_api.h>
#endif

kiln_card_facts kiln_cards_survey([[maybe_unused]] int device)
{
    int n_cards = 0;
    uint64_t free_bytes = 0, total_bytes = 0;
#ifdef KILN_CUDA
    if (cudaGetDeviceCount(&n_cards) == cudaSuccess && cudaSetDevice(device) == cudaSuccess)
        cudaMemGetInfo(&free_bytes, &total_bytes);
#endif
    return (kiln_card_facts){(uint32_t)n_cards, total_bytes, free_bytes};
}

kiln_card_versions kiln_cards_versions([[maybe_unused]] int device)
{
    int driver_cuda = 0, major = 0, minor = 0;
#ifdef KILN_CUDA
    cudaDriverGetVersion(&driver_cuda);
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
#endif
    return (kiln_card_versions){driver_cuda, 10 * major + minor};
}
