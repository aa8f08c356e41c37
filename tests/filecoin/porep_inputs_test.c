/* KILN_SEAL_INPUTS may name another file in the format of tests/vectors/seal-inputs.txt. */
#include "filecoin/support.h"
#include "groth16/vk.h"

#include <endian.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_INPUTS                                                                                 \
    (KILN_SEAL_MAX_PARTITIONS *                                                                    \
     (KILN_SEAL_HEAD_INPUTS + KILN_SEAL_MAX_CHALLENGES * KILN_CHALLENGE_INPUTS))

static const char *next_field(char **line)
{
    const char *field = strsep(line, " ");
    if (!field) abort();
    return field;
}

static uint64_t next_number(char **line)
{
    return strtoull(next_field(line), nullptr, 10);
}

static kiln_word next_word(char **line)
{
    kiln_word word;
    assert_true(OPENSSL_hexstr2buf_ex(word.bytes, sizeof word, nullptr, next_field(line), '\0'));
    return word;
}

static kiln_word hash_of_inputs(const kiln_seal *seal)
{
    static kiln_fr inputs[MAX_INPUTS];
    static kiln_word words[MAX_INPUTS];
    kiln_challenges challenges;
    kiln_seal_challenges(seal, &challenges);
    kiln_seal_inputs(seal, inputs, &challenges);
    size_t n = (size_t)seal->type.circuit->n_partitions * kiln_seal_n_inputs(seal->type.circuit);
    for (size_t i = 0; i < n; i++) words[i] = kiln_word_from_fr(inputs[i]);
    return kiln_sha256(words, n * sizeof *words);
}

static void inputs_are_the_references_for_every_seal_type(void **)
{
    const char *path = getenv("KILN_SEAL_INPUTS");
    size_t size;
    char *text = read_text(path ? path : "tests/vectors/seal-inputs.txt", &size);
    unsigned n_cases = 0, types_seen = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        kiln_seal seal = {.type = seal_type(next_number(&line))};
        uint64_t miner_id = next_number(&line), sector_number = next_number(&line);
        seal.ticket = next_word(&line);
        seal.seed = next_word(&line);
        seal.comm_d = next_word(&line);
        seal.comm_r = next_word(&line);
        seal.replica_id = kiln_seal_replica_id(&seal, miner_id, sector_number);
        kiln_word expected = next_word(&line), actual = hash_of_inputs(&seal);
        n_cases++;
        if (!kiln_word_equal(&actual, &expected)) fail_msg("line %u differs", n_cases);
        types_seen |= 1U << seal.type.number;
    }
    assert_int_equal(types_seen, (1U << 15) - 1);
    print_message("%u cases\n", n_cases);
    free(text);
}

/* The file's numbers are big-endian, and a node's index is the end of its input. */
static uint32_t index_at(const char *inputs, size_t i)
{
    uint32_t index;
    memcpy(&index, inputs + (i + 1) * KILN_FR_BYTES - sizeof index, sizeof index);
    return be32toh(index);
}

static void parents_are_those_of_a_real_32_gib_proof(void **)
{
    size_t size;
    char *file = read_public(PUBLIC_DATA "proofs/seal32_x10.prf", &size);
    kiln_proof_type type = seal_type(3);
    kiln_graph graph = kiln_graph_of(&type);
    size_t inputs_bytes = (size_t)kiln_seal_n_inputs(type.circuit) * KILN_FR_BYTES;
    for (size_t p = 0; p < type.circuit->n_partitions; p++) { /* from the file's end */
        const char *inputs = file + size - p * (KILN_PROOF_BYTES + inputs_bytes) - inputs_bytes;
        for (size_t c = 0; c < type.circuit->n_challenges; c++) {
            size_t first = KILN_SEAL_HEAD_INPUTS + c * KILN_CHALLENGE_INPUTS;
            uint32_t parents[KILN_POREP_PARENTS];
            kiln_graph_parents(&graph, parents, index_at(inputs, first + KILN_INPUT_NODE));
            for (size_t i = 0; i < KILN_POREP_PARENTS; i++)
                assert_int_equal(parents[i], index_at(inputs, first + KILN_INPUT_PARENT_PATHS + i));
        }
    }
    free(file);
}

static void drg_parents_precede_their_node(void **)
{
    for (unsigned number = 0; number < 15; number += KILN_N_SECTOR_SIZES) {
        kiln_proof_type type = seal_type(number);
        kiln_graph graph = kiln_graph_of(&type);
        for (uint32_t node = 1; node < 1U << graph.lg_nodes; node++) {
            uint32_t parents[KILN_POREP_PARENTS];
            kiln_graph_parents(&graph, parents, node);
            for (unsigned i = 0; i < KILN_POREP_DRG_PARENTS; i++) assert_true(parents[i] < node);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_are_the_references_for_every_seal_type),
        cmocka_unit_test(parents_are_those_of_a_real_32_gib_proof),
        cmocka_unit_test(drg_parents_precede_their_node),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
