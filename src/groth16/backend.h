/* The arithmetic of proving, behind one interface for the CPU and for CUDA.
 *
 * A back end and its keys serve one thread at a time. Long calls run in steps, and more urgent work
 * goes between two steps: a progress callback may itself call the back end, about any key that no
 * call under way is using. Before it calls `sum`, or loads a key, it asks `can_start`. */
#pragma once

#include "base/progress.h"
#include "groth16/params.h"
#include "math/curve.h"
#include "r1cs/witness.h"

/* 1 to KILN_MAX_PARTITIONS partitions of one circuit. */
typedef struct {
    uint32_t n_partitions;
    const kiln_witness *witness; /* or null, and the back end computes it from: */
    const uint8_t *data;         /* the witness programs' data, as for kiln_witness_compute() */
    /* [partition * (n_inputs - 1) + i], without the constant 1. They come from the request. */
    const kiln_fr *inputs;
} kiln_batch;

/* What one partition's private variables add to its proof. */
typedef struct {
    blst_p1 a; /* over the A key */
    blst_p2 b; /* over the B key in G2 */
    blst_p1 c; /* over the L key, plus the quotient over the H key */
} kiln_sums;

/* Seconds that a batch spent in each stage: on a card, between CUDA events. */
typedef struct {
    double upload_s; /* on the host's clock, and no part of a card's kernel time */
    double witness_s, rows_s, ntt_s, h_msm_s, bit_sums_s, tail_msm_s;
    /* Seconds in which a card ran no kernel: from the last of any earlier batch to this batch's
     * first, and between this batch's own. Uploads that hold kernels up count here as well. */
    double gap_s, stalls_s;
} kiln_stage_times;

typedef struct kiln_backend kiln_backend;

/* A back end's view of a circuit and its parameters. Each back end extends it. */
typedef struct {
    const kiln_params *params;
    uint64_t resident_bytes; /* of points kept in the back end's memory */
    uint64_t streamed_bytes; /* of points read from the file whenever they are needed */
    uint64_t pinned_bytes;   /* of those, how much of the file is locked in host memory */
    /* The back end runs the witness programs itself. It reads a batch's data and not its witness,
     * and where a check fails gives KILN_EINPUT before any MSM, without saying which. */
    bool computes_witness;
} kiln_key;

typedef struct {
    void (*close)(kiln_backend *be);

    /* Keeps as much of the key as fits, and streams the rest. `params` must outlive *out.
     * KILN_EPARAMS if a point is not on its curve. */
    kiln_status (*key_load)(kiln_backend *be, kiln_key **out, const kiln_params *params,
                            const kiln_progress *progress, kiln_err *err);
    void (*key_free)(kiln_backend *be, kiln_key *key);

    /* Fills out[partition]. Passes once over the L, A and B keys for the whole batch, then finds
     * each partition's quotient. `progress` is called between steps, and can pause or cancel. */
    kiln_status (*sum)(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *key,
                       const kiln_batch *batch, const kiln_progress *progress, kiln_err *err);

    /* For setup: scalars[i] times the group's generator, encoded as in a parameter file. */
    kiln_status (*multiply_generator)(kiln_backend *be, uint8_t *out, kiln_group group,
                                      const kiln_fr *scalars, size_t n, kiln_err *err);

    /* For preparing a key. `points` is a matrix of G1, 2^lg_height rows of `width`, encoded as in a
     * parameter file. Multiplies each by its factor, then transforms each column as `ntt` does, but
     * with no factor 1 / n. KILN_EPARAMS if a point is not on the curve. */
    kiln_status (*transform_points)(kiln_backend *be, uint8_t *points, const kiln_fr *factors,
                                    unsigned lg_height, size_t width, bool inverse, kiln_err *err);

    /* The two kernels alone, for tests and benchmarks. *seconds leaves out copies to and from a
     * card. `msm` takes blst's affine points of the group and gives a blst_p1 or blst_p2. `ntt`
     * turns 2^lg_n coefficients into the values at the powers of kiln_fr_root_of_unity(lg_n), or
     * back, in place and in natural order. */
    kiln_status (*msm)(kiln_backend *be, void *out, double *seconds, kiln_group group,
                       const void *bases, const kiln_fr *scalars, size_t n, kiln_err *err);
    kiln_status (*ntt)(kiln_backend *be, kiln_fr *values, double *seconds, unsigned lg_n,
                       bool inverse, kiln_err *err);

    /* The rest may be null, where a back end has no use for them. */

    /* For benchmarks: products a second in a bare loop, in the fields of points and of scalars. */
    kiln_status (*product_rates)(kiln_backend *be, double *fq, double *fr, kiln_err *err);

    /* From a progress callback: whether a batch of `key`, or with null the loading of a key, can
     * start now. A small circuit always can, and a large one between two partitions. */
    bool (*can_start)(kiln_backend *be, const kiln_key *key);

    /* From a progress callback: offers the witness of the batch that `key` will serve next, even if
     * a call under way is using the key. True once the back end has a copy, so that the batch will
     * start without an upload; false if it has no room yet. */
    bool (*prefetch)(kiln_backend *be, kiln_key *key, const kiln_witness *witness);

    /* Locks up to `max_bytes` of what the key streams in the page cache, where the card reads it
     * directly. All processes share those pages. Where that fails, the key streams as before. */
    kiln_status (*key_pin)(kiln_backend *be, kiln_key *key, uint64_t max_bytes,
                           const kiln_progress *progress, kiln_err *err);
} kiln_backend_ops;

struct kiln_backend {
    const kiln_backend_ops *ops;
    bool is_card;
    char name[128]; /* for people: "CPU, 16 threads", or the card's name */
};

/* Zero means no limit, or the first card. */
typedef struct {
    int device;
    uint64_t memory_limit_bytes; /* on all that a card holds; on resident points for the CPU */
} kiln_backend_options;

[[nodiscard]] kiln_status kiln_cpu_open(kiln_backend **out, const kiln_backend_options *options,
                                        kiln_err *err);

/* KILN_EDEVICE, with the reason, where there is no usable card. */
[[nodiscard]] kiln_status kiln_cuda_open(kiln_backend **out, const kiln_backend_options *options,
                                         kiln_err *err);
