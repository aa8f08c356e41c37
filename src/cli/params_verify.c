/* kiln params verify: hashes parameter files, whatever is on record about them. */
#include "cli/params_args.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>

static kiln_status verify_file(const char *path, const kiln_key_file *file, kiln_err *err)
{
    int fd;
    uint64_t size;
    kiln_digest digest, recorded;
    kiln_progress progress = kiln_cli_progress_of(file->label);
    kiln_status st = kiln_file_open(&fd, &size, path, err);
    if (st == KILN_OK) st = kiln_digest_refresh(&digest, fd, path, &progress, err);
    if (st == KILN_OK && file->part == KILN_PARAMS_FILE && !kiln_digest_recall(&recorded, fd, path))
        kiln_cli_note("%s: there is nowhere to record its digest, so the daemon will hash it "
                      "whenever it loads it. Set CACHE_DIRECTORY to a writable directory",
                      file->label);
    if (fd >= 0) close(fd);
    if (st != KILN_OK || strcmp(digest.hex, file->digest.hex) == 0) return st;
    return kiln_fail(err, KILN_EPARAMS,
                     "%s is damaged or is not the official file: its digest is %s, not %s", path,
                     digest.hex, file->digest.hex);
}

static kiln_status verify_files(const kiln_params_args *args, kiln_err *err)
{
    kiln_key_files chosen;
    KILN_TRY(kiln_params_args_files(args, &chosen, !args->sizes, err));
    if (chosen.n == 0)
        return kiln_fail(err, KILN_EIO, "there are no parameter files to check in %s",
                         args->directory);
    size_t n_bad = 0;
    for (const kiln_key_file *file = chosen.files; file < chosen.files + chosen.n; file++) {
        char path[PATH_MAX];
        kiln_status st = verify_file(kiln_params_args_path(args, path, file), file, err);
        kiln_cli_progress_end();
        printf("%s: %s\n", file->label, st == KILN_OK ? "ok" : err->message);
        fflush(stdout);
        n_bad += st != KILN_OK;
    }
    if (n_bad == 0) return KILN_OK;
    return kiln_fail(err, KILN_EPARAMS,
                     "bad or missing files: %zu of %zu. 'kiln params fetch' replaces them", n_bad,
                     chosen.n);
}

int kiln_cmd_params_verify(int argc, char **argv)
{
    kiln_params_args args = {};
    const kiln_usage usage = {
        "params verify",
        "--params DIR [--size SIZE] [--type KIND]... [OPTIONS]",
        "Hashes the parameter files that are there, and records the results so that the\n"
        "daemon need not. With --size, a file of that size that is missing is an error.",
        {{kiln_params_arg_options, &args}},
    };
    kiln_cli_parse(&usage, argc, argv);

    kiln_err err;
    return kiln_cli_finish(verify_files(&args, &err), &err);
}
