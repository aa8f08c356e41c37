/* Choices that the CUDA back end makes for itself, and that tests force so as to reach the paths of
 * a full-size job with a small one. */
#pragma once

#include "groth16/backend.h"

typedef struct {
    unsigned lg_chunk;       /* at most 2^lg_chunk key points go into one step */
    uint64_t resident_bytes; /* of one key's points, at most */
    unsigned lg_small;       /* a circuit whose domain is no larger has a workspace of its own */
    uint32_t program_copies; /* the card runs a witness program that has this many copies */
    uint64_t witness_bytes;  /* and holds at most this much of a segment's witness at once */
    uint32_t affine_entries; /* a list with this many for each thread has affine additions */
    bool calibrates;         /* unless a trial shows that they are slower on this card */
} kiln_cuda_tuning;

/* A zero witness_bytes stands for a sixteenth of the card's memory. */
static const kiln_cuda_tuning KILN_CUDA_TUNING = {.lg_chunk = 24,
                                                  .resident_bytes = UINT64_MAX,
                                                  .lg_small = 20,
                                                  .program_copies = 256,
                                                  .witness_bytes = 0,
                                                  .affine_entries = 256,
                                                  .calibrates = true};

[[nodiscard]] kiln_status kiln_cuda_open_tuned(kiln_backend **out,
                                               const kiln_backend_options *options,
                                               const kiln_cuda_tuning *tuning, kiln_err *err);
