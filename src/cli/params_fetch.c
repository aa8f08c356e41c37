/* kiln params fetch: the official parameters, from IPFS gateways. */
#include "cli/params_args.h"

#include "filecoin/fetch.h"

#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#define COMMAND "params fetch"

static const kiln_option options[] = {
    {KILN_OPTION("retries", "N", kiln_parse_u32, kiln_fetch_options, retries,
                 "give up after this many retries in a row that bring nothing (default 10)")},
    {KILN_OPTION("retry-wait", "TIME", kiln_parse_duration, kiln_fetch_options, retry_wait_s,
                 "the wait before the first of them, which doubles up to a minute (default 2s)")},
    {},
};

/* The gateways point into a string that lasts as long as the process. */
static void choose_gateways(kiln_fetch_options *fetch)
{
    static char list[4096];
    const char *chosen = getenv("IPFS_GATEWAY");
    if (!chosen || !chosen[0]) chosen = KILN_DEFAULT_GATEWAYS;
    bool is_good = (size_t)snprintf(list, sizeof list, "%s", chosen) < sizeof list;
    for (char *rest = list, *url; is_good && (url = strtok_r(rest, ", \t\r\n", &rest));) {
        is_good = fetch->n_gateways < KILN_MAX_GATEWAYS &&
                  (strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0);
        if (is_good) fetch->gateways[fetch->n_gateways++] = url;
    }
    if (!is_good || fetch->n_gateways == 0)
        kiln_cli_usage_error(COMMAND,
                             "IPFS_GATEWAY takes up to %d URLs that begin with http:// or "
                             "https://, with commas between them",
                             KILN_MAX_GATEWAYS);
}

static kiln_status fetch_files(const kiln_params_args *args, kiln_fetch_options fetch,
                               kiln_err *err)
{
    kiln_key_files chosen;
    KILN_TRY(kiln_params_args_files(args, &chosen, false, err));
    for (const kiln_key_file *file = chosen.files; file < chosen.files + chosen.n; file++) {
        char path[PATH_MAX];
        bool downloaded;
        kiln_progress progress = kiln_cli_progress_of(file->label);
        fetch.progress = &progress;
        kiln_status st =
            kiln_fetch(&downloaded, kiln_params_args_path(args, path, file), file, &fetch, err);
        if (st != KILN_OK)
            return kiln_fail(err, st, "cannot fetch %s: %s", file->label, err->message);
        kiln_cli_progress_end();
        printf("%s: %s\n", file->label, downloaded ? "fetched" : "already there");
        fflush(stdout);
    }
    return KILN_OK;
}

int kiln_cmd_params_fetch(int argc, char **argv)
{
    kiln_params_args args = {};
    kiln_fetch_options fetch = {.retries = 10, .retry_wait_s = 2, .note = kiln_cli_note};
    const kiln_usage usage = {
        COMMAND,
        "--params DIR [--size SIZE] [--type KIND]... [OPTIONS]",
        "Downloads the parameter files that are missing or damaged, for 32GiB sectors\n"
        "unless --size says otherwise. It goes on where an earlier run stopped, and a\n"
        "file gets its name only once its digest is right. IPFS_GATEWAY replaces the\n"
        "gateways that Curio and Lotus use.",
        {{kiln_params_arg_options, &args}, {options, &fetch}},
    };
    kiln_cli_parse(&usage, argc, argv);
    if (!args.sizes) kiln_parse_sector_size(&args.sizes, "32GiB");
    choose_gateways(&fetch);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on a file's size is an error with a message */

    kiln_err err;
    return kiln_cli_finish(fetch_files(&args, fetch, &err), &err);
}
