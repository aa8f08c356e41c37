/* Finds which variables occur in A and in B. */
#include "r1cs/density.h"

#include "r1cs/draft.h"

#include <stdlib.h>

bool kiln_density_open(kiln_density *d, uint32_t n)
{
    d->bits = calloc(n / 64 + 1, sizeof *d->bits);
    d->ranks = calloc(n / 64 + 1, sizeof *d->ranks);
    return d->bits && d->ranks;
}

void kiln_density_count_ranks(kiln_density *d, uint32_t n)
{
    for (uint32_t w = 0; w <= n / 64; w++) {
        d->ranks[w] = d->count;
        d->count += (uint32_t)__builtin_popcountll(d->bits[w]);
    }
}

/* Marks variable first + i for each set bit i of `flags`. A null density is not being kept. */
static void mark(kiln_density *d, uint32_t first, uint64_t flags)
{
    if (!d) return;
    d->bits[first / 64] |= flags << first % 64;
    uint64_t spill = first % 64 ? flags >> (64 - first % 64) : 0;
    if (spill) d->bits[first / 64 + 1] |= spill;
}

/* Marks the used ones of `n` wires in every copy. The first wire is variable `first` in copy 0. */
static void mark_copies(kiln_density *d, const bool *used, const kiln_wire *wires, uint32_t n,
                        uint32_t first, uint32_t n_copies)
{
    for (uint32_t base = 0; base < n; base += 64) {
        uint64_t flags = 0;
        for (uint32_t i = 0; i < 64 && base + i < n; i++)
            flags |= (uint64_t)used[wires[base + i]] << i;
        for (uint32_t copy = 0; flags && copy < n_copies; copy++)
            mark(d, first + copy * n + base, flags);
    }
}

static bool mark_segment(kiln_density *aux, kiln_density *inputs, const kiln_segment *s, int matrix)
{
    bool *used = calloc(kiln_segment_wires(s), sizeof *used);
    if (!used) return false;
    const kiln_matrix *m = &s->matrix[matrix];
    for (uint32_t i = 0; i < m->starts[s->n_rows]; i++) used[m->terms[i].wire] = true;

    mark(inputs, 0, used[KILN_WIRE_ONE]);
    mark_copies(inputs, used, s->input_wires, s->n_inputs, s->first_input, s->n_copies);
    mark_copies(aux, used, s->aux_wires, s->n_aux, s->first_aux, s->n_copies);
    for (size_t copy = 0; copy < s->n_copies; copy++)
        for (uint32_t i = 0; i < s->n_imports; i++) {
            kiln_var var = s->imports[copy * s->n_imports + i];
            mark(var & KILN_VAR_AUX ? aux : inputs, var & ~KILN_VAR_AUX, used[s->import_wires[i]]);
        }
    free(used);
    return true;
}

bool kiln_circuit_find_densities(kiln_circuit *circuit)
{
    kiln_density *a_aux = &circuit->a_aux, *b_aux = &circuit->b_aux, *b_inputs = &circuit->b_inputs;
    if (!kiln_density_open(a_aux, circuit->n_aux) || !kiln_density_open(b_aux, circuit->n_aux) ||
        !kiln_density_open(b_inputs, circuit->n_inputs))
        return false;
    for (uint32_t i = 0; i < circuit->n_segments; i++)
        if (!mark_segment(a_aux, nullptr, &circuit->segments[i], KILN_A) ||
            !mark_segment(b_aux, b_inputs, &circuit->segments[i], KILN_B))
            return false;
    kiln_density_count_ranks(a_aux, circuit->n_aux);
    kiln_density_count_ranks(b_aux, circuit->n_aux);
    kiln_density_count_ranks(b_inputs, circuit->n_inputs);
    return true;
}
