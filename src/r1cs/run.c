/* Computes a witness, segment by segment. */
#include "r1cs/run.h"

#include "base/memory.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool open_lanes(kiln_lanes *l, const kiln_segment *s, uint32_t n_lanes)
{
    l->n_lanes = n_lanes;
    l->n_words = kiln_run_bits_words(l->n_lanes);
    l->bits = kiln_alloc_mapped((size_t)s->n_bit_slots * l->n_words * sizeof *l->bits);
    l->fields = kiln_alloc_mapped((size_t)s->n_field_slots * l->n_lanes * sizeof *l->fields);
    if (!l->bits || !l->fields) return false;
    memset(l->bits, 0xff, l->n_words * sizeof *l->bits); /* KILN_WIRE_ONE */
    return true;
}

static void copy_import(const kiln_witness *w, uint32_t segment, uint32_t import)
{
    const kiln_segment *s = &w->circuit->segments[segment];
    const kiln_lanes *to = &w->segments[segment];
    size_t slot = KILN_WIRE_SLOT(s->import_wires[import]);
    bool is_field = KILN_WIRE_IS_FIELD(s->import_wires[import]);
    if (!is_field) memset(to->bits + slot * to->n_words, 0, to->n_words * sizeof *to->bits);

    for (uint32_t copy = 0; copy < s->n_copies; copy++) {
        kiln_var var = s->imports[(size_t)copy * s->n_imports + import];
        kiln_source source = kiln_circuit_locate(w->circuit, var);
        const kiln_lanes *from = &w->segments[source.segment];
        assert(from->bits && from->fields); /* it has run */
        for (uint32_t p = 0; p < w->n_partitions; p++) {
            uint32_t lane = copy * w->n_partitions + p, origin = source.copy * w->n_partitions + p;
            if (is_field)
                to->fields[slot * to->n_lanes + lane] = kiln_lanes_value(from, source.wire, origin);
            else if (kiln_lanes_bit(from, KILN_WIRE_SLOT(source.wire), origin))
                to->bits[slot * to->n_words + lane / 64] |= UINT64_C(1) << lane % 64;
        }
    }
}

/* Lanes run by copy and segments in order, so of two faults in a partition the first seen stays. */
static void keep_lowest_fault(kiln_fault *fault, const kiln_runner *r, uint32_t segment)
{
    for (uint32_t lane = 0; lane < r->lanes->n_lanes; lane++) {
        uint32_t check = r->faults[lane], partition = lane % r->n_partitions;
        if (check == KILN_NO_FAULT || (fault->label && fault->partition <= partition)) continue;
        *fault = (kiln_fault){partition, segment, lane / r->n_partitions,
                              r->segment->program->labels[check]};
    }
}

/* Sets r->faults, which the caller frees. False if memory runs out. */
static bool run_program(kiln_runner *r)
{
    const kiln_program *program = r->segment->program;
    assert(r->lanes->n_lanes > 0);
    r->faults = malloc(r->lanes->n_lanes * sizeof *r->faults);
    if (!r->faults) return false;
    for (uint32_t lane = 0; lane < r->lanes->n_lanes; lane++) r->faults[lane] = KILN_NO_FAULT;
    for (uint32_t i = 0; i < program->n_runs; i++) {
        r->begin = program->code + program->runs[i].begin;
        r->end = program->code + program->runs[i].end;
        (program->runs[i].is_field ? kiln_run_fields : kiln_run_bits)(r);
    }
    return true;
}

/* False if memory runs out. */
static bool run_segment(kiln_witness *w, kiln_fault *fault, uint32_t segment, const uint8_t *data,
                        kiln_isa isa)
{
    const kiln_segment *s = &w->circuit->segments[segment];
    kiln_lanes *lanes = &w->segments[segment];
    if (!open_lanes(lanes, s, s->n_copies * w->n_partitions)) return false;
    for (uint32_t i = 0; i < s->n_imports; i++) copy_import(w, segment, i);
    kiln_runner r = {.circuit = w->circuit,
                     .segment = s,
                     .lanes = lanes,
                     .n_partitions = w->n_partitions,
                     .data = data,
                     .isa = isa};
    if (!run_program(&r)) return false;
    keep_lowest_fault(fault, &r, segment);
    free(r.faults);
    return true;
}

bool kiln_witness_check_copies(const kiln_circuit *circuit, const char **faults,
                               const uint8_t *data, uint32_t n_copies)
{
    assert(kiln_circuit_is_flat(circuit));
    kiln_lanes lanes;
    kiln_runner r = {.circuit = circuit,
                     .segment = circuit->segments,
                     .lanes = &lanes,
                     .n_partitions = 1,
                     .data = data,
                     .isa = kiln_isa_best()};
    bool has_memory = open_lanes(&lanes, r.segment, n_copies) && run_program(&r);
    for (uint32_t k = 0; has_memory && k < n_copies; k++)
        faults[k] =
            r.faults[k] == KILN_NO_FAULT ? nullptr : r.segment->program->labels[r.faults[k]];
    free(r.faults);
    free(lanes.bits);
    free(lanes.fields);
    return has_memory;
}

kiln_status kiln_witness_compute_on(kiln_witness **out, kiln_fault *fault,
                                    const kiln_circuit *circuit, const uint8_t *data,
                                    uint32_t n_partitions, kiln_isa isa, kiln_err *err)
{
    assert(n_partitions >= 1 && n_partitions <= KILN_MAX_PARTITIONS);
    *out = nullptr;
    *fault = (kiln_fault){};
    kiln_witness *w = malloc(sizeof *w);
    static atomic_uint_fast64_t n_made;
    if (w)
        *w = (kiln_witness){circuit, n_partitions, calloc(circuit->n_segments, sizeof(kiln_lanes)),
                            ++n_made};
    bool has_memory = w && w->segments;
    for (uint32_t i = 0; has_memory && i < circuit->n_segments; i++)
        has_memory = run_segment(w, fault, i, data, isa);
    if (has_memory && !fault->label) {
        *out = w;
        return KILN_OK;
    }
    kiln_witness_free(w);
    if (!has_memory) return kiln_fail(err, KILN_ENOMEM, "no memory for the witness");
    return kiln_fail(err, KILN_EINPUT, "partition %u: %s", fault->partition, fault->label);
}

kiln_status kiln_witness_compute(kiln_witness **out, kiln_fault *fault, const kiln_circuit *circuit,
                                 const uint8_t *data, uint32_t n_partitions, kiln_err *err)
{
    return kiln_witness_compute_on(out, fault, circuit, data, n_partitions, kiln_isa_best(), err);
}
