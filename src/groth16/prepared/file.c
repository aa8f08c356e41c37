#include "groth16/prepared/file.h"

#include "base/first_error.h"
#include "base/parallel.h"
#include "base/util.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC "kiln prepared\n"
#define VERSION 1
#define PIECE_BYTES ((size_t)16 << 20)

static_assert(sizeof(kiln_prepared_header) == 128, "the header has no padding");

kiln_prepared_layout kiln_prepared_layout_of(const kiln_params *source)
{
    kiln_prepared_layout at = {.inputs = sizeof(kiln_prepared_header)};
    at.g = at.inputs + (uint64_t)source->circuit->n_inputs * KILN_G1_BYTES;
    at.l = at.g + ((uint64_t)KILN_G1_BYTES << source->layout.lg_domain);
    at.end = at.l + (uint64_t)source->circuit->n_aux * KILN_G1_BYTES;
    return at;
}

static kiln_status digest_range(uint8_t *digest, int fd, const char *path, uint64_t offset,
                                size_t size, kiln_err *err)
{
    uint8_t *bytes = malloc(size);
    if (!bytes) return kiln_fail(err, KILN_ENOMEM, "no memory to check %s", path);
    kiln_status st = kiln_file_read_at(fd, bytes, size, offset, path, err);
    if (st == KILN_OK) SHA256(bytes, size, digest);
    free(bytes);
    return st;
}

kiln_status kiln_prepared_header_of(kiln_prepared_header *out, const kiln_params *source,
                                    kiln_err *err)
{
    const kiln_circuit *c = source->circuit;
    struct {
        uint32_t counts[3];
        uint8_t densities[2][KILN_DIGEST_BYTES];
    } shape = {.counts = {c->n_inputs, c->n_aux, c->n_rows}};
    const kiln_density *densities[] = {&c->a_aux, &c->b_aux};
    for (size_t i = 0; i < KILN_COUNT(densities); i++)
        SHA256((const uint8_t *)densities[i]->bits, kiln_div_up(c->n_aux, 8), shape.densities[i]);
    *out = (kiln_prepared_header){.magic = MAGIC, .version = VERSION};
    SHA256((const uint8_t *)&shape, sizeof shape, out->circuit);
    return digest_range(out->source, source->fd, source->path, 0, source->layout.vk_bytes, err);
}

/* How `found` differs from `wanted`, or null. */
static const char *difference(const kiln_prepared_header *found, const kiln_prepared_header *wanted)
{
    if (memcmp(found->magic, wanted->magic, sizeof found->magic) != 0) return "is no prepared key";
    if (found->version != wanted->version) return "is of another version of the format";
    if (memcmp(found->circuit, wanted->circuit, KILN_DIGEST_BYTES) != 0)
        return "was made for another circuit";
    if (memcmp(found->source, wanted->source, KILN_DIGEST_BYTES) != 0)
        return "was made from other parameters";
    return nullptr;
}

bool kiln_prepared_headers_agree(const kiln_prepared_header *a, const kiln_prepared_header *b)
{
    return !difference(a, b);
}

typedef struct {
    int fd;
    const char *path;
    kiln_prepared_layout at;
    size_t first_piece;
    uint8_t (*digests)[KILN_DIGEST_BYTES];
    kiln_first_error error;
} summing;

static void digest_piece(void *context, size_t i, size_t)
{
    summing *s = context;
    kiln_err err;
    size_t piece = s->first_piece + i;
    uint64_t offset = s->at.inputs + piece * PIECE_BYTES;
    kiln_status st = digest_range(s->digests[piece], s->fd, s->path, offset,
                                  kiln_min(PIECE_BYTES, s->at.end - offset), &err);
    kiln_first_error_report(&s->error, piece, st, &err);
}

static kiln_status find_checksum(uint8_t *out, int fd, const char *path, const kiln_params *source,
                                 const kiln_progress *progress, kiln_err *err)
{
    summing s = {fd, path, kiln_prepared_layout_of(source), .error = kiln_first_error_into(err)};
    const uint64_t total = s.at.end - s.at.inputs;
    const size_t n = kiln_div_up(total, PIECE_BYTES), at_once = 4 * (size_t)kiln_parallel_threads();
    s.digests = malloc(n * sizeof *s.digests);
    kiln_status st = s.digests ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory for a checksum");
    for (; st == KILN_OK && s.first_piece < n; s.first_piece += at_once) {
        st = kiln_progress_step(progress, "checking the prepared key", s.first_piece * PIECE_BYTES,
                                total, err);
        if (st != KILN_OK) break;
        kiln_parallel_for(kiln_min(at_once, n - s.first_piece), 1, digest_piece, &s);
        st = s.error.status;
    }
    if (st == KILN_OK) SHA256((const uint8_t *)s.digests, n * sizeof *s.digests, out);
    free(s.digests);
    return st;
}

kiln_status kiln_prepared_seal(const kiln_output *file, const kiln_params *source,
                               const kiln_progress *progress, kiln_err *err)
{
    kiln_prepared_header header;
    KILN_TRY(kiln_prepared_header_of(&header, source, err));
    KILN_TRY(kiln_output_resize(file, kiln_prepared_layout_of(source).end, err));
    KILN_TRY(find_checksum(header.checksum, file->fd, file->temporary, source, progress, err));
    return kiln_output_write_at(file, &header, sizeof header, 0, err);
}

/* The caller closes *fd unless it is negative. */
static kiln_status open_file(int *fd, kiln_prepared_header *found, const kiln_params *params,
                             const char *path, kiln_err *err)
{
    kiln_prepared_header wanted;
    uint64_t size, right_size = kiln_prepared_layout_of(params).end;
    KILN_TRY(kiln_file_open(fd, &size, path, err));
    KILN_TRY(kiln_prepared_header_of(&wanted, params, err));
    if (size < sizeof *found) return kiln_fail(err, KILN_EPARAMS, "%s is truncated", path);
    KILN_TRY(kiln_file_read_at(*fd, found, sizeof *found, 0, path, err));
    const char *problem = difference(found, &wanted);
    if (!problem && (found->lg_tile || found->steps_done)) problem = "is unfinished";
    if (problem) return kiln_fail(err, KILN_EPARAMS, "%s %s", path, problem);
    if (size == right_size) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS, "%s is %s: it has %" PRIu64 " bytes, not %" PRIu64, path,
                     size < right_size ? "truncated" : "damaged", size, right_size);
}

kiln_status kiln_prepared_examine(const kiln_params *params, const char *path, kiln_err *err)
{
    int fd;
    kiln_prepared_header header;
    kiln_status st = open_file(&fd, &header, params, path, err);
    if (fd >= 0) close(fd);
    return st;
}

static kiln_status load(kiln_prepared *p, kiln_params *params, const char *path,
                        const kiln_progress *progress, kiln_err *err)
{
    const kiln_circuit *c = params->circuit;
    const kiln_prepared_layout at = kiln_prepared_layout_of(params);
    kiln_prepared_header header;
    uint8_t checksum[KILN_DIGEST_BYTES];
    KILN_TRY(open_file(&p->fd, &header, params, path, err));
    KILN_TRY(find_checksum(checksum, p->fd, path, params, progress, err));
    if (memcmp(checksum, header.checksum, sizeof checksum) != 0)
        return kiln_fail(err, KILN_EPARAMS, "%s is damaged: its checksum is wrong", path);

    p->path = strdup(path);
    p->inputs = malloc(c->n_inputs * sizeof *p->inputs);
    if (!p->path || !p->inputs) return kiln_fail(err, KILN_ENOMEM, "no memory to open %s", path);
    const kiln_point_array inputs = kiln_g1_array("input", p->fd, p->path, at.inputs, c->n_inputs);
    KILN_TRY(kiln_array_read_points(&inputs, p->inputs, 0, c->n_inputs, err));

    /* The rows that pad the domain have no scalar. */
    kiln_point_array *arrays = params->layout.query;
    arrays[KILN_QUERY_H] = kiln_g1_array("G", p->fd, p->path, at.g, c->n_rows + c->n_inputs);
    arrays[KILN_QUERY_L] = kiln_g1_array("L", p->fd, p->path, at.l, c->n_aux);
    return KILN_OK;
}

kiln_status kiln_prepared_attach(kiln_params *params, const char *path,
                                 const kiln_progress *progress, kiln_err *err)
{
    kiln_prepared *p = calloc(1, sizeof *p);
    if (!p) return kiln_fail(err, KILN_ENOMEM, "no memory to open %s", path);
    kiln_status st = load(p, params, path, progress, err);
    if (st == KILN_OK)
        params->prepared = p;
    else
        kiln_prepared_free(p);
    return st;
}
