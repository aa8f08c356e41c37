#include "engine/peers.h"

#include "base/units.h"
#include "base/util.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#define IPV4_AT_BIT 96

static struct in6_addr mapped(struct in_addr ipv4)
{
    struct in6_addr ipv6 = {.s6_addr = {[10] = 0xff, 0xff}};
    memcpy(ipv6.s6_addr + IPV4_AT_BIT / 8, &ipv4, sizeof ipv4);
    return ipv6;
}

static bool has_prefix(struct in6_addr address, struct in6_addr prefix, unsigned n_bits)
{
    for (unsigned bit = n_bits; bit < 128; bit++) address.s6_addr[bit / 8] &= ~(0x80 >> bit % 8);
    return memcmp(&address, &prefix, sizeof prefix) == 0;
}

bool kiln_peers_add(kiln_peers *peers, const char *text)
{
    char host[INET6_ADDRSTRLEN];
    const char *slash = strchrnul(text, '/');
    if (peers->n_ranges == KILN_COUNT(peers->ranges) || (size_t)(slash - text) >= sizeof host)
        return false;
    snprintf(host, sizeof host, "%.*s", (int)(slash - text), text);

    struct in_addr ipv4;
    struct in6_addr prefix;
    bool is_ipv4 = inet_pton(AF_INET, host, &ipv4) == 1;
    if (is_ipv4)
        prefix = mapped(ipv4);
    else if (inet_pton(AF_INET6, host, &prefix) != 1)
        return false;

    uint64_t n_most = is_ipv4 ? 32 : 128, n_written = n_most;
    if (*slash && (kiln_read_u64(&n_written, slash + 1) || n_written > n_most)) return false;
    unsigned n_bits = (unsigned)(128 - n_most + n_written);
    if (!has_prefix(prefix, prefix, n_bits)) return false;
    peers->ranges[peers->n_ranges].prefix = prefix;
    peers->ranges[peers->n_ranges++].n_bits = n_bits;
    return true;
}

kiln_peers kiln_peers_private(void)
{
    static const char *const ranges[KILN_N_PRIVATE_RANGES] = {
        "127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"};
    kiln_peers peers = {};
    for (size_t i = 0; i < KILN_COUNT(ranges); i++) kiln_peers_add(&peers, ranges[i]);
    return peers;
}

bool kiln_peers_admit(const kiln_peers *peers, const kiln_address *peer)
{
    if (peer->any.sa_family == AF_UNIX) return true;
    struct in6_addr address =
        peer->any.sa_family == AF_INET ? mapped(peer->ipv4.sin_addr) : peer->ipv6.sin6_addr;
    for (size_t i = 0; i < peers->n_ranges; i++)
        if (IN6_IS_ADDR_V4MAPPED(&address) == IN6_IS_ADDR_V4MAPPED(&peers->ranges[i].prefix) &&
            has_prefix(address, peers->ranges[i].prefix, peers->ranges[i].n_bits))
            return true;
    return false;
}
