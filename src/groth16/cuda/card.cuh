/* The CUDA back end's state, its keys, and its operations. */
#pragma once

#include "groth16/cuda/circuit.cuh"
#include "groth16/cuda/lanes.cuh"
#include "groth16/cuda/msm.cuh"
#include "groth16/cuda/ntt.cuh"
#include "groth16/cuda/slabs.cuh"

/* Pinned memory that a batch's kernels write and the host reads. */
struct Results {
    struct { /* reduced buckets; in G1, as many blst_p1 */
        blst_p2 bits[KILN_MAX_PARTITIONS + 1];
        blst_p2 msms[KILN_MAX_PARTITIONS * MSM_MAX_REDUCED];
    } query[KILN_N_QUERIES];
    uint32_t check_failed;
    uint32_t n_nonzero; /* of the scalars for the next chunk of H */
};

struct CardKey {
    kiln_key base;
    CardKey *next;
    CardCircuit circuit;
    KeySource source;
    uint32_t chunk; /* G1 points in a step: at most a slab. It may change while a batch rests. */
    bool may_add_affine; /* the card has room for that */
    Results *results;
    uint64_t n_frees_seen;

    /* A small key is never evicted and has its own workspace, so it can run at any step. */
    bool is_small;
    Block workspace;

    /* What a batch keeps while other work runs: its witness and its inputs. */
    Block kept;
    CardLanes *lanes; /* a host array, by segment */
    bool witness_in_use;
    uint64_t staged_serial, staged_bytes; /* which witness `kept` holds, and how much of it */
};

struct Card {
    kiln_backend base;
    Device dev;
    Uploader up;
    Block roots_block, generator_tables[2];
    Roots roots;
    blst_p2 *reduced; /* pinned, for one MSM on its own */

    CardKey *keys;    /* the most recently loaded first */
    uint64_t n_frees; /* of keys: each may leave room for more of the others */
    /* A large batch is under way and between its resting points, so neither the device's workspace
     * nor any slab may be taken from it. */
    bool occupied;
    bool has_proved; /* so there is a gap to measure before the next batch */
};

/* Casts the back end, and enters its device. */
inline Card *card_enter(kiln_backend *be)
{
    Card *card = reinterpret_cast<Card *>(be);
    device_enter(&card->dev);
    return card;
}

inline CardKey *card_key(kiln_key *key)
{
    return reinterpret_cast<CardKey *>(key);
}

/* calibrate.cu: the first call decides whether this card uses affine additions. */
void card_calibrate(Card *card);

/* keys.cu */
kiln_status card_key_load(kiln_backend *be, kiln_key **out, const kiln_params *params,
                          const kiln_progress *progress, kiln_err *err);
kiln_status card_key_pin(kiln_backend *be, kiln_key *key, uint64_t max_bytes,
                         const kiln_progress *progress, kiln_err *err);
void card_key_free(kiln_backend *be, kiln_key *base);

/* Takes up room that a freed key has left. */
[[nodiscard]] kiln_status key_make_ready(Card *card, CardKey *key, const kiln_progress *progress,
                                         kiln_err *err);

/* batch.cu, witness.cu */
kiln_status card_sum(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *base,
                     const kiln_batch *work, const kiln_progress *progress, kiln_err *err);
bool card_prefetch(kiln_backend *be, kiln_key *base, const kiln_witness *witness);

/* point_ntt.cu */
kiln_status card_transform_points(kiln_backend *be, uint8_t *bytes, const kiln_fr *factors,
                                  unsigned lg_height, size_t width, bool inverse, kiln_err *err);

/* alone.cu */
kiln_status card_msm(kiln_backend *be, void *out, double *seconds, kiln_group group,
                     const void *bases, const kiln_fr *scalars, size_t n, kiln_err *err);
kiln_status card_ntt(kiln_backend *be, kiln_fr *values, double *seconds, unsigned lg_n,
                     bool inverse, kiln_err *err);
kiln_status card_product_rates(kiln_backend *be, double *fq, double *fr, kiln_err *err);
