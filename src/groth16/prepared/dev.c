/* With the trapdoor, every point of prepare.c is a known multiple of the generator, so the same
 * work can be done on scalars. It holds four arrays the size of the domain. */
#include "groth16/prepared/file.h"

#include "base/parallel.h"
#include "groth16/qap.h"
#include "groth16/trapdoor.h"

#include <stdlib.h>

#define GRAIN 4096

typedef struct {
    kiln_backend *be;
    const kiln_params *source;
    kiln_trapdoor trapdoor;
    size_t n;
    kiln_fr *g, *v, *w, *inputs, *l;
} maker;

static void g_times_row_constant(void *context, size_t begin, size_t end)
{
    const maker *m = context;
    for (size_t i = begin; i < end; i++)
        m->v[i] = kiln_fr_mul(m->g[i], kiln_row_constant(m->source->circuit, i));
}

static kiln_status transform(const maker *m, kiln_fr *values, bool inverse, kiln_err *err)
{
    double seconds;
    return m->be->ops->ntt(m->be, values, &seconds, m->source->layout.lg_domain, inverse, err);
}

/* The back end's inverse transform divides by n. */
static kiln_status find_row_scalars(maker *m, kiln_err *err)
{
    const kiln_fr n = kiln_fr_from_u64(m->n);
    kiln_trapdoor_h(&m->trapdoor, m->g, m->n, 0, m->n - 1, kiln_fr_inv(kiln_fr_mul(n, n)));
    m->g[m->n - 1] = KILN_FR_ZERO;
    memcpy(m->w, m->g, m->n * sizeof *m->w);
    kiln_multiply_by_index(m->w, m->n, n);
    KILN_TRY(transform(m, m->w, true, err));
    KILN_TRY(transform(m, m->g, true, err));
    kiln_parallel_for(m->n, GRAIN, g_times_row_constant, m);
    KILN_TRY(transform(m, m->v, false, err));
    kiln_multiply_by_index(m->v, m->n, n);
    return transform(m, m->v, true, err);
}

static kiln_status keep_l(void *context, kiln_var first, size_t n, kiln_fr *const values[3],
                          kiln_err *)
{
    const maker *m = context;
    if (!(first & KILN_VAR_AUX)) return KILN_OK;
    kiln_trapdoor_combine(&m->trapdoor, values, n, m->trapdoor.delta);
    memcpy(m->l + (first & ~KILN_VAR_AUX), values[KILN_C], n * sizeof *m->l);
    return KILN_OK;
}

typedef struct {
    kiln_fr *out;
    const kiln_fr *b, *c;
} folding;

static void fold_range(void *context, size_t begin, size_t end)
{
    const folding *f = context;
    for (size_t i = begin; i < end; i++)
        f->out[i] = kiln_fr_add(f->out[i], kiln_fr_sub(f->b[i], f->c[i]));
}

static kiln_status fold(void *context, kiln_var first, size_t n, kiln_fr *const values[3],
                        kiln_err *)
{
    const maker *m = context;
    kiln_fr *out = (first & KILN_VAR_AUX ? m->l : m->inputs) + (first & ~KILN_VAR_AUX);
    kiln_parallel_for(n, GRAIN, fold_range, &(folding){out, values[KILN_B], values[KILN_C]});
    return KILN_OK;
}

static kiln_status make_file(maker *m, const kiln_output *file, const kiln_progress *progress,
                             kiln_err *err)
{
    const kiln_circuit *c = m->source->circuit;
    const kiln_prepared_layout at = kiln_prepared_layout_of(m->source);
    kiln_multiples out;
    KILN_TRY(kiln_output_resize(file, 0, err));
    KILN_TRY(kiln_file_check_room(file->fd, at.end, file->path, err));
    kiln_status st = kiln_multiples_open(&out, m->be, file, m->n, at.end, progress, err);
    if (st == KILN_OK) st = find_row_scalars(m, err);
    if (st == KILN_OK)
        st = kiln_qap_evaluate(c, m->source->layout.lg_domain, m->trapdoor.tau, out.max_run, keep_l,
                               m, err);
    if (st == KILN_OK) st = kiln_qap_weigh(c, m->v, m->w, out.max_run, fold, m, err);
    if (st == KILN_OK)
        st = kiln_multiples_write(&out, KILN_G1, at.inputs, m->inputs, c->n_inputs, err);
    if (st == KILN_OK) st = kiln_multiples_write(&out, KILN_G1, at.g, m->g, m->n, err);
    if (st == KILN_OK) st = kiln_multiples_write(&out, KILN_G1, at.l, m->l, c->n_aux, err);
    if (st == KILN_OK) st = kiln_writer_finish(out.writer, err);
    kiln_writer_free(out.writer);
    return st == KILN_OK ? kiln_prepared_seal(file, m->source, progress, err) : st;
}

kiln_status kiln_prepare_dev(kiln_backend *be, const kiln_output *file, const kiln_params *source,
                             uint64_t seed, const kiln_progress *progress, kiln_err *err)
{
    const kiln_circuit *c = source->circuit;
    const size_t n = (size_t)1 << source->layout.lg_domain;
    kiln_fr *all = calloc(3 * n + c->n_inputs + c->n_aux, sizeof *all);
    if (!all) return kiln_fail(err, KILN_ENOMEM, "no memory to make a prepared key");
    maker m = {be,
               source,
               kiln_trapdoor_of(seed),
               n,
               .g = all,
               .v = all + n,
               .w = all + 2 * n,
               .inputs = all + 3 * n,
               .l = all + 3 * n + c->n_inputs};
    kiln_status st = make_file(&m, file, progress, err);
    free(all);
    return st;
}
