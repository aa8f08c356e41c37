#include "groth16/cpu/key.h"

#include "base/util.h"

#include <assert.h>
#include <stdlib.h>

/* H comes first: it is read for every partition, and the others once for a batch. */
static const kiln_query BY_PRIORITY[] = {KILN_QUERY_H, KILN_QUERY_L, KILN_QUERY_A, KILN_QUERY_B2};

static kiln_status no_memory(const kiln_params *params, kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory for the points of %s", params->path);
}

static void share_out(kiln_cpu_key *key, uint64_t room)
{
    for (size_t i = 0; i < KILN_COUNT(BY_PRIORITY); i++) {
        const kiln_point_array *q = &key->base.params->layout.query[BY_PRIORITY[i]];
        size_t n = kiln_min(q->n_points, (room - key->base.resident_bytes) / q->point_bytes);
        key->n_resident[BY_PRIORITY[i]] = n;
        key->base.resident_bytes += n * q->point_bytes;
        key->base.streamed_bytes += (q->n_points - n) * q->point_bytes;
    }
}

static kiln_status read_resident(kiln_cpu_key *key, const kiln_progress *progress, kiln_err *err)
{
    const kiln_params *params = key->base.params;
    uint64_t done = 0;
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        size_t total = key->n_resident[query], size = params->layout.query[query].point_bytes;
        if (total == 0) continue;
        uint8_t *points = key->resident[query] = malloc(total * size);
        if (!points) return no_memory(params, err);
        for (size_t first = 0; first < total; first += KILN_CPU_CHUNK_POINTS) {
            size_t n = kiln_min(total - first, KILN_CPU_CHUNK_POINTS);
            KILN_TRY(kiln_array_read_points(&params->layout.query[query], points + first * size,
                                            first, n, err));
            done += n * size;
            KILN_TRY(kiln_progress_step(progress, "key", done, key->base.resident_bytes, err));
        }
    }
    return KILN_OK;
}

kiln_status kiln_cpu_key_load(kiln_cpu_key **out, const kiln_params *params, uint64_t limit_bytes,
                              const kiln_progress *progress, kiln_err *err)
{
    kiln_cpu_key *key = *out = calloc(1, sizeof *key);
    if (!key) return no_memory(params, err);
    key->base.params = params;
    share_out(key, limit_bytes);
    key->chunk = malloc(KILN_CPU_CHUNK_POINTS * sizeof(kiln_affine));
    kiln_status st = key->chunk ? read_resident(key, progress, err) : no_memory(params, err);
    if (st != KILN_OK) {
        kiln_cpu_key_free(key);
        *out = nullptr;
    }
    return st;
}

void kiln_cpu_key_free(kiln_cpu_key *key)
{
    if (!key) return;
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) free(key->resident[query]);
    free(key->chunk);
    free(key);
}

kiln_status kiln_cpu_key_chunk(kiln_cpu_key *key, const void **points, kiln_query query,
                               size_t first, size_t n, kiln_err *err)
{
    assert(n <= KILN_CPU_CHUNK_POINTS);
    if (n > 0 && first + n <= key->n_resident[query]) {
        *points = kiln_affine_at(kiln_query_group(query), key->resident[query], first);
        return KILN_OK;
    }
    *points = key->chunk;
    return kiln_array_read_points(&key->base.params->layout.query[query], key->chunk, first, n,
                                  err);
}
