/* Writes large pieces of an output file in the background while the caller makes the next ones. */
#pragma once

#include "base/file.h"

typedef struct kiln_writer kiln_writer;

/* Holds a few buffers of `piece_bytes`. `file` must outlive *out. One thread at a time may call. */
[[nodiscard]] kiln_status kiln_writer_new(kiln_writer **out, const kiln_output *file,
                                          size_t piece_bytes, kiln_err *err);

/* Waits for writes in progress. Null is allowed. */
void kiln_writer_free(kiln_writer *writer);

/* Waits for a free buffer. Fails if the write that last used it did. */
[[nodiscard]] kiln_status kiln_writer_take(kiln_writer *writer, uint8_t **buffer, kiln_err *err);

/* Starts to write the head of the buffer that was taken last. */
void kiln_writer_submit(kiln_writer *writer, size_t size, uint64_t offset);

/* Waits for all writes, and fails if one did. */
[[nodiscard]] kiln_status kiln_writer_finish(kiln_writer *writer, kiln_err *err);
