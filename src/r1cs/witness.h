/* The values of every wire of a circuit, for a batch of partitions.
 *
 * Each copy of a segment in each partition is a lane: lane = copy * n_partitions + partition. So a
 * bit variable's values in all partitions are adjacent bits. */
#pragma once

#include "r1cs/circuit.h"

#define KILN_MAX_PARTITIONS 16 /* in one batch */

typedef struct {
    uint32_t n_lanes;
    uint32_t n_words; /* 64-bit words for each bit slot; bits past the last lane mean nothing */
    uint64_t *bits;   /* [slot * n_words + lane / 64], bit lane % 64 */
    kiln_fr *fields;  /* [slot * n_lanes + lane] */
} kiln_lanes;

typedef struct {
    const kiln_circuit *circuit;
    uint32_t n_partitions;
    kiln_lanes *segments; /* imports and the constant 1 have their values here too */
    uint64_t serial;      /* never 0, and no other witness of this process has it */
} kiln_witness;

static inline bool kiln_lanes_bit(const kiln_lanes *l, uint32_t slot, uint32_t lane)
{
    return l->bits[(size_t)slot * l->n_words + lane / 64] >> (lane % 64) & 1;
}

static inline kiln_fr kiln_lanes_value(const kiln_lanes *l, kiln_wire wire, uint32_t lane)
{
    uint32_t slot = KILN_WIRE_SLOT(wire);
    if (KILN_WIRE_IS_FIELD(wire)) return l->fields[(size_t)slot * l->n_lanes + lane];
    return kiln_lanes_bit(l, slot, lane) ? KILN_FR_ONE : KILN_FR_ZERO;
}

/* A check of the witness program that failed: the data is not a valid witness. */
typedef struct {
    uint32_t partition, segment, copy;
    const char *label; /* what the gadget called the check; lives as long as the circuit */
} kiln_fault;

/* Runs the witness programs on `data`: circuit->data_bytes for each of 1 to KILN_MAX_PARTITIONS
 * partitions, one after another. The circuit must outlive the witness.
 * KILN_OK:     every row holds; the caller frees *out.
 * KILN_EINPUT: *fault is the first failed check of the lowest partition, segment and copy.
 * KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_witness_compute(kiln_witness **out, kiln_fault *fault,
                                               const kiln_circuit *circuit, const uint8_t *data,
                                               uint32_t n_partitions, kiln_err *err);
void kiln_witness_free(kiln_witness *witness); /* Null is allowed */

/* Runs a flat circuit's program on the data of `n_copies` copies, and keeps no witness. faults[k]
 * becomes the label of copy k's first failed check, or null. False if memory runs out. */
[[nodiscard]] bool kiln_witness_check_copies(const kiln_circuit *circuit, const char **faults,
                                             const uint8_t *data, uint32_t n_copies);

/* The value of one variable. */
kiln_fr kiln_witness_var(const kiln_witness *witness, kiln_var var, uint32_t partition);

/* A partition's circuit->n_inputs public inputs, the constant 1 first. */
void kiln_witness_inputs(const kiln_witness *witness, kiln_fr *out, uint32_t partition);

/* The value of one row of one of a segment's matrices. */
kiln_fr kiln_witness_row(const kiln_witness *witness, uint32_t segment, int matrix, uint32_t row,
                         uint32_t lane);
