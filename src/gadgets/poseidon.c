/* Only S-boxes cost rows. Between them the state is linear in earlier S-box outputs, and is
 * followed twice: as a combination of those for the rows, which grows by a term with each partial
 * round, and in registers for the witness program, which so does the native hash's work. */
#include "gadgets/poseidon.h"

#include "math/poseidon.h"

#define WIDTH KILN_POSEIDON_MAX_WIDTH
#define MAX_BASIS (WIDTH + KILN_POSEIDON_MAX_ROUNDS)

static_assert(WIDTH <= KILN_REGISTERS, "the state must fit in the registers");

/* Element i is in register i, and equals the sum of weights[i][k] * basis[k]. */
typedef struct {
    kiln_builder *builder;
    unsigned width, n_basis;
    kiln_wire basis[MAX_BASIS];
    kiln_fr weights[WIDTH][MAX_BASIS];
} state;

/* Makes element i a variable. One row. */
static kiln_wire allocate(const state *s, unsigned i)
{
    kiln_builder *b = s->builder;
    kiln_term terms[MAX_BASIS];
    for (unsigned k = 0; k < s->n_basis; k++)
        terms[k] = KILN_TIMES(s->basis[k], kiln_coeff(b, s->weights[i][k]));
    kiln_wire x = kiln_new_field(b);
    kiln_op_dot(b, x, KILN_LC_OF(KILN_REGISTER(i)));
    kiln_row(b, (kiln_lc){terms, s->n_basis}, KILN_LC_ONE, KILN_LC_OF(x));
    return x;
}

/* x^5 + key, where x is `lc` to the rows and `value` to the program. Three rows. */
static kiln_wire sbox(kiln_builder *b, kiln_lc lc, kiln_value value, kiln_fr key)
{
    kiln_wire square = kiln_new_field(b), fourth = kiln_new_field(b), out = kiln_new_field(b);
    kiln_op_multiply(b, square, value, value, KILN_ZERO);
    kiln_row(b, lc, lc, KILN_LC_OF(square));
    kiln_op_multiply(b, fourth, square, square, KILN_ZERO);
    kiln_row(b, KILN_LC_OF(square), KILN_LC_OF(square), KILN_LC_OF(fourth));
    kiln_op_multiply(b, out, value, fourth, KILN_CONSTANT(kiln_coeff(b, key)));
    kiln_row(b, lc, KILN_LC_OF(fourth),
             KILN_LC(KILN_PLUS(out), KILN_TIMES(KILN_WIRE_ONE, kiln_coeff(b, kiln_fr_neg(key)))));
    return out;
}

static kiln_wire raise_element(const state *s, unsigned i, kiln_fr key)
{
    kiln_wire x = allocate(s, i);
    return sbox(s->builder, KILN_LC_OF(x), x, key);
}

/* Sets elements `begin` up to `end` to the matrix times `raised`, whose first is scaled. */
static void mix(state *s, const kiln_poseidon_round *r, const kiln_wire *raised,
                kiln_fr first_scale, unsigned begin, unsigned end)
{
    s->n_basis = s->width;
    memcpy(s->basis, raised, s->width * sizeof *raised);
    for (unsigned i = begin; i < end; i++) {
        memcpy(s->weights[i], r->matrix[i], s->width * sizeof(kiln_fr));
        s->weights[i][0] = kiln_fr_mul(s->weights[i][0], first_scale);
        kiln_term terms[WIDTH];
        for (unsigned k = 0; k < s->width; k++)
            terms[k] = KILN_TIMES(raised[k], kiln_coeff(s->builder, s->weights[i][k]));
        kiln_op_dot(s->builder, KILN_REGISTER(i), (kiln_lc){terms, s->width});
    }
}

/* The inputs are variables already, and element 0 is a constant. */
static void first_round(state *s, const kiln_poseidon_constants *c, const kiln_wire *inputs,
                        uint64_t tag)
{
    kiln_builder *b = s->builder;
    const kiln_poseidon_round *r = c->rounds;
    kiln_wire raised[WIDTH] = {KILN_WIRE_ONE};
    for (unsigned i = 1; i < s->width; i++) {
        kiln_lc x = KILN_LC(KILN_PLUS(inputs[i - 1]),
                            KILN_TIMES(KILN_WIRE_ONE, kiln_coeff(b, c->start[i])));
        kiln_op_dot(b, KILN_REGISTER(i), x);
        raised[i] = sbox(b, x, KILN_REGISTER(i), r->keys[i]);
    }
    kiln_fr first = kiln_fr_add(c->start[0], kiln_fr_from_u64(tag));
    mix(s, r, raised, kiln_poseidon_sbox(first, r->keys[0]), 0, s->width);
}

static void full_round(state *s, const kiln_poseidon_round *r, unsigned begin, unsigned end)
{
    kiln_wire raised[WIDTH];
    for (unsigned i = 0; i < s->width; i++) raised[i] = raise_element(s, i, r->keys[i]);
    mix(s, r, raised, KILN_FR_ONE, begin, end);
}

static void partial_round(state *s, const kiln_poseidon_round *r)
{
    kiln_builder *b = s->builder;
    kiln_wire raised = raise_element(s, 0, r->keys[0]);

    for (unsigned k = 0; k < s->n_basis; k++) {
        kiln_fr weight = KILN_FR_ZERO;
        for (unsigned i = 1; i < s->width; i++)
            weight = kiln_fr_add(weight, kiln_fr_mul(r->row[i], s->weights[i][k]));
        s->weights[0][k] = weight;
    }
    for (unsigned i = 0; i < s->width; i++) s->weights[i][s->n_basis] = r->column[i];
    s->basis[s->n_basis++] = raised;

    kiln_term terms[WIDTH];
    for (unsigned i = 0; i < s->width; i++)
        terms[i] = KILN_TIMES(i == 0 ? raised : KILN_REGISTER(i), kiln_coeff(b, r->row[i]));
    kiln_op_dot(b, KILN_REGISTER(0), (kiln_lc){terms, s->width});
    for (unsigned i = 1; i < s->width; i++)
        kiln_op_multiply(b, KILN_REGISTER(i), raised, KILN_CONSTANT(kiln_coeff(b, r->column[i])),
                         KILN_REGISTER(i));
}

kiln_wire kiln_poseidon_node(kiln_builder *b, const kiln_wire *inputs, unsigned arity)
{
    return kiln_poseidon_tagged_node(b, inputs, arity, KILN_POSEIDON_TREE_TAG(arity));
}

kiln_wire kiln_poseidon_tagged_node(kiln_builder *b, const kiln_wire *inputs, unsigned arity,
                                    uint64_t tag)
{
    const kiln_poseidon_constants *c = kiln_poseidon_constants_of(arity);
    const kiln_poseidon_round *last = &c->rounds[c->n_rounds - 1];
    state s = {.builder = b, .width = c->width};
    first_round(&s, c, inputs, tag);
    for (const kiln_poseidon_round *r = c->rounds + 1; r < last; r++) {
        if (r->matrix)
            full_round(&s, r, 0, s.width);
        else
            partial_round(&s, r);
    }
    full_round(&s, last, KILN_POSEIDON_OUTPUT, KILN_POSEIDON_OUTPUT + 1);
    return allocate(&s, KILN_POSEIDON_OUTPUT);
}
