/* Turns the builder's finished segments into a circuit. */
#include "r1cs/draft.h"

#include <assert.h>
#include <stdlib.h>

static void *take(kiln_array *array)
{
    void *items = array->items;
    *array = (kiln_array){};
    return items;
}

/* Moves a draft into `s`, and places it after the segments that the circuit has counted. */
static bool adopt(kiln_circuit *c, kiln_segment *s, kiln_draft *d)
{
    *s = (kiln_segment){
        .n_copies = d->n_copies,
        .n_rows = (uint32_t)d->starts[KILN_A].n - 1,
        .n_inputs = (uint32_t)d->input_wires.n,
        .n_aux = (uint32_t)d->aux_wires.n,
        .n_imports = (uint32_t)d->import_wires.n,
        .n_bit_slots = d->n_bit_slots,
        .n_field_slots = d->n_field_slots,
        .first_row = c->n_rows,
        .first_input = c->n_inputs,
        .first_aux = c->n_aux,
        .first_data_byte = c->data_bytes,
        .data_bytes = d->data_bytes,
    };
    uint64_t n_copies = s->n_copies;
    assert(c->n_rows + n_copies * s->n_rows <= UINT32_MAX);
    assert(c->n_inputs + n_copies * s->n_inputs < KILN_VAR_AUX);
    assert(c->n_aux + n_copies * s->n_aux < KILN_VAR_AUX);
    c->n_rows += s->n_copies * s->n_rows;
    c->n_inputs += s->n_copies * s->n_inputs;
    c->n_aux += s->n_copies * s->n_aux;
    c->data_bytes += s->n_copies * s->data_bytes;

    for (int m = KILN_A; m <= KILN_C; m++)
        s->matrix[m] = (kiln_matrix){take(&d->starts[m]), take(&d->terms[m])};
    s->input_wires = take(&d->input_wires);
    s->aux_wires = take(&d->aux_wires);
    s->import_wires = take(&d->import_wires);
    s->imports = calloc(d->sources.n + 1, sizeof *s->imports);
    s->program = malloc(sizeof *s->program);
    if (!s->program) return false;
    *s->program = (kiln_program){.n_words = (uint32_t)d->code.n,
                                 .n_runs = (uint32_t)d->runs.n,
                                 .n_checks = (uint32_t)d->labels.n};
    s->program->code = take(&d->code);
    s->program->runs = take(&d->runs);
    s->program->labels = take(&d->labels);
    return s->imports != nullptr;
}

/* Fills in every later segment's imports from segment `from`, whose own must be resolved. */
static bool resolve_imports(kiln_circuit *c, const kiln_draft *drafts, uint32_t from)
{
    const kiln_segment *origin = &c->segments[from];
    kiln_var *vars = calloc(kiln_segment_wires(origin), sizeof *vars);
    if (!vars) return false;
    kiln_segment_vars(origin, vars, 0);
    for (uint32_t i = from + 1; i < c->n_segments; i++) {
        kiln_segment *s = &c->segments[i];
        const kiln_source *sources = drafts[i].sources.items;
        for (size_t k = 0; k < drafts[i].sources.n; k++) {
            kiln_source source = sources[k];
            if (source.segment != from) continue;
            assert(source.copy < origin->n_copies && source.wire < kiln_segment_wires(origin));
            kiln_var var = vars[source.wire];
            bool is_aux = var & KILN_VAR_AUX;
            assert(var >= (is_aux ? KILN_VAR_AUX | origin->first_aux : origin->first_input));
            s->imports[k % s->n_copies * s->n_imports + k / s->n_copies] =
                var + source.copy * (is_aux ? origin->n_aux : origin->n_inputs);
        }
    }
    free(vars);
    return true;
}

static int compare_vars(const void *x, const void *y)
{
    kiln_var a = *(const kiln_var *)x, b = *(const kiln_var *)y;
    return (a > b) - (a < b);
}

/* Rows are merged by wire, so two wires for one variable would give it two terms. */
static bool assert_distinct_imports(const kiln_segment *s)
{
    kiln_var *sorted = calloc(s->n_imports + 1, sizeof *sorted);
    if (!sorted) return false;
    for (size_t copy = 0; copy < s->n_copies; copy++) {
        memcpy(sorted, s->imports + copy * s->n_imports, s->n_imports * sizeof *sorted);
        qsort(sorted, s->n_imports, sizeof *sorted, compare_vars);
        for (uint32_t i = 1; i < s->n_imports; i++) assert(sorted[i - 1] != sorted[i]);
    }
    free(sorted);
    return true;
}

static bool fill(kiln_circuit *c, kiln_builder *b)
{
    kiln_draft *drafts = b->finished.items;
    c->n_inputs = 1;
    c->n_coeffs = (uint32_t)b->coeffs.n;
    c->coeffs = take(&b->coeffs);
    c->segments = calloc(b->finished.n + 1, sizeof *c->segments);
    if (!c->segments) return false;
    c->n_segments = (uint32_t)b->finished.n;
    for (uint32_t i = 0; i < c->n_segments; i++)
        if (!adopt(c, &c->segments[i], &drafts[i])) return false;
    for (uint32_t i = 0; i + 1 < c->n_segments; i++)
        if (!resolve_imports(c, drafts, i) || !assert_distinct_imports(&c->segments[i + 1]))
            return false;
    return kiln_circuit_find_densities(c);
}

kiln_circuit *kiln_builder_link(kiln_builder *b)
{
    kiln_circuit *c = calloc(1, sizeof *c);
    if (c && fill(c, b)) return c;
    kiln_circuit_free(c);
    return nullptr;
}
