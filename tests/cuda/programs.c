/* Witness programs that the card runs itself. */
#include "cuda/cases.h"

#include "gadgets/number.h"
#include "gadgets/word.h"
#include "groth16/awkward.h"
#include "groth16/setup.h"

enum { N_COPIES = 5, WORDS = 3 };

/* Uses every operation. A copy's data is two numbers and the second again. */
static kiln_circuit *compile(void)
{
    kiln_builder *b;
    EXPECT_OK(kiln_builder_open(&b, &err));
    kiln_builder_segment(b, N_COPIES, (size_t)WORDS * KILN_FR_BYTES);
    kiln_wire x = kiln_number_load(b, 0), y = kiln_number_load(b, KILN_FR_BYTES);
    kiln_number_equal(b, y, kiln_number_load(b, (size_t)2 * KILN_FR_BYTES), "the numbers differ");
    kiln_bit bits[KILN_FR_BITS];
    kiln_number_unpack(b, bits, x);
    kiln_word32 words[3];
    kiln_bits_load(b, words[0].bits, 8 * KILN_FR_BYTES + 3, KILN_WORD_BITS);
    memcpy(&words[1], bits + 200, sizeof words[1]);
    words[2] = words[1];
    words[2].bits[0] = KILN_NOT(kiln_bit_xor(b, bits[0], bits[1]));
    words[2].bits[1] = kiln_bit_and(b, KILN_NOT(bits[2]), bits[3]);
    words[2].bits[2] = kiln_bit_choose(b, bits[4], bits[5], KILN_NOT(bits[6]));
    words[2].bits[3] = kiln_bit_majority(b, bits[7], bits[8], bits[9]);
    kiln_adder *adder = must_allocate(1, sizeof *adder);
    adder->builder = b;
    kiln_word32 sum = kiln_adder_sum(adder, words, 3);
    kiln_adder_flush(adder);
    free(adder);

    kiln_wire packed = kiln_number_pack(b, sum.bits, KILN_WORD_BITS);
    kiln_wire picked = kiln_number_pick(b, sum.bits[31], x, y), square = kiln_new_field(b);
    kiln_lc mix = KILN_LC(KILN_PLUS(packed), KILN_MINUS(picked),
                          KILN_TIMES(y, KILN_COEFF_POWER(99)), KILN_PLUS(bits[10]));
    kiln_op_dot(b, KILN_REGISTER(1), mix);
    kiln_op_multiply(b, square, KILN_REGISTER(1), KILN_REGISTER(1), x);
    kiln_row(b, mix, mix, KILN_LC(KILN_PLUS(square), KILN_MINUS(x)));
    kiln_number_expose(b, square);
    kiln_circuit *circuit;
    EXPECT_OK(kiln_builder_finish(b, &circuit, &err));
    return circuit;
}

static toy_keys *make_keys(void)
{
    toy_keys *keys = toy_keys_plan(50);
    kiln_circuit_free(keys->circuit);
    keys->circuit = compile();
    kiln_backend *cpu = open_cpu(0);
    EXPECT_OK(
        kiln_setup_dev(cpu, keys->params_path, keys->vk_path, keys->circuit, 1, nullptr, &err));
    cpu->ops->close(cpu);
    EXPECT_OK(kiln_params_open(&keys->params, keys->params_path, keys->circuit, &err));
    keys->params->batch_partitions = 2;
    return keys;
}

/* A batch with no witness, in which the copies from `last_distinct` on are alike. */
static toy_batch make_batch(const kiln_circuit *c, uint32_t n_partitions, uint32_t last_distinct)
{
    size_t n_copies = (size_t)n_partitions * N_COPIES;
    kiln_fr *numbers = awkward_scalars(SCALARS_RANDOM, 2 * n_copies, last_distinct);
    toy_batch t = {.data = must_allocate(n_partitions, c->data_bytes),
                   .inputs = must_allocate(n_copies, sizeof(kiln_fr))};
    for (size_t i = 0; i < n_copies * WORDS; i++) {
        size_t copy = i / WORDS, first = copy / N_COPIES * N_COPIES;
        copy = kiln_min(copy, first + last_distinct);
        kiln_fr_to_bytes(t.data + i * KILN_FR_BYTES, numbers[2 * copy + (i % WORDS > 0)]);
    }
    free(numbers);
    kiln_fault fault;
    EXPECT_OK(kiln_witness_compute(&t.witness, &fault, c, t.data, n_partitions, &err));
    for (uint32_t i = 0; i < n_copies; i++)
        t.inputs[i] = kiln_witness_var(t.witness, 1 + i % N_COPIES, i / N_COPIES);
    t.batch = (kiln_batch){n_partitions, nullptr, t.data, t.inputs};
    return t;
}

static kiln_backend *open_for_programs(uint64_t witness_bytes)
{
    kiln_cuda_tuning tuning = cramped_tuning();
    tuning.lg_chunk = 9;
    tuning.program_copies = N_COPIES;
    tuning.witness_bytes = witness_bytes;
    return open_card(tuning, 0);
}

void card_computes_the_witness_by_ranges(void **)
{
    static const struct {
        uint64_t witness_bytes; /* a copy takes about 300 */
        uint32_t n_partitions, last_distinct;
    } cases[] = {{1 << 20, 1, N_COPIES}, {700, 1, 0}, {1400, 2, 3}};
    toy_keys *keys = make_keys();
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        kiln_backend *be = open_for_programs(cases[i].witness_bytes);
        kiln_key *key = load_key(be, keys);
        assert_true(key->computes_witness);
        toy_batch batch = make_batch(keys->circuit, cases[i].n_partitions, cases[i].last_distinct);
        expect_cpu_proofs(be, key, keys, &batch);
        toy_batch_release(&batch);
        be->ops->key_free(be, key);
        be->ops->close(be);
    }
    toy_keys_free(keys);
}

void failed_check_stops_before_any_msm(void **)
{
    toy_keys *keys = make_keys();
    kiln_backend *be = open_for_programs(700);
    kiln_key *key = load_key(be, keys);
    toy_batch batch = make_batch(keys->circuit, 1, N_COPIES);
    const size_t last_repeat = keys->circuit->data_bytes - KILN_FR_BYTES, top_byte = 31;
    const size_t places[] = {last_repeat, top_byte};
    for (size_t i = 0; i < KILN_COUNT(places); i++) {
        toy_proofs proofs;
        kiln_stage_times times;
        batch.data[places[i]] ^= 0x80;
        EXPECT_FAILURE(kiln_prove(be, proofs.bytes, &times, key, &batch.batch, nullptr, &err),
                       KILN_EINPUT, "not a valid witness");
        assert_true(times.witness_s > 0 &&
                    times.bit_sums_s + times.tail_msm_s + times.h_msm_s == 0);
        batch.data[places[i]] ^= 0x80;
    }
    toy_batch_release(&batch);
    be->ops->key_free(be, key);
    be->ops->close(be);
    toy_keys_free(keys);
}
