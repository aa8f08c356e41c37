/* The digests of parameter files, and records of them that spare hashing a file twice.
 *
 * A record gives a file's digest, right or wrong, with its inode, size, and times of modification
 * and change, and holds only while those are the same. It lies in .kiln beside the file. Where that
 * cannot be written it lies in $CACHE_DIRECTORY, $XDG_CACHE_HOME/kiln or ~/.cache/kiln, whichever
 * is set first. Threads and processes may make these calls at once. */
#pragma once

#include "base/progress.h"

#include <stddef.h>

/* The first 16 bytes of BLAKE2b-512, in lower-case hex. */
typedef struct {
    char hex[33];
} kiln_digest;

kiln_digest kiln_digest_of(const void *data, size_t size);

/* In each of these, `fd` is the open file whose name is `path`. */

/* Hashes the file, and records nothing.
 * KILN_EIO if it is not a regular file, cannot be read or changes meanwhile; KILN_ENOMEM;
 * KILN_ECANCELED. */
[[nodiscard]] kiln_status kiln_digest_compute(kiln_digest *out, int fd, const char *path,
                                              const kiln_progress *progress, kiln_err *err);

/* Records the digest of a file that nobody else can have written to since it was hashed. */
void kiln_digest_record(const kiln_digest *digest, int fd, const char *path);

/* Hashes the file whatever its record says, and records the result if there is a place for it. */
[[nodiscard]] kiln_status kiln_digest_refresh(kiln_digest *out, int fd, const char *path,
                                              const kiln_progress *progress, kiln_err *err);

/* False if there is no record of the file as it is now. */
bool kiln_digest_recall(kiln_digest *out, int fd, const char *path);

/* Recalls the digest, or else refreshes it. */
[[nodiscard]] kiln_status kiln_digest_find(kiln_digest *out, int fd, const char *path,
                                           const kiln_progress *progress, kiln_err *err);
