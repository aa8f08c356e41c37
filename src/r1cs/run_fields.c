/* Field operations. Each is decoded once for a small block of lanes, whose multiplications are
 * independent and so overlap in the processor. */
#include "r1cs/run.h"

#include "base/parallel.h"

#define BLOCK_LANES 4
#define DOT_TERMS 16
#define TASK_CODE_WORDS 20000 /* code words times lanes that make a thread worth waking */

typedef struct {
    const kiln_runner *runner;
    uint32_t first_lane, n_lanes;
    kiln_fr registers[KILN_REGISTERS][BLOCK_LANES];
} block;

/* An operand's value in lane i of a block is at[i * step]. */
typedef struct {
    const kiln_fr *at;
    size_t step;
} operand;

static bool is_bit(kiln_value value)
{
    return !(value & (KILN_VALUE_REGISTER | KILN_VALUE_CONSTANT)) && !KILN_WIRE_IS_FIELD(value);
}

static bool bit_of(const block *b, kiln_bit bit, uint32_t i)
{
    uint32_t slot = KILN_WIRE_SLOT(KILN_VALUE_INDEX(bit));
    return kiln_lanes_bit(b->runner->lanes, slot, b->first_lane + i) ^ !!(bit & KILN_VALUE_NEGATED);
}

/* Where a register or field wire lies. */
static kiln_fr *place(block *b, kiln_value value)
{
    if (value & KILN_VALUE_REGISTER) return b->registers[KILN_VALUE_INDEX(value)];
    const kiln_lanes *l = b->runner->lanes;
    return l->fields + (size_t)KILN_WIRE_SLOT(value) * l->n_lanes + b->first_lane;
}

/* Any value but a bit. */
static operand fetch_element(block *b, kiln_value value)
{
    if (value & KILN_VALUE_CONSTANT)
        return (operand){&b->runner->circuit->coeffs[KILN_VALUE_INDEX(value)], 0};
    return (operand){place(b, value), 1};
}

static operand fetch(block *b, kiln_value value, kiln_fr scratch[BLOCK_LANES])
{
    if (!is_bit(value)) return fetch_element(b, value);
    for (uint32_t i = 0; i < b->n_lanes; i++)
        scratch[i] = bit_of(b, value, i) ? KILN_FR_ONE : KILN_FR_ZERO;
    return (operand){scratch, 1};
}

static const kiln_fr *lane_of(operand x, uint32_t i)
{
    return x.at + i * x.step;
}

static void fail(const block *b, uint32_t i, uint32_t check)
{
    uint32_t *fault = &b->runner->faults[b->first_lane + i];
    if (*fault == KILN_NO_FAULT) *fault = check;
}

static void load(block *b, const uint32_t *op)
{
    kiln_fr *out = place(b, op[1]);
    for (uint32_t i = 0; i < b->n_lanes; i++) {
        if (kiln_fr_from_bytes(&out[i], kiln_runner_data(b->runner, b->first_lane + i) + op[2]))
            continue;
        out[i] = KILN_FR_ZERO;
        fail(b, i, KILN_HEAD_N(op[0]));
    }
}

static void pack(block *b, const uint32_t *op)
{
    for (uint32_t i = 0; i < b->n_lanes; i++) {
        uint64_t limbs[4] = {};
        for (uint32_t k = 0; k < KILN_HEAD_N(op[0]); k++)
            limbs[k / 64] |= (uint64_t)bit_of(b, op[2 + k], i) << k % 64;
        blst_fr_from_uint64(place(b, op[1]) + i, limbs);
    }
}

/* A dot product in progress. Terms that need a multiplication wait, to be reduced together. */
typedef struct {
    kiln_fr sums[BLOCK_LANES];
    size_t n_waiting;
    kiln_fr coeffs[DOT_TERMS], values[BLOCK_LANES][DOT_TERMS];
} dot_product;

static void add_waiting(const block *b, dot_product *d)
{
    for (uint32_t i = 0; i < b->n_lanes; i++)
        d->sums[i] = kiln_fr_add(d->sums[i], kiln_fr_dot(d->coeffs, d->values[i], d->n_waiting));
    d->n_waiting = 0;
}

static void add_term(block *b, dot_product *d, kiln_value value, uint32_t coeff)
{
    const kiln_fr *factor = &b->runner->circuit->coeffs[coeff];
    if (is_bit(value)) {
        for (uint32_t i = 0; i < b->n_lanes; i++)
            if (bit_of(b, value, i)) blst_fr_add(&d->sums[i], &d->sums[i], factor);
        return;
    }
    operand x = fetch_element(b, value);
    if (coeff == KILN_COEFF_POWER(0)) {
        for (uint32_t i = 0; i < b->n_lanes; i++)
            blst_fr_add(&d->sums[i], &d->sums[i], lane_of(x, i));
        return;
    }
    for (uint32_t i = 0; i < b->n_lanes; i++) d->values[i][d->n_waiting] = *lane_of(x, i);
    d->coeffs[d->n_waiting++] = *factor;
    if (d->n_waiting == DOT_TERMS) add_waiting(b, d);
}

static void dot(block *b, const uint32_t *op)
{
    dot_product d;
    memset(d.sums, 0, sizeof d.sums);
    d.n_waiting = 0;
    for (const uint32_t *pair = op + 2, *end = op + kiln_op_words(op[0]); pair < end; pair += 2)
        add_term(b, &d, pair[0], pair[1]);
    if (d.n_waiting > 0) add_waiting(b, &d);
    memcpy(place(b, op[1]), d.sums, b->n_lanes * sizeof *d.sums);
}

static void multiply(block *b, const uint32_t *op)
{
    kiln_fr scratch[3][BLOCK_LANES], unfinished[BLOCK_LANES], *out = place(b, op[1]);
    kiln_fr *products = op[4] == KILN_ZERO ? out : unfinished;
    operand x = fetch(b, op[2], scratch[0]), y = fetch(b, op[3], scratch[1]);
    for (uint32_t i = 0; i < b->n_lanes; i++)
        blst_fr_mul(&products[i], lane_of(x, i), lane_of(y, i));
    if (op[4] == KILN_ZERO) return;
    operand z = fetch(b, op[4], scratch[2]);
    for (uint32_t i = 0; i < b->n_lanes; i++) blst_fr_add(&out[i], &products[i], lane_of(z, i));
}

static void select_value(block *b, const uint32_t *op)
{
    kiln_fr scratch[2][BLOCK_LANES], *out = place(b, op[1]);
    operand if_set = fetch(b, op[3], scratch[0]), if_clear = fetch(b, op[4], scratch[1]);
    for (uint32_t i = 0; i < b->n_lanes; i++)
        out[i] = *lane_of(bit_of(b, op[2], i) ? if_set : if_clear, i);
}

static void check(block *b, const uint32_t *op)
{
    kiln_fr scratch[2][BLOCK_LANES];
    operand x = fetch(b, op[1], scratch[0]), y = fetch(b, op[2], scratch[1]);
    for (uint32_t i = 0; i < b->n_lanes; i++)
        if (!kiln_fr_equal(*lane_of(x, i), *lane_of(y, i))) fail(b, i, KILN_HEAD_N(op[0]));
}

static void run_lanes(void *runner, size_t begin, size_t end)
{
    static void (*const handlers[])(block *, const uint32_t *) = {
        [KILN_OP_LOAD] = load,         [KILN_OP_PACK] = pack,           [KILN_OP_DOT] = dot,
        [KILN_OP_MULTIPLY] = multiply, [KILN_OP_SELECT] = select_value, [KILN_OP_CHECK] = check,
    };
    block b = {.runner = runner};
    for (size_t lane = begin; lane < end; lane += BLOCK_LANES) {
        b.first_lane = (uint32_t)lane;
        b.n_lanes = (uint32_t)kiln_min(end - lane, BLOCK_LANES);
        for (const uint32_t *op = b.runner->begin; op < b.runner->end; op += kiln_op_words(*op))
            handlers[KILN_HEAD_OP(*op)](&b, op);
    }
}

void kiln_run_fields(kiln_runner *r)
{
    size_t block_words = (size_t)(r->end - r->begin) * BLOCK_LANES;
    size_t grain = kiln_div_up(TASK_CODE_WORDS, block_words) * BLOCK_LANES;
    kiln_parallel_for(r->lanes->n_lanes, grain, run_lanes, r);
}
