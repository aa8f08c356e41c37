#include "cli/params_args.h"

#include "filecoin/keys.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

static unsigned size_bit(const kiln_circuit_type *type)
{
    return 1U << type->size->lg_nodes;
}

const char *kiln_parse_sector_size(void *field, const char *text)
{
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        const kiln_circuit_type *type = &kiln_circuit_types[i];
        if (strcasecmp(text, type->size->name) != 0 &&
            strcasecmp(text, strchr(type->id, '-') + 1) != 0)
            continue;
        *(unsigned *)field |= size_bit(type);
        return nullptr;
    }
    return "2KiB, 8MiB, 512MiB, 32GiB or 64GiB";
}

static const char *parse_kinds(void *field, const char *text)
{
    kiln_kind kind;
    const char *expected = kiln_parse_kind(&kind, text);
    if (!expected) *(unsigned *)field |= 1U << kind;
    return expected;
}

const kiln_option kiln_params_arg_options[] = {
    {KILN_OPTION("params", "DIR", kiln_parse_text, kiln_params_args, directory,
                 "the directory of .params and .vk files"),
     .required = true},
    {KILN_OPTION("size", "SIZE", kiln_parse_sector_size, kiln_params_args, sizes,
                 "the sectors' size, such as 32GiB; may be repeated")},
    {KILN_OPTION("type", "KIND", parse_kinds, kiln_params_args, kinds,
                 "porep, snap, wpost or winning; may be repeated (default: all)"),
     .letter = 't'},
    {KILN_OPTION("vk-only", nullptr, kiln_parse_flag, kiln_params_args, vk_only,
                 "only the .vk files, which are all that verifying needs")},
    {KILN_OPTION("manifest", "FILE", kiln_parse_text, kiln_params_args, manifest,
                 "take CIDs and digests from this parameters.json, not the built-in one")},
    {},
};

const char *kiln_params_args_path(const kiln_params_args *args, char out[PATH_MAX],
                                  const kiln_key_file *file)
{
    snprintf(out, PATH_MAX, "%s/%s", args->directory, file->name);
    return out;
}

static bool is_chosen(const kiln_params_args *args, const kiln_circuit_type *type)
{
    return (!args->kinds || args->kinds & 1U << type->kind) &&
           (!args->sizes || args->sizes & size_bit(type));
}

/* A link that leads nowhere is present, so that it is reported. */
static bool is_present(const kiln_params_args *args, const kiln_key_file *file)
{
    char path[PATH_MAX];
    struct stat info;
    return lstat(kiln_params_args_path(args, path, file), &info) == 0 || errno != ENOENT;
}

kiln_status kiln_params_args_files(const kiln_params_args *args, kiln_key_files *out,
                                   bool only_present, kiln_err *err)
{
    out->n = 0;
    for (size_t i = KILN_N_CIRCUIT_TYPES; i-- > 0;) {
        const kiln_circuit_type *type = &kiln_circuit_types[i];
        if (!is_chosen(args, type)) continue;
        kiln_key_paths fitting;
        KILN_TRY(kiln_key_paths_of(&fitting, args->directory, type, err));
        for (kiln_key_part part = 0; part < (args->vk_only ? 1 : KILN_N_KEY_PARTS); part++) {
            kiln_key_file file = kiln_key_file_official(type, part);
            if (!only_present || is_present(args, &file)) out->files[out->n++] = file;
        }
    }
    return args->manifest ? kiln_manifest_apply(out->files, out->n, args->manifest, err) : KILN_OK;
}
