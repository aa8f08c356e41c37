/* A configuration file; or one value, as a flag, a variable, a quantity and an address. */
#include "fuzz/harness.h"

#include "base/address.h"
#include "base/units.h"
#include "base/util.h"
#include "engine/config.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FILE_TEXT, VALUE };

void fuzz_prepare(void)
{
    static const char *const values[] = {"24GiB", "1.5 gb",     "5m",           "debug",
                                         "16",    "[::1]:9820", "0.0.0.0:9820", "unix:///run/k"};
    fuzz_seed_file(FILE_TEXT, "deploy/kiln.example.toml");
    fuzz_seed_file(FILE_TEXT, "tests/engine/every_key.toml");
    fuzz_seed_file(FILE_TEXT, "tests/fuzz/every_type.toml");
    for (size_t i = 0; i < KILN_COUNT(values); i++)
        fuzz_seed(VALUE, (kiln_bytes){(const uint8_t *)values[i], strlen(values[i])});
}

static void load(const kiln_config_sources *sources)
{
    kiln_config config;
    kiln_config_notes notes;
    kiln_address address;
    kiln_err err;
    if (!fuzz_accepted(kiln_config_load(&config, &notes, sources, &err), KILN_EINPUT, &err)) return;
    assert(config.n_preload <= KILN_N_CIRCUIT_TYPES && config.n_devices <= KILN_CONFIG_MAX_DEVICES);
    fuzz_accepted(kiln_address_parse(&address, config.listen, &err), KILN_EINPUT, &err);
    fuzz_accepted(kiln_address_parse_target(&address, config.status_listen, &err), KILN_EINPUT,
                  &err);
}

static void read_value(const char *text)
{
    uint64_t number;
    double seconds;
    kiln_read_u64(&number, text);
    kiln_read_size(&number, text);
    if (!kiln_read_duration(&seconds, text)) assert(isfinite(seconds) && seconds >= 0);

    char *environment[3] = {};
    if (asprintf(&environment[0], "RUST_LOG=%s", text) < 0 ||
        asprintf(&environment[1], "CUZK_GPU_THREADS=%s", text) < 0)
        abort();
    load(&(kiln_config_sources){.environment = environment});
    load(&(kiln_config_sources){.listen = text});
    load(&(kiln_config_sources){.log_level = text});
    free(environment[0]);
    free(environment[1]);
}

void fuzz_one(uint8_t choice, kiln_bytes input)
{
    if (choice % 2 == FILE_TEXT) {
        load(&(kiln_config_sources){.path = fuzz_file(input)});
        return;
    }
    char *text = strndup((const char *)input.data, input.size);
    assert(text);
    read_value(text);
    free(text);
}
