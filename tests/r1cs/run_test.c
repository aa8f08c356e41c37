#include "r1cs/builder.h"
#include "r1cs/run.h"
#include "r1cs/seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ADDENDS = KILN_MAX_ADDENDS, SUMS = 50, DOT_TERMS = 37 };
enum { NUMBER_AT = 4 * ADDENDS, DATA_BYTES = NUMBER_AT + KILN_FR_BYTES };

/* A circuit with no rows, that uses every operation. */
typedef struct {
    kiln_circuit *circuit;
    kiln_wire gates, sums[SUMS], unpacked, packed, dot, product, selected;
} sample;

/* Enough sums that the run is shared among threads. Odd words are negated. */
static void record_bit_ops(kiln_builder *b, sample *s, kiln_word32 words[ADDENDS])
{
    kiln_wire loaded = kiln_new_bits(b, ADDENDS * 32);
    kiln_op_load_bits(b, loaded, 0, 3);
    kiln_op_load_bits(b, kiln_nth_bit(loaded, 3), 3, ADDENDS * 32 - 3);
    for (unsigned i = 0; i < ADDENDS * 32; i++) {
        kiln_bit bit = kiln_nth_bit(loaded, i);
        words[i / 32].bits[i % 32] = i / 32 % 2 ? KILN_NOT(bit) : bit;
    }
    kiln_bit x = words[0].bits[0], y = words[1].bits[0], z = words[2].bits[0];
    s->gates = kiln_new_bits(b, 4);
    kiln_op_xor(b, kiln_nth_bit(s->gates, 0), x, y);
    kiln_op_and(b, kiln_nth_bit(s->gates, 1), x, y);
    kiln_op_choose(b, kiln_nth_bit(s->gates, 2), x, y, z);
    kiln_op_majority(b, kiln_nth_bit(s->gates, 3), x, y, z);
    for (unsigned i = 0; i < SUMS; i++) {
        unsigned n = (unsigned)kiln_min(i + 1, ADDENDS);
        s->sums[i] = kiln_new_bits(b, kiln_sum_bits(n));
        kiln_op_add(b, s->sums[i], words, n);
    }
}

static sample compile_sample(uint32_t n_copies)
{
    sample s;
    kiln_builder *b;
    kiln_err err;
    assert_int_equal(kiln_builder_open(&b, &err), KILN_OK);
    kiln_builder_segment(b, n_copies, DATA_BYTES);
    kiln_word32 words[ADDENDS];
    record_bit_ops(b, &s, words);

    kiln_wire x = kiln_new_field(b);
    kiln_value r = KILN_REGISTER(KILN_REGISTERS - 1);
    kiln_op_load(b, x, NUMBER_AT);
    kiln_op_pack(b, s.packed = kiln_new_field(b), words[1].bits, 32);
    kiln_term terms[DOT_TERMS + 1] = {KILN_MINUS(words[1].bits[0])};
    for (unsigned i = 1; i <= DOT_TERMS; i++)
        terms[i] = KILN_TIMES(x, kiln_coeff(b, kiln_fr_from_u64(i)));
    kiln_op_dot(b, s.dot = kiln_new_field(b), (kiln_lc){terms, KILN_COUNT(terms)});
    kiln_op_multiply(b, r, x, x, words[1].bits[0]);
    kiln_op_multiply(b, r, x, KILN_CONSTANT(KILN_COEFF_POWER(1)), r);
    kiln_op_multiply(b, s.product = kiln_new_field(b), r, x, KILN_ZERO);
    kiln_op_select(b, s.selected = kiln_new_field(b), words[1].bits[0], x, KILN_ZERO);
    kiln_op_unpack(b, s.unpacked = kiln_new_bits(b, KILN_FR_BITS), x);
    assert_int_equal(kiln_builder_finish(b, &s.circuit, &err), KILN_OK);
    return s;
}

static uint64_t read_bits(const kiln_lanes *l, kiln_wire first, unsigned n, uint32_t lane)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < n; i++)
        value |= (uint64_t)kiln_lanes_bit(l, KILN_WIRE_SLOT(first) + i, lane) << i;
    return value;
}

static void expect_lane(const sample *s, const kiln_lanes *l, uint32_t lane, const uint8_t *data)
{
    uint32_t words[ADDENDS];
    memcpy(words, data, sizeof words);
    for (unsigned i = 1; i < ADDENDS; i += 2) words[i] = ~words[i];
    unsigned x = words[0] & 1, y = words[1] & 1, z = words[2] & 1;
    assert_int_equal(read_bits(l, s->gates, 4, lane),
                     (x ^ y) | (x & y) << 1 | (x ? y : z) << 2 | (x + y + z) / 2 << 3);
    uint64_t sum = 0;
    for (unsigned n = 1; n <= ADDENDS; n++) {
        sum += words[n - 1];
        assert_int_equal(read_bits(l, s->sums[n - 1], kiln_sum_bits(n), lane), sum);
    }
    for (unsigned i = 0; i < KILN_FR_BITS; i++)
        assert_int_equal(read_bits(l, kiln_nth_bit(s->unpacked, i), 1, lane),
                         data[NUMBER_AT + i / 8] >> i % 8 & 1);

    kiln_fr number, flag = kiln_fr_from_u64(y);
    assert_true(kiln_fr_from_bytes(&number, data + NUMBER_AT));
    kiln_fr total = kiln_fr_mul(number, kiln_fr_from_u64(DOT_TERMS * (DOT_TERMS + 1) / 2));
    kiln_fr r = kiln_fr_add(kiln_fr_mul(number, kiln_fr_add(number, kiln_fr_from_u64(2))), flag);
    assert_true(kiln_fr_equal(kiln_lanes_value(l, s->packed, lane), kiln_fr_from_u64(words[1])));
    assert_true(kiln_fr_equal(kiln_lanes_value(l, s->dot, lane), kiln_fr_sub(total, flag)));
    assert_true(kiln_fr_equal(kiln_lanes_value(l, s->product, lane), kiln_fr_mul(r, number)));
    assert_true(kiln_fr_equal(kiln_lanes_value(l, s->selected, lane), y ? number : KILN_FR_ZERO));
}

static void expect_batch(uint32_t n_copies, uint32_t n_partitions)
{
    sample s = compile_sample(n_copies);
    size_t size = n_partitions * s.circuit->data_bytes;
    uint8_t *data = test_malloc(size);
    uint64_t seed = n_copies;
    seeded_elements(&seed, data, size);

    const kiln_isa isas[] = {KILN_ISA_PORTABLE, kiln_isa_best()};
    kiln_witness *w[2];
    for (size_t i = 0; i < 2; i++) {
        kiln_fault fault;
        kiln_err err;
        assert_int_equal(
            kiln_witness_compute_on(&w[i], &fault, s.circuit, data, n_partitions, isas[i], &err),
            KILN_OK);
        for (uint32_t p = 0; p < n_partitions; p++)
            for (uint32_t copy = 0; copy < n_copies; copy++)
                expect_lane(&s, w[i]->segments, copy * n_partitions + p,
                            data + ((size_t)p * n_copies + copy) * DATA_BYTES);
    }
    assert_memory_equal(w[0]->segments->bits, w[1]->segments->bits,
                        sizeof(uint64_t) * s.circuit->segments->n_bit_slots *
                            w[0]->segments->n_words);
    kiln_witness_free(w[0]);
    kiln_witness_free(w[1]);
    test_free(data);
    kiln_circuit_free(s.circuit);
}

static void both_instruction_sets_equal_plain_arithmetic(void **)
{
    expect_batch(1, 1);
    expect_batch(4, 16);  /* one full word */
    expect_batch(13, 5);  /* one lane more */
    expect_batch(18, 10); /* part of a vector */
    expect_batch(257, 1); /* two vectors */
    expect_batch(86, 13); /* three cache lines */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_instruction_sets_equal_plain_arithmetic),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
