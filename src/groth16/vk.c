#include "groth16/vk.h"

#include "base/parallel.h"
#include "base/util.h"
#include "math/subgroup.h"

#include <stdlib.h>

/* The points at the head of a key, in their order. */
static const struct {
    const char *name;
    kiln_group group;
    size_t member;
} HEAD[] = {
    {"alpha", KILN_G1, offsetof(kiln_vk, alpha_g1)},
    {"beta in G1", KILN_G1, offsetof(kiln_vk, beta_g1)},
    {"beta in G2", KILN_G2, offsetof(kiln_vk, beta_g2)},
    {"gamma", KILN_G2, offsetof(kiln_vk, gamma_g2)},
    {"delta in G1", KILN_G1, offsetof(kiln_vk, delta_g1)},
    {"delta in G2", KILN_G2, offsetof(kiln_vk, delta_g2)},
};

static kiln_status decode_head(kiln_vk *vk, const uint8_t *bytes, kiln_err *err)
{
    for (size_t i = 0; i < KILN_COUNT(HEAD); i++) {
        void *point = (uint8_t *)vk + HEAD[i].member;
        if (!kiln_affine_decode(HEAD[i].group, point, bytes) ||
            !kiln_affine_has_prime_order(HEAD[i].group, point))
            return kiln_fail(err, KILN_EPARAMS,
                             "the verifying key is damaged: %s is not a point of its group",
                             HEAD[i].name);
        bytes += kiln_affine_bytes(HEAD[i].group);
    }
    return KILN_OK;
}

/* Bytes that are no point of the curve become the identity, which is refused with the rest. */
static void decode_range(void *points, size_t begin, size_t end)
{
    blst_p1_affine *p = points;
    for (size_t i = begin; i < end; i++)
        if (!kiln_affine_decode(KILN_G1, &p[i], (const uint8_t *)&p[i])) p[i] = (blst_p1_affine){};
}

static kiln_status decode_inputs(kiln_vk *vk, const uint8_t *bytes, kiln_err *err)
{
    memcpy(vk->inputs, bytes, vk->n_inputs * sizeof *vk->inputs);
    kiln_parallel_for(vk->n_inputs, 1024, decode_range, vk->inputs);
    size_t bad = kiln_subgroup_first_outsider(KILN_G1, vk->inputs, vk->n_inputs);
    if (bad == vk->n_inputs) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS,
                     "the verifying key is damaged: input %zu is not a point of its group", bad);
}

kiln_status kiln_vk_decode(kiln_vk **out, size_t *used, const uint8_t *bytes, size_t size,
                           kiln_err *err)
{
    *out = nullptr;
    uint32_t n = size < kiln_vk_bytes(0) ? 0 : kiln_count_decode(bytes + KILN_VK_POINTS_BYTES);
    if (size < kiln_vk_bytes(n))
        return kiln_fail(err, KILN_EPARAMS, "the verifying key is truncated at %zu bytes", size);
    if (n == 0)
        return kiln_fail(err, KILN_EPARAMS, "the verifying key is damaged: it has no input");

    kiln_vk *vk = malloc(sizeof *vk + n * sizeof *vk->inputs);
    if (!vk) return kiln_fail(err, KILN_ENOMEM, "no memory for the verifying key");
    vk->n_inputs = n;
    vk->inputs = (blst_p1_affine *)(vk + 1);
    kiln_status st = decode_head(vk, bytes, err);
    if (st == KILN_OK) st = decode_inputs(vk, bytes + kiln_vk_bytes(0), err);
    if (st != KILN_OK) {
        free(vk);
        return st;
    }
    blst_miller_loop(&vk->alpha_beta, &vk->beta_g2, &vk->alpha_g1);
    *out = vk;
    *used = kiln_vk_bytes(n);
    return KILN_OK;
}

void kiln_vk_free(kiln_vk *vk)
{
    free(vk);
}

bool kiln_vk_equal(const kiln_vk *a, const kiln_vk *b)
{
    for (size_t i = 0; i < KILN_COUNT(HEAD); i++)
        if (memcmp((const uint8_t *)a + HEAD[i].member, (const uint8_t *)b + HEAD[i].member,
                   kiln_affine_bytes(HEAD[i].group)) != 0)
            return false;
    return a->n_inputs == b->n_inputs &&
           memcmp(a->inputs, b->inputs, a->n_inputs * sizeof *a->inputs) == 0;
}
