/* The toy circuit with development keys in a temporary folder, and batches to prove with them.
 * Each call fails the running test if it cannot do its work. */
#pragma once

#include "groth16/prepared/prepared.h"
#include "groth16/prover.h"
#include "r1cs/toy.h"

#define TOY_KEYS_SEED 1

/* The CPU back end. `memory_limit_bytes` may be 0. The caller closes it. */
kiln_backend *open_cpu(uint64_t memory_limit_bytes);

typedef struct {
    kiln_circuit *circuit;
    char folder[256], params_path[288], vk_path[288], prepared_path[288];
    kiln_params *params; /* or null */
} toy_keys;

/* The circuit and an empty folder; or those with the files that `be` makes, opened. */
toy_keys *toy_keys_plan(uint32_t n_rows);
toy_keys *toy_keys_make(kiln_backend *be, uint32_t n_rows);

/* Starts or resumes the prepared key, in small steps, and names it if that succeeds. */
[[nodiscard]] kiln_status toy_keys_prepare(kiln_backend *be, const toy_keys *keys,
                                           const kiln_progress *progress, kiln_err *err);

/* Removes those files and the folder, in which nothing else may have been left. */
void toy_keys_free(toy_keys *keys);

/* Inverts the bits of `mask` in one byte of a file. */
void flip_byte(const char *path, uint64_t offset, uint8_t mask);

typedef struct {
    kiln_batch batch; /* has both its witness and its data, and points to: */
    kiln_witness *witness;
    uint8_t *data;
    kiln_fr *inputs;
} toy_batch;

toy_batch toy_batch_make(const kiln_circuit *circuit, uint32_t n_partitions, uint64_t seed);
void toy_batch_release(toy_batch *batch);

typedef struct {
    uint8_t bytes[KILN_MAX_PARTITIONS * KILN_PROOF_BYTES];
} toy_proofs;

/* Loads the key, proves and frees the key. What is not written of *out is zero. */
[[nodiscard]] kiln_status toy_prove(kiln_backend *be, toy_proofs *out, const toy_keys *keys,
                                    const toy_batch *batch, const kiln_progress *progress,
                                    kiln_err *err);

/* Likewise the verified proofs with r = s = 0, which all back ends must agree on. */
toy_proofs toy_prove_unblinded(kiln_backend *be, const toy_keys *keys, const toy_batch *batch);

/* Counts the steps of some work, and cancels it at step number `cancel_at`, from 1, or never. */
typedef struct {
    unsigned steps, cancel_at;
} step_counter;

kiln_progress counting_progress(step_counter *counter);
