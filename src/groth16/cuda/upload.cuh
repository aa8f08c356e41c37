/* Large copies to the card. They pass through two pinned pieces on a stream of their own, so the
 * host fills one piece while the other is sent, and both overlap the kernels. */
#pragma once

#include "groth16/cuda/device.cuh"

constexpr size_t PIECE_BYTES = (size_t)KILN_G2_BYTES << 18; /* whole points of either group */

struct Uploader {
    cudaStream_t stream;
    struct {
        uint8_t *memory;
        cudaEvent_t sent;
    } pieces[2];
    unsigned next;
};

void uploader_open(Device *dev, Uploader *up);
void uploader_close(Uploader *up);

/* Kernels queued after these calls see the data. No queued kernel may be using `to`. */
void upload_memory(Device *dev, Uploader *up, void *to, const void *from, size_t bytes);
void upload_pinned(Device *dev, Uploader *up, void *to, const void *from, size_t bytes);
[[nodiscard]] kiln_status upload_points(Device *dev, Uploader *up, void *to,
                                        const kiln_params *params, kiln_query query, size_t first,
                                        size_t n, kiln_err *err);
