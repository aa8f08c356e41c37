/* What gadgets are written against. A gadget allocates variables, states rows, and records the
 * operations that compute those variables; the builder turns all that into a compiled circuit.
 *
 * Variables and rows are numbered in the order of the calls. Running out of memory is remembered
 * and reported by kiln_builder_finish(), so gadgets have no error paths. A builder serves one
 * thread. Wires belong to the segment that made them. */
#pragma once

#include "r1cs/program.h"

typedef struct kiln_builder kiln_builder;

/* The caller ends *out with kiln_builder_finish(). KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_builder_open(kiln_builder **out, kiln_err *err);

/* Starts the next segment. Each of its copies reads `data_bytes` bytes of data of its own. */
void kiln_builder_segment(kiln_builder *b, uint32_t n_copies, size_t data_bytes);

/* Frees the builder, whatever the result.
 * KILN_OK:     the caller frees *out.
 * KILN_ENOMEM: memory ran out, now or in any earlier call. */
[[nodiscard]] kiln_status kiln_builder_finish(kiln_builder *b, kiln_circuit **out, kiln_err *err);

/* Variables. The caller records an operation that writes each. */

kiln_wire kiln_new_input(kiln_builder *b);
kiln_wire kiln_new_field(kiln_builder *b);
kiln_wire kiln_new_bits(kiln_builder *b, unsigned n); /* the first of n in consecutive slots */

static inline kiln_wire kiln_nth_bit(kiln_wire first, unsigned i)
{
    return first + KILN_BIT_WIRE(i);
}

/* A wire that is sources[k] in copy k: a public input or private variable of an earlier segment.
 * They are all bits or all field elements, and no copy imports a variable twice. */
kiln_wire kiln_import(kiln_builder *b, const kiln_source *sources);

/* A wire that is the same variable in every copy: `wire` of the first copy of `segment`. */
kiln_wire kiln_import_shared(kiln_builder *b, uint32_t segment, kiln_wire wire);

/* The index of a coefficient in kiln_circuit.coeffs. */
uint32_t kiln_coeff(kiln_builder *b, kiln_fr value);

/* Rows. */

/* A linear combination. A term's `wire` may be a negated bit; in kiln_op_dot(), any value. */
typedef struct {
    const kiln_term *terms;
    size_t n;
} kiln_lc;

#define KILN_TIMES(value, coeff) ((kiln_term){(value), (coeff)})
#define KILN_PLUS(value) KILN_TIMES(value, KILN_COEFF_POWER(0))
#define KILN_MINUS(value) KILN_TIMES(value, KILN_COEFF_MINUS_POWER(0))
#define KILN_LC(...)                                                                               \
    ((kiln_lc){(kiln_term[]){__VA_ARGS__}, sizeof((kiln_term[]){__VA_ARGS__}) / sizeof(kiln_term)})
#define KILN_LC_OF(value) KILN_LC(KILN_PLUS(value))
#define KILN_LC_ONE KILN_LC_OF(KILN_WIRE_ONE)
#define KILN_LC_ZERO ((kiln_lc){nullptr, 0})

/* States x * y = z. Terms on one wire are merged, and zero terms dropped. A row that bad data can
 * break needs a kiln_op_check() that fails whenever it does. */
void kiln_row(kiln_builder *b, kiln_lc x, kiln_lc y, kiln_lc z);

/* Operations, as r1cs/program.h defines them. They state no rows. A register loses its value at
 * the next bit operation. A label is a clause that says what is wrong, and is copied. */

void kiln_op_xor(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y);
void kiln_op_and(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y);
void kiln_op_choose(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit if_set, kiln_bit if_clear);
void kiln_op_majority(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y, kiln_bit z);

typedef struct {
    kiln_bit bits[KILN_WORD_BITS]; /* low bit first */
} kiln_word32;

void kiln_op_add(kiln_builder *b, kiln_wire out, const kiln_word32 *addends, unsigned n);
void kiln_op_load_bits(kiln_builder *b, kiln_wire out, size_t offset_bits, unsigned n);
void kiln_op_unpack(kiln_builder *b, kiln_wire out, kiln_wire x);

void kiln_op_load(kiln_builder *b, kiln_value out, size_t offset_bytes);
void kiln_op_pack(kiln_builder *b, kiln_value out, const kiln_bit *bits, unsigned n); /* n < 255 */
void kiln_op_dot(kiln_builder *b, kiln_value out, kiln_lc lc);
void kiln_op_multiply(kiln_builder *b, kiln_value out, kiln_value x, kiln_value y, kiln_value plus);
void kiln_op_select(kiln_builder *b, kiln_value out, kiln_bit x, kiln_value if_set,
                    kiln_value if_clear);
void kiln_op_check(kiln_builder *b, kiln_value x, kiln_value y, const char *label);
