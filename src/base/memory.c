#include "base/memory.h"

#include "base/parallel.h"
#include "base/util.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_LINE_BYTES 64
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

void kiln_advise_huge_pages(void *block, size_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES) return;
    size_t lead = (uintptr_t)block % (size_t)getpagesize();
    (void)madvise((char *)block - lead, lead + bytes, MADV_HUGEPAGE);
}

bool kiln_array_grow(kiln_array *array, size_t extra, size_t item_bytes)
{
    size_t needed = array->n + extra;
    if (needed > UINT32_MAX) return false;
    size_t capacity = kiln_min(kiln_max(2 * needed, 16), UINT32_MAX);
    void *items = realloc(array->items, capacity * item_bytes);
    if (!items) return false;
    /* Advice on a part would split the mapping, and then realloc() would have to copy. */
    kiln_advise_huge_pages(items, malloc_usable_size(items));
    array->items = items;
    array->capacity = capacity;
    return true;
}

static void touch_pages(void *block, size_t begin, size_t end)
{
    size_t page_bytes = (size_t)getpagesize();
    for (size_t i = begin; i < end; i += page_bytes) ((volatile char *)block)[i] = 0;
}

/* Threads that met on an unmapped huge page would each clear one, so each maps its own here. */
void *kiln_alloc_mapped(size_t bytes)
{
    size_t alignment = bytes < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES;
    void *block;
    if (posix_memalign(&block, alignment, kiln_max(bytes, 1)) != 0) return nullptr;
    kiln_advise_huge_pages(block, bytes);
    kiln_parallel_for(bytes, HUGE_PAGE_BYTES, touch_pages, block);
    return block;
}
