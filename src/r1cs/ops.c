/* Records the witness program. */
#include "r1cs/draft.h"

#include <assert.h>

/* The run that an operation of this kind joins. Null once memory has run out. */
static kiln_run *run_for(kiln_builder *b, bool is_field)
{
    kiln_draft *d = &b->draft;
    kiln_run *runs = d->runs.items;
    if (d->runs.n > 0 && runs[d->runs.n - 1].is_field == is_field) return &runs[d->runs.n - 1];
    b->live_registers = 0;
    kiln_run *run = kiln_builder_push(b, &d->runs, 1, sizeof *run);
    if (run) *run = (kiln_run){.begin = (uint32_t)d->code.n, .is_field = is_field};
    return run;
}

/* Appends an operation: its first operand, then as many words of `rest` as its head calls for. */
static void emit(kiln_builder *b, kiln_op op, size_t n, uint32_t first, const void *rest)
{
    uint32_t head = KILN_HEAD(op, n), n_words = kiln_op_words(head);
    assert(b->draft.n_copies > 0 && KILN_HEAD_N(head) == n);
    kiln_run *run = run_for(b, KILN_OP_IS_FIELD(op));
    uint32_t *words = kiln_builder_push(b, &b->draft.code, n_words, sizeof *words);
    if (!run || !words) return;
    words[0] = head;
    words[1] = first;
    if (n_words > 2) memcpy(words + 2, rest, (n_words - 2) * sizeof *words);
    run->end = (uint32_t)b->draft.code.n;
}

/* Passes on an operand of a field operation, having checked that it holds a value. */
static kiln_value defined(const kiln_builder *b, kiln_value value)
{
    assert(!(value & KILN_VALUE_REGISTER) || b->out_of_memory ||
           (b->live_registers >> KILN_VALUE_INDEX(value) & 1));
    return value;
}

static void emit_field(kiln_builder *b, kiln_op op, size_t n, kiln_value out, const void *rest)
{
    emit(b, op, n, out, rest);
    if (out & KILN_VALUE_REGISTER) {
        assert(KILN_VALUE_INDEX(out) < KILN_REGISTERS);
        b->live_registers |= UINT32_C(1) << KILN_VALUE_INDEX(out);
    } else {
        assert(out == KILN_VALUE_INDEX(out) && KILN_WIRE_IS_FIELD(out));
    }
}

/* Numbers a new check. */
static size_t add_label(kiln_builder *b, const char *label)
{
    size_t check = b->draft.labels.n;
    char **kept = kiln_builder_push(b, &b->draft.labels, 1, sizeof *kept);
    if (kept) {
        *kept = strdup(label);
        b->out_of_memory = !*kept;
    }
    return check;
}

void kiln_op_xor(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y)
{
    emit(b, KILN_OP_XOR, 0, out, (uint32_t[]){x, y});
}

void kiln_op_and(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y)
{
    emit(b, KILN_OP_AND, 0, out, (uint32_t[]){x, y});
}

void kiln_op_choose(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit if_set, kiln_bit if_clear)
{
    emit(b, KILN_OP_CHOOSE, 0, out, (uint32_t[]){x, if_set, if_clear});
}

void kiln_op_majority(kiln_builder *b, kiln_wire out, kiln_bit x, kiln_bit y, kiln_bit z)
{
    emit(b, KILN_OP_MAJORITY, 0, out, (uint32_t[]){x, y, z});
}

void kiln_op_add(kiln_builder *b, kiln_wire out, const kiln_word32 *addends, unsigned n)
{
    assert(n >= 1 && n <= KILN_MAX_ADDENDS);
    emit(b, KILN_OP_ADD, n, out, addends);
}

void kiln_op_load_bits(kiln_builder *b, kiln_wire out, size_t offset_bits, unsigned n)
{
    assert(offset_bits + n <= kiln_min(8 * b->draft.data_bytes, UINT32_MAX));
    emit(b, KILN_OP_LOAD_BITS, n, out, &(uint32_t){(uint32_t)offset_bits});
}

void kiln_op_unpack(kiln_builder *b, kiln_wire out, kiln_wire x)
{
    assert(x == KILN_VALUE_INDEX(x) && KILN_WIRE_IS_FIELD(x));
    emit(b, KILN_OP_UNPACK, 0, out, &x);
}

void kiln_op_load(kiln_builder *b, kiln_value out, size_t offset_bytes)
{
    assert(offset_bytes + KILN_FR_BYTES <= kiln_min(b->draft.data_bytes, UINT32_MAX));
    size_t check = add_label(b, "a value is not a field element");
    emit_field(b, KILN_OP_LOAD, check, out, &(uint32_t){(uint32_t)offset_bytes});
}

void kiln_op_pack(kiln_builder *b, kiln_value out, const kiln_bit *bits, unsigned n)
{
    assert(n < KILN_FR_BITS);
    emit_field(b, KILN_OP_PACK, n, out, bits);
}

void kiln_op_dot(kiln_builder *b, kiln_value out, kiln_lc lc)
{
    for (size_t i = 0; i < lc.n; i++) defined(b, lc.terms[i].wire);
    emit_field(b, KILN_OP_DOT, lc.n, out, lc.terms);
}

void kiln_op_multiply(kiln_builder *b, kiln_value out, kiln_value x, kiln_value y, kiln_value plus)
{
    emit_field(b, KILN_OP_MULTIPLY, 0, out,
               (uint32_t[]){defined(b, x), defined(b, y), defined(b, plus)});
}

void kiln_op_select(kiln_builder *b, kiln_value out, kiln_bit x, kiln_value if_set,
                    kiln_value if_clear)
{
    emit_field(b, KILN_OP_SELECT, 0, out,
               (uint32_t[]){x, defined(b, if_set), defined(b, if_clear)});
}

void kiln_op_check(kiln_builder *b, kiln_value x, kiln_value y, const char *label)
{
    emit(b, KILN_OP_CHECK, add_label(b, label), defined(b, x), &(uint32_t){defined(b, y)});
}
