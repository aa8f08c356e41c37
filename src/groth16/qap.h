/* The circuit's polynomials at one point: for each variable and matrix, the sum over the rows of
 * the variable's coefficient times the row's Lagrange polynomial. */
#pragma once

#include "r1cs/circuit.h"

/* Takes values[matrix][i] for the variables first + i, i < n, and may overwrite them. */
typedef kiln_status kiln_qap_sink(void *context, kiln_var first, size_t n, kiln_fr *const values[3],
                                  kiln_err *err);

/* Gives `sink` every variable once, on the calling thread, and stops if it fails. The private ones
 * come in runs of at most `max_run`, in no promised order; then come all the inputs in one run.
 * The rows include the prover's. `tau` must lie outside the domain.
 * Memory grows with `max_run`, the largest template and the imports, but not with the copies. */
[[nodiscard]] kiln_status kiln_qap_evaluate(const kiln_circuit *circuit, unsigned lg_domain,
                                            kiln_fr tau, size_t max_run, kiln_qap_sink *sink,
                                            void *context, kiln_err *err);

/* Likewise with b[row] in place of the Lagrange polynomials in B, c[row] in C, and zeros in A. */
[[nodiscard]] kiln_status kiln_qap_weigh(const kiln_circuit *circuit, const kiln_fr *b,
                                         const kiln_fr *c, size_t max_run, kiln_qap_sink *sink,
                                         void *context, kiln_err *err);
