/* A compiled circuit on the card. */
#pragma once

#include "groth16/cuda/upload.cuh"

/* Kernels take this by value. Its pointers are the card's. */
struct CardSegment {
    uint32_t n_copies, n_rows, n_aux, first_row, first_aux;
    kiln_matrix matrix[3];
    kiln_wire *aux_wires;
    uint32_t n_fields; /* how many of one copy's private variables are field wires */
    uint32_t *fields;  /* their places in aux_wires, ascending */
    uint32_t n_simple; /* how many of its rows have only a few bits in each matrix */
    uint32_t *rows;    /* those, ascending, and then the others */
    uint32_t *code;    /* of the witness program, if the card runs it */
};

/* A segment's lists of those names, on the host. `rows` lasts only until it is uploaded. */
struct HostLists {
    uint32_t *fields, *rows;
};

struct CardCircuit {
    const kiln_circuit *host;
    bool runs_programs;
    Block block;
    CardSegment *segments; /* a host array */
    HostLists *host_lists;
    uint64_t n_fields; /* in all copies of all segments */
    Fr *coeffs;
    kiln_density a_aux, b_aux;
};

/* Describes the circuit and says how large circuit->block must be for circuit_upload(). */
[[nodiscard]] kiln_status circuit_open(const Device *dev, CardCircuit *circuit, size_t *bytes,
                                       const kiln_circuit *host, kiln_err *err);
void circuit_upload(Device *dev, Uploader *up, CardCircuit *circuit);
void circuit_close(Device *dev, CardCircuit *circuit);

/* How many field wires are among a segment's first `n` private variables, over all its copies. */
uint32_t circuit_fields_before(const CardCircuit &circuit, uint32_t segment, uint32_t n);
