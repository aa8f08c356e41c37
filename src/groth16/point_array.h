/* An array of points in a key file: uncompressed and big-endian. */
#pragma once

#include "base/status.h"
#include "math/curve.h"

#define KILN_G1_BYTES 96
#define KILN_G2_BYTES 192

typedef struct {
    const char *name;
    uint64_t offset;   /* of the first point, in the file */
    uint32_t n_inputs; /* points for public inputs, which come first */
    uint32_t n_points; /* all of them */
    uint32_t point_bytes;
    int fd; /* these two belong to whoever opened the file */
    const char *path;
} kiln_point_array;

static inline kiln_point_array kiln_g1_array(const char *name, int fd, const char *path,
                                             uint64_t offset, uint32_t n_points)
{
    kiln_point_array array = {name, offset, 0, n_points, KILN_G1_BYTES, fd, path};
    return array;
}

/* Copies points [first, first + n) as the file encodes them, on several threads. The file is not
 * mapped, so one that shrinks gives an error and not a signal. */
[[nodiscard]] kiln_status kiln_array_read(const kiln_point_array *array, void *out, size_t first,
                                          size_t n, kiln_err *err);

/* Likewise, but gives blst's affine points. KILN_EPARAMS names the first that is not on its curve.
 * Subgroups are not checked: a proof made with a stray point fails its verification. */
[[nodiscard]] kiln_status kiln_array_read_points(const kiln_point_array *array, void *out,
                                                 size_t first, size_t n, kiln_err *err);

/* KILN_EPARAMS, for one who has met such a point and does not know which. */
[[nodiscard]] kiln_status kiln_array_damaged(const kiln_point_array *array, kiln_err *err);
