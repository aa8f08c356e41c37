/* What a parameter file is called, where a gateway has it, and what its digest should be. */
#pragma once

#include "filecoin/digest.h"
#include "filecoin/types.h"

typedef enum { KILN_VK_FILE, KILN_PARAMS_FILE, KILN_N_KEY_PARTS } kiln_key_part;

static inline const char *kiln_key_part_name(kiln_key_part part)
{
    return part == KILN_VK_FILE ? "vk" : "params";
}

typedef struct {
    const kiln_circuit_type *type;
    kiln_key_part part;
    char name[KILN_FILE_STEM_BYTES + sizeof ".params"];
    char label[32]; /* for people: "porep-32g .vk" */
    char cid[128];
    kiln_digest digest;
} kiln_key_file;

/* `type` is one of kiln_circuit_types. */
kiln_key_file kiln_key_file_official(const kiln_circuit_type *type, kiln_key_part part);

/* Replaces the files' CIDs and digests with those in a file of the form of Filecoin's
 * parameters.json. KILN_EINPUT if it is malformed or lacks one of them; KILN_EIO; KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_manifest_apply(kiln_key_file *files, size_t n, const char *path,
                                              kiln_err *err);
