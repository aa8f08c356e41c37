#include "base/file.h"
#include "groth16/awkward.h"
#include "groth16/backend_suite.h"
#include "groth16/setup.h"
#include "groth16/toy_keys.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static kiln_status set_up(kiln_backend *be, const toy_keys *keys, const kiln_progress *progress,
                          kiln_err *err)
{
    return kiln_setup_dev(be, keys->params_path, keys->vk_path, keys->circuit, TOY_KEYS_SEED,
                          progress, err);
}

static void expect_no_files(const toy_keys *keys)
{
    assert_int_not_equal(access(keys->params_path, F_OK), 0);
    assert_int_not_equal(access(keys->vk_path, F_OK), 0);
}

static void seed_fixes_the_trapdoor(void **state)
{
    /* printf 'kiln dev trapdoor/alpha/1' | sha256sum */
    static const char digest[] = "4ad776e9be9e6c50e0530d024c0184c644217b8c6209ee317b4eed89018b7b9d";
    blst_scalar bytes;
    blst_scalar_from_hexascii(&bytes, (const uint8_t *)digest);
    uint8_t in_order[KILN_FR_BYTES];
    blst_bendian_from_scalar(in_order, &bytes);
    in_order[KILN_FR_BYTES - 1] &= 0x3f;
    kiln_fr alpha;
    assert_true(kiln_fr_from_bytes(&alpha, in_order));
    kiln_point point = plain_multiple(KILN_G1, alpha);
    kiln_affine expected = kiln_point_to_affine(KILN_G1, &point);

    toy_keys *keys = toy_keys_make(*state, 50);
    assert_true(blst_p1_affine_is_equal(&keys->params->vk->alpha_g1, &expected.g1));
    toy_keys_free(keys);
}

/* No proof of ours reads the B array in G1, but other provers' do. */
static void both_b_arrays_hold_the_same_multiples(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50);
    for (size_t i = 0; i < keys->params->layout.query[KILN_QUERY_B1].n_points; i++) {
        blst_p1_affine in_g1;
        blst_p2_affine in_g2;
        EXPECT_OK(
            kiln_array_read_points(&keys->params->layout.query[KILN_QUERY_B1], &in_g1, i, 1, &err));
        EXPECT_OK(
            kiln_array_read_points(&keys->params->layout.query[KILN_QUERY_B2], &in_g2, i, 1, &err));
        blst_fp12 left, right;
        blst_miller_loop(&left, &keys->params->vk->beta_g2, &in_g1);
        blst_miller_loop(&right, &in_g2, &keys->params->vk->beta_g1);
        assert_true(!blst_p1_affine_is_inf(&in_g1) && blst_fp12_finalverify(&left, &right));
    }
    toy_keys_free(keys);
}

static void existing_file_is_never_overwritten(void **state)
{
    toy_keys *keys = toy_keys_plan(50);
    const char *paths[] = {keys->params_path, keys->vk_path};
    for (size_t i = 0; i < 2; i++) {
        step_counter counter = {};
        kiln_progress progress = counting_progress(&counter);
        EXPECT_OK(kiln_file_write(paths[i], "mine", 4, &err));
        EXPECT_FAILURE(set_up(*state, keys, &progress, &err), KILN_EIO, "already exists");
        assert_int_equal(counter.steps, 0);
        uint8_t *bytes;
        size_t size;
        EXPECT_OK(kiln_file_read(&bytes, &size, paths[i], 4, &err));
        assert_memory_equal(bytes, "mine", 4);
        free(bytes);
        unlink(paths[i]);
        expect_no_files(keys);
    }
    toy_keys_free(keys);
}

static void cancelled_setup_leaves_nothing(void **state)
{
    toy_keys *keys = toy_keys_plan(50);
    for (unsigned step = 1;; step++) {
        step_counter counter = {.cancel_at = step};
        kiln_progress progress = counting_progress(&counter);
        kiln_err err;
        kiln_status st = set_up(*state, keys, &progress, &err);
        if (st == KILN_OK && step > KILN_N_QUERIES) break;
        assert_int_equal(st, KILN_ECANCELED);
        expect_no_files(keys);
    }
    toy_keys_free(keys);
}

static void failed_write_leaves_nothing(void **state)
{
    toy_keys *keys = toy_keys_plan(50);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    struct rlimit tight = {kiln_params_layout_of(keys->circuit).file_bytes - 1, before.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    kiln_err err;
    kiln_status st = set_up(*state, keys, nullptr, &err);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(st, KILN_EIO);
    assert_non_null(strstr(err.message, keys->params_path));
    expect_no_files(keys);
    toy_keys_free(keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seed_fixes_the_trapdoor),
        cmocka_unit_test(both_b_arrays_hold_the_same_multiples),
        cmocka_unit_test(existing_file_is_never_overwritten),
        cmocka_unit_test(cancelled_setup_leaves_nothing),
        cmocka_unit_test(failed_write_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, open_cpu_backend, close_backend);
}
