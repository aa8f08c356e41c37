#include "base/file.h"

#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static kiln_status io_error(kiln_err *err, const char *verb, const char *path)
{
    return kiln_fail(err, KILN_EIO, "cannot %s %s: %s", verb, path, strerror(errno));
}

static kiln_status too_large(kiln_err *err, const char *path, size_t limit)
{
    return kiln_fail(err, KILN_EINPUT, "%s is larger than the limit of %zu bytes", path, limit);
}

static kiln_status read_all(int fd, uint8_t **data, size_t *size, const char *path, size_t limit,
                            kiln_err *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0) return io_error(err, "read", path);
    if ((uint64_t)info.st_size > limit) return too_large(err, path, limit);
    for (size_t room = 0;;) {
        if (*size == room) {
            room = kiln_min(kiln_max(2 * room, (size_t)info.st_size + 4096), limit + 1);
            uint8_t *grown = realloc(*data, room);
            if (!grown) return kiln_fail(err, KILN_ENOMEM, "no memory to read %s", path);
            *data = grown;
        }
        ssize_t got = read(fd, *data + *size, room - *size);
        if (got == 0) return KILN_OK;
        if (got < 0 && errno != EINTR) return io_error(err, "read", path);
        if (got > 0) *size += (size_t)got;
        if (*size > limit) return too_large(err, path, limit);
    }
}

kiln_status kiln_file_read(uint8_t **data, size_t *size, const char *path, size_t limit,
                           kiln_err *err)
{
    *data = nullptr;
    *size = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return io_error(err, "open", path);
    kiln_status st = read_all(fd, data, size, path, limit, err);
    close(fd);
    if (st != KILN_OK) {
        free(*data);
        *data = nullptr;
    }
    return st;
}

kiln_status kiln_file_open(int *fd, uint64_t *size, const char *path, kiln_err *err)
{
    struct stat info;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*fd < 0) return io_error(err, "open", path);
    if (fstat(*fd, &info) != 0 || !S_ISREG(info.st_mode))
        return kiln_fail(err, KILN_EIO, "cannot read %s: it is not a regular file", path);
    *size = (uint64_t)info.st_size;
    return KILN_OK;
}

kiln_status kiln_file_read_at(int fd, void *out, size_t size, uint64_t offset, const char *path,
                              kiln_err *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (got == 0) return kiln_fail(err, KILN_EIO, "%s is truncated", path);
        if (got < 0 && errno != EINTR) return io_error(err, "read", path);
        if (got > 0) done += (size_t)got;
    }
    return KILN_OK;
}

static kiln_status open_output(kiln_output *out, const char *path, const char *suffix, int flags,
                               kiln_err *err)
{
    char temporary[PATH_MAX];
    *out = (kiln_output){};
    /* Renaming onto a device or a pipe would replace it. */
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return kiln_fail(err, KILN_EIO, "cannot write %s: it is not a regular file", path);
    if (snprintf(temporary, sizeof temporary, "%s%s", path, suffix) >= PATH_MAX)
        return kiln_fail(err, KILN_EIO, "the path %.80s... is too long", path);
    out->fd = open(temporary, flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (out->fd < 0) return io_error(err, "create", path);
    snprintf(out->path, sizeof out->path, "%s", path);
    memcpy(out->temporary, temporary, sizeof temporary);
    return KILN_OK;
}

kiln_status kiln_output_open(kiln_output *out, const char *path, kiln_err *err)
{
    char suffix[16];
    snprintf(suffix, sizeof suffix, ".%08x.tmp", (unsigned)getpid());
    return open_output(out, path, suffix, O_WRONLY | O_EXCL, err);
}

static void close_output(kiln_output *out)
{
    if (out->temporary[0]) close(out->fd);
    out->temporary[0] = '\0';
}

kiln_status kiln_output_resume(kiln_output *out, const char *path, kiln_err *err)
{
    KILN_TRY(open_output(out, path, ".part", O_RDWR, err));
    struct stat held, named;
    const bool is_locked = flock(out->fd, LOCK_EX | LOCK_NB) == 0;
    /* Whoever held the lock may have renamed the file since it was opened here. */
    if (is_locked && fstat(out->fd, &held) == 0 && stat(out->temporary, &named) == 0 &&
        held.st_ino == named.st_ino)
        return KILN_OK;
    out->is_taken = is_locked || errno == EWOULDBLOCK;
    kiln_status st = out->is_taken
                         ? kiln_fail(err, KILN_EIO, "another process is writing %s", out->temporary)
                         : io_error(err, "lock", out->temporary);
    close_output(out);
    return st;
}

void kiln_output_suspend(kiln_output *out)
{
    const bool is_empty = out->temporary[0] && lseek(out->fd, 0, SEEK_END) == 0;
    (is_empty ? kiln_output_discard : close_output)(out);
}

kiln_status kiln_file_check_room(int fd, uint64_t size, const char *path, kiln_err *err)
{
    struct stat info;
    struct statvfs disk;
    /* Some file systems report no blocks at all. */
    if (fstat(fd, &info) != 0 || fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) return KILN_OK;
    uint64_t held = kiln_min((uint64_t)info.st_blocks * S_BLKSIZE, (uint64_t)info.st_size);
    uint64_t available = disk.f_bavail * disk.f_frsize;
    if (size <= held + available) return KILN_OK;
    return kiln_fail(err, KILN_EIO,
                     "no space for %s: it needs %" PRIu64 " MiB more, and %" PRIu64 " MiB are free",
                     path, kiln_div_up(size - held, 1 << 20), available >> 20);
}

kiln_status kiln_output_resize(const kiln_output *out, uint64_t size, kiln_err *err)
{
    return ftruncate(out->fd, (off_t)size) == 0 ? KILN_OK : io_error(err, "write", out->path);
}

kiln_status kiln_output_sync(const kiln_output *out, kiln_err *err)
{
    return fsync(out->fd) == 0 ? KILN_OK : io_error(err, "write", out->path);
}

void kiln_output_start_sync(const kiln_output *out)
{
    sync_file_range(out->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

kiln_status kiln_output_write_at(const kiln_output *out, const void *data, size_t size,
                                 uint64_t offset, kiln_err *err)
{
    const uint8_t *bytes = data;
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(out->fd, bytes + done, size - done, (off_t)(offset + done));
        if (put < 0 && errno != EINTR) return io_error(err, "write", out->path);
        if (put > 0) done += (size_t)put;
    }
    return KILN_OK;
}

kiln_status kiln_output_commit(kiln_output *out, bool replace, kiln_err *err)
{
    KILN_TRY(kiln_output_sync(out, err));
    int failed = replace ? rename(out->temporary, out->path) : link(out->temporary, out->path);
    if (failed) return io_error(err, "create", out->path);
    /* After a rename, the temporary name may be another process's. */
    (replace ? close_output : kiln_output_discard)(out);
    return KILN_OK;
}

void kiln_output_discard(kiln_output *out)
{
    if (out->temporary[0]) unlink(out->temporary);
    close_output(out);
}

kiln_status kiln_file_write(const char *path, const void *data, size_t size, kiln_err *err)
{
    kiln_output out;
    kiln_status st = kiln_output_open(&out, path, err);
    if (st == KILN_OK) st = kiln_output_write_at(&out, data, size, 0, err);
    if (st == KILN_OK) st = kiln_output_commit(&out, true, err);
    kiln_output_discard(&out);
    return st;
}
