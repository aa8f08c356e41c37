/* The factors m and k of prepared.h, which proving and preparing must agree on. */
#include "groth16/prepared/prepared.h"

#include "base/parallel.h"

#define GRAIN 4096

kiln_fr kiln_row_constant(const kiln_circuit *circuit, size_t row)
{
    if (row >= circuit->n_rows) return KILN_FR_ZERO;
    const kiln_segment *s = circuit->segments;
    while (row - s->first_row >= (size_t)s->n_copies * s->n_rows) s++;
    const kiln_matrix *a = &s->matrix[KILN_A];
    row = (row - s->first_row) % s->n_rows;
    for (uint32_t t = a->starts[row]; t < a->starts[row + 1]; t++)
        if (a->terms[t].wire == KILN_WIRE_ONE) return circuit->coeffs[a->terms[t].coeff];
    return KILN_FR_ZERO;
}

typedef struct {
    kiln_fr *values, factor;
} scaling;

static void scale_range(void *context, size_t begin, size_t end)
{
    const scaling *s = context;
    kiln_fr multiple = kiln_fr_mul(s->factor, kiln_fr_from_u64(begin));
    for (size_t i = begin; i < end; i++, multiple = kiln_fr_add(multiple, s->factor))
        blst_fr_mul(&s->values[i], &s->values[i], &multiple);
}

void kiln_multiply_by_index(kiln_fr *values, size_t n, kiln_fr factor)
{
    kiln_parallel_for(n, GRAIN, scale_range, &(scaling){values, factor});
}
