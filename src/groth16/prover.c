#include "groth16/prover.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "groth16/unblinded.h"
#include "math/sparse_msm.h"

#include <assert.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <stdlib.h>

/* (A, B, C) becomes (A / u, u (B + v delta), C + v A), which is distributed as a fresh proof is.
 * blst multiplies in constant time. */
typedef struct {
    blst_scalar u, v, u_inverse;
    blst_p1 v_a;
    blst_p2 v_delta;
} blinding;

/* A batch between its back end's sums and its encoded proofs. Wiped after use. */
typedef struct {
    const kiln_params *params;
    const kiln_fr *inputs;
    bool randomise;
    kiln_sums points[KILN_MAX_PARTITIONS];
    blinding secrets[KILN_MAX_PARTITIONS];
    uint8_t proofs[KILN_MAX_PARTITIONS][KILN_PROOF_BYTES];
    kiln_first_error error;
} assembly;

/* Adds the public inputs' share of A, or of B. `density` says which of them have a base, and null
 * that all do. */
static kiln_status add_inputs(kiln_group group, kiln_point *sum, const void *bases,
                              const kiln_density *density, const kiln_fr *inputs, uint32_t n_inputs,
                              kiln_err *err)
{
    kiln_fr *scalars = malloc(n_inputs * sizeof *scalars);
    if (!scalars) return kiln_fail(err, KILN_ENOMEM, "no memory for the public inputs");
    size_t n = 0;
    for (uint32_t i = 0; i < n_inputs; i++)
        if (!density || kiln_density_has(density, i))
            scalars[n++] = i == 0 ? KILN_FR_ONE : inputs[i - 1];
    kiln_status st = kiln_sparse_msm_sum(group, sum, bases, scalars, n, err);
    free(scalars);
    return st;
}

/* A uniform scalar other than zero. Reducing 512 bits leaves no bias that could be seen. */
static bool draw_secret(blst_scalar *out)
{
    uint8_t bytes[64];
    bool drawn = RAND_priv_bytes(bytes, sizeof bytes) == 1 &&
                 blst_scalar_from_le_bytes(out, bytes, sizeof bytes);
    OPENSSL_cleanse(bytes, sizeof bytes);
    return drawn;
}

static kiln_status draw_blinding(blinding *secret, kiln_err *err)
{
    if (!draw_secret(&secret->u) || !draw_secret(&secret->v))
        return kiln_fail(err, KILN_EIO, "the system gave no random numbers");
    blst_sk_inverse(&secret->u_inverse, &secret->u);
    return KILN_OK;
}

/* A and C. With the public part, a back end's sums are the proof with r = s = 0. */
static kiln_status assemble_g1(assembly *a, size_t partition, const kiln_fr *inputs, kiln_err *err)
{
    const kiln_params *params = a->params;
    kiln_sums *proof = &a->points[partition];
    blinding *secret = &a->secrets[partition];
    kiln_point known = {};
    kiln_point_add_affine(KILN_G1, &known, &params->vk->alpha_g1);
    KILN_TRY(add_inputs(KILN_G1, &known, params->a_inputs, nullptr, inputs,
                        params->circuit->n_inputs, err));
    blst_p1_add_or_double(&proof->a, &proof->a, &known.g1);
    if (params->prepared) {
        known.g1 = proof->c;
        KILN_TRY(add_inputs(KILN_G1, &known, params->prepared->inputs, nullptr, inputs,
                            params->circuit->n_inputs, err));
        proof->c = known.g1;
    }
    if (a->randomise) {
        blst_p1_mult(&secret->v_a, &proof->a, secret->v.b, KILN_FR_BITS);
        blst_p1_add_or_double(&proof->c, &proof->c, &secret->v_a);
        blst_p1_mult(&proof->a, &proof->a, secret->u_inverse.b, KILN_FR_BITS);
    }
    blst_p1_compress(a->proofs[partition] + KILN_PROOF_A, &proof->a);
    blst_p1_compress(a->proofs[partition] + KILN_PROOF_C, &proof->c);
    return KILN_OK;
}

/* B, likewise. */
static kiln_status assemble_g2(assembly *a, size_t partition, const kiln_fr *inputs, kiln_err *err)
{
    const kiln_params *params = a->params;
    const kiln_circuit *c = params->circuit;
    blst_p2 *b = &a->points[partition].b;
    blinding *secret = &a->secrets[partition];
    kiln_point known = {};
    kiln_point_add_affine(KILN_G2, &known, &params->vk->beta_g2);
    KILN_TRY(add_inputs(KILN_G2, &known, params->b_inputs, &c->b_inputs, inputs, c->n_inputs, err));
    blst_p2_add_or_double(b, b, &known.g2);
    if (a->randomise) {
        blst_p2_from_affine(&secret->v_delta, &params->vk->delta_g2);
        blst_p2_mult(&secret->v_delta, &secret->v_delta, secret->v.b, KILN_FR_BITS);
        blst_p2_add_or_double(b, b, &secret->v_delta);
        blst_p2_mult(b, b, secret->u.b, KILN_FR_BITS);
    }
    blst_p2_compress(a->proofs[partition] + KILN_PROOF_B, b);
    return KILN_OK;
}

/* Each partition is two tasks, one for each group. */
static void assemble_half(void *context, size_t task, size_t)
{
    assembly *a = context;
    size_t partition = task / 2;
    const kiln_fr *inputs = a->inputs + partition * (a->params->circuit->n_inputs - 1);
    kiln_err err;
    kiln_status st = (task % 2 ? assemble_g2 : assemble_g1)(a, partition, inputs, &err);
    kiln_first_error_report(&a->error, task, st, &err);
}

static kiln_status assemble(assembly *a, uint8_t *proofs, size_t n, kiln_err *err)
{
    for (size_t i = 0; i < n && a->randomise; i++) KILN_TRY(draw_blinding(&a->secrets[i], err));
    kiln_parallel_for(2 * n, 1, assemble_half, a);
    KILN_TRY(a->error.status);
    const uint8_t *encoded = (const uint8_t *)a->proofs;
    kiln_status st =
        kiln_verify(a->params->vk, encoded, n, a->inputs, a->params->circuit->n_inputs - 1, err);
    if (st != KILN_OK) return kiln_fail(err, st, "the self-check failed: %s", err->message);
    memcpy(proofs, encoded, n * KILN_PROOF_BYTES);
    return KILN_OK;
}

static kiln_status finish(uint8_t *proofs, const kiln_sums *sums, const kiln_params *params,
                          const kiln_batch *batch, bool randomised, kiln_err *err)
{
    assembly a = {.params = params,
                  .inputs = batch->inputs,
                  .randomise = randomised,
                  .error = kiln_first_error_into(err)};
    memcpy(a.points, sums, batch->n_partitions * sizeof *sums);
    kiln_status st = assemble(&a, proofs, batch->n_partitions, err);
    OPENSSL_cleanse(&a, sizeof a);
    return st;
}

kiln_status kiln_prove_finish(uint8_t *proofs, const kiln_sums *sums, const kiln_params *params,
                              const kiln_batch *batch, kiln_err *err)
{
    return finish(proofs, sums, params, batch, true, err);
}

/* Runs the back end, with a witness computed here if the batch has none. */
static kiln_status sum(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *key,
                       kiln_batch batch, const kiln_progress *progress, kiln_err *err)
{
    kiln_witness *computed = nullptr;
    if (!batch.witness && !key->computes_witness) {
        kiln_fault fault;
        KILN_TRY(kiln_witness_compute(&computed, &fault, key->params->circuit, batch.data,
                                      batch.n_partitions, err));
        batch.witness = computed;
    }
    assert(!batch.witness || (batch.witness->circuit == key->params->circuit &&
                              batch.witness->n_partitions == batch.n_partitions));
    kiln_stage_times spent = {};
    kiln_status st = be->ops->sum(be, out, &spent, key, &batch, progress, err);
    if (times) *times = spent;
    kiln_witness_free(computed);
    return st;
}

static kiln_status prove(kiln_backend *be, uint8_t *proofs, kiln_stage_times *times, kiln_key *key,
                         const kiln_batch *batch, bool randomised, const kiln_progress *progress,
                         kiln_err *err)
{
    assert(batch->n_partitions >= 1 && batch->n_partitions <= KILN_MAX_PARTITIONS);
    kiln_sums sums[KILN_MAX_PARTITIONS];
    kiln_status st = sum(be, sums, times, key, *batch, progress, err);
    if (st == KILN_OK) st = finish(proofs, sums, key->params, batch, randomised, err);
    OPENSSL_cleanse(sums, sizeof sums);
    return st;
}

kiln_status kiln_prove(kiln_backend *be, uint8_t *proofs, kiln_stage_times *times, kiln_key *key,
                       const kiln_batch *batch, const kiln_progress *progress, kiln_err *err)
{
    return prove(be, proofs, times, key, batch, true, progress, err);
}

kiln_status kiln_prove_unblinded(kiln_backend *be, uint8_t *proofs, kiln_key *key,
                                 const kiln_batch *batch, kiln_err *err)
{
    return prove(be, proofs, nullptr, key, batch, false, nullptr, err);
}
