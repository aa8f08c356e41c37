/* Each proof is checked on its own, exactly, and the proofs of a call side by side. */
#include "groth16/vk.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "math/sparse_msm.h"

/* One proof's e(A, B) = e(C, delta) e(inputs, gamma) e(alpha, beta). The Miller loops of the first
 * three run side by side, each with the work that leads to it. */
enum { A_B, C_DELTA, INPUTS_GAMMA, N_PAIRINGS };

typedef struct {
    const kiln_vk *vk;
    const uint8_t *proof;
    const kiln_fr *inputs;
    size_t index;
    blst_fp12 loops[N_PAIRINGS];
    kiln_first_error first;
} equation;

static kiln_status decode_point(kiln_group group, void *out, const uint8_t *bytes, char name,
                                size_t index, kiln_err *err)
{
    BLST_ERROR result =
        group == KILN_G1 ? blst_p1_uncompress(out, bytes) : blst_p2_uncompress(out, bytes);
    if (result == BLST_SUCCESS && kiln_affine_has_prime_order(group, out)) return KILN_OK;
    const char *cause = result == BLST_BAD_ENCODING ? "is not a compressed point"
                        : result == BLST_POINT_NOT_ON_CURVE
                            ? "is not on the curve"
                            : "is the identity or outside the subgroup";
    return kiln_fail(err, KILN_EPROOF, "proof %zu is malformed: %c %s", index, name, cause);
}

static kiln_status find_pair(const equation *e, blst_p1_affine *g1, blst_p2_affine *g2,
                             size_t pairing, kiln_err *err)
{
    const kiln_vk *vk = e->vk;
    if (pairing == A_B) {
        KILN_TRY(decode_point(KILN_G1, g1, e->proof + KILN_PROOF_A, 'A', e->index, err));
        return decode_point(KILN_G2, g2, e->proof + KILN_PROOF_B, 'B', e->index, err);
    }
    if (pairing == C_DELTA) {
        *g2 = vk->delta_g2;
        return decode_point(KILN_G1, g1, e->proof + KILN_PROOF_C, 'C', e->index, err);
    }
    kiln_point sum = {};
    kiln_point_add_affine(KILN_G1, &sum, &vk->inputs[0]);
    KILN_TRY(kiln_sparse_msm_sum(KILN_G1, &sum, vk->inputs + 1, e->inputs, vk->n_inputs - 1, err));
    *g1 = kiln_point_to_affine(KILN_G1, &sum).g1;
    *g2 = vk->gamma_g2;
    return KILN_OK;
}

static void run_loop(void *context, size_t pairing, size_t)
{
    equation *e = context;
    blst_p1_affine g1;
    blst_p2_affine g2;
    kiln_err err;
    kiln_status st = find_pair(e, &g1, &g2, pairing, &err);
    kiln_first_error_report(&e->first, pairing, st, &err);
    if (st != KILN_OK || blst_p1_affine_is_inf(&g1))
        e->loops[pairing] = *blst_fp12_one();
    else
        blst_miller_loop(&e->loops[pairing], &g2, &g1);
}

static kiln_status verify_one(const kiln_vk *vk, const uint8_t *proof, const kiln_fr *inputs,
                              size_t index, kiln_err *err)
{
    equation e = {vk, proof, inputs, index, .first = kiln_first_error_into(err)};
    kiln_parallel_for(N_PAIRINGS, 1, run_loop, &e);
    KILN_TRY(e.first.status);
    blst_fp12 right;
    blst_fp12_mul(&right, &e.loops[C_DELTA], &e.loops[INPUTS_GAMMA]);
    blst_fp12_mul(&right, &right, &vk->alpha_beta);
    if (blst_fp12_finalverify(&e.loops[A_B], &right)) return KILN_OK;
    return kiln_fail(err, KILN_EPROOF, "proof %zu does not verify", index);
}

typedef struct {
    const kiln_vk *vk;
    const uint8_t *proofs;
    const kiln_fr *inputs;
    kiln_first_error first;
} verification;

static void verify_range(void *context, size_t begin, size_t end)
{
    verification *v = context;
    for (size_t i = begin; i < end; i++) {
        kiln_err err;
        kiln_status st = verify_one(v->vk, v->proofs + i * KILN_PROOF_BYTES,
                                    v->inputs + i * (v->vk->n_inputs - 1), i, &err);
        kiln_first_error_report(&v->first, i, st, &err);
    }
}

kiln_status kiln_verify(const kiln_vk *vk, const uint8_t *proofs, size_t n_proofs,
                        const kiln_fr *inputs, size_t n_inputs, kiln_err *err)
{
    if (n_inputs != vk->n_inputs - 1)
        return kiln_fail(err, KILN_EPARAMS,
                         "the verifying key was made for another circuit: it takes %u public "
                         "inputs, not %zu",
                         vk->n_inputs - 1, n_inputs);
    if (n_proofs == 0) return kiln_fail(err, KILN_EPROOF, "there is no proof to verify");
    verification v = {vk, proofs, inputs, kiln_first_error_into(err)};
    kiln_parallel_for(n_proofs, 1, verify_range, &v);
    return v.first.status;
}
