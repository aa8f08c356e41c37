/* Arrays of up to hundreds of megabytes, on huge pages where the system has them: with small
 * ones, page faults cost as much as the work that fills them. All are released with free(). */
#pragma once

#include <stddef.h>

/* Asks for huge pages under memory that was allocated elsewhere, if it is large enough. */
void kiln_advise_huge_pages(void *block, size_t bytes);

/* A growing array of fewer than 2^32 items. A zeroed one is empty. */
typedef struct {
    void *items;
    size_t n, capacity;
} kiln_array;

/* Makes room for `extra` more items. False, with the array unchanged, if memory runs out. */
bool kiln_array_grow(kiln_array *array, size_t extra, size_t item_bytes);

/* Uninitialised memory, aligned to a cache line, whose pages are already mapped. Null if there is
 * none. */
void *kiln_alloc_mapped(size_t bytes);
