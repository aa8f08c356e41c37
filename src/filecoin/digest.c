#include "filecoin/digest.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/util.h"
#include "filecoin/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define PIECE_BYTES ((size_t)1 << 20)
#define HEX_DIGITS (sizeof(kiln_digest) - 1)
#define NS_PER_S INT64_C(1000000000)
#define LONGEST_TICK_NS 10000000 /* of the clock that stamps files */

enum { BESIDE_THE_FILE, IN_THE_CACHE, N_PLACES };

/* What must stay the same for a record to hold. The device's number is left out: it differs among
 * the machines that share a folder, and among one machine's boots. */
typedef struct {
    char text[128];
    uint64_t inode, size;
} identity;

static kiln_digest cut(const uint8_t hash[64])
{
    kiln_digest digest;
    kiln_hex(digest.hex, hash, HEX_DIGITS / 2);
    return digest;
}

kiln_digest kiln_digest_of(const void *data, size_t size)
{
    uint8_t hash[64];
    kiln_blake2b_512(hash, data, size);
    return cut(hash);
}

static int64_t ns_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}

/* False if it is not a regular file. A write within the tick of the last would leave the times as
 * they are, so this outwaits that tick. */
static bool identify(identity *out, int fd)
{
    struct stat info;
    struct timespec now;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) return false;
    clock_gettime(CLOCK_REALTIME, &now);
    if (llabs(ns_of(now) - ns_of(info.st_ctim)) <= LONGEST_TICK_NS)
        nanosleep(&(struct timespec){.tv_nsec = LONGEST_TICK_NS}, nullptr);
    *out = (identity){.inode = info.st_ino, .size = (uint64_t)info.st_size};
    snprintf(out->text, sizeof out->text,
             " inode=%" PRIu64 " size=%" PRIu64 " mtime=%" PRId64 " ctime=%" PRId64 "\n",
             out->inode, out->size, ns_of(info.st_mtim), ns_of(info.st_ctim));
    return true;
}

/* Returns the length of the path, as snprintf() does, or 0 if no variable names a cache. */
static int cache_record_path(char out[PATH_MAX], const char *name, const identity *id)
{
    static const char *const caches[][2] = {
        {"CACHE_DIRECTORY", ""}, {"XDG_CACHE_HOME", "/kiln"}, {"HOME", "/.cache/kiln"}};
    for (size_t i = 0; i < KILN_COUNT(caches); i++) {
        const char *root = getenv(caches[i][0]);
        if (root && root[0] == '/')
            return snprintf(out, PATH_MAX, "%s%s/%s.%" PRIu64 ".digest", root, caches[i][1], name,
                            id->inode);
    }
    return 0;
}

static bool record_path(char out[PATH_MAX], int place, const char *path, const identity *id)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    int length = place == IN_THE_CACHE ? cache_record_path(out, name, id)
                                       : snprintf(out, PATH_MAX, "%.*s.kiln/%s.digest",
                                                  (int)(name - path), path, name);
    return length > 0 && length < PATH_MAX;
}

static void write_record(const kiln_digest *digest, const char *path, const identity *id)
{
    char text[sizeof *digest + sizeof id->text], record[PATH_MAX];
    size_t size = (size_t)snprintf(text, sizeof text, "%s%s", digest->hex, id->text);
    kiln_err ignored;
    for (int place = 0; place < N_PLACES; place++)
        if (record_path(record, place, path, id) &&
            kiln_make_parents(record, &ignored) == KILN_OK &&
            kiln_file_write(record, text, size, &ignored) == KILN_OK)
            return;
}

static bool read_record(kiln_digest *out, const char *record, const identity *id)
{
    uint8_t *text;
    size_t size, id_size = strlen(id->text);
    kiln_err ignored;
    if (kiln_file_read(&text, &size, record, HEX_DIGITS + id_size, &ignored) != KILN_OK)
        return false;
    bool holds = size == HEX_DIGITS + id_size && memcmp(text + HEX_DIGITS, id->text, id_size) == 0;
    if (holds) snprintf(out->hex, sizeof out->hex, "%.*s", (int)HEX_DIGITS, text);
    free(text);
    return holds;
}

void kiln_digest_record(const kiln_digest *digest, int fd, const char *path)
{
    identity id;
    if (identify(&id, fd)) write_record(digest, path, &id);
}

/* Two records that hold disagree when the bytes rotted between them, so the later one counts. */
bool kiln_digest_recall(kiln_digest *out, int fd, const char *path)
{
    identity id;
    if (!identify(&id, fd)) return false;
    int64_t latest_ns = INT64_MIN;
    for (int place = 0; place < N_PLACES; place++) {
        char record[PATH_MAX];
        struct stat info;
        if (record_path(record, place, path, &id) && stat(record, &info) == 0 &&
            S_ISREG(info.st_mode) && ns_of(info.st_mtim) > latest_ns &&
            read_record(out, record, &id))
            latest_ns = ns_of(info.st_mtim);
    }
    return latest_ns != INT64_MIN;
}

static kiln_status hash_pieces(EVP_MD_CTX *hash, uint8_t *piece, int fd, const char *path,
                               uint64_t size, const kiln_progress *progress, kiln_err *err)
{
    posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
    for (uint64_t done = 0; done < size; done += PIECE_BYTES) {
        size_t n = kiln_min(size - done, PIECE_BYTES);
        KILN_TRY(kiln_progress_step(progress, "checking the digest", done, size, err));
        KILN_TRY(kiln_file_read_at(fd, piece, n, done, path, err));
        EVP_DigestUpdate(hash, piece, n);
    }
    return KILN_OK;
}

static kiln_status compute(kiln_digest *out, identity *id, int fd, const char *path,
                           const kiln_progress *progress, kiln_err *err)
{
    if (!identify(id, fd))
        return kiln_fail(err, KILN_EIO, "cannot read %s: it is not a regular file", path);
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    uint8_t *piece = malloc(PIECE_BYTES);
    kiln_status st = hash && piece && EVP_DigestInit(hash, EVP_blake2b512())
                         ? hash_pieces(hash, piece, fd, path, id->size, progress, err)
                         : kiln_fail(err, KILN_ENOMEM, "no memory to check %s", path);
    if (st == KILN_OK) {
        EVP_DigestFinal(hash, piece, nullptr);
        *out = cut(piece);
    }
    EVP_MD_CTX_free(hash);
    free(piece);
    identity after;
    if (st != KILN_OK || (identify(&after, fd) && strcmp(after.text, id->text) == 0)) return st;
    return kiln_fail(err, KILN_EIO, "%s changed while it was being checked", path);
}

kiln_status kiln_digest_compute(kiln_digest *out, int fd, const char *path,
                                const kiln_progress *progress, kiln_err *err)
{
    identity id;
    return compute(out, &id, fd, path, progress, err);
}

kiln_status kiln_digest_refresh(kiln_digest *out, int fd, const char *path,
                                const kiln_progress *progress, kiln_err *err)
{
    identity id;
    KILN_TRY(compute(out, &id, fd, path, progress, err));
    write_record(out, path, &id);
    return KILN_OK;
}

kiln_status kiln_digest_find(kiln_digest *out, int fd, const char *path,
                             const kiln_progress *progress, kiln_err *err)
{
    if (kiln_digest_recall(out, fd, path)) return KILN_OK;
    return kiln_digest_refresh(out, fd, path, progress, err);
}
