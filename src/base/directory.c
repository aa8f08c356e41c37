#include "base/directory.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

kiln_status kiln_make_parents(const char *file, kiln_err *err)
{
    for (const char *slash = strchr(file + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%.*s", (int)(slash - file), file);
        if (mkdir(directory, 0777) != 0 && errno != EEXIST)
            return kiln_fail(err, KILN_EIO, "cannot create %s: %s", directory, strerror(errno));
    }
    return KILN_OK;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

bool kiln_remove_tree(const char *path)
{
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0;
}
