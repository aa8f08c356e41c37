/* Whole-file reads, and output files that appear complete or not at all. */
#pragma once

#include "base/status.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* Reads a file or pipe of at most `limit` bytes. The caller frees *data.
 * KILN_EINPUT if it is longer, KILN_EIO if it cannot be read. */
[[nodiscard]] kiln_status kiln_file_read(uint8_t **data, size_t *size, const char *path,
                                         size_t limit, kiln_err *err);

/* Opens a regular file to read. Even after a failure, the caller closes *fd unless it is -1. */
[[nodiscard]] kiln_status kiln_file_open(int *fd, uint64_t *size, const char *path, kiln_err *err);

/* Reads exactly `size` bytes at `offset`. Threads may share `fd`. `path` is for the message. */
[[nodiscard]] kiln_status kiln_file_read_at(int fd, void *out, size_t size, uint64_t offset,
                                            const char *path, kiln_err *err);

/* Fails, with both figures, if the disk has no room for the file to grow to `size`. */
[[nodiscard]] kiln_status kiln_file_check_room(int fd, uint64_t size, const char *path,
                                               kiln_err *err);

/* A file being written under a temporary name. A zeroed one may be discarded. */
typedef struct {
    int fd;
    char path[PATH_MAX], temporary[PATH_MAX];
    bool is_taken; /* kiln_output_resume() failed only because another process has it */
} kiln_output;

[[nodiscard]] kiln_status kiln_output_open(kiln_output *out, const char *path, kiln_err *err);

/* Opens PATH.part to read and write, with whatever an earlier process left in it. One process at a
 * time can have it. */
[[nodiscard]] kiln_status kiln_output_resume(kiln_output *out, const char *path, kiln_err *err);

/* Closes such a file, and keeps it for later unless it is empty. */
void kiln_output_suspend(kiln_output *out);

[[nodiscard]] kiln_status kiln_output_resize(const kiln_output *out, uint64_t size, kiln_err *err);

/* Waits until all that was written is on the disk; or only sets the disk going. */
[[nodiscard]] kiln_status kiln_output_sync(const kiln_output *out, kiln_err *err);
void kiln_output_start_sync(const kiln_output *out);

/* Threads may write to different places at once. */
[[nodiscard]] kiln_status kiln_output_write_at(const kiln_output *out, const void *data,
                                               size_t size, uint64_t offset, kiln_err *err);

/* Flushes the file and gives it its name. Unless `replace`, fails if that name is taken. */
[[nodiscard]] kiln_status kiln_output_commit(kiln_output *out, bool replace, kiln_err *err);

/* Removes the file unless it was committed. */
void kiln_output_discard(kiln_output *out);

/* Open, write and commit in one call, replacing any file at `path`. */
[[nodiscard]] kiln_status kiln_file_write(const char *path, const void *data, size_t size,
                                          kiln_err *err);
