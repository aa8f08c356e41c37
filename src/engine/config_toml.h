/* Reads a TOML file as a flat list of keys and values. */
#pragma once

#include "base/status.h"

#include <stddef.h>

#define KILN_TOML_MAX_DEPTH 8 /* of tables and arrays within each other */

typedef enum {
    KILN_TOML_STRING,
    KILN_TOML_INTEGER,
    KILN_TOML_BOOLEAN,
    KILN_TOML_ARRAY,
    KILN_TOML_TABLE,
    KILN_TOML_OTHER /* a float, a date, or a string that holds a null character */
} kiln_toml_type;

typedef struct kiln_toml_value {
    kiln_toml_type type;
    unsigned line;
    /* A string's contents, "a table", "a list", or the value as TOML, integers in decimal. */
    const char *text;
    const struct kiln_toml_value *items; /* of an array, unless that is itself an item */
    size_t n_items;
} kiln_toml_value;

/* `key` is dotted: "srs.preload". Both arguments last only for the call. */
typedef kiln_status kiln_toml_visitor(void *context, const char *key, const kiln_toml_value *value,
                                      kiln_err *err);

/* Visits every value that is not a table with keys in it, in the order of the file, and stops at
 * the first failure. KILN_EINPUT if the text is not TOML or nests too deep: `err` then begins with
 * "PATH:LINE: " and quotes the line. */
[[nodiscard]] kiln_status kiln_toml_read(const char *path, const char *text, size_t size,
                                         kiln_toml_visitor *visit, void *context, kiln_err *err);
