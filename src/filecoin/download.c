#include "filecoin/download.h"

#include "base/util.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONNECT_TIMEOUT_S 30L
#define STALL_TIMEOUT_S 60L
#define STALL_BYTES_PER_S 1024L

enum { HTTP_OK = 200, HTTP_PARTIAL = 206, HTTP_PAST_THE_END = 416 };

typedef struct {
    CURL *curl;
    const kiln_output *file;
    const kiln_progress *progress;
    kiln_err *err;
    kiln_status status; /* a failure on our side */
    uint64_t size;      /* of the file so far */
    bool has_begun, is_misplaced;
    uint64_t at, total; /* where the next byte to arrive belongs, and the whole length or 0 */
} transfer;

static long response_code(const transfer *t)
{
    long code = 0;
    curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

/* Reads "bytes FIRST-LAST/TOTAL", where the total may be "*". False if that would leave a gap. */
static bool read_range(transfer *t)
{
    struct curl_header *header;
    if (curl_easy_header(t->curl, "Content-Range", 0, CURLH_HEADER, -1, &header) != CURLHE_OK ||
        strncasecmp(header->value, "bytes ", 6) != 0)
        return false;
    const char *slash = strchr(header->value, '/');
    t->at = strtoull(header->value + 6, nullptr, 10);
    t->total = slash ? strtoull(slash + 1, nullptr, 10) : 0;
    return t->at <= t->size;
}

/* A server may ignore the range and send the file from its start. False ends the transfer. */
static bool begin_body(transfer *t)
{
    t->has_begun = true;
    if (response_code(t) == HTTP_PARTIAL) {
        t->is_misplaced = !read_range(t);
    } else {
        curl_off_t length = -1;
        curl_easy_getinfo(t->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
        t->total = length < 0 ? 0 : (uint64_t)length;
    }
    if (t->is_misplaced) return false;
    t->status = kiln_file_check_room(t->file->fd, t->total, t->file->temporary, t->err);
    return t->status == KILN_OK;
}

static size_t on_bytes(char *bytes, size_t, size_t n, void *context)
{
    transfer *t = context;
    long code = response_code(t);
    if ((code != HTTP_OK && code != HTTP_PARTIAL) || (!t->has_begun && !begin_body(t))) return 0;
    size_t n_held = kiln_min(t->size - t->at, n);
    t->status = kiln_output_write_at(t->file, bytes + n_held, n - n_held, t->size, t->err);
    if (t->status != KILN_OK) return 0;
    t->at += n;
    t->size += n - n_held;
    return n;
}

/* libcurl calls this about once a second even while nothing arrives. */
static int on_progress(void *context, curl_off_t, curl_off_t, curl_off_t, curl_off_t)
{
    transfer *t = context;
    if (t->status == KILN_OK)
        t->status = kiln_progress_step(t->progress, "downloading", t->at, t->total, t->err);
    return t->status != KILN_OK;
}

/* libcurl reads no variable for this, and its own default is a path on the machine that built it.
 * Null leaves that default. */
static const char *certificates(void)
{
    static const char *const bundles[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen && chosen[0]) return chosen;
    for (size_t i = 0; i < KILN_COUNT(bundles); i++)
        if (access(bundles[i], R_OK) == 0) return bundles[i];
    return nullptr;
}

/* `detail` has room for CURL_ERROR_SIZE bytes. */
static CURLcode perform(transfer *t, const char *url, char *detail)
{
    char range[32];
    snprintf(range, sizeof range, "%" PRIu64 "-", t->size);
    const char *bundle = certificates();
    CURL *curl = t->curl;
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_RANGE, t->size > 0 ? range : nullptr);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "kiln");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    if (bundle) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, STALL_BYTES_PER_S);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512 * 1024L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    CURLcode code = curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    return code == CURLE_OK ? curl_easy_perform(curl) : code;
}

static bool is_lasting(CURLcode code)
{
    return code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
           code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_PEER_FAILED_VERIFICATION ||
           code == CURLE_SSL_CACERT_BADFILE;
}

static kiln_download judge_status(const transfer *t, long status)
{
    if (status == HTTP_PAST_THE_END && t->size > 0) return (kiln_download){KILN_DOWNLOAD_WHOLE, 0};
    curl_off_t wait_s = 0;
    curl_easy_getinfo(t->curl, CURLINFO_RETRY_AFTER, &wait_s);
    kiln_err_set(t->err, "HTTP status %ld", status);
    bool passing = status == 408 || status == 425 || status == 429 || status >= 500;
    return (kiln_download){passing ? KILN_DOWNLOAD_RETRY : KILN_DOWNLOAD_REFUSED, (double)wait_s};
}

static kiln_download judge(const transfer *t, CURLcode code, const char *detail)
{
    long status = response_code(t);
    /* When libcurl itself gives up, the status may be that of a redirect on the way. */
    bool was_answered = code == CURLE_OK || code == CURLE_WRITE_ERROR || status >= 400;
    if (was_answered && status != HTTP_OK && status != HTTP_PARTIAL) return judge_status(t, status);
    if (t->is_misplaced)
        kiln_err_set(t->err, "it sent another range than the one asked for");
    else if (code != CURLE_OK)
        kiln_err_set(t->err, "%s", detail[0] ? detail : curl_easy_strerror(code));
    else if (t->at == 0 || t->at < kiln_max(t->size, t->total))
        kiln_err_set(t->err, "its answer ended early, at byte %" PRIu64, t->at);
    else
        return (kiln_download){KILN_DOWNLOAD_WHOLE, 0};
    return (kiln_download){is_lasting(code) ? KILN_DOWNLOAD_REFUSED : KILN_DOWNLOAD_RETRY, 0};
}

kiln_status kiln_download_rest(kiln_download *out, const kiln_output *file, uint64_t *size,
                               const char *url, const kiln_progress *progress, kiln_err *err)
{
    transfer t = {
        .curl = curl_easy_init(), .file = file, .progress = progress, .err = err, .size = *size};
    if (!t.curl) return kiln_fail(err, KILN_ENOMEM, "cannot start libcurl");
    char detail[CURL_ERROR_SIZE] = "";
    CURLcode code = perform(&t, url, detail);
    if (t.status == KILN_OK) *out = judge(&t, code, detail);
    curl_easy_cleanup(t.curl);
    *size = t.size;
    return t.status;
}
