/* A toy circuit's keys stand in for those of porep-2k, under their names. */
#include "base/directory.h"
#include "filecoin/digest.h"
#include "filecoin/keys.h"
#include "filecoin/support.h"
#include "groth16/setup.h"
#include "r1cs/toy.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char directory[32];
    const kiln_circuit_type *type;
    kiln_key_paths paths;
    kiln_circuit *circuit;
    char cache[48], records[48];
    kiln_digest vk_digest, params_digest;
    kiln_circuit_type official; /* a type whose official files are these */
} keys;

static void write_keys(const keys *k, const char *params_path, const char *vk_path, uint64_t seed)
{
    kiln_backend *be;
    kiln_err err;
    expect_ok(kiln_cpu_open(&be, &(kiln_backend_options){}, &err), &err);
    expect_ok(kiln_setup_dev(be, params_path, vk_path, k->circuit, seed, nullptr, &err), &err);
    be->ops->close(be);
}

static kiln_digest b2sum(const char *path)
{
    char command[PATH_MAX + 8];
    kiln_digest digest;
    snprintf(command, sizeof command, "b2sum %s", path);
    FILE *output = popen(command, "re"); // NOLINT(bugprone-command-processor)
    if (!output || !fgets(digest.hex, sizeof digest.hex, output)) abort();
    pclose(output);
    return digest;
}

static int set_up(void **state)
{
    static keys k;
    k = (keys){.directory = "/tmp/kiln-keys-XXXXXX",
               .type = seal_type(5).circuit,
               .circuit = toy_circuit(50)};
    *state = &k;
    kiln_err err;
    assert_non_null(mkdtemp(k.directory));
    expect_ok(kiln_key_paths_of(&k.paths, k.directory, k.type, &err), &err);
    write_keys(&k, k.paths.params, k.paths.vk, 1);
    snprintf(k.records, sizeof k.records, "%s/.kiln", k.directory);
    snprintf(k.cache, sizeof k.cache, "%s/cache", k.directory);
    k.vk_digest = b2sum(k.paths.vk);
    k.params_digest = b2sum(k.paths.params);
    k.official = *k.type;
    k.official.vk_digest = k.vk_digest.hex;
    k.official.params_digest = k.params_digest.hex;
    return setenv("CACHE_DIRECTORY", k.cache, 1);
}

static int tear_down(void **state)
{
    keys *k = *state;
    kiln_circuit_free(k->circuit);
    return !kiln_remove_tree(k->directory);
}

static void expect_refused(const keys *k, bool dev_params, kiln_status status, const char *words)
{
    kiln_params *params;
    kiln_err err;
    expect_failure(
        kiln_keys_open_params(&params, k->directory, k->type, k->circuit, dev_params, &err), status,
        &err, words);
    assert_null(params);
}

static void development_keys_open_only_when_allowed(void **state)
{
    const keys *k = *state;
    expect_refused(k, false, KILN_EPARAMS, "is not the official key for porep-2k");
    kiln_params *params;
    kiln_err err;
    expect_ok(kiln_keys_open_params(&params, k->directory, k->type, k->circuit, true, &err), &err);
    kiln_params_close(params);
}

static void the_two_files_must_hold_one_key(void **state)
{
    const keys *k = *state;
    kiln_key_paths other;
    kiln_err err;
    expect_ok(kiln_key_paths_of(&other, k->directory, seal_type(6).circuit, &err), &err);
    unlink(k->paths.params);
    write_keys(k, k->paths.params, other.vk, 2);
    unlink(other.vk);
    expect_refused(k, true, KILN_EPARAMS, ".params holds another key");
}

static void a_missing_or_damaged_file_is_named(void **state)
{
    const keys *k = *state;
    assert_int_equal(truncate(k->paths.params, 4000), 0);
    expect_refused(k, true, KILN_EPARAMS, ".params is truncated");
    unlink(k->paths.params);
    expect_refused(k, true, KILN_EIO, ".params: No such file");
    assert_int_equal(truncate(k->paths.vk, 100000), 0);
    expect_refused(k, true, KILN_EPARAMS, "bytes after the key");
    assert_int_equal(truncate(k->paths.vk, 900), 0);
    expect_refused(k, true, KILN_EPARAMS, "truncated");
    unlink(k->paths.vk);
    expect_refused(k, true, KILN_EIO, ".vk: No such file");
}

/* Changes a byte of the last point, and hides that from the time of modification. */
static void damage(const keys *k)
{
    int fd = open(k->paths.params, O_RDWR);
    struct stat info = {};
    if (fd < 0 || fstat(fd, &info) != 0) abort();
    uint8_t byte = 0;
    assert_int_equal(pread(fd, &byte, 1, info.st_size - 1), 1);
    byte ^= 1;
    assert_int_equal(pwrite(fd, &byte, 1, info.st_size - 1), 1);
    assert_int_equal(futimens(fd, (struct timespec[]){info.st_atim, info.st_mtim}), 0);
    close(fd);
}

typedef struct {
    bool hashed, cancels;
    const keys *damages; /* or null */
} watcher;

static bool watch(void *context, const char *, uint64_t, uint64_t)
{
    watcher *w = context;
    w->hashed = true;
    if (w->damages) damage(w->damages);
    return !w->cancels;
}

static kiln_status check(const keys *k, const kiln_circuit_type *type, watcher *w, kiln_err *err)
{
    kiln_params *params;
    expect_ok(kiln_keys_open_params(&params, k->directory, type, k->circuit, true, err), err);
    kiln_status st = kiln_keys_check_params(params, type, &(kiln_progress){watch, w}, err);
    kiln_params_close(params);
    return st;
}

enum { RECALLED, HASHED };

static void expect_verdict(const keys *k, int how, kiln_status status)
{
    watcher w = {};
    kiln_err err;
    assert_int_equal(check(k, &k->official, &w, &err), status);
    assert_int_equal(w.hashed, how);
    if (status != KILN_OK) assert_non_null(strstr(err.message, ".params is damaged"));
}

static void a_file_is_hashed_once_for_each_change(void **state)
{
    const keys *k = *state;
    expect_verdict(k, HASHED, KILN_OK);
    expect_verdict(k, RECALLED, KILN_OK);
    damage(k);
    expect_verdict(k, HASHED, KILN_EPARAMS);
    expect_verdict(k, RECALLED, KILN_EPARAMS);
    damage(k);
    expect_verdict(k, HASHED, KILN_OK);
    assert_int_not_equal(access(k->cache, F_OK), 0);
}

/* Permissions do not stop root, so a file stands where the records' folder would. */
static void a_folder_that_takes_no_record_works(void **state)
{
    const keys *k = *state;
    close(creat(k->records, 0600));
    expect_verdict(k, HASHED, KILN_OK);
    expect_verdict(k, RECALLED, KILN_OK);

    assert_true(kiln_remove_tree(k->cache));
    close(creat(k->cache, 0600));
    expect_verdict(k, HASHED, KILN_OK);
    expect_verdict(k, HASHED, KILN_OK);
}

static void the_later_of_two_records_counts(void **state)
{
    const keys *k = *state;
    int fd = open(k->paths.params, O_RDONLY);
    if (fd < 0) abort();
    close(creat(k->records, 0600));
    kiln_digest_record(&k->vk_digest, fd, k->paths.params);
    expect_verdict(k, RECALLED, KILN_EPARAMS);

    unlink(k->records);
    usleep(20000); /* past a tick of the files' clock */
    kiln_digest digest;
    kiln_err err;
    expect_ok(kiln_digest_refresh(&digest, fd, k->paths.params, nullptr, &err), &err);
    expect_verdict(k, RECALLED, KILN_OK);
    close(fd);
}

static void a_check_that_is_disturbed_records_nothing(void **state)
{
    const keys *k = *state;
    kiln_err err;
    assert_int_equal(check(k, &k->official, &(watcher){.cancels = true}, &err), KILN_ECANCELED);
    expect_failure(check(k, &k->official, &(watcher){.damages = k}, &err), KILN_EIO, &err,
                   "changed while it was being checked");
    assert_int_not_equal(access(k->records, F_OK), 0);
}

static void development_keys_are_not_hashed(void **state)
{
    const keys *k = *state;
    watcher w = {};
    kiln_err err;
    expect_ok(check(k, k->type, &w, &err), &err);
    assert_false(w.hashed);
}

static void an_official_key_needs_no_permission(void **)
{
    if (access(PUBLIC_DATA "proofs", R_OK) != 0) skip();
    const kiln_circuit_type *type;
    kiln_vk *vk;
    kiln_err err;
    expect_ok(kiln_circuit_type_find(&type, "winning-2k", &err), &err);
    expect_ok(kiln_keys_open_vk(&vk, PUBLIC_DATA "proofs", type, false, &err), &err);
    kiln_vk_free(vk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(development_keys_open_only_when_allowed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_two_files_must_hold_one_key, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_missing_or_damaged_file_is_named, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_file_is_hashed_once_for_each_change, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_folder_that_takes_no_record_works, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_later_of_two_records_counts, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_check_that_is_disturbed_records_nothing, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(development_keys_are_not_hashed, set_up, tear_down),
        cmocka_unit_test(an_official_key_needs_no_permission),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
