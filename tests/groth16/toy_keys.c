#include "groth16/toy_keys.h"

#include "groth16/expect.h"
#include "groth16/setup.h"
#include "groth16/unblinded.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

kiln_backend *open_cpu(uint64_t memory_limit_bytes)
{
    kiln_backend *be;
    kiln_backend_options options = {.memory_limit_bytes = memory_limit_bytes};
    EXPECT_OK(kiln_cpu_open(&be, &options, &err));
    return be;
}

toy_keys *toy_keys_plan(uint32_t n_rows)
{
    toy_keys *keys = must_allocate(1, sizeof *keys);
    const char *temporary = getenv("TMPDIR");
    snprintf(keys->folder, sizeof keys->folder, "%s/kiln-toy-XXXXXX",
             temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(keys->folder));
    snprintf(keys->params_path, sizeof keys->params_path, "%s/toy.params", keys->folder);
    snprintf(keys->vk_path, sizeof keys->vk_path, "%s/toy.vk", keys->folder);
    snprintf(keys->prepared_path, sizeof keys->prepared_path, "%s/toy.prepared", keys->folder);
    keys->circuit = toy_circuit(n_rows);
    return keys;
}

toy_keys *toy_keys_make(kiln_backend *be, uint32_t n_rows)
{
    toy_keys *k = toy_keys_plan(n_rows);
    EXPECT_OK(
        kiln_setup_dev(be, k->params_path, k->vk_path, k->circuit, TOY_KEYS_SEED, nullptr, &err));
    EXPECT_OK(kiln_params_open(&k->params, k->params_path, k->circuit, &err));
    return k;
}

kiln_status toy_keys_prepare(kiln_backend *be, const toy_keys *keys, const kiln_progress *progress,
                             kiln_err *err)
{
    kiln_output file;
    KILN_TRY(kiln_output_resume(&file, keys->prepared_path, err));
    kiln_status st =
        kiln_prepare(be, &file, keys->params, keys->params->layout.lg_domain - 2, progress, err);
    if (st == KILN_OK) st = kiln_output_commit(&file, true, err);
    kiln_output_suspend(&file);
    return st;
}

void toy_keys_free(toy_keys *keys)
{
    kiln_params_close(keys->params);
    kiln_circuit_free(keys->circuit);
    unlink(keys->params_path);
    unlink(keys->vk_path);
    unlink(keys->prepared_path);
    assert_int_equal(rmdir(keys->folder), 0);
    free(keys);
}

void flip_byte(const char *path, uint64_t offset, uint8_t mask)
{
    int fd = open(path, O_RDWR);
    if (fd < 0) FAIL("cannot open %s", path);
    uint8_t held = 0;
    assert_int_equal(pread(fd, &held, 1, (off_t)offset), 1);
    held ^= mask;
    assert_int_equal(pwrite(fd, &held, 1, (off_t)offset), 1);
    close(fd);
}

toy_batch toy_batch_make(const kiln_circuit *circuit, uint32_t n_partitions, uint64_t seed)
{
    size_t n = circuit->n_inputs - 1;
    toy_batch b = {.witness = toy_witness(circuit, n_partitions, seed),
                   .data = toy_data(circuit, n_partitions, seed),
                   .inputs = must_allocate(n_partitions * n, sizeof(kiln_fr))};
    kiln_fr *with_one = must_allocate(circuit->n_inputs, sizeof *with_one);
    for (uint32_t i = 0; i < n_partitions; i++) {
        kiln_witness_inputs(b.witness, with_one, i);
        memcpy(b.inputs + i * n, with_one + 1, n * sizeof *with_one);
    }
    free(with_one);
    b.batch = (kiln_batch){n_partitions, b.witness, b.data, b.inputs};
    return b;
}

void toy_batch_release(toy_batch *batch)
{
    kiln_witness_free(batch->witness);
    free(batch->data);
    free(batch->inputs);
}

kiln_status toy_prove(kiln_backend *be, toy_proofs *out, const toy_keys *keys,
                      const toy_batch *batch, const kiln_progress *progress, kiln_err *err)
{
    *out = (toy_proofs){};
    kiln_key *key;
    KILN_TRY(be->ops->key_load(be, &key, keys->params, progress, err));
    kiln_status st = kiln_prove(be, out->bytes, nullptr, key, &batch->batch, progress, err);
    be->ops->key_free(be, key);
    return st;
}

toy_proofs toy_prove_unblinded(kiln_backend *be, const toy_keys *keys, const toy_batch *batch)
{
    toy_proofs proofs = {};
    kiln_key *key;
    EXPECT_OK(be->ops->key_load(be, &key, keys->params, nullptr, &err));
    EXPECT_OK(kiln_prove_unblinded(be, proofs.bytes, key, &batch->batch, &err));
    be->ops->key_free(be, key);
    return proofs;
}

static bool count_step(void *context, const char *stage, uint64_t done, uint64_t total)
{
    step_counter *counter = context;
    assert_true(stage[0] && done <= total);
    return ++counter->steps != counter->cancel_at;
}

kiln_progress counting_progress(step_counter *counter)
{
    return (kiln_progress){count_step, counter};
}
