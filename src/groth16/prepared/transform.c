/* A transform of points that fit in neither the card's memory nor the host's: two passes over the
 * file. A pass reads the array as a matrix, and transforms a tile of its columns at a time. The
 * first writes each column as a row, and the second puts it back where it was. */
#include "groth16/prepared/work.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "base/util.h"

#include <stdlib.h>

typedef uint8_t encoded[KILN_G1_BYTES];

typedef struct {
    kiln_preparing *p;
    const kiln_point_transform *t;
    const kiln_point_array *from, *to;
    bool is_first;
    size_t height, stride, width; /* of a column, of the matrix, of a tile */
    size_t first_column;
    kiln_fr root, scale;
    encoded *points, *turned; /* [row * width + column], and [column * height + row] */
    kiln_fr *factors;
    kiln_first_error error;
} pass;

static size_t first_of_row(const pass *s, size_t row)
{
    return row * s->stride + s->first_column;
}

/* Between the passes, a point's factor is the root to the power of its row times its column. */
static void find_factors(const pass *s, size_t row)
{
    kiln_fr *factors = s->factors + row * s->width;
    const size_t first = first_of_row(s, row);
    const kiln_fr ratio = kiln_fr_pow(s->root, row);
    kiln_fr twiddle = kiln_fr_mul(s->scale, kiln_fr_pow(ratio, s->first_column));
    for (size_t i = 0; i < s->width; i++, twiddle = kiln_fr_mul(twiddle, ratio)) {
        if (!s->is_first)
            factors[i] = twiddle;
        else if (s->t->factor == KILN_TIMES_ROW_CONSTANT)
            factors[i] = kiln_row_constant(s->p->source->circuit, first + i);
        else
            factors[i] = kiln_fr_from_u64(s->t->factor == KILN_TIMES_INDEX ? first + i : 1);
    }
}

static void read_row(void *context, size_t row, size_t next)
{
    (void)next;
    static const kiln_affine identity;
    pass *s = context;
    kiln_err err;
    encoded *points = s->points + row * s->width;
    const size_t first = first_of_row(s, row);
    const size_t n = kiln_min(s->width, s->from->n_points - first);
    kiln_first_error_report(&s->error, row, kiln_array_read(s->from, points, first, n, &err), &err);
    for (size_t i = n; i < s->width; i++) kiln_affine_encode(KILN_G1, points[i], &identity);
    find_factors(s, row);
}

static void write_points(pass *s, size_t first, const encoded *points, size_t n)
{
    kiln_err err;
    kiln_status st = kiln_output_write_at(s->p->file, points, n * sizeof *points,
                                          s->to->offset + first * sizeof *points, &err);
    kiln_first_error_report(&s->error, first, st, &err);
}

static void write_row(void *context, size_t row, size_t next)
{
    (void)next;
    pass *s = context;
    write_points(s, first_of_row(s, row), s->points + row * s->width, s->width);
}

static void write_column(void *context, size_t column, size_t next)
{
    (void)next;
    pass *s = context;
    encoded *turned = s->turned + column * s->height;
    for (size_t row = 0; row < s->height; row++)
        memcpy(turned[row], s->points[row * s->width + column], sizeof *turned);
    write_points(s, (s->first_column + column) * s->height, turned, s->height);
}

static kiln_status run_tile(pass *s, kiln_err *err)
{
    kiln_preparing *p = s->p;
    KILN_TRY(kiln_progress_step(p->progress, "transforms", p->step, p->n_steps, err));
    kiln_parallel_for(s->height, 1, read_row, s);
    KILN_TRY(s->error.status);
    kiln_status st = p->be->ops->transform_points(
        p->be, s->points[0], s->factors, kiln_lg_up(s->height), s->width, s->t->inverse, err);
    if (st == KILN_EPARAMS) return kiln_array_damaged(s->from, err);
    KILN_TRY(st);
    KILN_TRY(kiln_preparing_checkpoint(p, err));
    kiln_parallel_for(s->is_first ? s->width : s->height, 1, s->is_first ? write_column : write_row,
                      s);
    kiln_output_start_sync(p->file);
    return s->error.status;
}

static kiln_status run_passes(pass *s, const kiln_point_array *scratch, kiln_err *err)
{
    const unsigned lg_n = s->p->source->layout.lg_domain;
    for (unsigned number = 0; number < 2; number++) {
        const unsigned lg_height = (lg_n + 1 - number) / 2;
        s->is_first = number == 0;
        s->from = s->is_first ? s->t->from : scratch;
        s->to = s->is_first ? scratch : s->t->to;
        s->height = (size_t)1 << lg_height;
        s->stride = (size_t)1 << (lg_n - lg_height);
        s->width = (size_t)1 << (s->p->header.lg_tile - lg_height);
        for (s->first_column = 0; s->first_column < s->stride; s->first_column += s->width)
            if (!kiln_preparing_skips(s->p)) KILN_TRY(run_tile(s, err));
    }
    return KILN_OK;
}

kiln_status kiln_preparing_transform(kiln_preparing *p, const kiln_point_transform *t,
                                     const kiln_point_array *scratch, kiln_err *err)
{
    const unsigned lg_n = p->source->layout.lg_domain;
    const size_t n = (size_t)1 << p->header.lg_tile;
    const kiln_fr root = kiln_fr_root_of_unity(lg_n);
    pass s = {.p = p,
              .t = t,
              .root = t->inverse ? kiln_fr_inv(root) : root,
              .scale =
                  kiln_fr_pow(kiln_fr_inv(kiln_fr_from_u64(UINT64_C(1) << lg_n)), t->n_divisions),
              .points = malloc(n * sizeof(encoded)),
              .turned = malloc(n * sizeof(encoded)),
              .factors = malloc(n * sizeof(kiln_fr)),
              .error = kiln_first_error_into(err)};
    kiln_status st = s.points && s.turned && s.factors
                         ? run_passes(&s, scratch, err)
                         : kiln_fail(err, KILN_ENOMEM, "no memory to transform the key's points");
    free(s.points);
    free(s.turned);
    free(s.factors);
    return st;
}
