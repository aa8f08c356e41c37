#include "filecoin/porep/graph.h"

#include "base/util.h"

#include <assert.h>
#include <endian.h>

enum {
    N_SAMPLED = KILN_POREP_DRG_PARENTS - 1, /* the other DRG parent is the node just before */
    N_EXPANDER = KILN_POREP_PARENTS - KILN_POREP_DRG_PARENTS,
    N_FEISTEL_ROUNDS = 3,
};

static kiln_word tagged_seed(const char *tag, const kiln_proof_type *type)
{
    char message[32 + sizeof(kiln_word)];
    kiln_word id = kiln_porep_id(type);
    char *end = mempcpy(stpcpy(message, tag), &id, sizeof id);
    return kiln_sha256(message, (size_t)(end - message));
}

kiln_graph kiln_graph_of(const kiln_proof_type *type)
{
    return (kiln_graph){.lg_nodes = type->circuit->size->lg_nodes,
                        .v1 = type->variant == KILN_VARIANT_V1,
                        .drg_seed = tagged_seed("Filecoin_DRSample", type),
                        .expander_seed = tagged_seed("Filecoin_Feistel", type)};
}

/* Bucket sampling. Each node is stretched to N_SAMPLED places on a line. A parent takes two random
 * numbers: one picks a power of two, and one a distance back of between half and all of it. */
static void drg_parents(const kiln_graph *graph, uint32_t *out, uint32_t node)
{
    if (node < 2) {
        memset(out, 0, KILN_POREP_DRG_PARENTS * sizeof *out);
        return;
    }
    kiln_word key = graph->drg_seed;
    memcpy(&key.bytes[sizeof key - sizeof node], &node, sizeof node);
    union {
        uint32_t blocks[2][KILN_CHACHA_WORDS];
        uint64_t pairs[N_SAMPLED][2];
    } random;
    for (uint32_t i = 0; i < 2; i++)
        kiln_chacha_block(random.blocks[i], &key, (const uint8_t[12]){}, i, 8);

    out[graph->v1 ? N_SAMPLED : 0] = node - 1;
    uint32_t *sampled = graph->v1 ? out : out + 1;
    uint64_t place = (uint64_t)node * N_SAMPLED;
    unsigned n_buckets = kiln_lg_up(place);
    assert(n_buckets > 0);
    for (unsigned i = 0; i < N_SAMPLED; i++) {
        uint64_t far = kiln_min(UINT64_C(2) << random.pairs[i][0] % n_buckets, place);
        uint64_t near = kiln_max(far / 2, 2);
        uint64_t distance = near + random.pairs[i][1] % (far - near + 1);
        sampled[i] = (uint32_t)((place - distance) / N_SAMPLED);
    }
}

/* A keyed permutation of the numbers below 2^lg_n: a Feistel network on an even number of bits,
 * applied until its result is in range. */
static uint64_t permute(const kiln_word *seed, uint64_t x, unsigned lg_n)
{
    uint64_t keys[N_FEISTEL_ROUNDS];
    memcpy(keys, seed, sizeof keys);
    unsigned half = (lg_n + 1) / 2;
    uint64_t half_range = UINT64_C(1) << half;
    do {
        for (unsigned round = 0; round < N_FEISTEL_ROUNDS; round++) {
            uint64_t low = x % half_range;
            uint64_t message[] = {htobe64(low), htobe64(keys[round])}, hash[8];
            kiln_blake2b_512((uint8_t *)hash, message, sizeof message);
            x = low << half | (x >> half ^ be64toh(hash[0])) % half_range;
        }
    } while (x >> lg_n);
    return x;
}

void kiln_graph_parents(const kiln_graph *graph, uint32_t out[KILN_POREP_PARENTS], uint32_t node)
{
    drg_parents(graph, out, node);
    for (unsigned i = 0; i < N_EXPANDER; i++) {
        uint64_t edge = permute(&graph->expander_seed, (uint64_t)node * N_EXPANDER + i,
                                graph->lg_nodes + kiln_lg_up(N_EXPANDER));
        if (graph->v1) edge = (uint32_t)edge; /* it matters from 32 GiB up */
        out[KILN_POREP_DRG_PARENTS + i] = (uint32_t)(edge / N_EXPANDER);
    }
}
