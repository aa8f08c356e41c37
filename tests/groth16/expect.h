/* cmocka, and assertions about a call's status and message. */
#pragma once

#include "base/status.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* In both, `call` passes &err as its last argument. */
#define EXPECT_OK(call)                                                                            \
    do {                                                                                           \
        kiln_err err;                                                                              \
        if ((call) != KILN_OK) FAIL("%s", err.message);                                            \
    } while (0)

#define EXPECT_FAILURE(call, status, text)                                                         \
    do {                                                                                           \
        kiln_err err = {""};                                                                       \
        assert_int_equal((call), (status));                                                        \
        if (!strstr(err.message, (text))) FAIL("'%s' does not say '%s'", err.message, (text));     \
    } while (0)

/* As fail_msg(), in a form that static analysis knows not to return. */
#define FAIL(...)                                                                                  \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

/* Zeroed memory, never null. */
static inline void *must_allocate(size_t n, size_t size)
{
    void *memory = calloc(n + 1, size);
    if (!memory) abort();
    return memory;
}
