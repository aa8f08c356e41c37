/* How calls fail: a code for the program and a message for the operator. */
#pragma once

#include <stdarg.h>

typedef enum {
    KILN_OK = 0,
    KILN_EINPUT,   /* the request is malformed, unsupported or not a valid witness */
    KILN_EPARAMS,  /* a parameter file is damaged, unofficial or made for another circuit */
    KILN_EPROOF,   /* a proof does not verify */
    KILN_EIO,      /* a file cannot be read or written */
    KILN_ENOMEM,   /* host or device memory ran out */
    KILN_EDEVICE,  /* there is no usable card, or it faulted */
    KILN_ECANCELED /* the caller asked for the work to stop */
} kiln_status;

/* Nearly every message is one short line. The longest lists every sector of a partition. */
typedef struct {
    char message[54 * 1024];
} kiln_err;

/* Writes the message and returns `status`. Control characters become '?', so that text quoted from
 * a request cannot forge a line. An argument may be err->message itself, to add context. */
#define kiln_fail(err, status, ...) (kiln_err_set((err), __VA_ARGS__), (status))
[[gnu::format(printf, 2, 3)]]
void kiln_err_set(kiln_err *err, const char *format, ...);
[[gnu::format(printf, 2, 0)]]
void kiln_err_vset(kiln_err *err, const char *format, va_list args);

/* Returns a failed call's status from a function that holds nothing to release. */
#define KILN_TRY(call)                                                                             \
    do {                                                                                           \
        kiln_status kiln_try_status = (call);                                                      \
        if (kiln_try_status != KILN_OK) return kiln_try_status;                                    \
    } while (0)
