#include "base/status.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

void kiln_err_set(kiln_err *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    kiln_err_vset(err, format, args);
    va_end(args);
}

void kiln_err_vset(kiln_err *err, const char *format, va_list args)
{
    kiln_err next;
    vsnprintf(next.message, sizeof next.message, format, args);
    for (char *c = next.message; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?';
    memcpy(err->message, next.message, strlen(next.message) + 1);
}
