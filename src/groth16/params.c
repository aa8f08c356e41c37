#include "groth16/params.h"

#include "base/file.h"
#include "base/util.h"
#include "r1cs/witness.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

kiln_params_layout kiln_params_layout_of(const kiln_circuit *circuit)
{
    unsigned lg_domain = kiln_lg_up((uint64_t)circuit->n_rows + circuit->n_inputs);
    uint32_t a_inputs = circuit->n_inputs, b_inputs = circuit->b_inputs.count;
    uint32_t a_points = a_inputs + circuit->a_aux.count, b_points = b_inputs + circuit->b_aux.count;
    kiln_params_layout layout = {
        .lg_domain = lg_domain,
        .query = {{.name = "H", .n_points = (uint32_t)((UINT64_C(1) << lg_domain) - 1)},
                  {.name = "L", .n_points = circuit->n_aux},
                  {.name = "A", .n_inputs = a_inputs, .n_points = a_points},
                  {.name = "B (G1)", .n_inputs = b_inputs, .n_points = b_points},
                  {.name = "B (G2)", .n_inputs = b_inputs, .n_points = b_points}},
        .vk_bytes = kiln_vk_bytes(circuit->n_inputs),
    };
    layout.file_bytes = layout.vk_bytes;
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        kiln_point_array *q = &layout.query[query];
        q->point_bytes = (uint32_t)kiln_affine_bytes(kiln_query_group(query));
        q->offset = layout.file_bytes + KILN_COUNT_BYTES;
        layout.file_bytes = q->offset + (uint64_t)q->n_points * q->point_bytes;
    }
    return layout;
}

static kiln_status truncated(const kiln_params *p, uint64_t size, kiln_err *err)
{
    return kiln_fail(err, KILN_EPARAMS,
                     "%s is truncated: it has %" PRIu64 " bytes, and this circuit's has %" PRIu64,
                     p->path, size, p->layout.file_bytes);
}

static kiln_status no_memory(const char *path, kiln_err *err)
{
    return kiln_fail(err, KILN_ENOMEM, "no memory to open %s", path);
}

/* Checks the count before the array that starts at `offset`, in a file of `size` bytes. */
static kiln_status check_count(const kiln_params *p, uint64_t size, uint64_t offset,
                               uint32_t expected, const char *name, kiln_err *err)
{
    if (size < offset) return truncated(p, size, err);
    uint8_t bytes[KILN_COUNT_BYTES];
    KILN_TRY(kiln_file_read_at(p->fd, bytes, sizeof bytes, offset - sizeof bytes, p->path, err));
    if (kiln_count_decode(bytes) == expected) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS,
                     "%s was made for another circuit: its %s array has %u points, not %u", p->path,
                     name, kiln_count_decode(bytes), expected);
}

/* Goes through the file in order, so that a smaller circuit's file is not called truncated. */
static kiln_status check_shape(const kiln_params *p, uint64_t size, kiln_err *err)
{
    KILN_TRY(check_count(p, size, kiln_vk_bytes(0), p->circuit->n_inputs, "input", err));
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        const kiln_point_array *q = &p->layout.query[query];
        KILN_TRY(check_count(p, size, q->offset, q->n_points, q->name, err));
    }
    return size < p->layout.file_bytes ? truncated(p, size, err) : KILN_OK;
}

static kiln_status read_vk(kiln_params *p, kiln_err *err)
{
    size_t size = p->layout.vk_bytes, used;
    uint8_t *bytes = malloc(size);
    if (!bytes) return no_memory(p->path, err);
    kiln_status st = kiln_file_read_at(p->fd, bytes, size, 0, p->path, err);
    if (st == KILN_OK) {
        st = kiln_vk_decode(&p->vk, &used, bytes, size, err);
        if (st != KILN_OK) kiln_err_set(err, "%s: %s", p->path, err->message);
    }
    free(bytes);
    return st;
}

static kiln_status read_input_points(kiln_params *p, kiln_err *err)
{
    size_t n_a = p->layout.query[KILN_QUERY_A].n_inputs;
    size_t n_b = p->layout.query[KILN_QUERY_B2].n_inputs;
    p->a_inputs = malloc(n_a * sizeof *p->a_inputs);
    p->b_inputs = malloc(kiln_max(n_b, 1) * sizeof *p->b_inputs);
    if (!p->a_inputs || !p->b_inputs) return no_memory(p->path, err);
    KILN_TRY(kiln_array_read_points(&p->layout.query[KILN_QUERY_A], p->a_inputs, 0, n_a, err));
    return kiln_array_read_points(&p->layout.query[KILN_QUERY_B2], p->b_inputs, 0, n_b, err);
}

static kiln_status open_file(kiln_params *p, const char *path, kiln_err *err)
{
    uint64_t size;
    KILN_TRY(kiln_file_open(&p->fd, &size, path, err));
    p->path = strdup(path);
    if (!p->path) return no_memory(path, err);
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        p->layout.query[query].fd = p->fd;
        p->layout.query[query].path = p->path;
    }
    KILN_TRY(check_shape(p, size, err));
    KILN_TRY(read_vk(p, err));
    return read_input_points(p, err);
}

kiln_status kiln_params_open(kiln_params **out, const char *path, const kiln_circuit *circuit,
                             kiln_err *err)
{
    kiln_params *p = *out = malloc(sizeof *p);
    if (!p) return no_memory(path, err);
    *p = (kiln_params){.circuit = circuit, .layout = kiln_params_layout_of(circuit), .fd = -1};
    p->batch_partitions = KILN_MAX_PARTITIONS;
    kiln_status st = open_file(p, path, err);
    if (st != KILN_OK) {
        kiln_params_close(p);
        *out = nullptr;
    }
    return st;
}

void kiln_prepared_free(kiln_prepared *prepared)
{
    if (!prepared) return;
    if (prepared->fd >= 0) close(prepared->fd);
    free(prepared->inputs);
    free(prepared->path);
    free(prepared);
}

void kiln_params_close(kiln_params *params)
{
    if (!params) return;
    if (params->fd >= 0) close(params->fd);
    kiln_prepared_free(params->prepared);
    kiln_vk_free(params->vk);
    free(params->a_inputs);
    free(params->b_inputs);
    free(params->path);
    free(params);
}
