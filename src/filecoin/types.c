#include "filecoin/types.h"

#include "base/util.h"
#include "filecoin/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

static const kiln_sector_size sizes[KILN_N_SECTOR_SIZES] = {
    {"2KiB", 6, 0, 0},   {"8MiB", 18, 0, 0},  {"512MiB", 24, 0, 0},
    {"32GiB", 30, 8, 0}, {"64GiB", 31, 8, 2},
};

/* In the order of the kinds, then of the sizes. The numbers are partitions, challenges, layers and
 * sectors. */
const kiln_circuit_type kiln_circuit_types[KILN_N_CIRCUIT_TYPES] = {
    {"porep-2k", KILN_POREP, &sizes[0], 1, 2, 2, 0, "dc1ade9929ade1708238f155343044ac",
     "434fb1338ecfaf0f59256f30dde4968f"},
    {"porep-8m", KILN_POREP, &sizes[1], 1, 2, 2, 0, "b687beb9adbd9dabe265a7e3620813e4",
     "09e612e4eeb7a0eb95679a88404f960c"},
    {"porep-512m", KILN_POREP, &sizes[2], 1, 2, 2, 0, "065179da19fbe515507267677f02823e",
     "6c77597eb91ab936c1cef4cf19eba1b3"},
    {"porep-32g", KILN_POREP, &sizes[3], 10, 18, 11, 0, "0c7b4aac1c40fdb7eb82bc355b41addf",
     "6a388072a518cf46ebd661f5cc46900a"},
    {"porep-64g", KILN_POREP, &sizes[4], 10, 18, 11, 0, "a89884252c04c298d0b3c81bfd884164",
     "1801f8a6e1b00bceb00cc27314bb5ce3"},
    {"snap-2k", KILN_SNAP, &sizes[0], 1, 10, 0, 0, "eadad9784969890d30f2749708c79771",
     "311f92a3e75036ced01b1c0025f1fa0c"},
    {"snap-8m", KILN_SNAP, &sizes[1], 4, 10, 0, 0, "abd80269054d391a734febdac0d2e687",
     "5aedd2cf3e5c0a15623d56a1b43110ad"},
    {"snap-512m", KILN_SNAP, &sizes[2], 16, 86, 0, 0, "994c5b7d450ca9da348c910689f2dc7f",
     "c3ad7bb549470b82ad52ed070aebb4f4"},
    {"snap-32g", KILN_SNAP, &sizes[3], 16, 86, 0, 0, "3a6941983754737fde880d29c7094905",
     "1b3cfd761a961543f9eb273e435a06a2"},
    {"snap-64g", KILN_SNAP, &sizes[4], 16, 86, 0, 0, "80e366df2f1011953c2d01c7b7c9ee8e",
     "1a392e7b759fb18e036c7559b5ece816"},
    {"wpost-2k", KILN_WINDOW_POST, &sizes[0], 1, 10, 0, 2, "0e0958009936b9d5e515ec97b8cb792d",
     "7610b9f82bfc88405b7a832b651ce2f6"},
    {"wpost-8m", KILN_WINDOW_POST, &sizes[1], 1, 10, 0, 2, "34d4feeacd9abf788d69ef1bb4d8fd00",
     "c49499bb76a0762884896f9683403f55"},
    {"wpost-512m", KILN_WINDOW_POST, &sizes[2], 1, 10, 0, 2, "4dae975de4f011f101f5a2f86d1daaba",
     "1a7d4a9c8a502a497ed92a54366af33f"},
    {"wpost-32g", KILN_WINDOW_POST, &sizes[3], 1, 10, 0, 2349, "0f8ec542485568fa3468c066e9fed82b",
     "2cf49eb26f1fee94c85781a390ddb4c8"},
    {"wpost-64g", KILN_WINDOW_POST, &sizes[4], 1, 10, 0, 2300, "59d2bf1857adc59a4f08fcf2afaa916b",
     "3810b7780ac0e299b22ae70f1f94c9bc"},
    {"winning-2k", KILN_WINNING_POST, &sizes[0], 1, 1, 0, 66, "ffd79788d614d27919ae5bd2d94eacb6",
     "82c88066be968bb550a05e30ff6c2413"},
    {"winning-8m", KILN_WINNING_POST, &sizes[1], 1, 1, 0, 66, "79ebb55f56fda427743e35053edad8fc",
     "700171ecf7334e3199437c930676af82"},
    {"winning-512m", KILN_WINNING_POST, &sizes[2], 1, 1, 0, 66, "bd2cd62f65c1ab84f19ca27e97b7c731",
     "827359440349fe8f5a016e7598993b79"},
    {"winning-32g", KILN_WINNING_POST, &sizes[3], 1, 1, 0, 66, "fc02943678dd119e69e7fab8420e8819",
     "d84f79a16fe40e9e25a36e2107bb1ba0"},
    {"winning-64g", KILN_WINNING_POST, &sizes[4], 1, 1, 0, 66, "6d3789148fb6466d07ee1e24d6292fd6",
     "2170a91ad5bae22ea61f2ea766630322"},
};

/* A kind's proof types are numbered from `first_number`: each size of one variant, then each size
 * of the next. */
static const struct {
    const char *name;
    const char *spellings[3]; /* the first is the prefix of its circuit ids */
    unsigned first_number;
    kiln_variant usual_variant, last_variant;
} kinds[] = {
    [KILN_POREP] = {"PoRep",
                    {"porep", "porep-c2", "seal-commit"},
                    0,
                    KILN_VARIANT_V1_1,
                    KILN_VARIANT_NON_INTERACTIVE},
    [KILN_SNAP] =
        {"SnapDeals", {"snap", "snap-deals", "update"}, 0, KILN_VARIANT_V1, KILN_VARIANT_V1},
    [KILN_WINDOW_POST] = {"WindowPoSt",
                          {"wpost", "window-post", "windowpost"},
                          5,
                          KILN_VARIANT_V1_1,
                          KILN_VARIANT_V1_1},
    [KILN_WINNING_POST] = {"WinningPoSt",
                           {"winning", "winning-post", "winningpost"},
                           0,
                           KILN_VARIANT_V1,
                           KILN_VARIANT_V1},
};

const char *kiln_kind_id(kiln_kind kind)
{
    return kinds[kind].spellings[0];
}

kiln_kind kiln_kind_parse(const char *text)
{
    for (kiln_kind kind = KILN_POREP; kind <= KILN_WINNING_POST; kind++)
        for (size_t i = 0; i < KILN_COUNT(kinds[kind].spellings); i++)
            if (strcasecmp(text, kinds[kind].spellings[i]) == 0) return kind;
    return KILN_NO_KIND;
}

kiln_status kiln_circuit_type_find(const kiln_circuit_type **out, const char *id, kiln_err *err)
{
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        *out = &kiln_circuit_types[i];
        if (strcasecmp(id, (*out)->id) == 0) return KILN_OK;
    }
    *out = nullptr;
    return kiln_fail(err, KILN_EINPUT, "no circuit has the id '%.80s'", id);
}

/* A file's name ends in the hash of a text that describes the circuit. */
void kiln_circuit_type_file_stem(const kiln_circuit_type *type, char out[KILN_FILE_STEM_BYTES])
{
    uint64_t n_nodes = UINT64_C(1) << type->size->lg_nodes;
    char tree[64], text[400];
    snprintf(tree, sizeof tree, "merkletree-poseidon_hasher-8-%u-%u", type->size->sub_arity,
             type->size->top_arity);
    if (type->kind == KILN_POREP) {
        snprintf(out, KILN_FILE_STEM_BYTES, "v28-stacked-proof-of-replication-%s-sha256_hasher-",
                 tree);
        snprintf(text, sizeof text,
                 "layered_drgporep::PublicParams{ graph: stacked_graph::StackedGraph{"
                 "expansion_degree: 8 base_graph: drgraph::BucketGraph{size: %" PRIu64
                 "; degree: 6; hasher: poseidon_hasher} }, "
                 "challenges: LayerChallenges { layers: %u, max_count: %u }, tree: %s }",
                 n_nodes, type->n_layers, type->n_challenges, tree);
    } else if (type->kind == KILN_SNAP) {
        snprintf(out, KILN_FILE_STEM_BYTES, "v28-empty-sector-update-%s-", tree);
        snprintf(text, sizeof text,
                 "empty_sector_update::PublicParams{ sector_nodes: %" PRIu64 " }", n_nodes);
    } else {
        snprintf(out, KILN_FILE_STEM_BYTES, "v28-proof-of-spacetime-fallback-%s-", tree);
        snprintf(text, sizeof text,
                 "FallbackPoSt::PublicParams{sector_size: %" PRIu64
                 ", challenge_count: %u, sector_count: %u}",
                 kiln_sector_bytes(type->size), type->n_challenges, type->n_sectors);
    }
    kiln_word hash = kiln_sha256(text, strlen(text));
    kiln_hex(out + strlen(out), hash.bytes, sizeof hash);
}

kiln_status kiln_proof_type_find(kiln_proof_type *out, kiln_kind kind, uint64_t number,
                                 kiln_err *err)
{
    unsigned first = kinds[kind].first_number;
    unsigned last = first + (kinds[kind].last_variant + 1) * KILN_N_SECTOR_SIZES - 1;
    if (number < first || number > last)
        return kiln_fail(err, KILN_EINPUT,
                         "%s has no proof type %" PRIu64 ": its types are %u to %u",
                         kinds[kind].name, number, first, last);
    size_t first_circuit = (size_t)(kind - KILN_POREP) * KILN_N_SECTOR_SIZES;
    *out = (kiln_proof_type){
        .number = number,
        .variant = (kiln_variant)((number - first) / KILN_N_SECTOR_SIZES),
        .circuit = &kiln_circuit_types[first_circuit + number % KILN_N_SECTOR_SIZES],
    };
    return KILN_OK;
}

kiln_proof_type kiln_proof_type_default(const kiln_circuit_type *circuit)
{
    kiln_variant variant = kinds[circuit->kind].usual_variant;
    unsigned first = kinds[circuit->kind].first_number + variant * KILN_N_SECTOR_SIZES;
    return (kiln_proof_type){first + (unsigned)(circuit->size - sizes), variant, circuit};
}
