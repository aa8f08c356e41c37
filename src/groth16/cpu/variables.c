/* A bit variable's values in the batch's partitions make a pattern, and its point is added once, to
 * that pattern's bucket. The points of field variables are set aside as the tail, which gets one
 * MSM for each partition whenever it is full. */
#include "groth16/cpu/variables.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/util.h"
#include "math/buckets.h"
#include "math/msm.h"

#include <stdlib.h>

#define MAX_TAIL_POINTS ((size_t)1 << 20)

typedef struct {
    kiln_group group;
    const kiln_witness *witness;
    const kiln_density *density; /* the variables that have a point, or null for all */

    /* A set for each slice of a chunk: a bucket for each pattern, then one for each partition. */
    kiln_buckets **patterns;
    size_t n_slices;

    /* The chunk: private variables [first, first + n), all of one segment, and their points. */
    uint32_t segment, first, n;
    const void *points;

    size_t n_tail, tail_capacity;
    uint8_t *tail_points;
    const kiln_fr **tail_values; /* [i][partition] */
    kiln_fr *scalars;            /* one partition's, for a chunk of the tail */
} pass;

static uint32_t rank(const pass *p, uint32_t variable)
{
    return p->density ? kiln_density_rank(p->density, variable) : variable;
}

/* Walks over those variables of a part of the chunk that have a point. */
typedef struct {
    uint32_t variable, end, copy, index; /* what comes next */
    size_t n_points;

    /* What advance() found. */
    const void *point;
    kiln_wire wire;
    uint32_t lane; /* of partition 0 */
} cursor;

static cursor start(const pass *p, uint32_t begin, uint32_t end)
{
    const kiln_segment *s = &p->witness->circuit->segments[p->segment];
    return (cursor){.variable = begin,
                    .end = end,
                    .copy = (begin - s->first_aux) / s->n_aux,
                    .index = (begin - s->first_aux) % s->n_aux,
                    .n_points = rank(p, begin) - rank(p, p->first)};
}

static inline bool advance(const pass *p, cursor *c)
{
    const kiln_segment *s = &p->witness->circuit->segments[p->segment];
    while (c->variable < c->end) {
        bool has_point = !p->density || kiln_density_has(p->density, c->variable);
        c->wire = s->aux_wires[c->index];
        c->lane = c->copy * p->witness->n_partitions;
        c->variable++;
        if (++c->index == s->n_aux) {
            c->index = 0;
            c->copy++;
        }
        if (!has_point) continue;
        c->point = kiln_affine_at(p->group, p->points, c->n_points++);
        return true;
    }
    return false;
}

static uint32_t read_pattern(const kiln_lanes *lanes, uint32_t slot, uint32_t lane, uint32_t n)
{
    const uint64_t *words = lanes->bits + (size_t)slot * lanes->n_words + lane / 64;
    uint64_t bits = words[0] >> (lane % 64);
    if (lane % 64 + n > 64) bits |= words[1] << (64 - lane % 64);
    return (uint32_t)bits & ((UINT32_C(1) << n) - 1);
}

static void add_bits(void *context, size_t slice, size_t next)
{
    const pass *p = context;
    const kiln_lanes *lanes = &p->witness->segments[p->segment];
    cursor c = start(p, p->first + (uint32_t)(p->n * slice / p->n_slices),
                     p->first + (uint32_t)(p->n * next / p->n_slices));
    while (advance(p, &c)) {
        if (KILN_WIRE_IS_FIELD(c.wire)) continue;
        uint32_t pattern =
            read_pattern(lanes, KILN_WIRE_SLOT(c.wire), c.lane, p->witness->n_partitions);
        if (pattern != 0) kiln_buckets_add(p->patterns[slice], pattern, c.point, false);
    }
}

/* The upper half of the patterns sums to the last partition's share. Added onto the lower half, it
 * leaves the same problem with one partition fewer. */
static void fold_patterns(void *context, size_t slice, size_t)
{
    const pass *p = context;
    kiln_buckets *buckets = p->patterns[slice];
    size_t n_patterns = (size_t)1 << p->witness->n_partitions;
    kiln_buckets_settle(buckets);
    for (uint32_t partition = p->witness->n_partitions; partition-- > 0;) {
        size_t half = (size_t)1 << partition;
        for (size_t i = 0; i < half; i++) {
            const void *point = kiln_buckets_get(buckets, half + i);
            kiln_buckets_add(buckets, n_patterns + partition, point, false);
            kiln_buckets_add(buckets, i, point, false);
        }
        kiln_buckets_settle(buckets);
    }
}

static void finish_bits(pass *p, kiln_point *sums)
{
    uint32_t n = p->witness->n_partitions;
    kiln_parallel_for(p->n_slices, 1, fold_patterns, p);
    for (uint32_t partition = 0; partition < n; partition++)
        for (size_t slice = 0; slice < p->n_slices; slice++)
            kiln_point_add_affine(
                p->group, &sums[partition],
                kiln_buckets_get(p->patterns[slice], ((size_t)1 << n) + partition));
}

static void extend_tail(pass *p)
{
    const kiln_lanes *lanes = &p->witness->segments[p->segment];
    size_t size = kiln_affine_bytes(p->group);
    for (cursor c = start(p, p->first, p->first + p->n); advance(p, &c);) {
        if (!KILN_WIRE_IS_FIELD(c.wire)) continue;
        memcpy(p->tail_points + p->n_tail * size, c.point, size);
        p->tail_values[p->n_tail++] =
            lanes->fields + (size_t)KILN_WIRE_SLOT(c.wire) * lanes->n_lanes + c.lane;
    }
}

static kiln_status sum_tail(pass *p, kiln_point *sum, uint32_t partition,
                            const kiln_progress *progress, kiln_err *err)
{
    kiln_msm *msm;
    kiln_status st = kiln_msm_new(&msm, p->group, p->n_tail, err);
    for (size_t first = 0; st == KILN_OK && first < p->n_tail; first += KILN_CPU_CHUNK_POINTS) {
        size_t n = kiln_min(p->n_tail - first, KILN_CPU_CHUNK_POINTS);
        for (size_t i = 0; i < n; i++) p->scalars[i] = p->tail_values[first + i][partition];
        kiln_msm_add(msm, kiln_affine_at(p->group, p->tail_points, first), p->scalars, n);
        st = kiln_progress_step(progress, "tail MSM", partition * p->n_tail + first + n,
                                p->witness->n_partitions * p->n_tail, err);
    }
    if (st == KILN_OK) kiln_msm_finish(msm, sum);
    kiln_msm_free(msm);
    return st;
}

static kiln_status empty_tail(pass *p, kiln_point *sums, kiln_stage_times *times,
                              const kiln_progress *progress, kiln_err *err)
{
    double began = kiln_clock_s();
    for (uint32_t i = 0; p->n_tail > 0 && i < p->witness->n_partitions; i++)
        KILN_TRY(sum_tail(p, &sums[i], i, progress, err));
    p->n_tail = 0;
    times->tail_msm_s += kiln_clock_s() - began;
    return KILN_OK;
}

static kiln_status run(pass *p, kiln_point *sums, kiln_stage_times *times, kiln_cpu_key *key,
                       kiln_query query, const kiln_progress *progress, kiln_err *err)
{
    const kiln_circuit *circuit = p->witness->circuit;
    size_t n_inputs = key->base.params->layout.query[query].n_inputs;
    const char *stage = query == KILN_QUERY_L   ? "L sums"
                        : query == KILN_QUERY_A ? "A sums"
                                                : "B sums";
    for (p->segment = 0; p->segment < circuit->n_segments; p->segment++) {
        const kiln_segment *s = &circuit->segments[p->segment];
        uint32_t end = s->first_aux + s->n_copies * s->n_aux;
        for (p->first = s->first_aux; p->first < end; p->first += p->n) {
            p->n = (uint32_t)kiln_min(end - p->first, KILN_CPU_CHUNK_POINTS);
            size_t first = rank(p, p->first), n = rank(p, p->first + p->n) - first;
            if (p->n_tail + n > p->tail_capacity)
                KILN_TRY(empty_tail(p, sums, times, progress, err));
            double began = kiln_clock_s();
            KILN_TRY(kiln_cpu_key_chunk(key, &p->points, query, n_inputs + first, n, err));
            kiln_parallel_for(p->n_slices, 1, add_bits, p);
            extend_tail(p);
            times->bit_sums_s += kiln_clock_s() - began;
            KILN_TRY(kiln_progress_step(progress, stage, p->first + p->n, circuit->n_aux, err));
        }
    }
    double began = kiln_clock_s();
    finish_bits(p, sums);
    times->bit_sums_s += kiln_clock_s() - began;
    return empty_tail(p, sums, times, progress, err);
}

static bool allocate(pass *p)
{
    uint32_t n = p->witness->n_partitions;
    p->tail_points = malloc(p->tail_capacity * kiln_affine_bytes(p->group));
    p->tail_values = malloc(p->tail_capacity * sizeof *p->tail_values);
    p->scalars = malloc(kiln_min(p->tail_capacity, KILN_CPU_CHUNK_POINTS) * sizeof *p->scalars);
    p->patterns = calloc(p->n_slices, sizeof *p->patterns);
    if (!p->tail_points || !p->tail_values || !p->scalars || !p->patterns) return false;
    for (size_t slice = 0; slice < p->n_slices; slice++) {
        p->patterns[slice] = kiln_buckets_new(p->group, ((size_t)1 << n) + n);
        if (!p->patterns[slice]) return false;
    }
    return true;
}

static void release(pass *p)
{
    for (size_t slice = 0; p->patterns && slice < p->n_slices; slice++)
        kiln_buckets_free(p->patterns[slice]);
    free(p->patterns);
    free(p->scalars);
    free(p->tail_values);
    free(p->tail_points);
}

kiln_status kiln_cpu_sum_variables(kiln_point *sums, kiln_stage_times *times, kiln_cpu_key *key,
                                   kiln_query query, const kiln_witness *witness,
                                   const kiln_progress *progress, kiln_err *err)
{
    const kiln_circuit *circuit = witness->circuit;
    pass p = {.group = kiln_query_group(query),
              .witness = witness,
              .n_slices = kiln_parallel_threads(),
              .tail_capacity = kiln_min(circuit->n_aux + 1, MAX_TAIL_POINTS)};
    if (query != KILN_QUERY_L)
        p.density = query == KILN_QUERY_A ? &circuit->a_aux : &circuit->b_aux;
    kiln_status st = allocate(&p) ? run(&p, sums, times, key, query, progress, err)
                                  : kiln_fail(err, KILN_ENOMEM, "no memory to sum the variables");
    release(&p);
    return st;
}
