/* A verifying key, and the verifier. */
#pragma once

#include "base/status.h"
#include "math/field.h"

#include <stddef.h>

#define KILN_PROOF_BYTES 192 /* A in G1, B in G2 and C in G1, compressed, at these offsets: */
enum { KILN_PROOF_A = 0, KILN_PROOF_B = 48, KILN_PROOF_C = 144 };

/* An encoded key is six points, a count, and that many points of G1. A count, here and in a
 * parameter file, is big-endian. */
#define KILN_VK_POINTS_BYTES 864
#define KILN_COUNT_BYTES 4

static inline uint32_t kiln_count_decode(const uint8_t bytes[KILN_COUNT_BYTES])
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline void kiln_count_encode(uint8_t bytes[KILN_COUNT_BYTES], uint32_t count)
{
    for (int i = KILN_COUNT_BYTES; i-- > 0; count >>= 8) bytes[i] = (uint8_t)count;
}

static inline uint64_t kiln_vk_bytes(uint32_t n_inputs)
{
    return KILN_VK_POINTS_BYTES + KILN_COUNT_BYTES + n_inputs * (uint64_t)sizeof(blst_p1_affine);
}

/* Immutable, so threads may share it. */
typedef struct {
    blst_p1_affine alpha_g1, beta_g1, delta_g1;
    blst_p2_affine beta_g2, gamma_g2, delta_g2;
    blst_fp12 alpha_beta; /* their Miller loop */
    uint32_t n_inputs;    /* with the constant 1 */
    blst_p1_affine *inputs;
} kiln_vk;

/* Decodes the key at the start of `bytes` and checks its points. *used is its length.
 * KILN_EPARAMS if it is truncated or a point is not in its group. */
[[nodiscard]] kiln_status kiln_vk_decode(kiln_vk **out, size_t *used, const uint8_t *bytes,
                                         size_t size, kiln_err *err);
void kiln_vk_free(kiln_vk *vk); /* Null is allowed */
bool kiln_vk_equal(const kiln_vk *a, const kiln_vk *b);

/* Verifies `n_proofs` compressed proofs. Each has `n_inputs` values in `inputs`, the constant 1
 * left out. KILN_EPROOF names the first proof that is malformed or false; KILN_EPARAMS means that
 * the key takes another number of inputs. */
[[nodiscard]] kiln_status kiln_verify(const kiln_vk *vk, const uint8_t *proofs, size_t n_proofs,
                                      const kiln_fr *inputs, size_t n_inputs, kiln_err *err);
