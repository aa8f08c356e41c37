/* A transform of points that fit in neither the card's memory nor the host's: two passes over the
 * file. A pass reads the array as a matrix, and transforms a tile of its columns at a time. The
 * first writes each column as a row, and the second puts it back where it was. While the
 * back end has one tile, the host writes the one before and reads the one after. */
#include "groth16/prepared/work.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "base/util.h"

#include <stdlib.h>

typedef uint8_t encoded[KILN_G1_BYTES];

typedef struct pass pass;

typedef struct {
    pass *pass;
    size_t first_column;
    bool is_transformed; /* and not yet written */
    encoded *points;     /* [row * width + column] */
    kiln_fr *factors;
} tile;

struct pass {
    kiln_preparing *p;
    const kiln_point_transform *t;
    const kiln_point_array *from, *to;
    bool is_first;
    size_t height, stride, width; /* of a column, of the matrix, of a tile */
    kiln_fr root, scale;
    tile *in_hand, *other;
    encoded *turned; /* [column * height + row] */
    kiln_first_error error;
};

static size_t first_of_row(const tile *t, size_t row)
{
    return row * t->pass->stride + t->first_column;
}

/* Between the passes, a point's factor is the root to the power of its row times its column. */
static void find_factors(const tile *t, size_t row)
{
    const pass *s = t->pass;
    kiln_fr *factors = t->factors + row * s->width;
    const size_t first = first_of_row(t, row);
    const kiln_fr ratio = kiln_fr_pow(s->root, row);
    kiln_fr twiddle = kiln_fr_mul(s->scale, kiln_fr_pow(ratio, t->first_column));
    for (size_t i = 0; i < s->width; i++, twiddle = kiln_fr_mul(twiddle, ratio)) {
        if (!s->is_first)
            factors[i] = twiddle;
        else if (s->t->factor == KILN_TIMES_ROW_CONSTANT)
            factors[i] = kiln_row_constant(s->p->source->circuit, first + i);
        else
            factors[i] = kiln_fr_from_u64(s->t->factor == KILN_TIMES_INDEX ? first + i : 1);
    }
}

static void read_row(void *context, size_t row, size_t)
{
    static const kiln_affine identity;
    const tile *t = context;
    pass *s = t->pass;
    kiln_err err;
    encoded *points = t->points + row * s->width;
    const size_t first = first_of_row(t, row);
    const size_t n = kiln_min(s->width, s->from->n_points - first);
    kiln_first_error_report(&s->error, row, kiln_array_read(s->from, points, first, n, &err), &err);
    for (size_t i = n; i < s->width; i++) kiln_affine_encode(KILN_G1, points[i], &identity);
    find_factors(t, row);
}

static void read_tile(tile *t, size_t first_column)
{
    t->first_column = first_column;
    if (first_column < t->pass->stride) kiln_parallel_for(t->pass->height, 1, read_row, t);
}

static void write_points(pass *s, size_t first, const encoded *points, size_t n)
{
    kiln_err err;
    kiln_status st = kiln_output_write_at(s->p->file, points, n * sizeof *points,
                                          s->to->offset + first * sizeof *points, &err);
    kiln_first_error_report(&s->error, first, st, &err);
}

static void write_row(void *context, size_t row, size_t)
{
    const tile *t = context;
    write_points(t->pass, first_of_row(t, row), t->points + row * t->pass->width, t->pass->width);
}

static void write_column(void *context, size_t column, size_t)
{
    const tile *t = context;
    pass *s = t->pass;
    encoded *turned = s->turned + column * s->height;
    for (size_t row = 0; row < s->height; row++)
        memcpy(turned[row], t->points[row * s->width + column], sizeof *turned);
    write_points(s, (t->first_column + column) * s->height, turned, s->height);
}

static void write_tile(tile *t)
{
    pass *s = t->pass;
    kiln_err err;
    if (!t->is_transformed) return;
    t->is_transformed = false;
    kiln_status st = kiln_preparing_checkpoint(s->p, &err);
    kiln_first_error_report(&s->error, 0, st, &err);
    if (st != KILN_OK) return;
    kiln_parallel_for(s->is_first ? s->width : s->height, 1, s->is_first ? write_column : write_row,
                      t);
    kiln_output_start_sync(s->p->file);
}

static void transform_tile(tile *t)
{
    pass *s = t->pass;
    kiln_backend *be = s->p->be;
    kiln_err err;
    kiln_status st = be->ops->transform_points(be, t->points[0], t->factors, kiln_lg_up(s->height),
                                               s->width, s->t->inverse, &err);
    if (st == KILN_EPARAMS) st = kiln_array_damaged(s->from, &err);
    kiln_first_error_report(&s->error, 0, st, &err);
    t->is_transformed = true;
}

static void do_task(void *context, size_t task, size_t)
{
    pass *s = context;
    if (task == 0) {
        transform_tile(s->in_hand);
    } else {
        write_tile(s->other);
        read_tile(s->other, s->in_hand->first_column + s->width);
    }
}

static kiln_status run_pass(pass *s, kiln_err *err)
{
    kiln_preparing *p = s->p;
    size_t column = 0;
    while (column < s->stride && kiln_preparing_skips(p)) column += s->width;
    read_tile(s->in_hand, column);
    kiln_status st = KILN_OK;
    for (uint64_t step = p->step; column < s->stride; step++, column += s->width) {
        KILN_TRY(s->error.status);
        st = kiln_progress_step(p->progress, "transforms", step, p->n_steps, err);
        if (st != KILN_OK) break;
        kiln_parallel_for(2, 1, do_task, s);
        tile *done = s->in_hand;
        s->in_hand = s->other;
        s->other = done;
    }
    KILN_TRY(s->error.status);
    write_tile(s->other);
    KILN_TRY(s->error.status);
    return st;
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
        KILN_TRY(run_pass(s, err));
    }
    return KILN_OK;
}

kiln_status kiln_preparing_transform(kiln_preparing *p, const kiln_point_transform *t,
                                     const kiln_point_array *scratch, kiln_err *err)
{
    const unsigned lg_n = p->source->layout.lg_domain;
    const size_t n = (size_t)1 << p->header.lg_tile;
    const kiln_fr root = kiln_fr_root_of_unity(lg_n);
    encoded *points = malloc(3 * n * sizeof *points);
    kiln_fr *factors = malloc(2 * n * sizeof *factors);
    kiln_status st;
    if (points && factors) {
        tile tiles[2];
        pass s = {.p = p,
                  .t = t,
                  .root = t->inverse ? kiln_fr_inv(root) : root,
                  .scale = kiln_fr_pow(kiln_fr_inv(kiln_fr_from_u64(UINT64_C(1) << lg_n)),
                                       t->n_divisions),
                  .in_hand = &tiles[0],
                  .other = &tiles[1],
                  .turned = points + 2 * n,
                  .error = kiln_first_error_into(err)};
        for (size_t i = 0; i < 2; i++)
            tiles[i] = (tile){.pass = &s, .points = points + i * n, .factors = factors + i * n};
        st = run_passes(&s, scratch, err);
    } else {
        st = kiln_fail(err, KILN_ENOMEM, "no memory to transform the key's points");
    }
    free(points);
    free(factors);
    return st;
}
