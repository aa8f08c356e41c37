#include "base/parallel.h"
#include "base/util.h"
#include "groth16/backend_suite.h"
#include "groth16/cpu/key.h"
#include "groth16/kernel_checks.h"
#include "groth16/toy_keys.h"

#include <unistd.h>

static void kernels_work_in_several_pieces(void **state)
{
    check_msm(*state, KILN_G1, BASES_DISTINCT, SCALARS_RANDOM, KILN_CPU_CHUNK_POINTS + 3);
    check_msm(*state, KILN_G2, BASES_MIXED, SCALARS_ONE, 5001);
    check_ntt(*state, SCALARS_RANDOM, 19);
}

static void streamed_keys_give_the_same_proofs(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 700);
    const kiln_params_layout *layout = &keys->params->layout;
    const uint64_t limits[] = {1, 5000, layout->query[KILN_QUERY_A].offset};
    toy_batch batch = toy_batch_make(keys->circuit, 3, 1);
    toy_proofs expected = toy_prove_unblinded(*state, keys, &batch);
    for (size_t i = 0; i < KILN_COUNT(limits); i++) {
        kiln_backend *be = open_cpu(limits[i]);
        toy_proofs proofs = toy_prove_unblinded(be, keys, &batch);
        assert_memory_equal(&proofs, &expected, sizeof proofs);
        be->ops->close(be);
    }
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

static void keys_share_the_memory_limit(void **state)
{
    enum { LIMIT = 20 * KILN_G1_BYTES };
    toy_keys *keys = toy_keys_make(*state, 100);
    kiln_backend *be = open_cpu(LIMIT);
    kiln_key *first, *second;
    EXPECT_OK(be->ops->key_load(be, &first, keys->params, nullptr, &err));
    EXPECT_OK(be->ops->key_load(be, &second, keys->params, nullptr, &err));
    assert_int_equal(first->resident_bytes, LIMIT);
    assert_int_equal(second->resident_bytes, 0);
    assert_int_equal(second->streamed_bytes, first->streamed_bytes + LIMIT);
    be->ops->key_free(be, first);
    EXPECT_OK(be->ops->key_load(be, &first, keys->params, nullptr, &err));
    assert_int_equal(first->resident_bytes, LIMIT);
    be->ops->key_free(be, first);
    be->ops->key_free(be, second);
    be->ops->close(be);
    toy_keys_free(keys);
}

static void streamed_file_that_goes_bad_gives_an_error(void **state)
{
    kiln_backend *be = open_cpu(1);
    point_off_the_curve_is_named((void **)&be);
    toy_keys *keys = toy_keys_make(*state, 100);
    toy_batch batch = toy_batch_make(keys->circuit, 1, 1);
    toy_proofs proofs;
    assert_int_equal(truncate(keys->params_path, (off_t)keys->params->layout.file_bytes - 1), 0);
    EXPECT_FAILURE(toy_prove(be, &proofs, keys, &batch, nullptr, &err), KILN_EIO, "is truncated");
    toy_batch_release(&batch);
    toy_keys_free(keys);
    be->ops->close(be);
}

static void circuit_of_several_chunks_proves(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 120000);
    assert_true(keys->circuit->n_aux > KILN_CPU_CHUNK_POINTS);
    kiln_backend *be = open_cpu(KILN_CPU_CHUNK_POINTS * KILN_G1_BYTES * 3 / 2);
    toy_batch batch = toy_batch_make(keys->circuit, 1, 1);
    toy_proofs proofs;
    EXPECT_OK(toy_prove(be, &proofs, keys, &batch, nullptr, &err));
    toy_batch_release(&batch);
    be->ops->close(be);
    toy_keys_free(keys);
}

int main(void)
{
    kiln_parallel_set_threads(5); /* so that work divides unevenly, and alike on every machine */
    const struct CMUnitTest tests[] = {
        BACKEND_SUITE,
        cmocka_unit_test(kernels_work_in_several_pieces),
        cmocka_unit_test(streamed_keys_give_the_same_proofs),
        cmocka_unit_test(keys_share_the_memory_limit),
        cmocka_unit_test(streamed_file_that_goes_bad_gives_an_error),
        cmocka_unit_test(circuit_of_several_chunks_proves),
    };
    return cmocka_run_group_tests(tests, open_cpu_backend, close_backend);
}
