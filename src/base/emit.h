/* Writes JSON to a stream. The caller checks the stream for errors at the end. */
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    bool needs_comma;
} kiln_emitter;

/* `key` is null within an array and at the top. A bracket is one of "{[" or "}]". */
void kiln_emit_open(kiln_emitter *e, const char *key, char bracket);
void kiln_emit_close(kiln_emitter *e, char bracket);

void kiln_emit_text(kiln_emitter *e, const char *key, const char *utf8);
void kiln_emit_integer(kiln_emitter *e, const char *key, uint64_t value);
void kiln_emit_real(kiln_emitter *e, const char *key, double finite); /* to four decimals */
void kiln_emit_bool(kiln_emitter *e, const char *key, bool value);
void kiln_emit_null(kiln_emitter *e, const char *key);
