/* Lays the sources of settings over each other: defaults, file, flags, environment. */
#include "engine/config.h"

#include "base/file.h"
#include "base/util.h"
#include "engine/config_keys.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_UNKNOWN_NOTES 10

typedef struct {
    kiln_config *config;
    kiln_config_notes *notes;
    const char *path;
    size_t n_unknown;
    char unused[768]; /* the names of the settings that have no effect */
} loader;

kiln_config kiln_config_default(void)
{
    return (kiln_config){
        .listen = "unix:///run/curio/cuzk.sock",
        .peers = kiln_peers_private(),
        .shutdown_grace_s = 60,
        .param_cache = "/data/zk/params",
        .safety_margin_bytes = UINT64_C(5) << 30,
        .eviction_min_idle_s = 300,
        .hang_timeout_s = 60,
        .log_level = KILN_LOG_INFO,
    };
}

[[gnu::format(printf, 3, 4)]]
static void note(const loader *l, bool warning, const char *format, ...)
{
    size_t n = l->notes->n_lines++;
    assert(n < KILN_COUNT(l->notes->lines));
    l->notes->lines[n].warning = warning;
    va_list args;
    va_start(args, format);
    vsnprintf(l->notes->lines[n].text, sizeof l->notes->lines[n].text, format, args);
    va_end(args);
}

static void note_unused(loader *l, const char *name)
{
    size_t length = strlen(l->unused);
    snprintf(l->unused + length, sizeof l->unused - length, "%s%s", length ? ", " : "", name);
}

static void note_unknown(loader *l, const char *name, unsigned line)
{
    if (l->n_unknown++ >= MAX_UNKNOWN_NOTES) return;
    const kiln_config_key *nearest = kiln_config_key_nearest(name);
    if (nearest)
        note(l, true, "%s:%u: unknown key %.120s is ignored; did you mean %s?", l->path, line, name,
             nearest->name);
    else
        note(l, true, "%s:%u: unknown key %.120s is ignored", l->path, line, name);
}

static kiln_status take_value(void *context, const char *name, const kiln_toml_value *value,
                              kiln_err *err)
{
    loader *l = context;
    if (kiln_config_is_section(name)) {
        if (value->type == KILN_TOML_TABLE) return KILN_OK;
        return kiln_fail(err, KILN_EINPUT, "%s:%u: %s must be a section, written [%s]", l->path,
                         value->line, name, name);
    }
    const kiln_config_key *key = kiln_config_key_find(name);
    if (!key) {
        note_unknown(l, name, value->line);
        return KILN_OK;
    }
    if (!key->size) note_unused(l, name);
    const kiln_toml_value *culprit;
    const char *expected = kiln_config_key_store(l->config, &culprit, key, value);
    if (!expected) return KILN_OK;
    const char *quote = culprit->type == KILN_TOML_STRING ? "\"" : "";
    return kiln_fail(err, KILN_EINPUT, "%s:%u: %s takes %s, not %s%.120s%s", l->path, culprit->line,
                     name, expected, quote, culprit->text, quote);
}

static kiln_status read_file(loader *l, const kiln_config_sources *sources, kiln_err *err)
{
    l->path = sources->path ? sources->path : sources->default_path;
    if (!l->path) return KILN_OK;
    if (!sources->path && access(l->path, F_OK) != 0 && errno == ENOENT) {
        note(l, false, "there is no %s, so the defaults apply", l->path);
        return KILN_OK;
    }
    uint8_t *text;
    size_t size;
    KILN_TRY(kiln_file_read(&text, &size, l->path, KILN_CONFIG_MAX_BYTES, err));
    kiln_status st = kiln_toml_read(l->path, (const char *)text, size, take_value, l, err);
    free(text);
    if (l->n_unknown > MAX_UNKNOWN_NOTES)
        note(l, true, "%s: %zu more unknown keys are ignored", l->path,
             l->n_unknown - MAX_UNKNOWN_NOTES);
    return st;
}

/* `source` names the flag or variable. A null `text` leaves the key as it is. */
static kiln_status override(const loader *l, const char *key, const char *source, const char *text,
                            kiln_err *err)
{
    if (!text) return KILN_OK;
    const char *expected = kiln_config_key_store_text(l->config, kiln_config_key_find(key), text);
    if (!expected) return KILN_OK;
    return kiln_fail(err, KILN_EINPUT, "%s takes %s, not \"%.120s\"", source, expected, text);
}

/* Null if the variable is unset or empty. */
static const char *variable(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (char *const *e = environment; e && *e; e++)
        if (strncmp(*e, name, length) == 0 && (*e)[length] == '=' && (*e)[length + 1])
            return *e + length + 1;
    return nullptr;
}

static kiln_status read_environment(loader *l, char *const *environment, kiln_err *err)
{
    static const char *const unused[] = {"CUZK_VALIDATE_PARTITIONS", "CUZK_DISABLE_SPLIT_PROVE",
                                         "CUZK_DISABLE_PCE"};
    for (size_t i = 0; i < KILN_COUNT(unused); i++)
        if (variable(environment, unused[i])) note_unused(l, unused[i]);

    const char *cache = variable(environment, "FIL_PROOFS_PARAMETER_CACHE");
    if (cache && strcmp(cache, l->config->param_cache) != 0)
        note(l, false,
             "parameters come from srs.param_cache (%s), not FIL_PROOFS_PARAMETER_CACHE (%s)",
             l->config->param_cache, cache);

    /* RUST_LOG may have been set for another program, so it cannot stop this one. */
    kiln_err why;
    if (override(l, "logging.level", "RUST_LOG", variable(environment, "RUST_LOG"), &why) !=
        KILN_OK)
        note(l, true, "%s; it is ignored", why.message);

    if (l->config->gpu_threads != 0) return KILN_OK;
    return override(l, "gpus.gpu_threads", "CUZK_GPU_THREADS",
                    variable(environment, "CUZK_GPU_THREADS"), err);
}

kiln_status kiln_config_load(kiln_config *out, kiln_config_notes *notes,
                             const kiln_config_sources *sources, kiln_err *err)
{
    loader l = {.config = out, .notes = notes};
    *out = kiln_config_default();
    notes->n_lines = 0;
    KILN_TRY(read_file(&l, sources, err));
    KILN_TRY(override(&l, "daemon.listen", "--listen", sources->listen, err));
    KILN_TRY(override(&l, "logging.level", "--log-level", sources->log_level, err));
    KILN_TRY(read_environment(&l, sources->environment, err));
    if (l.unused[0])
        note(&l, false, "kiln sizes its own pipeline, so these settings have no effect: %s",
             l.unused);
    return KILN_OK;
}
