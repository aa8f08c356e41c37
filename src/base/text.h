/* Text that is printed into memory. */
#pragma once

#include <stdio.h>

typedef void kiln_printer(FILE *file, const void *subject);

/* What `print` writes, as a string that the caller frees. Null if there is no memory. */
char *kiln_text_of(kiln_printer *print, const void *subject);
