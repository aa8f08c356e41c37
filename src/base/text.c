#include "base/text.h"

#include <stdlib.h>

char *kiln_text_of(kiln_printer *print, const void *subject)
{
    char *text = nullptr;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file) return nullptr;
    print(file, subject);
    int failed = ferror(file);
    if (fclose(file) == 0 && !failed) return text;
    free(text);
    return nullptr;
}
