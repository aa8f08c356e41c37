/* Runs a gadget as a circuit of one segment, a copy for each case, and tries wrong witnesses on
 * its rows. Any failure fails the current test. */
#pragma once

#include "r1cs/builder.h"
#include "r1cs/witness.h"

typedef struct {
    kiln_builder *builder; /* until trial_run() */
    kiln_circuit *circuit;
    kiln_witness *witness;
    uint32_t n_cases;
    size_t n_words;
    uint8_t *data;
} trial;

/* Each case has `n_words` 32-byte words of data, which start as random field elements. */
trial trial_begin(uint32_t n_cases, size_t n_words);
void trial_end(trial *t);

uint8_t *trial_data(const trial *t, uint32_t which, size_t word);
kiln_fr trial_number(const trial *t, uint32_t which, size_t word);
void trial_set_data(const trial *t, uint32_t which, size_t word, uint64_t value);

/* Compiles the circuit, computes the witness and requires that every row holds. */
void trial_run(trial *t);

/* Requires that the witness program refuses the data as it is now, with this label. */
void trial_expect_fault(const trial *t, uint32_t which, const char *label);

kiln_fr trial_value(const trial *t, uint32_t which, kiln_wire wire);
bool trial_bit(const trial *t, uint32_t which, kiln_bit bit);
uint32_t trial_word(const trial *t, uint32_t which, const kiln_word32 *word);

/* A value that a cheating prover gives a wire. It need not be a bit, even on a bit wire. */
typedef struct {
    kiln_wire wire;
    kiln_fr value;
} forgery;

/* Whether every row of a case still holds after those changes. */
bool trial_accepts(const trial *t, uint32_t which, const forgery *changes, size_t n);

/* Requires that a change to any one variable breaks a row. Tries the public inputs and every
 * `step`-th private variable from the last down to number `first`; earlier ones are operands. */
void trial_expect_pinned(const trial *t, uint32_t which, uint32_t first, uint32_t step);
