/* The steps of kiln_prepare(), and the unfinished file that they share.
 *
 * A step reads only what it does not write, so one that was cut short can simply run again. */
#pragma once

#include "groth16/prepared/file.h"

typedef struct {
    kiln_backend *be;
    const kiln_output *file;
    const kiln_params *source;
    const kiln_progress *progress;
    kiln_prepared_header header; /* as on disk */
    uint64_t step, n_steps;      /* the one in hand, and how many the transforms have */
} kiln_preparing;

/* Whether the step in hand was done by an earlier run. If so, moves on to the next. */
bool kiln_preparing_skips(kiln_preparing *p);

/* Before a step's first write: records, durably, that all steps before it are done. */
[[nodiscard]] kiln_status kiln_preparing_checkpoint(kiln_preparing *p, kiln_err *err);

/* What a point is multiplied by before a transform: 1, its index, or its row's constant. */
typedef enum { KILN_TIMES_ONE, KILN_TIMES_INDEX, KILN_TIMES_ROW_CONSTANT } kiln_point_factor;

typedef struct {
    const kiln_point_array *from; /* the identity stands for points past its end */
    const kiln_point_array *to;   /* may be the same */
    kiln_point_factor factor;
    bool inverse;
    unsigned n_divisions; /* of the result, by the domain's size */
} kiln_point_transform;

/* A transform over the domain, in twice kiln_preparing_tiles() steps, by way of `scratch`. */
[[nodiscard]] kiln_status kiln_preparing_transform(kiln_preparing *p, const kiln_point_transform *t,
                                                   const kiln_point_array *scratch, kiln_err *err);

static inline uint64_t kiln_preparing_tiles(const kiln_preparing *p)
{
    return UINT64_C(1) << (p->source->layout.lg_domain - p->header.lg_tile);
}

/* One step. Writes each variable's point: its own of L, if it has one, plus the sum over the rows
 * of its coefficient in B times v, less its coefficient in C times w. */
[[nodiscard]] kiln_status kiln_preparing_fold(kiln_preparing *p, const kiln_point_array *v,
                                              const kiln_point_array *w, kiln_err *err);
