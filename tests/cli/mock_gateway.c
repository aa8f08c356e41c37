/* kiln-mock-gateway FOLDER MANNER...: an IPFS gateway on loopback that serves FOLDER's files.
 *
 * It answers its first request in the first manner, its second in the second, and the rest in the
 * last. It prints its port, then "PATH OFFSET" for each request. The manners:
 *
 *   ok        as it should                 a number  with that status; 429 asks for a second's wait
 *   cut       closes after half the body   hold      sends half, and the rest once ./go exists
 *   whole     ignores the range            capped    sends half the range, and says so
 *   wrong     changes the last byte        ahead     sends a range that starts too late
 *   huge      announces an exbibyte        portal    sends a web page with status 200
 *   moved     redirects to /moved/...      local     redirects to a file: URL
 *   unsized   gives no length              silent    closes without a word
 *
 * They combine, as in whole-cut. */
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    char path[256];
    size_t offset;
} request;

static bool read_request(request *out, int client)
{
    char text[4096] = "";
    for (size_t n = 0; !strstr(text, "\r\n\r\n"); n++)
        if (n == sizeof text - 1 || read(client, text + n, 1) != 1) return false;
    const char *range = strstr(text, "Range: bytes=");
    out->offset = range ? strtoul(range + strlen("Range: bytes="), nullptr, 10) : 0;
    return sscanf(text, "GET %255s", out->path) == 1;
}

static void send_status(int client, long status)
{
    dprintf(client, "HTTP/1.1 %ld Mock\r\nConnection: close\r\n", status);
}

static void send_page(int client, long status, const char *headers)
{
    send_status(client, status);
    dprintf(client, "%sContent-Length: 13\r\n\r\n<html></html>", headers);
}

/* False if the client hangs up first. */
static bool wait_for_go(int client)
{
    while (access("go", F_OK) != 0)
        if (poll(&(struct pollfd){.fd = client, .events = POLLIN}, 1, 10) != 0) return false;
    return true;
}

static void send_file(int client, char *file, size_t size, size_t first, const char *manner)
{
    if (strstr(manner, "whole")) first = 0;
    if (strstr(manner, "ahead")) first += 100;
    if (first >= size) {
        send_page(client, 416, "");
        return;
    }
    if (strstr(manner, "wrong")) file[size - 1] ^= 1;
    size_t n = strstr(manner, "capped") ? (size - first) / 2 : size - first;
    send_status(client, n < size ? 206 : 200);
    if (n < size)
        dprintf(client, "Content-Range: bytes %zu-%zu/%zu\r\n", first, first + n - 1, size);
    if (!strstr(manner, "unsized"))
        dprintf(client, "Content-Length: %zu\r\n", strstr(manner, "huge") ? (size_t)1 << 60 : n);
    dprintf(client, "\r\n");
    send(client, file + first, n / 2, 0);
    if (strstr(manner, "cut") || (strstr(manner, "hold") && !wait_for_go(client))) return;
    send(client, file + first + n / 2, n - n / 2, 0);
}

static void answer(int client, const request *r, const char *folder, const char *manner)
{
    static char bytes[1 << 20];
    char text[1024];
    long status = strtol(manner, nullptr, 10);
    snprintf(text, sizeof text, "%s%s", folder, strrchr(r->path, '/'));
    FILE *file = fopen(text, "re");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (file) fclose(file);

    if (status != 0) {
        send_page(client, status, status == 429 ? "Retry-After: 1\r\n" : "");
    } else if (strstr(manner, "moved") || strstr(manner, "local")) {
        snprintf(text, sizeof text, "Location: %s%s\r\n",
                 strstr(manner, "local") ? "file://" : "/moved", r->path);
        send_page(client, 302, text);
    } else if (strstr(manner, "portal") || size == 0) {
        send_page(client, size == 0 ? 404 : 200, "");
    } else if (!strstr(manner, "silent")) {
        send_file(client, bytes, size, r->offset, manner);
    }
}

int main(int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (argc < 3 || listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 8) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return 1;
    printf("%u\n", ntohs(address.sin_port));

    for (int turn = 2, client; (client = accept(listener, nullptr, nullptr)) >= 0; close(client)) {
        request r;
        if (!read_request(&r, client)) continue;
        printf("%s %zu\n", r.path, r.offset);
        answer(client, &r, argv[1], argv[turn]);
        turn += turn < argc - 1;
    }
    return 1;
}
