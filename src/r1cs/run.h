/* Running a segment's witness program on the CPU, over all its lanes. */
#pragma once

#include "r1cs/program.h"
#include "r1cs/witness.h"

/* The instructions that bit operations use. */
typedef enum { KILN_ISA_PORTABLE, KILN_ISA_AVX2 } kiln_isa;

/* The fastest that this processor has. */
kiln_isa kiln_isa_best(void);

/* kiln_witness_compute(), with KILN_ISA_PORTABLE or kiln_isa_best(). */
[[nodiscard]] kiln_status kiln_witness_compute_on(kiln_witness **out, kiln_fault *fault,
                                                  const kiln_circuit *circuit, const uint8_t *data,
                                                  uint32_t n_partitions, kiln_isa isa,
                                                  kiln_err *err);

#define KILN_NO_FAULT UINT32_MAX

typedef struct {
    const kiln_circuit *circuit;
    const kiln_segment *segment;
    const kiln_lanes *lanes;
    uint32_t n_partitions;
    const uint8_t *data; /* of the whole batch */
    uint32_t *faults;    /* [lane]: the first check that failed, or KILN_NO_FAULT */
    kiln_isa isa;
    const uint32_t *begin, *end; /* the run */
} kiln_runner;

static inline const uint8_t *kiln_runner_data(const kiln_runner *r, uint32_t lane)
{
    return r->data + lane % r->n_partitions * r->circuit->data_bytes + r->segment->first_data_byte +
           lane / r->n_partitions * r->segment->data_bytes;
}

/* The kiln_lanes.n_words that kiln_run_bits() needs for that many lanes. */
uint32_t kiln_run_bits_words(uint32_t n_lanes);

/* Each performs one run of its kind, on several threads if it is long enough. */
void kiln_run_bits(kiln_runner *r);
void kiln_run_fields(kiln_runner *r);
