/* The verifier on toy proofs, and on others' proofs under official keys where those are at hand. */
#include "base/file.h"
#include "groth16/expect.h"
#include "groth16/toy_keys.h"

#include <unistd.h>

#define PUBLIC_PROOFS "../shared/data/proofs/"

typedef struct {
    const kiln_vk *vk;
    uint8_t *proofs;
    size_t n_proofs;
    kiln_fr *inputs;
} claim;

static kiln_status verify(const claim *c, kiln_err *err)
{
    return kiln_verify(c->vk, c->proofs, c->n_proofs, c->inputs, c->vk->n_inputs - 1, err);
}

/* A compressed point whose x is the least positive integer for which decoding gives `result`. The
 * cofactors are huge, so one that decodes is outside the subgroup. */
static void find_point(uint8_t *bytes, kiln_group group, BLST_ERROR result)
{
    size_t size = kiln_affine_bytes(group) / 2;
    memset(bytes, 0, size);
    bytes[0] = 0x80;
    kiln_affine point;
    do bytes[size - 1]++;
    while ((group == KILN_G1 ? blst_p1_uncompress(&point.g1, bytes)
                             : blst_p2_uncompress(&point.g2, bytes)) != result);
}

static void expect_bad_points_rejected(const claim *c, uint8_t *bytes, kiln_group group)
{
    uint8_t original[KILN_G2_BYTES / 2];
    size_t size = kiln_affine_bytes(group) / 2;
    memcpy(original, bytes, size);
    find_point(bytes, group, BLST_POINT_NOT_ON_CURVE);
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "not on the curve");
    find_point(bytes, group, BLST_SUCCESS);
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "outside the subgroup");
    memset(bytes, 0, size);
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "not a compressed point");
    bytes[0] = 0xc0;
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "the identity");
    memcpy(bytes, original, size);

    bytes[0] ^= 0x20; /* the point's negation */
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "does not verify");
    bytes[0] ^= 0x20;
    bytes[size - 1] ^= 1;
    EXPECT_FAILURE(verify(c, &err), KILN_EPROOF, "is malformed");
    bytes[size - 1] ^= 1;
}

static void expect_only_the_true_claim_accepted(const claim *all)
{
    size_t n_inputs = all->vk->n_inputs - 1;
    EXPECT_OK(verify(all, &err));
    for (size_t i = 0; i < all->n_proofs; i++) {
        claim one = {all->vk, all->proofs + i * KILN_PROOF_BYTES, 1, all->inputs + i * n_inputs};
        expect_bad_points_rejected(&one, one.proofs + KILN_PROOF_A, KILN_G1);
        expect_bad_points_rejected(&one, one.proofs + KILN_PROOF_B, KILN_G2);
        expect_bad_points_rejected(&one, one.proofs + KILN_PROOF_C, KILN_G1);
        kiln_fr *input = &one.inputs[n_inputs - 1 - i % n_inputs];
        *input = kiln_fr_add(*input, KILN_FR_ONE);
        EXPECT_FAILURE(verify(&one, &err), KILN_EPROOF, "does not verify");
        *input = kiln_fr_sub(*input, KILN_FR_ONE);
    }
}

static void toy_proofs_verify_only_as_they_are(void **)
{
    kiln_backend *be = open_cpu(0);
    toy_keys *keys = toy_keys_make(be, 50);
    toy_batch batch = toy_batch_make(keys->circuit, 3, 1);
    toy_proofs proofs = toy_prove_unblinded(be, keys, &batch);
    claim c = {keys->params->vk, proofs.bytes, 3, batch.inputs};
    expect_only_the_true_claim_accepted(&c);

    size_t n_inputs = c.vk->n_inputs - 1;
    EXPECT_FAILURE(kiln_verify(c.vk, c.proofs, 1, c.inputs, n_inputs - 1, &err), KILN_EPARAMS,
                   "another circuit");
    EXPECT_FAILURE(kiln_verify(c.vk, c.proofs, 0, c.inputs, n_inputs, &err), KILN_EPROOF,
                   "no proof");
    memset(c.proofs + (size_t)2 * KILN_PROOF_BYTES, 0, KILN_PROOF_BYTES);
    EXPECT_FAILURE(verify(&c, &err), KILN_EPROOF, "proof 2 is malformed");
    memcpy(c.proofs + KILN_PROOF_BYTES, c.proofs, KILN_PROOF_BYTES);
    EXPECT_FAILURE(verify(&c, &err), KILN_EPROOF, "proof 1 does not verify");
    toy_batch_release(&batch);
    toy_keys_free(keys);
    be->ops->close(be);
}

/* A .prf file, whose counts and inputs are big-endian. */
typedef struct {
    uint8_t *bytes;
    size_t size, at;
} prf_file;

static prf_file open_prf(const char *path)
{
    if (access(PUBLIC_PROOFS, F_OK) != 0) skip();
    prf_file f = {};
    EXPECT_OK(kiln_file_read(&f.bytes, &f.size, path, 1 << 24, &err));
    return f;
}

static uint8_t *take(prf_file *f, size_t size)
{
    assert_true(size <= f->size - f->at);
    f->at += size;
    return f->bytes + f->at - size;
}

static size_t take_count(prf_file *f)
{
    return kiln_count_decode(take(f, 8) + 4);
}

static void take_inputs(prf_file *f, kiln_fr *inputs, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        blst_scalar scalar;
        blst_scalar_from_bendian(&scalar, take(f, KILN_FR_BYTES));
        assert_true(kiln_fr_from_bytes(&inputs[i], scalar.b));
    }
}

static kiln_vk *take_vk(prf_file *f, size_t n_inputs)
{
    kiln_vk *vk;
    size_t used;
    EXPECT_OK(kiln_vk_decode(&vk, &used, f->bytes + f->at, f->size - f->at, &err));
    assert_int_equal(vk->n_inputs, n_inputs + 1);
    f->at += used;
    return vk;
}

/* Two counts, the key, then each proof with its inputs. */
static void check_file_of_many(const char *path)
{
    prf_file f = open_prf(path);
    size_t n_proofs = take_count(&f), n_inputs = take_count(&f);
    kiln_vk *vk = take_vk(&f, n_inputs);
    claim c = {vk, must_allocate(n_proofs, KILN_PROOF_BYTES), n_proofs,
               must_allocate(n_proofs * n_inputs, sizeof(kiln_fr))};
    for (size_t i = 0; i < n_proofs; i++) {
        memcpy(c.proofs + i * KILN_PROOF_BYTES, take(&f, KILN_PROOF_BYTES), KILN_PROOF_BYTES);
        take_inputs(&f, c.inputs + i * n_inputs, n_inputs);
    }
    assert_int_equal(f.at, f.size);
    expect_only_the_true_claim_accepted(&c);
    free(c.proofs);
    free(c.inputs);
    kiln_vk_free(vk);
    free(f.bytes);
}

static void official_seal_proofs_verify(void **)
{
    check_file_of_many(PUBLIC_PROOFS "seal32_x10.prf");
}

static void official_window_proof_verifies(void **)
{
    check_file_of_many(PUBLIC_PROOFS "window.prf");
}

static void official_winning_proof_verifies(void **)
{
    prf_file f = open_prf(PUBLIC_PROOFS "winning32.prf");
    uint8_t *proof = take(&f, KILN_PROOF_BYTES);
    size_t n_inputs = take_count(&f);
    kiln_fr *inputs = must_allocate(n_inputs, sizeof *inputs);
    take_inputs(&f, inputs, n_inputs);
    kiln_vk *vk = take_vk(&f, n_inputs);
    expect_only_the_true_claim_accepted(&(claim){vk, proof, 1, inputs});
    kiln_vk_free(vk);
    free(inputs);
    free(f.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(toy_proofs_verify_only_as_they_are),
        cmocka_unit_test(official_seal_proofs_verify),
        cmocka_unit_test(official_window_proof_verifies),
        cmocka_unit_test(official_winning_proof_verifies),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
