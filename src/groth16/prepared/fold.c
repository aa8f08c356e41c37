/* The linear part of the quotient, added to L a copy of a template at a time. The back end
 * multiplies points by their coefficients, and the host's threads sum them wire by wire. */
#include "groth16/prepared/work.h"

#include "base/parallel.h"
#include "base/util.h"
#include "math/buckets.h"

#include <stdatomic.h>
#include <stdlib.h>

#define GRAIN 4096

typedef struct {
    uint32_t slot, point;
    bool negate;
} addition;

typedef struct {
    kiln_preparing *p;
    kiln_prepared_layout at;
    const kiln_segment *segment;
    uint32_t copy;

    /* Slot s is bucket s / n_parts of part s % n_parts, which one thread fills. The constant 1 is
     * in too many rows for one thread, so it has the first slot of each part. */
    size_t n_parts;
    kiln_buckets **parts;

    /* A piece: at most `room` rows and as many terms. Its rows' points come first, and then their
     * multiples. Later, a run of the copy's private variables. */
    size_t room, n_additions;
    blst_p1_affine *points;
    kiln_fr *factors;
    addition *additions;
    uint32_t first_aux;
    atomic_bool damaged;
} folder;

static kiln_status no_memory(kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory to prepare the L array");
}

static uint32_t slot_of(const folder *f, kiln_wire wire)
{
    return (uint32_t)f->n_parts + KILN_WIRE_SLOT(wire) +
           (KILN_WIRE_IS_FIELD(wire) ? f->segment->n_bit_slots : 0);
}

static const void *sum_of(const folder *f, uint32_t slot)
{
    return kiln_buckets_get(f->parts[slot % f->n_parts], slot / f->n_parts);
}

static void decode_range(void *context, size_t begin, size_t end)
{
    folder *f = context;
    for (blst_p1_affine *point = f->points + begin; point < f->points + end; point++)
        if (!kiln_affine_decode(KILN_G1, point, (const uint8_t *)point)) f->damaged = true;
}

static void add_to_part(void *context, size_t part, size_t)
{
    const folder *f = context;
    const uint32_t n_parts = (uint32_t)f->n_parts;
    for (const addition *a = f->additions; a < f->additions + f->n_additions; a++)
        if (a->slot % n_parts == part)
            kiln_buckets_add(f->parts[part], a->slot / n_parts, &f->points[a->point], a->negate);
    kiln_buckets_settle(f->parts[part]);
}

/* Adds the terms [begin, end) of a matrix, which lie in the `n_rows` rows from `first_row`. */
static kiln_status add_piece(folder *f, int m, const kiln_point_array *by_row, uint32_t begin,
                             uint32_t end, uint32_t first_row, uint32_t n_rows, kiln_err *err)
{
    const kiln_segment *s = f->segment;
    const kiln_matrix *matrix = &s->matrix[m];
    const kiln_fr minus_one = kiln_fr_neg(KILN_FR_ONE);
    KILN_TRY(kiln_array_read(by_row, f->points, s->first_row + f->copy * s->n_rows + first_row,
                             n_rows, err));
    uint32_t n_multiples = 0;
    f->n_additions = 0;
    for (uint32_t t = begin, row = 0; t < end; t++) {
        while (matrix->starts[first_row + row + 1] <= t) row++;
        const kiln_wire wire = matrix->terms[t].wire;
        const kiln_fr coeff = f->p->source->circuit->coeffs[matrix->terms[t].coeff];
        addition a = {wire == KILN_WIRE_ONE ? t % (uint32_t)f->n_parts : slot_of(f, wire), row,
                      m == KILN_C};
        if (kiln_fr_equal(coeff, minus_one)) {
            a.negate = !a.negate;
        } else if (!kiln_fr_equal(coeff, KILN_FR_ONE)) {
            a.point = n_rows + n_multiples;
            f->points[a.point] = f->points[row];
            f->factors[n_multiples++] = coeff;
        }
        f->additions[f->n_additions++] = a;
    }
    kiln_backend *be = f->p->be;
    kiln_status st = be->ops->transform_points(be, (uint8_t *)(f->points + n_rows), f->factors, 0,
                                               n_multiples, false, err);
    if (st == KILN_OK) kiln_parallel_for(n_rows + n_multiples, GRAIN, decode_range, f);
    if (st == KILN_EPARAMS || f->damaged) return kiln_array_damaged(by_row, err);
    if (st == KILN_OK) kiln_parallel_for(f->n_parts, 1, add_to_part, f);
    return st;
}

static kiln_status add_matrix(folder *f, int m, const kiln_point_array *by_row, kiln_err *err)
{
    const kiln_segment *s = f->segment;
    const uint32_t *starts = s->matrix[m].starts;
    for (uint32_t begin = 0, end, row = 0; begin < starts[s->n_rows]; begin = end) {
        while (starts[row + 1] <= begin) row++;
        uint32_t n_rows = 1;
        while (row + n_rows < s->n_rows && n_rows < f->room &&
               starts[row + n_rows] - begin < f->room)
            n_rows++;
        end = (uint32_t)kiln_min(starts[row + n_rows], begin + f->room);
        KILN_TRY(add_piece(f, m, by_row, begin, end, row, n_rows, err));
        KILN_TRY(kiln_progress_step(f->p->progress, "folding", s->first_row + f->copy * s->n_rows,
                                    f->p->source->circuit->n_rows, err));
    }
    return KILN_OK;
}

/* Adds a slot's sum to the point that the file has for a variable. */
static kiln_status add_to_file(const folder *f, kiln_var var, uint32_t slot, kiln_err *err)
{
    const kiln_output *file = f->p->file;
    const uint64_t offset = (var & KILN_VAR_AUX ? f->at.l : f->at.inputs) +
                            (uint64_t)(var & ~KILN_VAR_AUX) * KILN_G1_BYTES;
    const kiln_point_array one = kiln_g1_array("L", file->fd, file->temporary, offset, 1);
    kiln_affine affine;
    kiln_point sum = {};
    uint8_t bytes[KILN_G1_BYTES];
    KILN_TRY(kiln_array_read_points(&one, &affine, 0, 1, err));
    kiln_point_add_affine(KILN_G1, &sum, &affine);
    kiln_point_add_affine(KILN_G1, &sum, sum_of(f, slot));
    affine = kiln_point_to_affine(KILN_G1, &sum);
    kiln_affine_encode(KILN_G1, bytes, &affine);
    return kiln_output_write_at(file, bytes, sizeof bytes, offset, err);
}

static void encode_sums(void *context, size_t begin, size_t end)
{
    const folder *f = context;
    for (size_t i = begin; i < end; i++)
        kiln_affine_encode(KILN_G1, (uint8_t *)&f->points[i],
                           sum_of(f, slot_of(f, f->segment->aux_wires[f->first_aux + i])));
}

static kiln_status write_private(folder *f, kiln_err *err)
{
    const kiln_segment *s = f->segment;
    for (f->first_aux = 0; f->first_aux < s->n_aux; f->first_aux += (uint32_t)f->room) {
        const size_t first = s->first_aux + f->copy * s->n_aux + f->first_aux;
        f->n_additions = kiln_min(f->room, s->n_aux - f->first_aux);
        KILN_TRY(kiln_array_read_points(&f->p->source->layout.query[KILN_QUERY_L], f->points, first,
                                        f->n_additions, err));
        for (uint32_t i = 0; i < f->n_additions; i++)
            f->additions[i] = (addition){slot_of(f, s->aux_wires[f->first_aux + i]), i, false};
        kiln_parallel_for(f->n_parts, 1, add_to_part, f);
        kiln_parallel_for(f->n_additions, GRAIN, encode_sums, f);
        KILN_TRY(kiln_output_write_at(f->p->file, f->points, f->n_additions * KILN_G1_BYTES,
                                      f->at.l + first * KILN_G1_BYTES, err));
    }
    kiln_output_start_sync(f->p->file);
    return KILN_OK;
}

/* Imports are of earlier segments, so their points are in the file already. */
static kiln_status fold_copy(folder *f, const kiln_point_array *v, const kiln_point_array *w,
                             kiln_err *err)
{
    const kiln_segment *s = f->segment;
    const size_t n_slots = f->n_parts + s->n_bit_slots + s->n_field_slots;
    for (size_t i = 0; i < f->n_parts; i++) {
        kiln_buckets_free(f->parts[i]);
        f->parts[i] = kiln_buckets_new(KILN_G1, kiln_div_up(n_slots, f->n_parts));
        if (!f->parts[i]) return no_memory(err);
    }
    KILN_TRY(add_matrix(f, KILN_B, v, err));
    KILN_TRY(add_matrix(f, KILN_C, w, err));
    for (uint32_t slot = 0; slot < f->n_parts; slot++) KILN_TRY(add_to_file(f, 0, slot, err));
    for (uint32_t i = 0; i < s->n_inputs; i++)
        KILN_TRY(add_to_file(f, s->first_input + f->copy * s->n_inputs + i,
                             slot_of(f, s->input_wires[i]), err));
    for (uint32_t i = 0; i < s->n_imports; i++)
        KILN_TRY(add_to_file(f, s->imports[(size_t)f->copy * s->n_imports + i],
                             slot_of(f, s->import_wires[i]), err));
    return write_private(f, err);
}

static kiln_status fold_all(folder *f, const kiln_point_array *v, const kiln_point_array *w,
                            kiln_err *err)
{
    const kiln_circuit *c = f->p->source->circuit;
    uint8_t identity[KILN_G1_BYTES];
    kiln_affine_encode(KILN_G1, identity, &(kiln_affine){});
    KILN_TRY(kiln_preparing_checkpoint(f->p, err));
    for (uint64_t offset = f->at.inputs; offset < f->at.g; offset += sizeof identity)
        KILN_TRY(kiln_output_write_at(f->p->file, identity, sizeof identity, offset, err));
    for (f->segment = c->segments; f->segment < c->segments + c->n_segments; f->segment++)
        for (f->copy = 0; f->copy < f->segment->n_copies; f->copy++)
            KILN_TRY(fold_copy(f, v, w, err));
    return KILN_OK;
}

kiln_status kiln_preparing_fold(kiln_preparing *p, const kiln_point_array *v,
                                const kiln_point_array *w, kiln_err *err)
{
    folder f = {.p = p,
                .at = kiln_prepared_layout_of(p->source),
                .n_parts = kiln_parallel_threads(),
                .room = (size_t)1 << p->header.lg_tile};
    f.parts = calloc(f.n_parts, sizeof(kiln_buckets *));
    f.points = malloc(2 * f.room * sizeof *f.points);
    f.factors = malloc(f.room * sizeof *f.factors);
    f.additions = malloc(f.room * sizeof *f.additions);
    kiln_status st =
        f.parts && f.points && f.factors && f.additions ? fold_all(&f, v, w, err) : no_memory(err);
    for (size_t i = 0; f.parts && i < f.n_parts; i++) kiln_buckets_free(f.parts[i]);
    free(f.parts);
    free(f.points);
    free(f.factors);
    free(f.additions);
    return st;
}
