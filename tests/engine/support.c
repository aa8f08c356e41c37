#include "engine/support.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words)) fail_msg("'%s' is not in: %s", words, text);
}

unsigned count_descriptors(void)
{
    unsigned n = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) abort();
    while (readdir(folder)) n++;
    closedir(folder);
    return n;
}
