/* A .params file in bellperson's format: the verifying key, then five counted arrays of points. */
#pragma once

#include "groth16/point_array.h"
#include "groth16/vk.h"
#include "r1cs/circuit.h"

/* The arrays, in the file's order. The prover never reads KILN_QUERY_B1. */
typedef enum {
    KILN_QUERY_H,
    KILN_QUERY_L,
    KILN_QUERY_A,
    KILN_QUERY_B1,
    KILN_QUERY_B2,
    KILN_N_QUERIES
} kiln_query;

static inline kiln_group kiln_query_group(kiln_query query)
{
    return query == KILN_QUERY_B2 ? KILN_G2 : KILN_G1;
}

typedef struct {
    unsigned lg_domain;
    kiln_point_array query[KILN_N_QUERIES];
    uint64_t vk_bytes, file_bytes;
} kiln_params_layout;

/* Where everything lies in a circuit's parameter file. */
kiln_params_layout kiln_params_layout_of(const kiln_circuit *circuit);

/* The file of groth16/prepared/prepared.h, which then holds the H and L arrays. */
typedef struct {
    char *path;
    int fd;
    blst_p1_affine *inputs; /* the public inputs' share of C */
} kiln_prepared;

void kiln_prepared_free(kiln_prepared *prepared); /* Null is allowed */

/* An open file. Immutable once a back end has it, so threads may share it. */
typedef struct {
    const kiln_circuit *circuit;
    kiln_params_layout layout;
    kiln_vk *vk;               /* the one at the head of the file */
    uint32_t batch_partitions; /* the largest batch that a back end will be given */
    char *path;
    int fd;
    blst_p1_affine *a_inputs; /* the public inputs' points of the A array */
    blst_p2_affine *b_inputs; /* and of the B array in G2 */
    kiln_prepared *prepared;  /* or null */
} kiln_params;

/* Opens the file and checks its counts and length against `circuit`, which must outlive it. Bytes
 * after the last array are allowed. The arrays' points are checked when a back end reads them.
 * KILN_EIO:     the file cannot be read.
 * KILN_EPARAMS: it is truncated, or was made for another circuit. */
[[nodiscard]] kiln_status kiln_params_open(kiln_params **out, const char *path,
                                           const kiln_circuit *circuit, kiln_err *err);
void kiln_params_close(kiln_params *params); /* Null is allowed */
