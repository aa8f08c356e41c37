/* One card: its memory, its queue of work, and the steps that the queue is cut into.
 *
 * Calls that only queue work return nothing. Their first error is kept, and the next step reports
 * it. */
#pragma once

#include <cuda_runtime.h>

extern "C" {
#include "base/util.h"
#include "groth16/backend.h"
#include "groth16/cuda/tuning.h"
}

#include "groth16/cuda/warp_field.cuh"

/* Memory on the card. A zeroed block may be freed. */
struct Block {
    uint8_t *memory;
    size_t bytes;
};

struct Device {
    int ordinal;
    unsigned n_sms;
    kiln_cuda_tuning tuning;
    cudaStream_t stream; /* every kernel runs here */
    cudaError_t error;

    uint64_t limit_bytes, held_bytes;
    Block workspace; /* for whichever call is running */

    /* The host stays one step ahead, so that the card never waits for it. */
    struct {
        cudaEvent_t begun, ended;
        double *busy_s, *idle_s;
    } steps[4];
    uint64_t n_ended, n_awaited;
    bool step_begun;
};

[[nodiscard]] kiln_status device_open(Device *dev, const kiln_backend_options *options,
                                      const kiln_cuda_tuning *tuning, kiln_err *err);
void device_close(Device *dev);

/* Makes the card current on this thread, and forgets the errors of earlier calls. */
void device_enter(Device *dev);

inline void device_note(Device *dev, cudaError_t error)
{
    if (dev->error == cudaSuccess) dev->error = error;
}

[[nodiscard]] kiln_status device_status(const Device *dev, kiln_err *err);

/* Bytes that may still be allocated. */
uint64_t device_room(Device *dev);

/* Grows `block` to at least `bytes`. Its content is lost. Allocation stalls every stream, so it
 * happens when a key is loaded and not while proving. */
[[nodiscard]] kiln_status device_reserve(Device *dev, Block *block, size_t bytes, kiln_err *err);
void device_free(Device *dev, Block *block);

/* Queues a copy in either direction. The host's side is in use until device_wait(). */
void device_copy(Device *dev, void *to, const void *from, size_t bytes);
void device_zero(Device *dev, void *memory, size_t bytes);

/* A step begins with the first work that is queued after the last one ended. */
void device_begin_step(Device *dev);

/* Ends the step, if one has begun, and waits for the step before it. Once it has run, its time is
 * added to *busy_s, and the time since the step before to *idle_s. Either may be null. */
[[nodiscard]] kiln_status device_end_step(Device *dev, double *busy_s, double *idle_s,
                                          kiln_err *err);

/* Ends the step, untimed, and waits for all queued work. */
void device_wait(Device *dev);

/* Cuts arrays from a block of memory. With no block, it only measures. */
struct Carver {
    uint8_t *base;
    size_t used;

    template <typename T> T *take(size_t n)
    {
        size_t offset = used;
        used += kiln_div_up(n * sizeof(T), 256) * 256;
        return base ? reinterpret_cast<T *>(base + offset) : nullptr;
    }
};

/* Runs `carve` to measure, grows `block` to fit, and runs it again on the block. */
template <typename Carve>
[[nodiscard]] kiln_status device_carve(Device *dev, Block *block, kiln_err *err, Carve carve)
{
    Carver memory = {};
    carve(&memory);
    KILN_TRY(device_reserve(dev, block, memory.used, err));
    memory = {block->memory, 0};
    carve(&memory);
    return KILN_OK;
}

inline Fr fr_on_card(kiln_fr a)
{
    Fr r;
    memcpy(r.v, a.l, sizeof r.v);
    return r;
}

/* Every kernel is right for any grid, and none asks for dynamic shared memory. Static shared memory
 * is at most 48 KiB a block, which every supported card has. */
constexpr unsigned BLOCK_THREADS = 32 * BLOCK_WARPS;

/* Gives each `index` below `n` to exactly one thread of the grid. */
#define FOR_EACH(index, n)                                                                         \
    for (size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x; (index) < (n);              \
         (index) += (size_t)gridDim.x * blockDim.x)

/* And to one thread of the block. */
#define FOR_EACH_IN_BLOCK(index, n)                                                                \
    _Pragma("unroll 1") for (uint32_t index = threadIdx.x; (index) < (n); (index) += blockDim.x)

template <typename... Params, typename... Args>
void launch(Device *dev, void (*kernel)(Params...), size_t n_threads, Args... args)
{
    if (n_threads == 0 || dev->error != cudaSuccess) return;
    device_begin_step(dev);
    cudaLaunchConfig_t config = {};
    config.gridDim.x = (unsigned)kiln_div_up(n_threads, BLOCK_THREADS);
    config.blockDim.x = BLOCK_THREADS;
    config.stream = dev->stream;
    device_note(dev, cudaLaunchKernelEx(&config, kernel, args...));
}
