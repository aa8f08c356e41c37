#include "gadgets/trial.h"

#include "r1cs/rows.h"
#include "r1cs/seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

trial trial_begin(uint32_t n_cases, size_t n_words)
{
    trial t = {.n_cases = n_cases, .n_words = n_words};
    kiln_err err;
    assert_int_equal(kiln_builder_open(&t.builder, &err), KILN_OK);
    kiln_builder_segment(t.builder, n_cases, n_words * KILN_FR_BYTES);
    size_t size = n_cases * n_words * KILN_FR_BYTES;
    t.data = test_malloc(size);
    uint64_t seed = size;
    seeded_elements(&seed, t.data, size);
    return t;
}

void trial_end(trial *t)
{
    kiln_witness_free(t->witness);
    kiln_circuit_free(t->circuit);
    test_free(t->data);
}

uint8_t *trial_data(const trial *t, uint32_t which, size_t word)
{
    return t->data + (which * t->n_words + word) * KILN_FR_BYTES;
}

kiln_fr trial_number(const trial *t, uint32_t which, size_t word)
{
    kiln_fr number;
    assert_true(kiln_fr_from_bytes(&number, trial_data(t, which, word)));
    return number;
}

void trial_set_data(const trial *t, uint32_t which, size_t word, uint64_t value)
{
    kiln_fr_to_bytes(trial_data(t, which, word), kiln_fr_from_u64(value));
}

void trial_run(trial *t)
{
    kiln_fault fault;
    kiln_err err;
    assert_int_equal(kiln_builder_finish(t->builder, &t->circuit, &err), KILN_OK);
    t->builder = nullptr;
    assert_int_equal(kiln_witness_compute(&t->witness, &fault, t->circuit, t->data, 1, &err),
                     KILN_OK);
    assert_int_equal(rows_broken(t->witness), 0);
}

void trial_expect_fault(const trial *t, uint32_t which, const char *label)
{
    kiln_witness *witness;
    kiln_fault fault;
    kiln_err err;
    assert_int_equal(kiln_witness_compute(&witness, &fault, t->circuit, t->data, 1, &err),
                     KILN_EINPUT);
    assert_int_equal(fault.copy, which);
    assert_string_equal(fault.label, label);
}

kiln_fr trial_value(const trial *t, uint32_t which, kiln_wire wire)
{
    return kiln_lanes_value(t->witness->segments, wire, which);
}

bool trial_bit(const trial *t, uint32_t which, kiln_bit bit)
{
    bool is_zero = kiln_fr_is_zero(trial_value(t, which, KILN_VALUE_INDEX(bit)));
    return bit & KILN_VALUE_NEGATED ? is_zero : !is_zero;
}

uint32_t trial_word(const trial *t, uint32_t which, const kiln_word32 *word)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < KILN_WORD_BITS; i++)
        value |= (uint32_t)trial_bit(t, which, word->bits[i]) << i;
    return value;
}

/* How much the changes add to one row of one matrix. */
static kiln_fr shift_of(const trial *t, uint32_t which, int matrix, uint32_t row,
                        const forgery *changes, size_t n)
{
    const kiln_matrix *m = &t->circuit->segments->matrix[matrix];
    kiln_fr shift = KILN_FR_ZERO;
    for (const kiln_term *term = m->terms + m->starts[row]; term < m->terms + m->starts[row + 1];
         term++)
        for (size_t i = 0; i < n; i++) {
            if (changes[i].wire != term->wire) continue;
            kiln_fr change = kiln_fr_sub(changes[i].value, trial_value(t, which, term->wire));
            shift = kiln_fr_add(shift, kiln_fr_mul(change, t->circuit->coeffs[term->coeff]));
        }
    return shift;
}

bool trial_accepts(const trial *t, uint32_t which, const forgery *changes, size_t n)
{
    for (uint32_t row = 0; row < t->circuit->segments->n_rows; row++) {
        kiln_fr v[3];
        bool changed = false;
        for (int m = KILN_A; m <= KILN_C; m++) {
            v[m] = shift_of(t, which, m, row, changes, n);
            changed |= !kiln_fr_is_zero(v[m]);
        }
        if (!changed) continue;
        for (int m = KILN_A; m <= KILN_C; m++)
            v[m] = kiln_fr_add(v[m], kiln_witness_row(t->witness, 0, m, row, which));
        if (!kiln_fr_equal(kiln_fr_mul(v[KILN_A], v[KILN_B]), v[KILN_C])) return false;
    }
    return true;
}

/* 1 - x differs from every x but a half, and keeps a bit a bit. */
static void expect_wire_pinned(const trial *t, uint32_t which, kiln_wire wire)
{
    forgery change = {wire, kiln_fr_sub(KILN_FR_ONE, trial_value(t, which, wire))};
    assert_false(trial_accepts(t, which, &change, 1));
}

void trial_expect_pinned(const trial *t, uint32_t which, uint32_t first, uint32_t step)
{
    const kiln_segment *s = t->circuit->segments;
    for (uint32_t i = 0; i < s->n_inputs; i++) expect_wire_pinned(t, which, s->input_wires[i]);
    for (int64_t i = (int64_t)s->n_aux - 1; i >= first; i -= step)
        expect_wire_pinned(t, which, s->aux_wires[i]);
}
