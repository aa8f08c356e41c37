/* A .vk file, a .params or .prepared file that is read as the toy circuit's, or a manifest. */
#include "fuzz/harness.h"

#include "filecoin/manifest.h"
#include "groth16/prepared/prepared.h"
#include "groth16/setup.h"
#include "r1cs/toy.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { VK, PARAMS, PREPARED, MANIFEST, N_CHOICES };

static kiln_circuit *circuit;
static kiln_params *source;
static kiln_key_file listed;

static void seed_manifest(void)
{
    char text[512];
    listed = kiln_key_file_official(&kiln_circuit_types[0], KILN_VK_FILE);
    snprintf(text, sizeof text, "{\"%s\":{\"cid\":\"%s\",\"digest\":\"%s\"}}", listed.name,
             listed.cid, listed.digest.hex);
    fuzz_seed(MANIFEST, (kiln_bytes){(const uint8_t *)text, strlen(text)});
}

void fuzz_prepare(void)
{
    char folder[] = "/tmp/kiln-fuzz-XXXXXX", paths[MANIFEST][64];
    if (!mkdtemp(folder)) abort();
    for (int i = VK; i <= PREPARED; i++) snprintf(paths[i], sizeof paths[i], "%s/%d", folder, i);
    circuit = toy_circuit(50);
    kiln_backend *be;
    kiln_err err;
    fuzz_accepted(kiln_cpu_open(&be, &(kiln_backend_options){}, &err), KILN_OK, &err);
    fuzz_accepted(kiln_setup_dev(be, paths[PARAMS], paths[VK], circuit, 1, nullptr, &err), KILN_OK,
                  &err);
    kiln_output file;
    fuzz_accepted(kiln_params_open(&source, paths[PARAMS], circuit, &err), KILN_OK, &err);
    fuzz_accepted(kiln_output_resume(&file, paths[PREPARED], &err), KILN_OK, &err);
    fuzz_accepted(kiln_prepare_dev(be, &file, source, 1, nullptr, &err), KILN_OK, &err);
    fuzz_accepted(kiln_output_commit(&file, true, &err), KILN_OK, &err);
    be->ops->close(be);
    for (int i = VK; i <= PREPARED; i++) {
        fuzz_seed_file((uint8_t)i, paths[i]);
        unlink(paths[i]);
    }
    rmdir(folder);
    seed_manifest();
}

static void read_vk(kiln_bytes input)
{
    kiln_vk *vk;
    size_t used;
    kiln_err err;
    if (fuzz_accepted(kiln_vk_decode(&vk, &used, input.data, input.size, &err), KILN_EPARAMS, &err))
        assert(used <= input.size && used == kiln_vk_bytes(vk->n_inputs));
    kiln_vk_free(vk);
}

static void read_params(kiln_bytes input)
{
    kiln_params *params;
    kiln_err err;
    if (!fuzz_accepted(kiln_params_open(&params, fuzz_file(input), circuit, &err), KILN_EPARAMS,
                       &err))
        return;
    for (kiln_query query = 0; query < KILN_N_QUERIES; query++) {
        const kiln_point_array *q = &params->layout.query[query];
        void *points = calloc(q->n_points, q->point_bytes);
        assert(points);
        fuzz_accepted(kiln_array_read_points(q, points, 0, q->n_points, &err), KILN_EPARAMS, &err);
        free(points);
    }
    kiln_params_close(params);
}

static void read_prepared(kiln_bytes input)
{
    kiln_params params = *source;
    kiln_err err;
    fuzz_accepted(kiln_prepared_attach(&params, fuzz_file(input), nullptr, &err), KILN_EPARAMS,
                  &err);
    kiln_prepared_free(params.prepared);
}

static void read_manifest(kiln_bytes input)
{
    kiln_key_file file = listed;
    kiln_err err;
    if (fuzz_accepted(kiln_manifest_apply(&file, 1, fuzz_file(input), &err), KILN_EINPUT, &err))
        assert(file.cid[0] && !strpbrk(file.cid, "/?#.%") && strlen(file.digest.hex) == 32);
}

void fuzz_one(uint8_t choice, kiln_bytes input)
{
    static void (*const readers[])(kiln_bytes) = {read_vk, read_params, read_prepared,
                                                  read_manifest};
    readers[choice % N_CHOICES](input);
}
