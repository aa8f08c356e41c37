#include "groth16/cuda/batch.cuh"

/* Shorter rows are evaluated again sooner than they are compared. */
constexpr uint32_t LONG_ROW = 4;

KILN_INLINE Fr row_value(const kiln_matrix &matrix, uint32_t row, const Fr *coeffs,
                         const CardLanes &lanes, uint32_t lane, bool with_constant = true)
{
    Fr sum = {};
    for (uint32_t i = matrix.starts[row], end = matrix.starts[row + 1]; i < end; i++) {
        kiln_term term = matrix.terms[i];
        uint32_t slot = KILN_WIRE_SLOT(term.wire);
        if (KILN_WIRE_IS_FIELD(term.wire)) {
            Fr value = lanes.field(slot, lane);
            sum = sum + (term.coeff ? value * coeffs[term.coeff] : value);
        } else if (term.wire == KILN_WIRE_ONE ? with_constant : lanes.pattern(slot, lane, 1)) {
            sum = sum + coeffs[term.coeff];
        }
    }
    return sum;
}

/* Whether a row squares a long linear combination, as the first of each Poseidon S-box does. */
KILN_INLINE bool is_square(const kiln_matrix &a, const kiln_matrix &b, uint32_t row)
{
    uint32_t i = a.starts[row], j = b.starts[row], n = a.starts[row + 1] - i;
    if (n < LONG_ROW || n != b.starts[row + 1] - j) return false;
    for (; n > 0; n--, i++, j++)
        if (a.terms[i].wire != b.terms[j].wire || a.terms[i].coeff != b.terms[j].coeff)
            return false;
    return true;
}

/* Some of a template's rows. `run` neighbouring threads take as many of them in one copy. */
struct RowList {
    const uint32_t *rows;
    uint32_t n, run;

    __host__ __device__ size_t n_threads(uint32_t n_copies) const
    {
        return (size_t)(n + run - 1) / run * run * n_copies;
    }
};

/* Layout: the next run takes the same rows in the next copy. So a warp writes neighbouring simple
 *         rows, or reads the same terms of another row and loops equally long. Row r of copy k goes
 *         to first_row + k * n_rows + r.
 * Bounds: the copies are those that `lanes` holds, and have fewer than 2^32 threads in all. */
template <RowsWanted WANTED>
__global__ static void rows_kernel(Fr *x, Fr *y, CardSegment segment, RowList list,
                                   const Fr *coeffs, CardLanes lanes, uint32_t partition)
{
    const uint32_t n_copies = lanes.end_copy - lanes.first_copy;
    const kiln_matrix &a = segment.matrix[KILN_A], &b = segment.matrix[KILN_B];
    FOR_EACH (t, list.n_threads(n_copies)) {
        const uint32_t run = (uint32_t)t / list.run;
        const uint32_t place = run / n_copies * list.run + (uint32_t)t % list.run;
        if (place >= list.n) continue;
        const uint32_t row = list.rows[place], copy = lanes.first_copy + run % n_copies;
        uint32_t lane = lanes.lane_of(copy, partition);
        uint32_t i = segment.first_row + copy * segment.n_rows + row;
        if (WANTED == ROWS_C) {
            y[i] = row_value(segment.matrix[KILN_C], row, coeffs, lanes, lane);
        } else if (WANTED == ROWS_A_AND_B) {
            Fr value = x[i] = row_value(a, row, coeffs, lanes, lane);
            y[i] = is_square(a, b, row) ? value : row_value(b, row, coeffs, lanes, lane);
        } else {
            x[i] = dot(x[i], row_value(b, row, coeffs, lanes, lane),
                       row_value(a, row, coeffs, lanes, lane, false), y[i]);
        }
    }
}

/* The rows input * 0 = 0 after the circuit's, the constant 1 first: a, or a times `factors`. */
__global__ static void input_rows_kernel(Fr *out, const Fr *factors, const Fr *inputs, uint32_t n)
{
    FOR_EACH (i, n) {
        Fr a = i == 0 ? Fr::one() : inputs[i - 1];
        out[i] = factors ? a * factors[i] : a;
    }
}

kiln_status batch_rows(Batch *batch, RowsWanted wanted, uint32_t partition)
{
    Device *dev = &batch->card->dev;
    const CardKey *key = batch->key;
    const kiln_circuit *host = key->circuit.host;
    Fr *x = batch->plan.x, *y = batch->plan.y;
    size_t rest = (((size_t)1 << key->base.params->layout.lg_domain) - host->n_rows) * sizeof(Fr);
    if (wanted == ROWS_A_AND_B) device_zero(dev, x + host->n_rows, rest);
    if (wanted != ROWS_SCALARS) device_zero(dev, y + host->n_rows, rest);
    if (wanted != ROWS_C)
        launch(dev, input_rows_kernel, host->n_inputs, x + host->n_rows,
               wanted == ROWS_SCALARS ? y + host->n_rows : nullptr,
               batch->kept.inputs + (size_t)partition * (host->n_inputs - 1), host->n_inputs);
    const auto kernel = wanted == ROWS_A_AND_B ? rows_kernel<ROWS_A_AND_B>
                        : wanted == ROWS_C     ? rows_kernel<ROWS_C>
                                               : rows_kernel<ROWS_SCALARS>;
    for (uint32_t s = 0; s < host->n_segments; s++) {
        const CardSegment &segment = key->circuit.segments[s];
        const CardLanes &lanes = key->lanes[s];
        const RowList lists[] = {
            {segment.rows, segment.n_simple, 32},
            {segment.rows + segment.n_simple, segment.n_rows - segment.n_simple, 1}};
        for (uint32_t copy = 0; copy < segment.n_copies; copy = lanes.end_copy) {
            KILN_TRY(batch_hold_copy(batch, s, copy));
            for (const RowList &list : lists)
                launch(dev, kernel, list.n_threads(lanes.end_copy - copy), x, y, segment, list,
                       key->circuit.coeffs, lanes, partition);
            KILN_TRY(batch_step(batch, &batch->times->rows_s));
        }
    }
    return KILN_OK;
}
