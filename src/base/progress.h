/* How long work reports on itself, and where its caller can pause or stop it. */
#pragma once

#include "base/status.h"

#include <stdint.h>

typedef struct {
    /* Runs on the thread that called the work, between two of its steps, and may take as long as
     * it likes. `done` and `total` count within the stage. Returning false cancels the work. */
    bool (*step)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} kiln_progress;

/* Reports one step. `progress` may be null. KILN_ECANCELED if the work is to stop. */
[[nodiscard]] static inline kiln_status kiln_progress_step(const kiln_progress *progress,
                                                           const char *stage, uint64_t done,
                                                           uint64_t total, kiln_err *err)
{
    if (!progress || progress->step(progress->context, stage, done, total)) return KILN_OK;
    return kiln_fail(err, KILN_ECANCELED, "cancelled during %s", stage);
}
