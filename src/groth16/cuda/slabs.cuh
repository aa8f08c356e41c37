/* The chunk source: a key's points in slabs of equal size, each of which stays on the card or
 * streams from the file. Points are numbered from the first that is not a public input's. */
#pragma once

#include "groth16/cuda/upload.cuh"

struct Slab {
    kiln_query query;
    uint32_t first, n;
    Block resident;   /* decoded; empty unless it is all there */
    uint8_t *mapping; /* its pages of the file, if they are pinned */

    size_t bytes() const
    {
        return n * kiln_affine_bytes(kiln_query_group(query));
    }
};

struct KeySource {
    kiln_key *key;     /* whose byte counts are kept up to date */
    size_t slab_bytes; /* of a full slab */
    uint32_t n_slabs, first_slab[KILN_N_QUERIES];
    Slab *slabs;       /* H's first, since they are read for every partition */
    uint32_t *damaged; /* pinned; kernels set [query] when they meet a point off its curve */
};

/* What a call does while it reads the file: it reports progress, and so lets other work in. */
struct Pause {
    const kiln_progress *progress;
    const char *stage;
    uint64_t done, total;
};

[[nodiscard]] inline kiln_status pause_for(const Pause &pause, kiln_err *err)
{
    return kiln_progress_step(pause.progress, pause.stage, pause.done, pause.total, err);
}

/* At first every slab streams. */
[[nodiscard]] kiln_status source_open(Device *dev, KeySource *source, kiln_key *key,
                                      size_t slab_bytes, kiln_err *err);
void source_close(Device *dev, KeySource *source);

/* The slab that holds a point. */
const Slab &source_slab(const KeySource &source, kiln_query query, uint32_t point);

/* Queues the arrival of affine points [first, first + n), all of one slab, at `to`. */
[[nodiscard]] kiln_status source_fetch(Device *dev, Uploader *up, const KeySource &source,
                                       uint8_t *to, kiln_query query, uint32_t first, uint32_t n,
                                       const Pause &pause, kiln_err *err);

/* Once the card has caught up: KILN_EPARAMS if a point fetched since the last check was damaged. */
[[nodiscard]] kiln_status source_check(KeySource *source, kiln_err *err);

[[nodiscard]] kiln_status slab_load(Device *dev, Uploader *up, KeySource *source, Slab *slab,
                                    const Pause &pause, kiln_err *err);
void slab_evict(Device *dev, KeySource *source, Slab *slab);

/* Leaves the slab as it was if the system will not pin its pages. */
[[nodiscard]] kiln_status slab_pin(KeySource *source, Slab *slab, const Pause &pause,
                                   kiln_err *err);
void slab_unpin(KeySource *source, Slab *slab);
