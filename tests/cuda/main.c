/* Usage: PROGRAM [PATTERN], where the pattern selects tests by name. */
#include "cuda/cases.h"

#include "groth16/backend_suite.h"
#include "groth16/kernel_checks.h"
#include "groth16/unblinded.h"

kiln_cuda_tuning cramped_tuning(void)
{
    kiln_cuda_tuning tuning = KILN_CUDA_TUNING;
    tuning.lg_chunk = 6;
    tuning.lg_small = 0;
    return tuning;
}

kiln_backend *open_card(kiln_cuda_tuning tuning, uint64_t memory_limit_bytes)
{
    kiln_backend *be;
    kiln_backend_options options = {.memory_limit_bytes = memory_limit_bytes};
    tuning.calibrates = false;
    EXPECT_OK(kiln_cuda_open_tuned(&be, &options, &tuning, &err));
    return be;
}

kiln_key *load_key(kiln_backend *be, const toy_keys *keys)
{
    kiln_key *key;
    EXPECT_OK(be->ops->key_load(be, &key, keys->params, nullptr, &err));
    return key;
}

void expect_cpu_proofs(kiln_backend *be, kiln_key *key, const toy_keys *keys,
                       const toy_batch *batch)
{
    kiln_backend *cpu = open_cpu(0);
    toy_proofs want = toy_prove_unblinded(cpu, keys, batch), got = {};
    cpu->ops->close(cpu);
    EXPECT_OK(kiln_prove_unblinded(be, got.bytes, key, &batch->batch, &err));
    assert_memory_equal(&got, &want, sizeof want);
}

static void expect_cpu_proofs_of_toy(kiln_backend *be, uint32_t size)
{
    toy_keys *keys = toy_keys_make(be, size);
    toy_batch batch = toy_batch_make(keys->circuit, 3, 1);
    kiln_key *key = load_key(be, keys);
    expect_cpu_proofs(be, key, keys, &batch);
    be->ops->key_free(be, key);
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

static int open_default(void **state)
{
    *state = open_card(KILN_CUDA_TUNING, 0);
    return 0;
}

static void msm_is_the_same_over_many_chunks(void **)
{
    kiln_backend *be = open_card(cramped_tuning(), 0);
    check_awkward_msms(be, KILN_G1, 131);
    check_msm(be, KILN_G2, BASES_MIXED, SCALARS_EDGES, 131);
    be->ops->close(be);
}

/* Each chunk has its own count of scalars that are not zero. */
static void prepared_key_serves_over_many_chunks(void **)
{
    kiln_cuda_tuning tuning = cramped_tuning();
    tuning.affine_entries = 0;
    tuning.resident_bytes = 10000;
    void *be = open_card(tuning, 0);
    prepared_key_gives_the_same_proofs(&be);
    close_backend(&be);
}

/* Every list takes this path. */
static void affine_additions_give_the_same_sums(void **)
{
    kiln_cuda_tuning tuning = KILN_CUDA_TUNING;
    tuning.affine_entries = 0;
    kiln_backend *be = open_card(tuning, 0);
    bool emulated = strstr(be->name, "emulated");
    check_awkward_msms(be, KILN_G1, emulated ? 67 : 20011);
    check_msm(be, KILN_G2, BASES_MIXED, SCALARS_EDGES, emulated ? 67 : 20011);
    expect_cpu_proofs_of_toy(be, emulated ? 100 : 100000);
    be->ops->close(be);
}

/* Sizes at which every thread has a long slice, and a transform has three passes. */
static void kernels_are_right_at_large_sizes(void **state)
{
    kiln_backend *be = *state;
    if (strstr(be->name, "emulated")) skip();
    check_awkward_msms(be, KILN_G1, 100003);
    check_awkward_msms(be, KILN_G2, 20011);
    for (unsigned lg_n = 16; lg_n <= 22; lg_n++) check_ntt(be, SCALARS_RANDOM, lg_n);
    expect_cpu_proofs_of_toy(be, 300000);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        BACKEND_SUITE,
        cmocka_unit_test(msm_is_the_same_over_many_chunks),
        cmocka_unit_test(prepared_key_serves_over_many_chunks),
        cmocka_unit_test(affine_additions_give_the_same_sums),
        cmocka_unit_test(kernels_are_right_at_large_sizes),
        cmocka_unit_test(resident_streamed_and_pinned_keys_agree),
        cmocka_unit_test(urgent_batches_run_between_steps),
        cmocka_unit_test(prefetched_witness_is_used_only_for_its_own_batch),
        cmocka_unit_test(new_key_takes_memory_from_resident_points),
        cmocka_unit_test(new_key_takes_memory_from_the_workspace),
        cmocka_unit_test(card_computes_the_witness_by_ranges),
        cmocka_unit_test(failed_check_stops_before_any_msm),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, open_default, close_backend);
}
