#include "groth16/cuda/circuit.cuh"

extern "C" {
#include "r1cs/program.h"
}

#include <algorithm>
#include <stdlib.h>
#include <utility>

/* Gives every array its place, and passes it to `send(to, from, bytes)`. */
template <typename Send> static void place(CardCircuit *circuit, Carver *memory, Send send)
{
    auto copy = [&]<typename T>(const T *from, size_t n) {
        T *to = memory->take<T>(n);
        send(to, from, n * sizeof(T));
        return to;
    };
    const kiln_circuit *host = circuit->host;
    for (uint32_t s = 0; s < host->n_segments; s++) {
        const kiln_segment &from = host->segments[s];
        CardSegment &to = circuit->segments[s];
        for (int m = KILN_A; m <= KILN_C; m++) {
            const kiln_matrix &matrix = from.matrix[m];
            to.matrix[m].starts = copy(matrix.starts, from.n_rows + 1);
            to.matrix[m].terms = copy(matrix.terms, matrix.starts[from.n_rows]);
        }
        to.aux_wires = copy(from.aux_wires, from.n_aux);
        to.fields = copy(circuit->host_lists[s].fields, to.n_fields);
        to.rows = copy(circuit->host_lists[s].rows, from.n_rows);
        if (circuit->runs_programs) to.code = copy(from.program->code, from.program->n_words);
    }
    circuit->coeffs = reinterpret_cast<Fr *>(copy(host->coeffs, host->n_coeffs));
    auto density = [&](const kiln_density &d) {
        size_t n = host->n_aux / 64 + 1;
        return kiln_density{copy(d.bits, n), copy(d.ranks, n), d.count};
    };
    circuit->a_aux = density(host->a_aux);
    circuit->b_aux = density(host->b_aux);
}

static bool is_simple(const kiln_segment &segment, uint32_t row)
{
    constexpr uint32_t FEW = 4;
    for (const kiln_matrix &matrix : segment.matrix) {
        if (matrix.starts[row + 1] - matrix.starts[row] > FEW) return false;
        for (uint32_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++)
            if (KILN_WIRE_IS_FIELD(matrix.terms[i].wire)) return false;
    }
    return true;
}

static bool describe(CardCircuit *circuit, uint32_t s)
{
    const kiln_segment &from = circuit->host->segments[s];
    auto &[fields, rows] = circuit->host_lists[s];
    fields = static_cast<uint32_t *>(calloc((size_t)from.n_field_slots + 1, sizeof *fields));
    rows = static_cast<uint32_t *>(calloc((size_t)from.n_rows + 1, sizeof *rows));
    if (!fields || !rows) return false;
    CardSegment &to = circuit->segments[s];
    to.n_copies = from.n_copies;
    to.n_rows = from.n_rows;
    to.n_aux = from.n_aux;
    to.first_row = from.first_row;
    to.first_aux = from.first_aux;
    for (uint32_t i = 0; i < from.n_aux; i++)
        if (KILN_WIRE_IS_FIELD(from.aux_wires[i])) fields[to.n_fields++] = i;
    circuit->n_fields += (uint64_t)to.n_fields * from.n_copies;
    uint32_t n_left = from.n_rows;
    for (uint32_t row = 0; row < from.n_rows; row++)
        rows[is_simple(from, row) ? to.n_simple++ : --n_left] = row;
    return true;
}

/* A thread runs a whole copy, which pays only where copies are many. They must not depend on one
 * another, so that any range of them can be computed alone. */
static bool suits_the_card(const Device *dev, const kiln_circuit *circuit)
{
    for (uint32_t s = 0; s < circuit->n_segments; s++) {
        const kiln_segment &segment = circuit->segments[s];
        if (segment.n_imports > 0 || segment.n_copies < dev->tuning.program_copies) return false;
    }
    return true;
}

kiln_status circuit_open(const Device *dev, CardCircuit *circuit, size_t *bytes,
                         const kiln_circuit *host, kiln_err *err)
{
    circuit->host = host;
    circuit->runs_programs = suits_the_card(dev, host);
    circuit->segments = static_cast<CardSegment *>(calloc(host->n_segments, sizeof(CardSegment)));
    circuit->host_lists = static_cast<HostLists *>(calloc(host->n_segments, sizeof(HostLists)));
    bool described = circuit->segments && circuit->host_lists;
    for (uint32_t s = 0; described && s < host->n_segments; s++) described = describe(circuit, s);
    if (!described) return kiln_fail(err, KILN_ENOMEM, "no memory to describe the circuit");
    Carver memory = {};
    place(circuit, &memory, [](void *, const void *, size_t) {});
    *bytes = memory.used;
    return KILN_OK;
}

void circuit_upload(Device *dev, Uploader *up, CardCircuit *circuit)
{
    Carver memory = {circuit->block.memory, 0};
    place(circuit, &memory, [&](void *to, const void *from, size_t bytes) {
        upload_memory(dev, up, to, from, bytes);
    });
    for (uint32_t s = 0; s < circuit->host->n_segments; s++)
        free(std::exchange(circuit->host_lists[s].rows, nullptr));
}

void circuit_close(Device *dev, CardCircuit *circuit)
{
    device_free(dev, &circuit->block);
    for (uint32_t s = 0; circuit->host_lists && s < circuit->host->n_segments; s++) {
        free(circuit->host_lists[s].fields);
        free(circuit->host_lists[s].rows);
    }
    free(circuit->host_lists);
    free(circuit->segments);
}

uint32_t circuit_fields_before(const CardCircuit &circuit, uint32_t segment, uint32_t n)
{
    const CardSegment &s = circuit.segments[segment];
    const uint32_t *fields = circuit.host_lists[segment].fields;
    const uint32_t *next = std::lower_bound(fields, fields + s.n_fields, n % s.n_aux);
    return n / s.n_aux * s.n_fields + (uint32_t)(next - fields);
}
