/* Prepared keys: the H and L arrays of a parameter file in a form that leaves the prover less work.
 *
 * For n rows let D(v) be the forward transform of k times coefficient k of v's inverse transform,
 * with no factor 1 / n anywhere. Let m be a row's constant term in A, which for the rows of SHA-256
 * is a likeliest value of a. The quotient's part of a proof is then the sum over the rows of
 *
 *     (D(a) b + (a - m) D(b)) times G, a point for each row,
 *
 * plus a part that is linear in the variables and is added to L beforehand. That takes four
 * transforms, not six, and the scalar is zero wherever b = 0 and a = m. The proof is the same. */
#pragma once

#include "base/file.h"
#include "groth16/backend.h"

/* Makes `params` read the file at `path` in place of its own H and L arrays. It reads the whole
 * file for its checksum. After a failure `params` is as it was.
 * KILN_EIO:     the file cannot be read.
 * KILN_EPARAMS: it is damaged, unfinished, of another version, or for another key or circuit.
 * KILN_ENOMEM; KILN_ECANCELED. */
[[nodiscard]] kiln_status kiln_prepared_attach(kiln_params *params, const char *path,
                                               const kiln_progress *progress, kiln_err *err);

/* Looks at the file's header and size alone, and fails as above. */
[[nodiscard]] kiln_status kiln_prepared_examine(const kiln_params *params, const char *path,
                                                kiln_err *err);

/* Fills `file`, from kiln_output_resume(), from the public points of `source`. It goes on from
 * wherever an earlier call for the same source stopped, and needs about twice the final size
 * meanwhile. `lg_tile` sets how many points go into one step, and 0 leaves that to the back end. */
[[nodiscard]] kiln_status kiln_prepare(kiln_backend *be, const kiln_output *file,
                                       const kiln_params *source, unsigned lg_tile,
                                       const kiln_progress *progress, kiln_err *err);

/* The same bytes in seconds, for the development parameters of that seed. */
[[nodiscard]] kiln_status kiln_prepare_dev(kiln_backend *be, const kiln_output *file,
                                           const kiln_params *source, uint64_t seed,
                                           const kiln_progress *progress, kiln_err *err);

/* The m of any row of the domain. */
kiln_fr kiln_row_constant(const kiln_circuit *circuit, size_t row);

/* Multiplies values[k] by k times `factor`, on all threads. */
void kiln_multiply_by_index(kiln_fr *values, size_t n, kiln_fr factor);
