/* Who may connect over TCP. Curio sends no credentials, so an address is all there is to go by. */
#pragma once

#include "base/address.h"

#define KILN_MAX_ALLOWED 64
#define KILN_N_PRIVATE_RANGES 6

/* A zeroed one admits no TCP peer. */
typedef struct {
    struct {
        struct in6_addr prefix; /* IPv4 is in its mapped form, ::ffff:a.b.c.d */
        unsigned n_bits;
    } ranges[KILN_N_PRIVATE_RANGES + KILN_MAX_ALLOWED];
    size_t n_ranges;
} kiln_peers;

/* Loopback, RFC 1918's ranges and IPv6's unique local addresses. */
kiln_peers kiln_peers_private(void);

/* Adds an address, or a range such as "203.0.113.0/24". False if the text is neither, if it has
 * bits set past its prefix, or if there is no room. */
bool kiln_peers_add(kiln_peers *peers, const char *text);

/* A unix socket admits whoever can open its file. An IPv4 peer of an IPv6 socket counts as IPv4. */
bool kiln_peers_admit(const kiln_peers *peers, const kiln_address *peer);
