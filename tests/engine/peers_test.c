/* The address rule as a function: nothing here opens a socket. */
#include "engine/peers.h"

#include "base/util.h"
#include "engine/config.h"
#include "engine/support.h"

#include <stdio.h>

/* `hosts` is a list of addresses, with spaces between them. */
static void expect(const kiln_peers *peers, bool admitted, const char *hosts)
{
    char host[64], text[80];
    for (int length; sscanf(hosts, "%63s%n", host, &length) == 1; hosts += length) {
        kiln_address peer;
        snprintf(text, sizeof text, strchr(host, ':') ? "[%s]:1" : "%s:1", host);
        assert_int_equal(kiln_address_parse(&peer, text, &(kiln_err){""}), KILN_OK);
        if (kiln_peers_admit(peers, &peer) != admitted) fail_msg("%s is misjudged", host);
    }
}

/* The ends of the ranges of RFC 1122, 1918, 4193 and 4291, and their neighbours. */
static void by_default_only_loopback_and_private_ranges_are_admitted(void **)
{
    kiln_peers peers = kiln_config_default().peers;
    expect(&peers, true,
           "127.0.0.0 127.255.255.255 10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 "
           "192.168.0.0 192.168.255.255 ::1 fc00:: fdff:ffff::1 ::ffff:10.1.2.3");
    expect(&peers, false,
           "126.255.255.255 128.0.0.0 9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 "
           "192.167.255.255 192.169.0.0 0.0.0.0 100.64.0.1 203.0.113.7 :: ::2 fbff:ffff::1 fe00:: "
           "fe80::1 2001:db8::1 ::ffff:203.0.113.7 ::10.1.2.3 a00::1");
}

static void listed_addresses_and_ranges_are_admitted_too(void **)
{
    kiln_peers peers = kiln_peers_private();
    assert_true(kiln_peers_add(&peers, "203.0.113.7"));
    assert_true(kiln_peers_add(&peers, "198.51.100.128/25"));
    assert_true(kiln_peers_add(&peers, "2001:db8:8000::/33"));
    expect(&peers, true, "203.0.113.7 ::ffff:203.0.113.7 198.51.100.255 2001:db8:ffff::1 10.0.0.1");
    expect(&peers, false, "203.0.113.6 198.51.100.127 2001:db8:7fff::1");
}

static void a_whole_family_does_not_admit_the_other(void **)
{
    kiln_peers ipv4 = {}, ipv6 = {};
    assert_true(kiln_peers_add(&ipv4, "0.0.0.0/0") && kiln_peers_add(&ipv6, "::/0"));
    expect(&ipv4, true, "203.0.113.7 ::ffff:203.0.113.7");
    expect(&ipv4, false, "2001:db8::1");
    expect(&ipv6, true, "2001:db8::1");
    expect(&ipv6, false, "203.0.113.7 ::ffff:203.0.113.7");
}

static void what_is_not_plainly_a_range_is_refused(void **)
{
    static const char *const wrong[] = {"",      "*",           "curio.example", "10.0.0.0/",
                                        "/8",    "10/8",        "10.0.0.0/33",   "10.0.0.0/-1",
                                        "[::1]", "::/129",      "203.0.113.7/2", "10.0.0.1:9820",
                                        "::1/0", "10.0.0.0/8/8"};
    kiln_peers peers = {};
    for (size_t i = 0; i < KILN_COUNT(wrong); i++)
        if (kiln_peers_add(&peers, wrong[i])) fail_msg("'%s' was taken", wrong[i]);
    peers = kiln_peers_private();
    for (int i = 0; i < 64; i++) assert_true(kiln_peers_add(&peers, "203.0.113.7"));
    assert_false(kiln_peers_add(&peers, "203.0.113.7"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_only_loopback_and_private_ranges_are_admitted),
        cmocka_unit_test(listed_addresses_and_ranges_are_admitted_too),
        cmocka_unit_test(a_whole_family_does_not_admit_the_other),
        cmocka_unit_test(what_is_not_plainly_a_range_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
