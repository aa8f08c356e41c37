#pragma once

#include "base/status.h"

/* Makes those of the directories that lead to `file` which are missing. KILN_EIO. */
[[nodiscard]] kiln_status kiln_make_parents(const char *file, kiln_err *err);

/* Removes `path` and all that is in it, and follows no link. False if anything is left. */
bool kiln_remove_tree(const char *path);
