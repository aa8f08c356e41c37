/* A compiled circuit: a few segments, each a template of rows that repeats.
 *
 * A template's rows and its witness program speak of wires. A wire holds a bit or a field element,
 * and is one of: the constant 1, an import from an earlier segment, a public input, a private
 * variable. A circuit is immutable once built, so threads may share it. */
#pragma once

#include "base/status.h"
#include "math/field.h"

#include <stddef.h>
#include <stdint.h>

/* slot << 1 for a bit, slot << 1 | 1 for a field element. Each kind numbers its slots from 0. */
typedef uint32_t kiln_wire;
#define KILN_BIT_WIRE(slot) ((kiln_wire)(slot) << 1)
#define KILN_FIELD_WIRE(slot) ((kiln_wire)(slot) << 1 | 1)
#define KILN_WIRE_IS_FIELD(wire) ((wire) & 1)
#define KILN_WIRE_SLOT(wire) ((wire) >> 1)
#define KILN_WIRE_ONE KILN_BIT_WIRE(0) /* in every template */

/* A variable as the circuit numbers it: public input i is i, and the constant 1 is input 0;
 * private variable i is KILN_VAR_AUX | i. */
typedef uint32_t kiln_var;
#define KILN_VAR_AUX UINT32_C(0x80000000)

typedef struct {
    kiln_wire wire;
    uint32_t coeff; /* index into kiln_circuit.coeffs, where 0 stands for the value 1 */
} kiln_term;

/* Row i is terms[starts[i]] up to terms[starts[i + 1]]: no wire twice, no zero coefficient. */
typedef struct {
    uint32_t *starts;
    kiln_term *terms;
} kiln_matrix;

enum { KILN_A, KILN_B, KILN_C };

typedef struct kiln_program kiln_program;

typedef struct {
    uint32_t n_copies;

    /* The template. Counts are for one copy. */
    uint32_t n_rows, n_inputs, n_aux, n_imports;
    uint32_t n_bit_slots, n_field_slots;
    kiln_matrix matrix[3];   /* each row says A * B = C */
    kiln_wire *input_wires;  /* [n_inputs], in the order of the variables; all field wires */
    kiln_wire *aux_wires;    /* [n_aux], likewise; bit or field wires */
    kiln_wire *import_wires; /* [n_imports] */
    kiln_program *program;

    /* [copy * n_imports + i]: the variable of an earlier segment that the copy's import i is. The
     * imports of one copy are all different variables. */
    kiln_var *imports;

    /* Copy k has the rows from first_row + k * n_rows; likewise inputs and private variables. */
    uint32_t first_row, first_input, first_aux;

    /* Copy k of the witness program reads `data_bytes` bytes of a partition's data, from
     * first_data_byte + k * data_bytes. */
    size_t first_data_byte, data_bytes;
} kiln_segment;

/* The variables that occur in a matrix. The A and B keys hold a point only for those. */
typedef struct {
    uint64_t *bits;  /* bit i % 64 of word i / 64 */
    uint32_t *ranks; /* set bits before each word; both arrays have n / 64 + 1 entries */
    uint32_t count;
} kiln_density;

static inline bool kiln_density_has(const kiln_density *d, uint32_t i)
{
    return d->bits[i / 64] >> (i % 64) & 1;
}

/* How many of the variables before `i` occur. `i` may be one past the last. */
static inline uint32_t kiln_density_rank(const kiln_density *d, uint32_t i)
{
    uint64_t below = d->bits[i / 64] & ((UINT64_C(1) << (i % 64)) - 1);
    return d->ranks[i / 64] + (uint32_t)__builtin_popcountll(below);
}

typedef struct {
    uint32_t n_inputs; /* with the constant 1 */
    uint32_t n_aux;
    uint32_t n_rows;   /* without the prover's one row per input */
    size_t data_bytes; /* what the witness programs read, for one partition */

    uint32_t n_segments;
    kiln_segment *segments;
    uint32_t n_coeffs;
    kiln_fr *coeffs;

    /* Uses through imports count. Every input occurs in A, by the prover's rows. */
    kiln_density a_aux, b_aux, b_inputs;
} kiln_circuit;

void kiln_circuit_free(kiln_circuit *circuit); /* Null is allowed */

/* A flat circuit is one segment, so each copy's witness depends on its own data alone. */
static inline bool kiln_circuit_is_flat(const kiln_circuit *circuit)
{
    return circuit->n_segments == 1;
}

/* Which variable each wire of one copy is: vars[wire], for every wire that a row can name.
 * `vars` has room for kiln_segment_wires() entries. */
void kiln_segment_vars(const kiln_segment *segment, kiln_var *vars, uint32_t copy);

static inline size_t kiln_segment_wires(const kiln_segment *s)
{
    return 2 * (size_t)(s->n_bit_slots > s->n_field_slots ? s->n_bit_slots : s->n_field_slots);
}

/* A wire of one copy of a segment. */
typedef struct {
    uint32_t segment, copy;
    kiln_wire wire;
} kiln_source;

/* The wire that introduces a variable. */
kiln_source kiln_circuit_locate(const kiln_circuit *circuit, kiln_var var);
