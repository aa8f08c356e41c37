#include "filecoin/fetch.h"

#include "base/directory.h"
#include "filecoin/download.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_WAIT_S 60.0
#define MAX_RETRY_AFTER_S 600.0
#define POLL_S 0.1

typedef struct {
    const char *path;
    const kiln_key_file *file;
    const kiln_fetch_options *options;
    kiln_output part;
    uint64_t size; /* of that */

    size_t gateway; /* the one to ask next */
    bool refused[KILN_MAX_GATEWAYS];
    uint32_t n_fruitless; /* requests since the last that brought anything */
    uint32_t n_wrong;     /* whole files with another digest */
} fetcher;

static kiln_status pause_for(const fetcher *f, double seconds, kiln_err *err)
{
    for (uint64_t i = 0, n = (uint64_t)ceil(seconds / POLL_S); i < n; i++) {
        KILN_TRY(kiln_progress_step(f->options->progress, "waiting", i, n, err));
        usleep((useconds_t)(seconds / (double)n * 1e6));
    }
    return KILN_OK;
}

/* A file that cannot be read to its end is as good as a damaged one. */
static kiln_status look_for_file(const fetcher *f, bool *is_good, bool quietly, kiln_err *err)
{
    *is_good = false;
    int fd = open(f->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && errno == ENOENT) return KILN_OK;
    if (fd < 0) return kiln_fail(err, KILN_EIO, "cannot open %s: %s", f->path, strerror(errno));
    kiln_digest digest;
    kiln_status st = kiln_digest_find(&digest, fd, f->path, f->options->progress, err);
    close(fd);
    if (st != KILN_OK && st != KILN_EIO) return st;
    *is_good = st == KILN_OK && strcmp(digest.hex, f->file->digest.hex) == 0;
    if (st == KILN_OK)
        kiln_err_set(err, "the file has the digest %s, not %s", digest.hex, f->file->digest.hex);
    if (!*is_good && !quietly)
        f->options->note("%s: %s; replacing it", f->file->label, err->message);
    return KILN_OK;
}

static kiln_status claim_part(fetcher *f, kiln_err *err)
{
    for (bool has_waited = false; kiln_output_resume(&f->part, f->path, err) != KILN_OK;
         has_waited = true) {
        if (!f->part.is_taken) return KILN_EIO;
        if (!has_waited)
            f->options->note("%s: waiting for another process that is fetching it", f->file->label);
        KILN_TRY(pause_for(f, POLL_S, err));
    }
    f->size = (uint64_t)lseek(f->part.fd, 0, SEEK_END);
    return KILN_OK;
}

/* False if all of them have refused. */
static bool turn_to_next_gateway(fetcher *f)
{
    for (size_t i = 0; i < f->options->n_gateways; i++) {
        f->gateway = (f->gateway + 1) % f->options->n_gateways;
        if (!f->refused[f->gateway]) return true;
    }
    return false;
}

/* For messages: a private mirror's URL may begin with a user and a password. */
static const char *without_secret(const char *url)
{
    const char *at = strrchr(url, '@');
    return at ? at + 1 : url;
}

static kiln_status request_rest(fetcher *f, kiln_download *out, kiln_err *err)
{
    const char *gateway = f->options->gateways[f->gateway];
    const char *slash = gateway[strlen(gateway) - 1] == '/' ? "" : "/";
    char *url;
    if (asprintf(&url, "%s%s%s", gateway, slash, f->file->cid) < 0)
        return kiln_fail(err, KILN_ENOMEM, "no memory for a URL");
    kiln_status st = kiln_download_rest(out, &f->part, &f->size, url, f->options->progress, err);
    if (st == KILN_OK && out->outcome != KILN_DOWNLOAD_WHOLE)
        kiln_err_set(err, "%s: %s", without_secret(url), err->message);
    free(url);
    return st;
}

/* `err` holds the cause of the failure. A gateway that brought something is asked again at once. */
static kiln_status prepare_retry(fetcher *f, const kiln_download *failed, bool gained,
                                 kiln_err *err)
{
    const kiln_fetch_options *o = f->options;
    bool refused = f->refused[f->gateway] = failed->outcome == KILN_DOWNLOAD_REFUSED;
    double wait_s = 0;
    if (gained) f->n_fruitless = 0;
    if (!gained && !refused) {
        wait_s = fmin(ldexp(o->retry_wait_s, (int)fmin(f->n_fruitless, 64)), MAX_WAIT_S);
        wait_s = fmax(wait_s, fmin(failed->retry_after_s, MAX_RETRY_AFTER_S));
        if (f->n_fruitless++ == o->retries) return KILN_EIO;
    }
    if ((refused || !gained) && !turn_to_next_gateway(f)) return KILN_EIO;
    o->note("%s: %s; trying again in %g s", f->file->label, err->message, wait_s);
    return pause_for(f, wait_s, err);
}

static kiln_status download_rest(fetcher *f, kiln_err *err)
{
    for (;;) {
        uint64_t size_before = f->size;
        kiln_download download;
        KILN_TRY(request_rest(f, &download, err));
        if (download.outcome == KILN_DOWNLOAD_WHOLE) return KILN_OK;
        KILN_TRY(prepare_retry(f, &download, f->size > size_before, err));
    }
}

/* The first wrong file may be the fault of an earlier run's bytes, so it counts against no gateway.
 * Nothing tells which of the bytes are wrong, so all of them go. */
static kiln_status start_over(fetcher *f, const kiln_digest *found, kiln_err *err)
{
    KILN_TRY(kiln_output_resize(&f->part, 0, err));
    f->size = f->n_fruitless = 0;
    kiln_err_set(err, "what came from %s has the digest %s, not %s",
                 without_secret(f->options->gateways[f->gateway]), found->hex, f->file->digest.hex);
    if (f->n_wrong++ == f->options->n_gateways) return KILN_EPARAMS;
    f->options->note("%s: %s; starting over", f->file->label, err->message);
    turn_to_next_gateway(f);
    return KILN_OK;
}

static kiln_status download_and_install(fetcher *f, kiln_err *err)
{
    kiln_digest digest;
    for (;;) {
        KILN_TRY(download_rest(f, err));
        KILN_TRY(kiln_output_sync(&f->part, err));
        KILN_TRY(
            kiln_digest_compute(&digest, f->part.fd, f->part.temporary, f->options->progress, err));
        if (strcmp(digest.hex, f->file->digest.hex) == 0) break;
        KILN_TRY(start_over(f, &digest, err));
    }
    /* The descriptor must outlast the name, for the record. */
    if (rename(f->part.temporary, f->path) != 0)
        return kiln_fail(err, KILN_EIO, "cannot rename %s: %s", f->part.temporary, strerror(errno));
    kiln_digest_record(&digest, f->part.fd, f->path);
    return KILN_OK;
}

static kiln_status fetch_with_lock(fetcher *f, bool *downloaded, kiln_err *err)
{
    bool is_good;
    kiln_status st = look_for_file(f, &is_good, true, err);
    if (st == KILN_OK && !is_good) st = download_and_install(f, err);
    *downloaded = st == KILN_OK && !is_good;
    if (is_good) kiln_output_discard(&f->part);
    return st;
}

kiln_status kiln_fetch(bool *downloaded, const char *path, const kiln_key_file *file,
                       const kiln_fetch_options *options, kiln_err *err)
{
    fetcher f = {.path = path, .file = file, .options = options};
    bool is_good;
    *downloaded = false;
    KILN_TRY(look_for_file(&f, &is_good, false, err));
    if (is_good) return KILN_OK;
    KILN_TRY(kiln_make_parents(path, err));
    kiln_status st = claim_part(&f, err);
    if (st == KILN_OK) st = fetch_with_lock(&f, downloaded, err);
    kiln_output_suspend(&f.part);
    return st;
}
