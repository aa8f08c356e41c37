/* Reads JSON whose shape the caller knows.
 *
 * A document remembers the first thing that was not as expected, with its place. From then on every
 * call returns zeroes, so a reader asks for what it wants and checks kiln_json_status() once. */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

#define KILN_JSON_MAX_DEPTH 64

typedef struct kiln_json_document kiln_json_document;

/* A value within a document, valid until the document is freed. */
typedef struct {
    kiln_json_document *document;
    uintptr_t element[2];
} kiln_json;

/* Parses and validates all of `text`, which is not kept. `name` is what messages call the document,
 * and must outlive it. The caller frees root->document even after a failure.
 * KILN_EINPUT if it is not JSON, or is nested too deeply; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_json_parse(kiln_json *root, const char *name, const uint8_t *text,
                                          size_t size, kiln_err *err);

/* Likewise, for the document that a string holds in padded base64. */
[[nodiscard]] kiln_status kiln_json_parse_base64(kiln_json *root, const char *name,
                                                 kiln_json string, kiln_err *err);
void kiln_json_free(kiln_json_document *document); /* Null is allowed */

/* KILN_EINPUT, with the place and the cause, if anything has been amiss in the value's document. */
[[nodiscard]] kiln_status kiln_json_status(kiln_json value, kiln_err *err);

/* Notes a complaint about a value. It follows the value's place: "is not a field element". */
[[gnu::format(printf, 2, 3)]]
void kiln_json_reject(kiln_json value, const char *format, ...);

bool kiln_json_has(kiln_json object, const char *key);

/* The key must occur once. */
kiln_json kiln_json_member(kiln_json object, const char *key);

size_t kiln_json_length(kiln_json array);

/* The array must have exactly `n` items. `noun` is what they are, in the plural. */
void kiln_json_items(kiln_json array, kiln_json *out, size_t n, const char *noun);

uint64_t kiln_json_u64(kiln_json value);
const char *kiln_json_string(kiln_json value); /* "" after a failure */

/* Decodes a string of padded base64, and returns the number of bytes. `out` has room for as many as
 * the string has characters. */
size_t kiln_json_base64(kiln_json string, uint8_t *out);

/* An array of exactly `n` numbers from 0 to 255. */
void kiln_json_bytes(kiln_json array, uint8_t *out, size_t n);
