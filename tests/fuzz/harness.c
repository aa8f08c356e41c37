#include "fuzz/harness.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/util.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool fuzz_accepted(int status, int refusal, const kiln_err *err)
{
    if (status == KILN_OK) return true;
    if (status == refusal && err->message[0] && !strpbrk(err->message, "\n\r\033")) return false;
    fprintf(stderr, "status %d with the message '%s'\n", status, err->message);
    abort();
}

void fuzz_seed(uint8_t choice, kiln_bytes input)
{
    static unsigned n_seeds;
    const char *folder = getenv("KILN_FUZZ_SEEDS");
    if (!folder) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", folder, n_seeds++);
    FILE *file = fopen(path, "we");
    assert(file);
    fputc(choice, file);
    fwrite(input.data, 1, input.size, file);
    if (fclose(file) != 0) abort();
}

void fuzz_seed_file(uint8_t choice, const char *path)
{
    uint8_t *data;
    size_t size;
    kiln_err err;
    fuzz_accepted(kiln_file_read(&data, &size, path, KILN_MAX_REQUEST_BYTES, &err), KILN_OK, &err);
    fuzz_seed(choice, (kiln_bytes){data, size});
    free(data);
}

const kiln_fixture *fuzz_fixture(kiln_kind kind, uint64_t proof_type)
{
    static kiln_fixture fixtures[8];
    static size_t n_fixtures;
    assert(n_fixtures < KILN_COUNT(fixtures));
    kiln_fixture *fixture = &fixtures[n_fixtures++];
    kiln_proof_type type;
    kiln_err err;
    fuzz_accepted(kiln_proof_type_find(&type, kind, proof_type, &err), KILN_OK, &err);
    fuzz_accepted(kiln_fixture_make(fixture, &type, 1, &err), KILN_OK, &err);
    return fixture;
}

const char *fuzz_file(kiln_bytes contents)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (fd < 0 || ftruncate(fd, (off_t)contents.size) != 0 ||
        pwrite(fd, contents.data, contents.size, 0) != (ssize_t)contents.size)
        abort();
    return path;
}

int LLVMFuzzerInitialize(int *, char ***)
{
    kiln_parallel_set_threads(1);
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0) fuzz_one(data[0], (kiln_bytes){data + 1, size - 1});
    return 0;
}
