/* The CPU back end's table of operations. */
#include "groth16/backend.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "groth16/cpu/fixed_base.h"
#include "groth16/cpu/ntt.h"
#include "groth16/cpu/point_ntt.h"
#include "groth16/cpu/quotient.h"
#include "groth16/cpu/variables.h"
#include "math/msm.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    kiln_backend base;
    uint64_t free_bytes; /* what the loaded keys have left of the memory limit */
    kiln_cpu_table tables[2];
} cpu_backend;

static void cpu_close(kiln_backend *be)
{
    cpu_backend *cpu = (cpu_backend *)be;
    kiln_cpu_table_release(&cpu->tables[KILN_G1]);
    kiln_cpu_table_release(&cpu->tables[KILN_G2]);
    free(cpu);
}

static kiln_status cpu_key_load(kiln_backend *be, kiln_key **out, const kiln_params *params,
                                const kiln_progress *progress, kiln_err *err)
{
    cpu_backend *cpu = (cpu_backend *)be;
    kiln_cpu_key *key;
    *out = nullptr;
    KILN_TRY(kiln_cpu_key_load(&key, params, cpu->free_bytes, progress, err));
    cpu->free_bytes -= key->base.resident_bytes;
    *out = &key->base;
    return KILN_OK;
}

static void cpu_key_free(kiln_backend *be, kiln_key *key)
{
    if (key) ((cpu_backend *)be)->free_bytes += key->resident_bytes;
    kiln_cpu_key_free((kiln_cpu_key *)key);
}

static kiln_status cpu_sum(kiln_backend *, kiln_sums *out, kiln_stage_times *times, kiln_key *key,
                           const kiln_batch *batch, const kiln_progress *progress, kiln_err *err)
{
    const kiln_witness *witness = batch->witness;
    assert(witness);
    kiln_cpu_key *points = (kiln_cpu_key *)key;
    kiln_point a[KILN_MAX_PARTITIONS] = {}, b[KILN_MAX_PARTITIONS] = {};
    kiln_point c[KILN_MAX_PARTITIONS] = {};
    kiln_stage_times spent = {};
    KILN_TRY(kiln_cpu_sum_variables(c, &spent, points, KILN_QUERY_L, witness, progress, err));
    KILN_TRY(kiln_cpu_sum_variables(a, &spent, points, KILN_QUERY_A, witness, progress, err));
    KILN_TRY(kiln_cpu_sum_variables(b, &spent, points, KILN_QUERY_B2, witness, progress, err));
    KILN_TRY(kiln_cpu_sum_quotients(c, &spent, points, witness, progress, err));
    for (uint32_t i = 0; i < batch->n_partitions; i++)
        out[i] = (kiln_sums){a[i].g1, b[i].g2, c[i].g1};
    if (times) *times = spent;
    return KILN_OK;
}

static kiln_status cpu_multiply_generator(kiln_backend *be, uint8_t *out, kiln_group group,
                                          const kiln_fr *scalars, size_t n, kiln_err *err)
{
    return kiln_cpu_table_multiply(&((cpu_backend *)be)->tables[group], out, scalars, n, err);
}

static kiln_status cpu_msm(kiln_backend *, void *out, double *seconds, kiln_group group,
                           const void *bases, const kiln_fr *scalars, size_t n, kiln_err *err)
{
    double began = kiln_clock_s();
    kiln_point sum = {};
    KILN_TRY(kiln_msm_sum(group, &sum, bases, scalars, n, err));
    memcpy(out, &sum, group == KILN_G1 ? sizeof sum.g1 : sizeof sum.g2);
    *seconds = kiln_clock_s() - began;
    return KILN_OK;
}

static kiln_status cpu_ntt(kiln_backend *, kiln_fr *values, double *seconds, unsigned lg_n,
                           bool inverse, kiln_err *err)
{
    kiln_cpu_ntt ntt;
    KILN_TRY(kiln_cpu_ntt_init(&ntt, lg_n, err));
    double began = kiln_clock_s();
    if (inverse)
        kiln_cpu_ntt_inverse(&ntt, values, KILN_FR_ONE, KILN_FR_ONE);
    else
        kiln_cpu_ntt_forward(&ntt, values);
    *seconds = kiln_clock_s() - began;
    kiln_cpu_ntt_release(&ntt);
    return KILN_OK;
}

static const kiln_backend_ops OPS = {
    .close = cpu_close,
    .key_load = cpu_key_load,
    .key_free = cpu_key_free,
    .sum = cpu_sum,
    .multiply_generator = cpu_multiply_generator,
    .transform_points = kiln_cpu_transform_points,
    .msm = cpu_msm,
    .ntt = cpu_ntt,
};

kiln_status kiln_cpu_open(kiln_backend **out, const kiln_backend_options *options, kiln_err *err)
{
    *out = nullptr;
    cpu_backend *cpu = malloc(sizeof *cpu);
    if (!cpu) return kiln_fail(err, KILN_ENOMEM, "no memory for the CPU back end");
    *cpu = (cpu_backend){
        .base.ops = &OPS,
        .free_bytes = options->memory_limit_bytes ? options->memory_limit_bytes : UINT64_MAX,
        .tables = {{.group = KILN_G1}, {.group = KILN_G2}},
    };
    unsigned threads = kiln_parallel_threads();
    snprintf(cpu->base.name, sizeof cpu->base.name, "CPU, %u thread%s", threads,
             threads == 1 ? "" : "s");
    *out = &cpu->base;
    return KILN_OK;
}
