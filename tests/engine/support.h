/* cmocka, and what the tests of the engine and of its servers share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

void assert_contains(const char *text, const char *words);

/* Grows and shrinks with the files that this process has open. */
unsigned count_descriptors(void);
