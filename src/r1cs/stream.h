/* A circuit and a witness as byte streams, for comparison with another implementation's.
 * Numbers are little-endian, and field elements are canonical, in 32 bytes. */
#pragma once

#include "r1cs/witness.h"

/* Takes the next piece of a stream. Any status but KILN_OK ends the stream, and is returned. */
typedef kiln_status kiln_sink(void *context, const void *bytes, size_t size, kiln_err *err);

/* For each row, for A, B and C: a u32 count of terms, then each term's kiln_var and coefficient,
 * in ascending order of kiln_var. After the last row, n_inputs, n_aux and n_rows as u64. */
[[nodiscard]] kiln_status kiln_circuit_stream(const kiln_circuit *circuit, kiln_sink *sink,
                                              void *context, kiln_err *err);

/* The partition's private variables, then its public inputs, the constant 1 first. */
[[nodiscard]] kiln_status kiln_witness_stream(const kiln_witness *witness, uint32_t partition,
                                              kiln_sink *sink, void *context, kiln_err *err);

#define KILN_DIGEST_CHARS 65 /* a stream's SHA-256 in lower-case hex, and a terminator */

[[nodiscard]] kiln_status kiln_circuit_digest(const kiln_circuit *circuit,
                                              char out[KILN_DIGEST_CHARS], kiln_err *err);
[[nodiscard]] kiln_status kiln_witness_digest(const kiln_witness *witness,
                                              char out[KILN_DIGEST_CHARS], uint32_t partition,
                                              kiln_err *err);
