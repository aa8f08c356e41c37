#include "base/file.h"
#include "base/util.h"
#include "groth16/expect.h"
#include "groth16/toy_keys.h"

#include <unistd.h>

static int make_keys(void **state)
{
    kiln_backend *be = open_cpu(0);
    *state = toy_keys_make(be, 200);
    be->ops->close(be);
    return 0;
}

static int free_keys(void **state)
{
    toy_keys_free(*state);
    return 0;
}

static void expect_refusal(const char *path, const kiln_circuit *circuit, kiln_status status,
                           const char *cause)
{
    kiln_params *params;
    EXPECT_FAILURE(kiln_params_open(&params, path, circuit, &err), status, cause);
    EXPECT_FAILURE(kiln_params_open(&params, path, circuit, &err), status, path);
    assert_null(params);
}

static void missing_file_is_named(void **state)
{
    const toy_keys *keys = *state;
    assert_int_equal(unlink(keys->params_path), 0);
    expect_refusal(keys->params_path, keys->circuit, KILN_EIO, "No such file");
    expect_refusal(keys->folder, keys->circuit, KILN_EIO, "not a regular file");
}

static void file_may_be_longer_but_not_shorter(void **state)
{
    const toy_keys *keys = *state;
    off_t size = (off_t)keys->params->layout.file_bytes;
    kiln_params *params;
    assert_int_equal(truncate(keys->params_path, size + 100), 0);
    EXPECT_OK(kiln_params_open(&params, keys->params_path, keys->circuit, &err));
    kiln_params_close(params);
    for (size--; size >= 0; size = size * 2 / 3 - 1) {
        assert_int_equal(truncate(keys->params_path, size), 0);
        expect_refusal(keys->params_path, keys->circuit, KILN_EPARAMS, "is truncated");
    }
}

static void file_of_another_circuit_is_refused(void **state)
{
    const toy_keys *keys = *state;
    for (uint32_t n_rows = 50; n_rows <= 5000; n_rows *= 10) {
        kiln_circuit *other = toy_circuit(n_rows);
        expect_refusal(keys->params_path, other, KILN_EPARAMS, "made for another circuit");
        kiln_circuit_free(other);
    }
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        uint64_t count_end = keys->params->layout.query[query].offset - 1;
        flip_byte(keys->params_path, count_end, 1);
        expect_refusal(keys->params_path, keys->circuit, KILN_EPARAMS, "made for another circuit");
        flip_byte(keys->params_path, count_end, 1);
    }
}

static void damaged_point_is_named(void **state)
{
    const toy_keys *keys = *state;
    const kiln_params_layout *layout = &keys->params->layout;
    const struct {
        uint64_t offset;
        uint8_t mask;
        const char *cause;
    } cases[] = {
        {0, 0x80, "alpha is not a point"}, /* claims to be compressed */
        {KILN_VK_POINTS_BYTES - 1, 1, "delta in G2 is not a point"},
        {kiln_vk_bytes(1) + 9, 1, "input 1 is not a point"},
        {layout->query[KILN_QUERY_A].offset + KILN_G1_BYTES, 1, "point 1 of its A array"},
        {layout->query[KILN_QUERY_B2].offset, 0x40, "point 0 of its B (G2) array"},
    };
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        flip_byte(keys->params_path, cases[i].offset, cases[i].mask);
        expect_refusal(keys->params_path, keys->circuit, KILN_EPARAMS, cases[i].cause);
        flip_byte(keys->params_path, cases[i].offset, cases[i].mask);
    }
}

static void vk_file_decodes_only_when_whole(void **state)
{
    const toy_keys *keys = *state;
    uint8_t *bytes;
    size_t size, used;
    kiln_vk *vk;
    EXPECT_OK(kiln_file_read(&bytes, &size, keys->vk_path, 1 << 20, &err));
    EXPECT_OK(kiln_vk_decode(&vk, &used, bytes, size, &err));
    assert_int_equal(used, size);
    assert_true(kiln_vk_equal(vk, keys->params->vk));
    vk->inputs[vk->n_inputs - 1] = vk->alpha_g1;
    assert_false(kiln_vk_equal(vk, keys->params->vk));
    kiln_vk_free(vk);

    for (size_t cut = 0; cut < size; cut++)
        EXPECT_FAILURE(kiln_vk_decode(&vk, &used, bytes, cut, &err), KILN_EPARAMS, "truncated");
    kiln_count_encode(bytes + KILN_VK_POINTS_BYTES, UINT32_MAX);
    EXPECT_FAILURE(kiln_vk_decode(&vk, &used, bytes, size, &err), KILN_EPARAMS, "truncated");
    kiln_count_encode(bytes + KILN_VK_POINTS_BYTES, 0);
    EXPECT_FAILURE(kiln_vk_decode(&vk, &used, bytes, size, &err), KILN_EPARAMS, "no input");
    free(bytes);
}

#define WITH_KEYS(test) cmocka_unit_test_setup_teardown(test, make_keys, free_keys)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_KEYS(missing_file_is_named),
        WITH_KEYS(file_may_be_longer_but_not_shorter),
        WITH_KEYS(file_of_another_circuit_is_refused),
        WITH_KEYS(damaged_point_is_named),
        WITH_KEYS(vk_file_decodes_only_when_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
