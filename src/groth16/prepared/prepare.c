/* The order of the work, and its resumption. With I and F the inverse and forward transforms, with
 * no factor 1 / n, and k a point's index:
 *
 *     G = I(H) / n^3        V = I(k F(m G))        W = I(k H) / n^2
 *
 * V and W lie past the end of the finished file. L's place serves as scratch until its turn. */
#include "groth16/prepared/work.h"

#include "base/util.h"

/* About a second of work on a card, or on sixteen cores. */
#define CARD_LG_TILE 22
#define CPU_LG_TILE 15

bool kiln_preparing_skips(kiln_preparing *p)
{
    bool is_done = p->step < p->header.steps_done;
    p->step += is_done;
    return is_done;
}

kiln_status kiln_preparing_checkpoint(kiln_preparing *p, kiln_err *err)
{
    KILN_TRY(kiln_output_sync(p->file, err));
    p->header.steps_done = p->step++;
    KILN_TRY(kiln_output_write_at(p->file, &p->header, sizeof p->header, 0, err));
    return kiln_output_sync(p->file, err);
}

/* Takes up the header on disk if it is of this work, and otherwise empties the file. */
static kiln_status begin(kiln_preparing *p, unsigned lg_tile, kiln_err *err)
{
    const unsigned lg_n = p->source->layout.lg_domain, lg_longest = (lg_n + 1) / 2;
    kiln_prepared_header found;
    KILN_TRY(kiln_prepared_header_of(&p->header, p->source, err));
    if (kiln_file_read_at(p->file->fd, &found, sizeof found, 0, p->file->path, err) == KILN_OK &&
        kiln_prepared_headers_agree(&found, &p->header) &&
        (found.lg_tile == 0 || (found.lg_tile >= lg_longest && found.lg_tile <= lg_n))) {
        p->header = found;
        return KILN_OK;
    }
    if (lg_tile == 0) lg_tile = p->be->is_card ? CARD_LG_TILE : CPU_LG_TILE;
    p->header.lg_tile = (uint32_t)kiln_min(kiln_max(lg_tile, lg_longest), lg_n);
    return kiln_output_resize(p->file, 0, err);
}

static kiln_status fill(kiln_preparing *p, kiln_err *err)
{
    const kiln_prepared_layout at = kiln_prepared_layout_of(p->source);
    const uint32_t n = UINT32_C(1) << p->source->layout.lg_domain;
    const uint64_t bytes = (uint64_t)n * KILN_G1_BYTES, spare = kiln_max(at.end, at.l + bytes);
    const int fd = p->file->fd;
    const char *path = p->file->temporary;
    const kiln_point_array *h = &p->source->layout.query[KILN_QUERY_H],
                           g = kiln_g1_array("G", fd, path, at.g, n),
                           scratch = kiln_g1_array("scratch", fd, path, at.l, n),
                           v = kiln_g1_array("V", fd, path, spare, n),
                           w = kiln_g1_array("W", fd, path, spare + bytes, n);
    const kiln_point_transform transforms[] = {
        {h, &g, KILN_TIMES_ONE, .inverse = true, .n_divisions = 3},
        {&g, &v, KILN_TIMES_ROW_CONSTANT, .inverse = false},
        {&v, &v, KILN_TIMES_INDEX, .inverse = true},
        {h, &w, KILN_TIMES_INDEX, .inverse = true, .n_divisions = 2},
    };
    p->n_steps = KILN_COUNT(transforms) * 2 * kiln_preparing_tiles(p);
    if (p->header.steps_done <= p->n_steps)
        KILN_TRY(kiln_file_check_room(fd, w.offset + bytes, path, err));
    for (size_t i = 0; i < KILN_COUNT(transforms); i++)
        KILN_TRY(kiln_preparing_transform(p, &transforms[i], &scratch, err));
    if (!kiln_preparing_skips(p)) KILN_TRY(kiln_preparing_fold(p, &v, &w, err));
    KILN_TRY(kiln_preparing_checkpoint(p, err));
    return kiln_prepared_seal(p->file, p->source, p->progress, err);
}

kiln_status kiln_prepare(kiln_backend *be, const kiln_output *file, const kiln_params *source,
                         unsigned lg_tile, const kiln_progress *progress, kiln_err *err)
{
    kiln_preparing p = {.be = be, .file = file, .source = source, .progress = progress};
    KILN_TRY(begin(&p, lg_tile, err));
    return p.header.lg_tile == 0 ? KILN_OK : fill(&p, err);
}
