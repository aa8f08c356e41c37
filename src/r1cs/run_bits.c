/* Bit operations, bit-sliced: one instruction serves a whole vector of lanes. */
#include "r1cs/run.h"

#include "base/parallel.h"

#include <assert.h>

/* Every function that takes a vector is inlined, so no calling convention applies to it. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define INLINE [[gnu::always_inline]] static inline

#define VECTOR_WORDS 4
#define LINE_WORDS 8              /* threads take whole cache lines of each slot */
#define PARALLEL_CODE_WORDS 20000 /* shorter runs end before another thread could wake */

typedef uint64_t vector [[gnu::vector_size(8 * VECTOR_WORDS)]];

/* The same `width` words of every slot: 1, or VECTOR_WORDS. */
typedef struct {
    uint64_t *bits;
    size_t stride, width;
} column;

uint32_t kiln_run_bits_words(uint32_t n_lanes)
{
    uint32_t n = (uint32_t)kiln_div_up(n_lanes, 64);
    if (n == 1) return 1;
    return n <= VECTOR_WORDS ? VECTOR_WORDS : (uint32_t)kiln_div_up(n, LINE_WORDS) * LINE_WORDS;
}

INLINE vector get(column c, kiln_bit bit)
{
    const uint64_t *words = c.bits + KILN_WIRE_SLOT(bit & ~KILN_VALUE_NEGATED) * c.stride;
    vector v = {words[0]};
    if (c.width == VECTOR_WORDS) memcpy(&v, words, sizeof v);
    return v ^ (bit & KILN_VALUE_NEGATED ? UINT64_MAX : 0);
}

INLINE void put(column c, kiln_wire first, unsigned i, const vector *v)
{
    memcpy(c.bits + (KILN_WIRE_SLOT(first) + i) * c.stride, v, c.width * sizeof *c.bits);
}

INLINE void add(column c, kiln_wire out, const kiln_bit *bits, unsigned n_addends)
{
    vector sum[2 * KILN_WORD_BITS];
    unsigned n_bits = kiln_sum_bits(n_addends);
    for (unsigned i = 0; i < KILN_WORD_BITS; i++) sum[i] = get(c, *bits++);
    for (unsigned i = KILN_WORD_BITS; i < n_bits; i++) sum[i] = (vector){};
    for (unsigned k = 1; k < n_addends; k++) {
        vector carry = {};
        for (unsigned i = 0; i < KILN_WORD_BITS; i++) {
            vector x = get(c, *bits++), both = sum[i] & x, one = sum[i] ^ x;
            sum[i] = one ^ carry;
            carry = both | (one & carry);
        }
        for (unsigned i = KILN_WORD_BITS; i < n_bits; i++) {
            sum[i] ^= carry;
            carry &= ~sum[i];
        }
    }
    for (unsigned i = 0; i < n_bits; i++) put(c, out, i, &sum[i]);
}

INLINE void compute(column c, const uint32_t *op)
{
    vector v;
    switch (KILN_HEAD_OP(op[0])) {
    case KILN_OP_XOR:
        v = get(c, op[2]) ^ get(c, op[3]);
        break;
    case KILN_OP_AND:
        v = get(c, op[2]) & get(c, op[3]);
        break;
    case KILN_OP_CHOOSE:
        v = get(c, op[4]) ^ (get(c, op[2]) & (get(c, op[3]) ^ get(c, op[4])));
        break;
    case KILN_OP_MAJORITY:
        v = (get(c, op[2]) & (get(c, op[3]) | get(c, op[4]))) | (get(c, op[3]) & get(c, op[4]));
        break;
    default:
        assert(KILN_HEAD_OP(op[0]) == KILN_OP_ADD);
        add(c, op[1], op + 2, KILN_HEAD_N(op[0]));
        return;
    }
    put(c, op[1], 0, &v);
}

/* Loads or unpacks: turns a string of bytes for each of a word's lanes into a word for each bit. */
static void slice(const kiln_runner *r, const uint32_t *op, size_t word)
{
    const kiln_lanes *l = r->lanes;
    bool unpack = KILN_HEAD_OP(op[0]) == KILN_OP_UNPACK;
    uint8_t numbers[64][KILN_FR_BYTES];
    const uint8_t *strings[64];
    unsigned n_lanes = 0;
    for (size_t lane = 64 * word; n_lanes < 64 && lane < l->n_lanes; lane++, n_lanes++) {
        if (unpack) kiln_fr_to_bytes(numbers[n_lanes], kiln_lanes_value(l, op[2], (uint32_t)lane));
        strings[n_lanes] = unpack ? numbers[n_lanes] : kiln_runner_data(r, (uint32_t)lane);
    }

    size_t first = unpack ? 0 : op[2], n_bits = unpack ? KILN_FR_BITS : KILN_HEAD_N(op[0]);
    for (size_t i = 0; i < n_bits; i++) {
        size_t at = first + i;
        uint64_t sliced = 0;
        for (unsigned k = 0; k < n_lanes; k++)
            sliced |= (uint64_t)(strings[k][at / 8] >> at % 8 & 1) << k;
        l->bits[(KILN_WIRE_SLOT(op[1]) + i) * l->n_words + word] = sliced;
    }
}

INLINE void run_columns(const kiln_runner *r, size_t begin, size_t end, size_t width)
{
    uint64_t *bits = r->lanes->bits;
    size_t stride = r->lanes->n_words;
    for (const uint32_t *op = r->begin, *stop = r->end; op < stop; op += kiln_op_words(*op)) {
        if (KILN_HEAD_OP(*op) == KILN_OP_LOAD_BITS || KILN_HEAD_OP(*op) == KILN_OP_UNPACK)
            for (size_t word = begin; word < end; word++) slice(r, op, word);
        else
            for (size_t word = begin; word < end; word += width)
                compute((column){bits + word, stride, width}, op);
    }
}

INLINE void run_words(const kiln_runner *r, size_t begin, size_t end)
{
    if (r->lanes->n_words == 1)
        run_columns(r, 0, 1, 1);
    else
        run_columns(r, begin, end, VECTOR_WORDS);
}

static void run_portable(void *runner, size_t begin, size_t end)
{
    run_words(runner, begin, end);
}

#ifdef __x86_64__
#define TARGET_AVX2 [[gnu::target("avx2")]]
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#else
#define TARGET_AVX2
#define HAS_AVX2 false
#endif

TARGET_AVX2 static void run_avx2(void *runner, size_t begin, size_t end)
{
    run_words(runner, begin, end);
}

kiln_isa kiln_isa_best(void)
{
    return HAS_AVX2 ? KILN_ISA_AVX2 : KILN_ISA_PORTABLE;
}

void kiln_run_bits(kiln_runner *r)
{
    size_t n_words = r->lanes->n_words;
    size_t grain = r->end - r->begin < PARALLEL_CODE_WORDS ? n_words : LINE_WORDS;
    kiln_parallel_for(n_words, grain, r->isa == KILN_ISA_AVX2 ? run_avx2 : run_portable, r);
}
