#include "engine/config_keys.h"

#include "base/units.h"
#include "base/util.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    kiln_config *config;
    void *field;
    size_t size;
} place;

typedef struct kiln_config_form {
    unsigned types; /* a bit for each kiln_toml_type that the value, or each item, may have */
    bool list;
    const char *expected;
    bool (*store)(place to, const char *text);
} form;

enum {
    STRING = 1 << KILN_TOML_STRING,
    INTEGER = 1 << KILN_TOML_INTEGER,
    BOOLEAN = 1 << KILN_TOML_BOOLEAN
};

static bool store_text(place to, const char *text)
{
    return (size_t)snprintf(to.field, to.size, "%s", text) < to.size;
}

static bool store_nonempty(place to, const char *text)
{
    return text[0] && store_text(to, text);
}

static bool store_address(place to, const char *text)
{
    kiln_address parsed;
    kiln_err unused;
    return kiln_address_parse(&parsed, text, &unused) == KILN_OK && store_text(to, text);
}

static bool store_optional_address(place to, const char *text)
{
    return text[0] ? store_address(to, text) : store_text(to, text);
}

static bool store_boolean(place to, const char *text)
{
    *(bool *)to.field = strcmp(text, "true") == 0;
    return true;
}

static bool read_below(uint32_t *out, const char *text, uint64_t limit)
{
    uint64_t number;
    if (kiln_read_u64(&number, text) || number >= limit) return false;
    *out = (uint32_t)number;
    return true;
}

static bool store_count(place to, const char *text)
{
    return read_below(to.field, text, UINT64_C(1) << 32);
}

static bool store_threads(place to, const char *text)
{
    return read_below(to.field, text, 4097);
}

static bool store_size(place to, const char *text)
{
    return !kiln_read_size(to.field, text);
}

static bool store_budget(place to, const char *text)
{
    uint64_t *bytes = to.field;
    *bytes = 0;
    return strcasecmp(text, "auto") == 0 || (store_size(to, text) && *bytes > 0);
}

static bool store_duration(place to, const char *text)
{
    return !kiln_read_duration(to.field, text);
}

static bool store_backend(place to, const char *text)
{
    to.config->cpu_backend = strcasecmp(text, "cpu") == 0;
    return to.config->cpu_backend || strcasecmp(text, "cuda") == 0;
}

/* -1 if it is not one. */
static int level_named(const char *name)
{
    static const char *const names[] = {"error", "warn", "info", "debug", "trace"};
    int level = KILN_LOG_TRACE;
    while (level >= 0 && strcasecmp(name, names[level]) != 0) level--;
    return strcasecmp(name, "off") == 0 ? KILN_LOG_ERROR : level;
}

/* A filter is a list of LEVEL, TARGET=LEVEL and TARGET. kiln has one log, which takes the most
 * verbose level given to a target of cuzk's or kiln's, or failing that the level with no target. */
static bool store_log_filter(place to, const char *text)
{
    char filter[1024], *rest = filter;
    int general = -1, ours = -1;
    if (!store_nonempty((place){nullptr, filter, sizeof filter}, text)) return false;
    for (char *directive; (directive = strtok_r(rest, ", ", &rest));) {
        bool is_ours = strncmp(directive, "cuzk", 4) == 0 || strncmp(directive, "kiln", 4) == 0;
        const char *equals = strrchr(directive, '=');
        int level = equals    ? level_named(equals + 1)
                    : is_ours ? KILN_LOG_TRACE
                              : level_named(directive);
        if (level < 0) return false;
        if (is_ours && level > ours) ours = level;
        if (!is_ours && !equals) general = level;
    }
    int chosen = ours >= 0 ? ours : general;
    if (chosen >= KILN_LOG_ERROR && chosen <= KILN_LOG_TRACE) to.config->log_level = chosen;
    return true;
}

static bool store_log_format(place to, const char *text)
{
    bool json = strcasecmp(text, "json") == 0;
    to.config->log_format = json ? KILN_LOG_JSON : KILN_LOG_TEXT;
    return json || !text[0] || strcasecmp(text, "text") == 0;
}

static bool add_peers(place to, const char *text)
{
    return kiln_peers_add(to.field, text);
}

static bool add_device(place to, const char *text)
{
    kiln_config *c = to.config;
    if (c->n_devices == KILN_CONFIG_MAX_DEVICES) return false;
    return read_below(&c->devices[c->n_devices++], text, 1024);
}

static bool add_preload(place to, const char *text)
{
    kiln_config *c = to.config;
    kiln_err unused;
    const kiln_circuit_type *type;
    if (kiln_circuit_type_find(&type, text, &unused) != KILN_OK) return false;
    for (size_t i = 0; i < c->n_preload; i++)
        if (c->preload[i] == type) return true;
    c->preload[c->n_preload++] = type;
    return true;
}

static const form
    address = {STRING, false,
               "a numeric address such as \"127.0.0.1:9820\", or a short path such as "
               "\"unix:///run/kiln.sock\"",
               store_address},
    optional_address = {STRING, false, "a numeric address such as \"127.0.0.1:9821\", or \"\"",
                        store_optional_address},
    peers = {STRING, true, "a list of at most 64 addresses or ranges, such as [\"203.0.113.0/24\"]",
             add_peers},
    path = {STRING, false, "a path in quotes", store_nonempty},
    any_text = {STRING, false, "text in quotes", store_text},
    boolean = {BOOLEAN, false, "true or false", store_boolean},
    count = {INTEGER, false, "a whole number from 0 up", store_count},
    threads = {INTEGER, false, "a whole number from 0 to 4096", store_threads},
    size = {STRING | INTEGER, false, "a size such as \"24GiB\" or \"1.5GB\"", store_size},
    budget = {STRING | INTEGER, false, "\"auto\" or a size above zero such as \"64GiB\"",
              store_budget},
    duration = {STRING | INTEGER, false, "a duration such as \"30s\", \"5m\" or \"1h\"",
                store_duration},
    backend = {STRING, false, "\"cuda\" or \"cpu\"", store_backend},
    log_filter = {STRING, false, "\"error\", \"warn\", \"info\", \"debug\", \"trace\" or a filter",
                  store_log_filter},
    log_format = {STRING, false, "\"text\" or \"json\"", store_log_format},
    devices = {INTEGER, true, "a list of at most 32 card numbers, such as [0, 1]", add_device},
    circuits = {STRING, true, "a list of circuit ids, such as [\"porep-32g\"]", add_preload};

#define FIELD(name) offsetof(kiln_config, name), sizeof(((kiln_config *)0)->name)
#define NO_EFFECT 0, 0

static const kiln_config_key keys[] = {
    {"daemon.listen", &address, FIELD(listen)},
    {"daemon.status_listen", &optional_address, FIELD(status_listen)},
    {"daemon.allow", &peers, FIELD(peers)},
    {"daemon.shutdown_delay", &duration, FIELD(shutdown_delay_s)},
    {"daemon.shutdown_grace", &duration, FIELD(shutdown_grace_s)},
    {"srs.param_cache", &path, FIELD(param_cache)},
    {"srs.preload", &circuits, FIELD(n_preload)},
    {"srs.dev_params", &boolean, FIELD(dev_params)},
    {"memory.total_budget", &budget, FIELD(total_budget_bytes)},
    {"memory.safety_margin", &size, FIELD(safety_margin_bytes)},
    {"memory.eviction_min_idle", &duration, FIELD(eviction_min_idle_s)},
    {"memory.pinned_budget", &any_text, NO_EFFECT},
    {"memory.working_memory_budget", &any_text, NO_EFFECT},
    {"gpus.backend", &backend, FIELD(cpu_backend)},
    {"gpus.devices", &devices, FIELD(n_devices)},
    {"gpus.vram_limit", &size, FIELD(vram_limit_bytes)},
    {"gpus.hang_timeout", &duration, FIELD(hang_timeout_s)},
    {"gpus.gpu_threads", &threads, FIELD(gpu_threads)},
    {"gpus.gpu_workers_per_device", &count, NO_EFFECT},
    {"scheduler.max_batch_size", &count, NO_EFFECT},
    {"scheduler.max_batch_wait_ms", &count, NO_EFFECT},
    {"scheduler.sort_by_type", &boolean, NO_EFFECT},
    {"synthesis.threads", &threads, FIELD(synthesis_threads)},
    {"synthesis.partition_workers", &count, NO_EFFECT},
    {"pipeline.enabled", &boolean, NO_EFFECT},
    {"pipeline.synthesis_concurrency", &count, NO_EFFECT},
    {"pipeline.synthesis_lookahead", &count, NO_EFFECT},
    {"pipeline.max_parallel_synthesis", &count, NO_EFFECT},
    {"pipeline.max_gpu_queue_depth", &count, NO_EFFECT},
    {"pipeline.slot_size", &count, NO_EFFECT},
    {"logging.level", &log_filter, FIELD(log_level)},
    {"logging.format", &log_format, FIELD(log_format)},
};

const kiln_config_key *kiln_config_key_find(const char *name)
{
    for (const kiln_config_key *key = keys; key < keys + KILN_COUNT(keys); key++)
        if (strcmp(key->name, name) == 0) return key;
    return nullptr;
}

bool kiln_config_is_section(const char *name)
{
    size_t length = strlen(name);
    for (const kiln_config_key *key = keys; key < keys + KILN_COUNT(keys); key++)
        if (strncmp(key->name, name, length) == 0 && key->name[length] == '.') return true;
    return false;
}

/* Levenshtein's distance, ignoring the case of `typed`. */
static size_t edit_distance(const char *known, const char *typed)
{
    size_t row[64] = {}, n = strnlen(known, KILN_COUNT(row) - 1);
    for (size_t j = 0; j <= n; j++) row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= n; j++) {
            size_t replaced = diagonal + (known[j - 1] != tolower((unsigned char)*typed));
            diagonal = row[j];
            row[j] = kiln_min(replaced, kiln_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[n];
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const kiln_config_key *kiln_config_key_nearest(const char *name)
{
    const kiln_config_key *nearest = nullptr;
    size_t least = strlen(last_part(name)) / 3 + 2;
    for (const kiln_config_key *key = keys; key < keys + KILN_COUNT(keys); key++) {
        /* Being in the wrong section, or in none, counts as one slip. */
        size_t distance = kiln_min(edit_distance(key->name, name),
                                   edit_distance(last_part(key->name), last_part(name)) + 1);
        if (distance >= least) continue;
        least = distance;
        nearest = key;
    }
    return nearest;
}

const char *kiln_config_key_store_text(kiln_config *config, const kiln_config_key *key,
                                       const char *text)
{
    /* A value that has no effect is checked all the same, into a field that is thrown away. */
    alignas(uint64_t) char unused[KILN_CONFIG_TEXT_BYTES];
    place to = key->size ? (place){config, (char *)config + key->offset, key->size}
                         : (place){config, unused, sizeof unused};
    return key->form->store(to, text) ? nullptr : key->form->expected;
}

const char *kiln_config_key_store(kiln_config *config, const kiln_toml_value **culprit,
                                  const kiln_config_key *key, const kiln_toml_value *value)
{
    const form *f = key->form;
    *culprit = value;
    if (f->list != (value->type == KILN_TOML_ARRAY)) return f->expected;
    for (size_t i = 0; i < (f->list ? value->n_items : 1); i++) {
        const kiln_toml_value *item = *culprit = f->list ? &value->items[i] : value;
        if (!(f->types >> item->type & 1) || kiln_config_key_store_text(config, key, item->text))
            return f->expected;
    }
    return nullptr;
}
