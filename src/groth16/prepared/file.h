/* A prepared key's file: a header, then points encoded as in a parameter file. Those are one for
 * each public input, G for each row of the domain, and the new L. */
#pragma once

#include "groth16/prepared/prepared.h"

#define KILN_DIGEST_BYTES 32

/* Little-endian. The digests are SHA-256. */
typedef struct {
    char magic[16];
    uint32_t version;
    uint32_t lg_tile;                    /* of the work under way; 0 once the file is finished */
    uint64_t steps_done;                 /* likewise */
    uint8_t source[KILN_DIGEST_BYTES];   /* of the verifying key, which no two setups share */
    uint8_t circuit[KILN_DIGEST_BYTES];  /* of its counts, and which variables are in A and B */
    uint8_t checksum[KILN_DIGEST_BYTES]; /* of the digests of the points, 16 MiB at a time */
} kiln_prepared_header;

typedef struct {
    uint64_t inputs, g, l, end; /* offsets */
} kiln_prepared_layout;

kiln_prepared_layout kiln_prepared_layout_of(const kiln_params *source);

/* With no work recorded and no checksum. */
[[nodiscard]] kiln_status kiln_prepared_header_of(kiln_prepared_header *out,
                                                  const kiln_params *source, kiln_err *err);

/* Whether both are of one version, source and circuit. */
bool kiln_prepared_headers_agree(const kiln_prepared_header *a, const kiln_prepared_header *b);

/* Once all the points are there: drops what follows them, and writes the final header. */
[[nodiscard]] kiln_status kiln_prepared_seal(const kiln_output *file, const kiln_params *source,
                                             const kiln_progress *progress, kiln_err *err);
