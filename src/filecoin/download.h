/* One HTTP request for the rest of a file. */
#pragma once

#include "base/file.h"
#include "base/progress.h"

typedef struct {
    enum {
        KILN_DOWNLOAD_WHOLE,  /* the server has no more of the file */
        KILN_DOWNLOAD_RETRY,  /* it failed, and another request may do better */
        KILN_DOWNLOAD_REFUSED /* it failed, and this server will go on failing */
    } outcome;
    double retry_after_s; /* what the server asked for, or 0 */
} kiln_download;

/* Appends to `file`, which has *size bytes, and keeps *size up to date.
 * Whether the bytes are the right ones is for the caller to find out.
 * KILN_OK:  *out says how the request went, and `err` why it failed.
 * KILN_EIO: the file cannot be written, or the disk has no room for the rest.
 * KILN_ENOMEM; KILN_ECANCELED. */
[[nodiscard]] kiln_status kiln_download_rest(kiln_download *out, const kiln_output *file,
                                             uint64_t *size, const char *url,
                                             const kiln_progress *progress, kiln_err *err);
