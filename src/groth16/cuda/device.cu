#include "groth16/cuda/device.cuh"

/* What the driver holds for a process: its context, the kernels' code and their stacks. */
constexpr uint64_t CONTEXT_BYTES = 1024 << 20;
/* Left free, because the driver loads kernels and grows stacks at their first launch. */
constexpr uint64_t MARGIN_BYTES = 512 << 20;

kiln_status device_open(Device *dev, const kiln_backend_options *options,
                        const kiln_cuda_tuning *tuning, kiln_err *err)
{
    int n_cards = 0;
    cudaError_t error = cudaGetDeviceCount(&n_cards);
    if (error == cudaErrorInsufficientDriver)
        return kiln_fail(err, KILN_EDEVICE, "no NVIDIA driver of version 580 or later was found");
    if (error != cudaSuccess)
        return kiln_fail(err, KILN_EDEVICE, "no usable card: %s", cudaGetErrorString(error));
    if (options->device < 0 || options->device >= n_cards)
        return kiln_fail(err, KILN_EDEVICE, "there is no card %d: this machine has %d",
                         options->device, n_cards);

    dev->ordinal = options->device;
    dev->tuning = *tuning;
    dev->limit_bytes = options->memory_limit_bytes ? options->memory_limit_bytes : UINT64_MAX;
    dev->held_bytes = CONTEXT_BYTES;
    device_enter(dev);
    int n_sms = 0;
    device_note(dev, cudaDeviceGetAttribute(&n_sms, cudaDevAttrMultiProcessorCount, dev->ordinal));
    dev->n_sms = (unsigned)n_sms;
    device_note(dev, cudaStreamCreateWithFlags(&dev->stream, cudaStreamNonBlocking));
    for (auto &step : dev->steps) {
        device_note(dev, cudaEventCreateWithFlags(&step.begun, cudaEventDefault));
        device_note(dev, cudaEventCreateWithFlags(&step.ended, cudaEventBlockingSync));
    }
    if (!tuning->witness_bytes) dev->tuning.witness_bytes = device_room(dev) / 16;
    return device_status(dev, err);
}

void device_close(Device *dev)
{
    if (!dev->stream) return;
    device_free(dev, &dev->workspace);
    for (auto &step : dev->steps) {
        if (step.begun) cudaEventDestroy(step.begun);
        if (step.ended) cudaEventDestroy(step.ended);
    }
    cudaStreamDestroy(dev->stream);
}

void device_enter(Device *dev)
{
    (void)cudaGetLastError();
    dev->error = cudaSetDevice(dev->ordinal);
}

kiln_status device_status(const Device *dev, kiln_err *err)
{
    if (dev->error == cudaSuccess) return KILN_OK;
    return kiln_fail(err, dev->error == cudaErrorMemoryAllocation ? KILN_ENOMEM : KILN_EDEVICE,
                     "card %d: %s", dev->ordinal, cudaGetErrorString(dev->error));
}

uint64_t device_room(Device *dev)
{
    size_t free_bytes = 0, total_bytes = 0;
    device_note(dev, cudaMemGetInfo(&free_bytes, &total_bytes));
    return kiln_min(kiln_excess(free_bytes, MARGIN_BYTES),
                    kiln_excess(dev->limit_bytes, dev->held_bytes));
}

kiln_status device_reserve(Device *dev, Block *block, size_t bytes, kiln_err *err)
{
    if (bytes <= block->bytes) return KILN_OK;
    uint64_t room = device_room(dev) + block->bytes;
    KILN_TRY(device_status(dev, err));
    if (bytes > room)
        return kiln_fail(err, KILN_ENOMEM,
                         "card %d: %zu MiB more of its memory are needed, and %zu MiB are free%s",
                         dev->ordinal, (size_t)kiln_div_up(bytes, 1 << 20), (size_t)(room >> 20),
                         dev->limit_bytes == UINT64_MAX ? "" : " under the limit");
    device_free(dev, block);
    device_note(dev, cudaMalloc(&block->memory, bytes));
    block->bytes = block->memory ? bytes : 0;
    dev->held_bytes += block->bytes;
    return device_status(dev, err);
}

void device_free(Device *dev, Block *block)
{
    if (block->memory) device_note(dev, cudaFree(block->memory));
    dev->held_bytes -= block->bytes;
    *block = {};
}

void device_copy(Device *dev, void *to, const void *from, size_t bytes)
{
    if (bytes) device_note(dev, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, dev->stream));
}

void device_zero(Device *dev, void *memory, size_t bytes)
{
    device_begin_step(dev);
    if (bytes) device_note(dev, cudaMemsetAsync(memory, 0, bytes, dev->stream));
}

static auto &step_of(Device *dev, uint64_t number)
{
    return dev->steps[number % KILN_COUNT(dev->steps)];
}

static void add_time(Device *dev, double *seconds, cudaEvent_t from, cudaEvent_t to)
{
    if (!seconds) return;
    float ms = 0;
    device_note(dev, cudaEventElapsedTime(&ms, from, to));
    *seconds += ms * 1e-3;
}

/* Waits until at most `n_left` steps are outstanding. */
static void await_steps(Device *dev, unsigned n_left)
{
    for (; dev->n_awaited + n_left < dev->n_ended; dev->n_awaited++) {
        auto &step = step_of(dev, dev->n_awaited);
        device_note(dev, cudaEventSynchronize(step.ended));
        add_time(dev, step.busy_s, step.begun, step.ended);
        if (dev->n_awaited > 0)
            add_time(dev, step.idle_s, step_of(dev, dev->n_awaited - 1).ended, step.begun);
    }
}

void device_begin_step(Device *dev)
{
    if (dev->step_begun) return;
    device_note(dev, cudaEventRecord(step_of(dev, dev->n_ended).begun, dev->stream));
    dev->step_begun = true;
}

static void record_end(Device *dev, double *busy_s, double *idle_s)
{
    if (!dev->step_begun) return;
    auto &step = step_of(dev, dev->n_ended++);
    device_note(dev, cudaEventRecord(step.ended, dev->stream));
    step.busy_s = busy_s;
    step.idle_s = idle_s;
    dev->step_begun = false;
}

kiln_status device_end_step(Device *dev, double *busy_s, double *idle_s, kiln_err *err)
{
    record_end(dev, busy_s, idle_s);
    await_steps(dev, 1);
    return device_status(dev, err);
}

void device_wait(Device *dev)
{
    record_end(dev, nullptr, nullptr);
    await_steps(dev, 0);
    device_note(dev, cudaStreamSynchronize(dev->stream));
}
