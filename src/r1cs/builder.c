/* The builder's life, its segments and their wires. */
#include "r1cs/draft.h"

#include <assert.h>
#include <stdlib.h>

kiln_status kiln_builder_open(kiln_builder **out, kiln_err *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out) return kiln_fail(err, KILN_ENOMEM, "no memory to compile the circuit");
    kiln_builder_seed_coeffs(*out);
    return KILN_OK;
}

static void release_draft(kiln_draft *d)
{
    for (int m = KILN_A; m <= KILN_C; m++) {
        free(d->starts[m].items);
        free(d->terms[m].items);
    }
    free(d->input_wires.items);
    free(d->aux_wires.items);
    free(d->import_wires.items);
    free(d->sources.items);
    free(d->code.items);
    free(d->runs.items);
    for (size_t i = 0; i < d->labels.n; i++) free(((char **)d->labels.items)[i]);
    free(d->labels.items);
}

static void end_segment(kiln_builder *b)
{
    if (b->draft.n_copies == 0) return;
    kiln_draft *kept = kiln_builder_push(b, &b->finished, 1, sizeof *kept);
    if (kept)
        *kept = b->draft;
    else
        release_draft(&b->draft);
}

void kiln_builder_segment(kiln_builder *b, uint32_t n_copies, size_t data_bytes)
{
    assert(n_copies > 0);
    end_segment(b);
    b->draft = (kiln_draft){.n_copies = n_copies, .n_bit_slots = 1, .data_bytes = data_bytes};
    for (int m = KILN_A; m <= KILN_C; m++) kiln_builder_push_u32(b, &b->draft.starts[m], 0);
}

kiln_status kiln_builder_finish(kiln_builder *b, kiln_circuit **out, kiln_err *err)
{
    end_segment(b);
    *out = b->out_of_memory ? nullptr : kiln_builder_link(b);
    for (size_t i = 0; i < b->finished.n; i++) release_draft((kiln_draft *)b->finished.items + i);
    free(b->finished.items);
    free(b->coeffs.items);
    free(b->coeff_table);
    free(b->merge_table.items);
    free(b->merge_sums.items);
    free(b);
    return *out ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory to compile the circuit");
}

static kiln_wire new_wire(kiln_builder *b, kiln_array *list, bool is_field)
{
    kiln_draft *d = &b->draft;
    kiln_wire wire =
        is_field ? KILN_FIELD_WIRE(d->n_field_slots++) : KILN_BIT_WIRE(d->n_bit_slots++);
    assert(d->n_copies > 0 && wire == KILN_VALUE_INDEX(wire));
    kiln_builder_push_u32(b, list, wire);
    return wire;
}

kiln_wire kiln_new_input(kiln_builder *b)
{
    return new_wire(b, &b->draft.input_wires, true);
}

kiln_wire kiln_new_field(kiln_builder *b)
{
    return new_wire(b, &b->draft.aux_wires, true);
}

kiln_wire kiln_new_bits(kiln_builder *b, unsigned n)
{
    kiln_wire first = KILN_BIT_WIRE(b->draft.n_bit_slots);
    for (unsigned i = 0; i < n; i++) new_wire(b, &b->draft.aux_wires, false);
    return first;
}

/* Copy k imports sources[k * stride]. */
static kiln_wire import(kiln_builder *b, const kiln_source *sources, size_t stride)
{
    kiln_draft *d = &b->draft;
    bool is_field = KILN_WIRE_IS_FIELD(sources->wire);
    kiln_source *kept = kiln_builder_push(b, &d->sources, d->n_copies, sizeof *kept);
    for (uint32_t k = 0; kept && k < d->n_copies; k++) {
        kept[k] = sources[k * stride];
        assert(kept[k].segment < b->finished.n && KILN_WIRE_IS_FIELD(kept[k].wire) == is_field);
    }
    return new_wire(b, &d->import_wires, is_field);
}

kiln_wire kiln_import(kiln_builder *b, const kiln_source *sources)
{
    return import(b, sources, 1);
}

kiln_wire kiln_import_shared(kiln_builder *b, uint32_t segment, kiln_wire wire)
{
    return import(b, &(kiln_source){.segment = segment, .wire = wire}, 0);
}
