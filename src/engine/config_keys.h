/* The keys that a configuration file may hold, and how each is stored. */
#pragma once

#include "engine/config.h"
#include "engine/config_toml.h"

typedef struct {
    const char *name; /* "srs.preload" */
    const struct kiln_config_form *form;
    size_t offset, size; /* of its field in kiln_config; both 0 for a key that has no effect */
} kiln_config_key;

/* Null if there is no such key. */
const kiln_config_key *kiln_config_key_find(const char *name);

/* Whether `name` is a section, such as "srs". */
bool kiln_config_is_section(const char *name);

/* The key that an unknown name most resembles, or null if none is close. */
const kiln_config_key *kiln_config_key_nearest(const char *name);

/* Stores a value. Returns null, or else what *culprit, the value or one of its items, should have
 * been. */
const char *kiln_config_key_store(kiln_config *config, const kiln_toml_value **culprit,
                                  const kiln_config_key *key, const kiln_toml_value *value);

/* The same for text from a flag or a variable, which has no type. */
const char *kiln_config_key_store_text(kiln_config *config, const kiln_config_key *key,
                                       const char *text);
