#include "groth16/backend_suite.h"

#include "base/util.h"
#include "groth16/kernel_checks.h"
#include "groth16/toy_keys.h"

#define SMALL_ROWS 100

static const toy_proofs NO_PROOFS;

int open_cpu_backend(void **state)
{
    *state = open_cpu(0);
    return 0;
}

int close_backend(void **state)
{
    kiln_backend *be = *state;
    if (be) be->ops->close(be);
    return 0;
}

void msm_handles_awkward_terms(void **state)
{
    for (kiln_group group = KILN_G1; group <= KILN_G2; group++) {
        for (size_t n = 0; n < 4; n++) check_msm(*state, group, BASES_DISTINCT, SCALARS_RANDOM, n);
        check_awkward_msms(*state, group, 2);
        check_awkward_msms(*state, group, group == KILN_G1 ? 1031 : 259);
    }
}

void generator_multiples_match_plain_ones(void **state)
{
    for (kiln_group group = KILN_G1; group <= KILN_G2; group++) {
        for (scalar_case scalars = 0; scalars < N_SCALAR_CASES; scalars++)
            check_generator_multiples(*state, group, scalars, 3);
        check_generator_multiples(*state, group, SCALARS_RANDOM, 0);
        check_generator_multiples(*state, group, SCALARS_EDGES, 1021);
        check_generator_multiples(*state, group, SCALARS_RANDOM, 2500);
    }
}

void ntt_evaluates_the_polynomial(void **state)
{
    for (unsigned lg_n = 0; lg_n <= 15; lg_n++) check_ntt(*state, SCALARS_RANDOM, lg_n);
    for (scalar_case scalars = 0; scalars < N_SCALAR_CASES; scalars++)
        check_ntt(*state, scalars, 7);
}

void batches_of_any_size_verify(void **state)
{
    static const uint32_t sizes[] = {1, 3, KILN_MAX_PARTITIONS};
    toy_keys *keys = toy_keys_make(*state, 1200);
    for (size_t i = 0; i < KILN_COUNT(sizes); i++) {
        toy_batch batch = toy_batch_make(keys->circuit, sizes[i], i);
        if (sizes[i] == 3) batch.batch.witness = nullptr;
        toy_proofs proofs;
        EXPECT_OK(toy_prove(*state, &proofs, keys, &batch, nullptr, &err));
        EXPECT_OK(kiln_verify(keys->params->vk, proofs.bytes, sizes[i], batch.inputs,
                              keys->circuit->n_inputs - 1, &err));
        toy_batch_release(&batch);
    }
    toy_keys_free(keys);
}

void two_proofs_are_never_equal(void **state)
{
    static const size_t points[] = {KILN_PROOF_A, KILN_PROOF_B, KILN_PROOF_C};
    toy_keys *keys = toy_keys_make(*state, SMALL_ROWS);
    toy_batch batch = toy_batch_make(keys->circuit, 1, 1);
    toy_proofs proofs[3] = {toy_prove_unblinded(*state, keys, &batch)};
    EXPECT_OK(toy_prove(*state, &proofs[1], keys, &batch, nullptr, &err));
    EXPECT_OK(toy_prove(*state, &proofs[2], keys, &batch, nullptr, &err));
    for (size_t i = 0; i < KILN_COUNT(proofs); i++)
        for (size_t k = 0; k < KILN_COUNT(points); k++)
            assert_memory_not_equal(proofs[i].bytes + points[k],
                                    proofs[(i + 1) % KILN_COUNT(proofs)].bytes + points[k],
                                    KILN_PROOF_B);
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

static void expect_no_proof(kiln_backend *be, const toy_keys *keys, toy_batch *batch,
                            kiln_status status, const char *text)
{
    toy_proofs proofs;
    EXPECT_FAILURE(toy_prove(be, &proofs, keys, batch, nullptr, &err), status, text);
    assert_memory_equal(&proofs, &NO_PROOFS, sizeof proofs);
    toy_batch_release(batch);
}

void wrong_witness_yields_no_proof(void **state)
{
    toy_keys *keys = toy_keys_make(*state, SMALL_ROWS);
    const kiln_circuit *c = keys->circuit;

    toy_batch bad_data = toy_batch_make(c, 3, 1);
    toy_spoil(c, bad_data.data, 1, 0);
    bad_data.batch.witness = nullptr;
    expect_no_proof(*state, keys, &bad_data, KILN_EINPUT, TOY_SPOILED_LABEL);

    toy_batch bad_input = toy_batch_make(c, 3, 2);
    bad_input.inputs[c->n_inputs - 1] = kiln_fr_add(bad_input.inputs[c->n_inputs - 1], KILN_FR_ONE);
    expect_no_proof(*state, keys, &bad_input, KILN_EPROOF, "proof 1 does not verify");

    toy_batch bad_bits = toy_batch_make(c, 3, 3);
    const kiln_segment *s = &c->segments[1];
    const kiln_lanes *lanes = &bad_bits.witness->segments[1];
    for (uint32_t i = 0; i < s->n_aux; i++)
        if (!KILN_WIRE_IS_FIELD(s->aux_wires[i]))
            lanes->bits[(size_t)KILN_WIRE_SLOT(s->aux_wires[i]) * lanes->n_words] ^= 1 << 2;
    expect_no_proof(*state, keys, &bad_bits, KILN_EPROOF, "proof 2 does not verify");
    toy_keys_free(keys);
}

void proving_can_be_cancelled_at_any_step(void **state)
{
    toy_keys *keys = toy_keys_make(*state, SMALL_ROWS);
    toy_batch batch = toy_batch_make(keys->circuit, 2, 1);
    toy_proofs proofs;
    step_counter counter = {};
    kiln_progress progress = counting_progress(&counter);
    EXPECT_OK(toy_prove(*state, &proofs, keys, &batch, &progress, &err));
    assert_true(counter.steps > 2);
    for (unsigned step = counter.steps; step > 0; step--) {
        counter = (step_counter){.cancel_at = step};
        EXPECT_FAILURE(toy_prove(*state, &proofs, keys, &batch, &progress, &err), KILN_ECANCELED,
                       "cancelled");
        assert_int_equal(counter.steps, step);
        assert_memory_equal(&proofs, &NO_PROOFS, sizeof proofs);
    }
    EXPECT_OK(toy_prove(*state, &proofs, keys, &batch, nullptr, &err));
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

void point_off_the_curve_is_named(void **state)
{
    toy_keys *keys = toy_keys_make(*state, SMALL_ROWS);
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        if (query == KILN_QUERY_B1) continue;
        const kiln_point_array *q = &keys->params->layout.query[query];
        uint64_t last_byte = q->offset + (uint64_t)q->n_points * q->point_bytes - 1;
        toy_batch batch = toy_batch_make(keys->circuit, 1, 1);
        flip_byte(keys->params_path, last_byte, 1);
        expect_no_proof(*state, keys, &batch, KILN_EPARAMS, keys->params_path);
        flip_byte(keys->params_path, last_byte, 1);
    }
    toy_keys_free(keys);
}
