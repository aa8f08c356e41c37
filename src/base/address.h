/* Socket addresses as operators write them. */
#pragma once

#include "base/status.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
        struct sockaddr_un local;
    };
    socklen_t size;
    char text[128]; /* in the form that kiln_address_parse() reads */
} kiln_address;

/* Reads "unix://PATH", "127.0.0.1:9820" or "[::1]:9820". Host names are not looked up.
 * KILN_EINPUT for anything else. */
[[nodiscard]] kiln_status kiln_address_parse(kiln_address *out, const char *text, kiln_err *err);

/* Likewise for a client, which may put "http://" before an IP address. */
[[nodiscard]] kiln_status kiln_address_parse_target(kiln_address *out, const char *text,
                                                    kiln_err *err);

/* Writes `text` from the other members. */
void kiln_address_spell(kiln_address *a);
