/* Gets a parameter file from IPFS gateways. */
#pragma once

#include "filecoin/manifest.h"

#define KILN_MAX_GATEWAYS 8

typedef struct {
    const char *gateways[KILN_MAX_GATEWAYS]; /* URLs that a CID follows */
    size_t n_gateways;
    uint32_t retries;    /* after so many more requests in a row have brought nothing, it fails */
    double retry_wait_s; /* before the first of those; it doubles for each */
    const kiln_progress *progress;
    [[gnu::format(printf, 1, 2)]] void (*note)(const char *format, ...); /* of setbacks */
} kiln_fetch_options;

/* Those of Curio and of Lotus. */
#define KILN_DEFAULT_GATEWAYS                                                                      \
    "https://pub-08ae819c828244bdbe5f615fd8c5e144.r2.dev/ipfs/,https://proofs.filecoin.io/ipfs/"

/* Sees to it that `path` is a file with the digest of `file`, and that this is on record.
 * *downloaded is false if it was there already, in which case its folder may be read-only.
 *
 * The bytes collect in PATH.part, which outlives any failure so that the next call goes on from it.
 * They take the name, in place of any other file, only once their digest is right. Of several
 * processes that want one file, one downloads it and the others wait.
 * KILN_EIO:     the gateways failed, or the file cannot be written.
 * KILN_EPARAMS: they keep sending other bytes.
 * KILN_ENOMEM; KILN_ECANCELED. */
[[nodiscard]] kiln_status kiln_fetch(bool *downloaded, const char *path, const kiln_key_file *file,
                                     const kiln_fetch_options *options, kiln_err *err);
