#include "base/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows `prefix` in `text`, or null if it begins otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

void kiln_address_spell(kiln_address *a)
{
    if (a->any.sa_family == AF_UNIX) {
        snprintf(a->text, sizeof a->text, "unix://%s", a->local.sun_path);
        return;
    }
    char host[64] = "", port[8] = "";
    getnameinfo(&a->any, a->size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(a->text, sizeof a->text, a->any.sa_family == AF_INET ? "%s:%s" : "[%s]:%s", host,
             port);
}

static bool parse_ip(kiln_address *out, const char *text)
{
    char host[INET6_ADDRSTRLEN], digits[6];
    int length = 0;
    bool ipv6 = text[0] == '[';
    if (sscanf(text, ipv6 ? "[%45[^]]]:%5[0-9]%n" : "%45[^:]:%5[0-9]%n", host, digits, &length) !=
        2)
        return false;
    unsigned long port = strtoul(digits, nullptr, 10);
    if (text[length] || port > UINT16_MAX) return false;
    if (ipv6) {
        out->ipv6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
        out->size = sizeof out->ipv6;
        return inet_pton(AF_INET6, host, &out->ipv6.sin6_addr) == 1;
    }
    out->ipv4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    out->size = sizeof out->ipv4;
    return inet_pton(AF_INET, host, &out->ipv4.sin_addr) == 1;
}

kiln_status kiln_address_parse(kiln_address *out, const char *text, kiln_err *err)
{
    memset(out, 0, sizeof *out);
    const char *path = after(text, "unix://");
    if (path && path[0]) {
        if (strlen(path) >= sizeof out->local.sun_path)
            return kiln_fail(err, KILN_EINPUT, "a socket's path may have at most %zu bytes: %s",
                             sizeof out->local.sun_path - 1, path);
        out->local.sun_family = AF_UNIX;
        memcpy(out->local.sun_path, path, strlen(path));
        out->size = sizeof out->local;
    } else if (!parse_ip(out, text)) {
        return kiln_fail(err, KILN_EINPUT,
                         "'%s' is not an address such as unix:///run/curio/cuzk.sock, "
                         "127.0.0.1:9820 or [::1]:9820",
                         text);
    }
    kiln_address_spell(out);
    return KILN_OK;
}

kiln_status kiln_address_parse_target(kiln_address *out, const char *text, kiln_err *err)
{
    const char *ip = after(text, "http://");
    return kiln_address_parse(out, ip && !after(ip, "unix:") ? ip : text, err);
}
