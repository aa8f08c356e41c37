#include "groth16/backend_suite.h"

#include "groth16/prepared/file.h"
#include "groth16/toy_keys.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    uint8_t *data;
    size_t size;
} contents;

/* Reads the prepared key, and removes it. */
static contents take_file(const toy_keys *keys)
{
    contents file;
    EXPECT_OK(kiln_file_read(&file.data, &file.size, keys->prepared_path, 1 << 24, &err));
    unlink(keys->prepared_path);
    return file;
}

static void prepare_from_trapdoor(kiln_backend *be, const toy_keys *keys, uint64_t seed)
{
    kiln_output file;
    EXPECT_OK(kiln_output_resume(&file, keys->prepared_path, &err));
    EXPECT_OK(kiln_prepare_dev(be, &file, keys->params, seed, nullptr, &err));
    EXPECT_OK(kiln_output_commit(&file, true, &err));
}

static void expect_the_trapdoors_file(kiln_backend *be, const toy_keys *keys)
{
    contents got = take_file(keys);
    prepare_from_trapdoor(be, keys, TOY_KEYS_SEED);
    contents want = take_file(keys);
    assert_int_equal(got.size, want.size);
    assert_memory_equal(got.data, want.data, want.size);
    free(got.data);
    free(want.data);
}

/* Domains of odd and even length, the larger with long rows and large coefficients. */
static void both_routes_give_the_same_file(void **state)
{
    for (uint32_t n_rows = 100; n_rows <= 1000; n_rows *= 10) {
        toy_keys *keys = toy_keys_make(*state, n_rows);
        EXPECT_OK(toy_keys_prepare(*state, keys, nullptr, &err));
        expect_the_trapdoors_file(*state, keys);
        toy_keys_free(keys);
    }
}

/* Two steps a run, of which the next run repeats one, until the fold. That is one step, and is cut
 * short ever later. */
static void work_resumes_after_any_step(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50);
    kiln_status st = KILN_ECANCELED;
    unsigned n_runs = 0, n_steps = 0;
    for (; st == KILN_ECANCELED; n_runs++) {
        step_counter counter = {.cancel_at = n_runs < 40 ? 3 : n_runs - 39};
        kiln_progress progress = counting_progress(&counter);
        kiln_err err;
        assert_int_not_equal(access(keys->prepared_path, F_OK), 0);
        st = toy_keys_prepare(*state, keys, &progress, &err);
        n_steps = counter.steps;
    }
    assert_int_equal(st, KILN_OK);
    assert_true(n_runs > 32 && n_steps < 32);
    expect_the_trapdoors_file(*state, keys);
    toy_keys_free(keys);
}

/* A limit on the file's size stops a step between two of its writes. */
static void work_resumes_after_half_a_step(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    kiln_status st = KILN_EIO;
    for (rlim_t size = 100; st == KILN_EIO; size += 1999) {
        kiln_err err;
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, before.rlim_max}), 0);
        st = toy_keys_prepare(*state, keys, nullptr, &err);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    }
    assert_int_equal(st, KILN_OK);
    expect_the_trapdoors_file(*state, keys);
    toy_keys_free(keys);
}

static void only_one_process_writes(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50);
    kiln_output held;
    EXPECT_OK(kiln_output_resume(&held, keys->prepared_path, &err));
    EXPECT_FAILURE(toy_keys_prepare(*state, keys, nullptr, &err), KILN_EIO, "another process");
    kiln_output_discard(&held);
    toy_keys_free(keys);
}

static void expect_refusal(toy_keys *keys, const char *path, const char *cause)
{
    EXPECT_FAILURE(kiln_prepared_attach(keys->params, path, nullptr, &err), KILN_EPARAMS, cause);
    assert_null(keys->params->prepared);
    assert_int_equal(keys->params->layout.query[KILN_QUERY_H].fd, keys->params->fd);
}

static void unfit_file_is_refused(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50), *other = toy_keys_make(*state, 100);
    const char *path = keys->prepared_path;
    const kiln_prepared_layout at = kiln_prepared_layout_of(keys->params);
    const struct {
        uint64_t offset;
        const char *cause;
    } flips[] = {
        {0, "no prepared key"},
        {offsetof(kiln_prepared_header, version), "another version"},
        {offsetof(kiln_prepared_header, lg_tile), "unfinished"},
        {offsetof(kiln_prepared_header, source), "other parameters"},
        {offsetof(kiln_prepared_header, checksum), "checksum"},
        {at.inputs, "checksum"},
        {at.g + 7, "checksum"},
        {at.end - 1, "checksum"},
    };
    prepare_from_trapdoor(*state, keys, TOY_KEYS_SEED);
    for (size_t i = 0; i < sizeof flips / sizeof *flips; i++) {
        flip_byte(path, flips[i].offset, 4);
        expect_refusal(keys, path, flips[i].cause);
        flip_byte(path, flips[i].offset, 4);
    }
    expect_refusal(other, path, "another circuit");
    for (off_t size = (off_t)at.end - 1; size > 0; size /= 4) {
        assert_int_equal(truncate(path, size), 0);
        expect_refusal(keys, path, "truncated");
    }
    toy_keys_free(keys);
    toy_keys_free(other);
}

/* Its header and checksum are right, and its points are another setup's. */
static void forged_file_yields_no_proof(void **state)
{
    toy_keys *keys = toy_keys_make(*state, 50);
    toy_batch batch = toy_batch_make(keys->circuit, 1, 1);
    toy_proofs proofs;
    prepare_from_trapdoor(*state, keys, TOY_KEYS_SEED + 1);
    EXPECT_OK(kiln_prepared_attach(keys->params, keys->prepared_path, nullptr, &err));
    EXPECT_FAILURE(toy_prove(*state, &proofs, keys, &batch, nullptr, &err), KILN_EPROOF,
                   "self-check");
    assert_memory_equal(&proofs, &(toy_proofs){}, sizeof proofs);
    toy_batch_release(&batch);
    toy_keys_free(keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_routes_give_the_same_file),
        cmocka_unit_test(work_resumes_after_any_step),
        cmocka_unit_test(work_resumes_after_half_a_step),
        cmocka_unit_test(only_one_process_writes),
        cmocka_unit_test(unfit_file_is_refused),
        cmocka_unit_test(forged_file_yields_no_proof),
    };
    return cmocka_run_group_tests(tests, open_cpu_backend, close_backend);
}
