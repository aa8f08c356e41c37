#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *kiln_read_u64(uint64_t *number, const char *text)
{
    char *end;
    errno = 0;
    uint64_t read = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno != 0) return "a whole number below 2^64";
    *number = read;
    return nullptr;
}

/* A list of units ends with a zeroed one. */
typedef struct {
    const char *name;
    double scale;
} unit;

static bool read_quantity(double *out, const char *text, const unit *units, double limit)
{
    char *name;
    double number = strtod(text, &name);
    bool decimal = name > text && name == text + strspn(text, "0123456789.");
    name += strspn(name, " ");
    for (const unit *u = units; decimal && u->name; u++) {
        if (strcasecmp(name, u->name) != 0 || number * u->scale >= limit) continue;
        *out = number * u->scale;
        return true;
    }
    return false;
}

const char *kiln_read_size(uint64_t *bytes, const char *text)
{
    static const unit units[] = {{"", 1},
                                 {"B", 1},
                                 {"KB", 1e3},
                                 {"MB", 1e6},
                                 {"GB", 1e9},
                                 {"TB", 1e12},
                                 {"KiB", 0x1p10},
                                 {"MiB", 0x1p20},
                                 {"GiB", 0x1p30},
                                 {"TiB", 0x1p40},
                                 {}};
    double quantity;
    if (!read_quantity(&quantity, text, units, 0x1p64))
        return "a size such as 24GiB, 1.5GB or 4096";
    *bytes = (uint64_t)quantity;
    return nullptr;
}

const char *kiln_read_duration(double *seconds, const char *text)
{
    static const unit units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {}};
    return read_quantity(seconds, text, units, 0x1p32) ? nullptr
                                                       : "a duration such as 30s, 5m or 1h";
}
