/* Filecoin's proof types, and the 20 circuits that serve them. All of it is constant. */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Numbered as ProofKind is on the wire. No call in this file takes KILN_NO_KIND. */
typedef enum { KILN_NO_KIND, KILN_POREP, KILN_SNAP, KILN_WINDOW_POST, KILN_WINNING_POST } kiln_kind;

/* The prefix of the kind's circuit ids, such as "wpost". */
const char *kiln_kind_id(kiln_kind kind);

/* Takes the names that cuzk-bench's --type does, in any case. KILN_NO_KIND for any other. */
kiln_kind kiln_kind_parse(const char *text);

#define KILN_N_SECTOR_SIZES 5

typedef struct {
    const char *name; /* as it is written within a seal type's name: "32GiB" */
    unsigned lg_nodes;
    /* Trees C and R have arity 8, and large ones up to two more levels on top. 0 means none. */
    unsigned sub_arity, top_arity;
} kiln_sector_size;

static inline uint64_t kiln_sector_bytes(const kiln_sector_size *size)
{
    return UINT64_C(32) << size->lg_nodes;
}

typedef struct {
    const char *id; /* "porep-32g" */
    kiln_kind kind;
    const kiln_sector_size *size;
    unsigned n_partitions; /* in a request */
    unsigned n_challenges; /* in a partition; for PoSt, in each of its sectors */
    unsigned n_layers;     /* PoRep only */
    unsigned n_sectors;    /* PoSt only: as many as the circuit has room for */
    /* Of the official files: the first 16 bytes of their BLAKE2b-512, in hex. */
    const char *vk_digest, *params_digest;
} kiln_circuit_type;

#define KILN_N_CIRCUIT_TYPES 20
extern const kiln_circuit_type kiln_circuit_types[KILN_N_CIRCUIT_TYPES];

/* KILN_EINPUT if no circuit has that id. */
[[nodiscard]] kiln_status kiln_circuit_type_find(const kiln_circuit_type **out, const char *id,
                                                 kiln_err *err);

/* The name of the circuit's official files, less ".params" or ".vk". */
#define KILN_FILE_STEM_BYTES 160
void kiln_circuit_type_file_stem(const kiln_circuit_type *type, char out[KILN_FILE_STEM_BYTES]);

/* The rules that tell apart proof types which share a circuit. */
typedef enum {
    KILN_VARIANT_V1,
    KILN_VARIANT_V1_1,
    KILN_VARIANT_SYNTHETIC,
    KILN_VARIANT_NON_INTERACTIVE
} kiln_variant;

typedef struct {
    uint64_t number; /* as Curio sends it; the kinds' numbers overlap */
    kiln_variant variant;
    const kiln_circuit_type *circuit;
} kiln_proof_type;

/* KILN_EINPUT if the kind has no type of that number. */
[[nodiscard]] kiln_status kiln_proof_type_find(kiln_proof_type *out, kiln_kind kind,
                                               uint64_t number, kiln_err *err);

/* The type that the network ordinarily uses with a circuit. */
kiln_proof_type kiln_proof_type_default(const kiln_circuit_type *circuit);
