#include "filecoin/porep/seal.h"

#include "base/util.h"

#include <assert.h>
#include <endian.h>

#define LG_SYNTHETIC_POOL 18

const char *const kiln_challenge_part_names[KILN_CHALLENGE_INPUTS] = {
    "the tree D path",
    "the tree C path of DRG parent 0",
    "the tree C path of DRG parent 1",
    "the tree C path of DRG parent 2",
    "the tree C path of DRG parent 3",
    "the tree C path of DRG parent 4",
    "the tree C path of DRG parent 5",
    "the tree C path of expander parent 0",
    "the tree C path of expander parent 1",
    "the tree C path of expander parent 2",
    "the tree C path of expander parent 3",
    "the tree C path of expander parent 4",
    "the tree C path of expander parent 5",
    "the tree C path of expander parent 6",
    "the tree C path of expander parent 7",
    "the labelled node",
    "the tree R path",
    "the tree C path of the challenged node",
};

/* The miner's id as LEB128. */
static kiln_word prover_id(uint64_t miner_id)
{
    kiln_word id = {};
    for (uint8_t *byte = id.bytes; miner_id; miner_id >>= 7)
        *byte++ = (uint8_t)((miner_id & 0x7f) | (miner_id > 0x7f ? 0x80 : 0));
    return id;
}

kiln_word kiln_seal_replica_id(const kiln_seal *seal, uint64_t miner_id, uint64_t sector_number)
{
    struct {
        kiln_word prover_id;
        uint64_t sector_number;
        kiln_word ticket, comm_d, porep_id;
    } message = {prover_id(miner_id), htobe64(sector_number), seal->ticket, seal->comm_d,
                 kiln_porep_id(&seal->type)};
    return kiln_sha254(&message, sizeof message);
}

/* Reduces 32 random bytes to any node but the first, which has no parents. */
static uint32_t pick_node(const kiln_seal *seal, const uint8_t *random)
{
    uint64_t n_choices = (UINT64_C(1) << seal->type.circuit->size->lg_nodes) - 1, rest = 0;
    for (size_t i = sizeof(kiln_word); i-- > 0;) rest = (rest << 8 | random[i]) % n_choices;
    return (uint32_t)rest + 1;
}

static uint32_t interactive_node(const kiln_seal *seal, uint32_t i)
{
    struct {
        kiln_word replica_id, seed;
        uint32_t i;
    } message = {seal->replica_id, seal->seed, i};
    kiln_word random = kiln_sha256(&message, sizeof message);
    return pick_node(seal, random.bytes);
}

/* Reads item `i` of a key stream that is cut into items of `size` bytes, a power of two. */
static void synthetic_draw(void *out, size_t size, uint32_t i, const char *tag,
                           const kiln_word *replica_id, const kiln_word *salt)
{
    kiln_word message[] = {*replica_id, *salt};
    kiln_word key = kiln_blake2b_256_keyed(tag, message, sizeof message);
    uint32_t block[KILN_CHACHA_WORDS];
    size_t offset = i * size;
    kiln_chacha_block(block, &key, (const uint8_t *)"synth-porep",
                      (uint32_t)(offset / sizeof block), 20);
    memcpy(out, (uint8_t *)block + offset % sizeof block, size);
}

/* comm_r fixes a pool of nodes at sealing time, and the seed later chooses among them. */
static uint32_t synthetic_node(const kiln_seal *seal, uint32_t i)
{
    uint32_t choice;
    synthetic_draw(&choice, sizeof choice, i, "filecoin.io|PoRep|1|Synthetic|1|Selection",
                   &seal->replica_id, &seal->seed);
    choice %= 1U << kiln_min(seal->type.circuit->size->lg_nodes, LG_SYNTHETIC_POOL);
    kiln_word random;
    synthetic_draw(&random, sizeof random, choice, "filecoin.io|PoRep|1|Synthetic|1|Generation",
                   &seal->replica_id, &seal->comm_r);
    return pick_node(seal, random.bytes);
}

void kiln_seal_challenges(const kiln_seal *seal, kiln_challenges *out)
{
    assert(seal->type.variant != KILN_VARIANT_NON_INTERACTIVE);
    kiln_graph graph = kiln_graph_of(&seal->type);
    out->n = seal->type.circuit->n_partitions * seal->type.circuit->n_challenges;
    for (uint32_t i = 0; i < out->n; i++) {
        kiln_challenge *challenge = &out->items[i];
        challenge->node = seal->type.variant == KILN_VARIANT_SYNTHETIC ? synthetic_node(seal, i)
                                                                       : interactive_node(seal, i);
        kiln_graph_parents(&graph, challenge->parents, challenge->node);
    }
}

void kiln_seal_inputs(const kiln_seal *seal, kiln_fr *out, const kiln_challenges *challenges)
{
    for (unsigned i = 0; i < challenges->n; i++) {
        if (i % seal->type.circuit->n_challenges == 0) {
            *out++ = kiln_word_to_fr(&seal->replica_id);
            *out++ = kiln_word_to_fr(&seal->comm_d);
            *out++ = kiln_word_to_fr(&seal->comm_r);
        }
        const kiln_challenge *challenge = &challenges->items[i];
        out[KILN_INPUT_D_PATH] = out[KILN_INPUT_NODE] = out[KILN_INPUT_R_PATH] =
            out[KILN_INPUT_C_PATH] = kiln_fr_from_u64(challenge->node);
        for (unsigned k = 0; k < KILN_POREP_PARENTS; k++)
            out[KILN_INPUT_PARENT_PATHS + k] = kiln_fr_from_u64(challenge->parents[k]);
        out += KILN_CHALLENGE_INPUTS;
    }
}
