/* The builder's state, shared by the files that implement r1cs/builder.h. */
#pragma once

#include "base/memory.h"
#include "r1cs/builder.h"

/* A segment being written. Its arrays pass to the circuit at the end. */
typedef struct {
    uint32_t n_copies, n_bit_slots, n_field_slots;
    size_t data_bytes;
    kiln_array starts[3], terms[3];                  /* uint32_t, kiln_term */
    kiln_array input_wires, aux_wires, import_wires; /* kiln_wire */
    kiln_array sources;                              /* kiln_source, [import * n_copies + copy] */
    kiln_array code, runs, labels;                   /* as in kiln_program */
} kiln_draft;

struct kiln_builder {
    bool out_of_memory;
    kiln_draft draft;    /* the current segment, unless it has no copies */
    kiln_array finished; /* kiln_draft: the segments before it */

    kiln_array coeffs;     /* kiln_fr */
    uint32_t *coeff_table; /* open addressing: an index into coeffs plus 1, or 0 */
    size_t coeff_table_size;

    kiln_array merge_table, merge_sums; /* scratch for kiln_row() */
    uint32_t live_registers;            /* a bit for each that this run has written */
};

/* Adds `n` uninitialised items to one of the builder's arrays, and returns the first.
 * Null once memory has run out. */
static inline void *kiln_builder_push(kiln_builder *b, kiln_array *array, size_t n,
                                      size_t item_bytes)
{
    if (b->out_of_memory) return nullptr;
    if (array->n + n >= array->capacity && !kiln_array_grow(array, n, item_bytes)) {
        b->out_of_memory = true;
        return nullptr;
    }
    array->n += n;
    return (char *)array->items + (array->n - n) * item_bytes;
}

static inline void kiln_builder_push_u32(kiln_builder *b, kiln_array *array, uint32_t value)
{
    uint32_t *item = kiln_builder_push(b, array, 1, sizeof *item);
    if (item) *item = value;
}

/* Enters the coefficients that have fixed indices. */
void kiln_builder_seed_coeffs(kiln_builder *b);

/* Numbers the finished segments' rows and variables, resolves their imports and finds the
 * densities. The arrays that the circuit takes are left empty. Null if memory runs out. */
kiln_circuit *kiln_builder_link(kiln_builder *b);

/* The last step of linking. False if memory runs out. */
bool kiln_circuit_find_densities(kiln_circuit *circuit);
