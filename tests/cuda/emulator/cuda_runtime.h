/* Enough of CUDA to run the back end's own source on the host, under the sanitizers.
 *
 * Work runs when it is queued, and each block of a kernel has one thread. So this checks
 * arithmetic, indexing and memory layout; races and ordering are left to the tests on a card. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __device__
#define __host__
#define __global__
#define __shared__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)

inline void __syncthreads() {}
inline void __syncwarp() {}

inline int __popcll(uint64_t a)
{
    return __builtin_popcountll(a);
}

template <typename T> T __ldcg(const T *p)
{
    return *p;
}

template <typename T> void __stcg(T *p, T value)
{
    *p = value;
}

inline uint32_t __brev(uint32_t a)
{
    uint32_t r = 0;
    for (int i = 0; i < 32; i++) r |= (a >> i & 1) << (31 - i);
    return r;
}

inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, unsigned n)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> (n % 32));
}

inline uint32_t __funnelshift_l(uint32_t low, uint32_t high, unsigned n)
{
    return (uint32_t)(((uint64_t)high << 32 | low) << (n % 32) >> 32);
}

inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selector)
{
    uint64_t bytes = (uint64_t)high << 32 | low;
    uint32_t r = 0;
    for (int i = 0; i < 4; i++)
        r |= (uint32_t)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return r;
}
// NOLINTEND(bugprone-reserved-identifier)

using std::max;
using std::min;

template <typename T> void atomicOr(T *p, T bits)
{
    *p |= bits;
}

inline uint32_t atomicAdd(uint32_t *p, uint32_t more)
{
    return (*p += more) - more;
}

struct uint2 {
    uint32_t x, y;
};

struct uint4 {
    uint32_t x, y, z, w;
};

struct dim3 {
    unsigned x;
};
inline thread_local dim3 blockIdx, gridDim;
constexpr dim3 threadIdx = {}, blockDim = {1};

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation, cudaErrorInsufficientDriver };
enum {
    cudaDevAttrMultiProcessorCount,
    cudaEventBlockingSync,
    cudaEventDefault,
    cudaEventDisableTiming,
    cudaMemcpyDefault,
    cudaMemcpyHostToDevice,
    cudaStreamNonBlocking
};
using cudaStream_t = char *;
using cudaEvent_t = char *;

struct cudaDeviceProp {
    char name[256];
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    cudaStream_t stream;
};

/* Blocks run last to first, so that no kernel can lean on their order. */
template <typename Kernel, typename... Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, Kernel kernel, Args... args)
{
    gridDim = config->gridDim;
    for (blockIdx.x = gridDim.x; blockIdx.x-- > 0;) kernel(args...);
    return cudaSuccess;
}

/* The start of new memory is filled with ones, since a card promises nothing about it. */
template <typename T> cudaError_t cudaMalloc(T **out, size_t bytes)
{
    *out = static_cast<T *>(malloc(bytes));
    if (*out) memset(static_cast<void *>(*out), 0xff, min<size_t>(bytes, 32 << 20));
    return *out ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *memory)
{
    free(memory);
    return cudaSuccess;
}

#define cudaMallocHost cudaMalloc
#define cudaFreeHost cudaFree
#define cudaStreamDestroy cudaFree
#define cudaEventDestroy cudaFree
#define cudaStreamCreateWithFlags(out, flags) cudaMalloc(out, 1)
#define cudaEventCreateWithFlags(out, flags) cudaMalloc(out, 1)

template <typename... Args> cudaError_t succeed(Args...)
{
    return cudaSuccess;
}

#define cudaMemcpyAsync(to, from, bytes, kind, stream) succeed(memcpy(to, from, bytes))
#define cudaMemsetAsync(memory, value, bytes, stream) succeed(memset(memory, value, bytes))
#define cudaGetDeviceCount(n) succeed(*(n) = 1)
#define cudaDeviceGetAttribute(value, attribute, device) succeed(*(value) = 1)
#define cudaGetDeviceProperties(properties, device) succeed(*(properties) = {"emulated card"})
#define cudaMemGetInfo(free, total) succeed(*(free) = *(total) = (size_t)8 << 30)
#define cudaEventElapsedTime(ms, from, to) succeed(*(ms) = 1, from, to)
#define cudaGetErrorString(error) "an emulated error"
#define cudaHostRegister(memory, bytes, flags) succeed()
#define cudaHostUnregister succeed
#define cudaGetLastError succeed
#define cudaSetDevice succeed
#define cudaEventRecord succeed
#define cudaEventSynchronize succeed
#define cudaStreamSynchronize succeed
#define cudaStreamWaitEvent succeed
