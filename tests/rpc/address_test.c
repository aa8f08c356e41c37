#include "rpc/rig.h"

#include "base/file.h"
#include "base/util.h"
#include "rpc/http.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static kiln_err err;

static void addresses_are_numeric_or_paths(void **)
{
    static const char *const good[] = {"unix:///run/curio/cuzk.sock",
                                       "unix://relative",
                                       "127.0.0.1:9820",
                                       "0.0.0.0:0",
                                       "[::1]:65535",
                                       "[::]:1"};
    static const char *const bad[] = {
        "",      "unix://",         "localhost:9820",   "127.0.0.1",    "127.0.0.1:",
        ":9820", "127.0.0.1:65536", "127.0.0.1:98200x", "127.0.0.1:-1", "::1:9820",
        "[::1]", "[127.0.0.1]:1",   "127.1:9820",       "/run/a.sock",  "http://127.0.0.1:9820"};
    kiln_address a;
    for (size_t i = 0; i < KILN_COUNT(good); i++) {
        assert_int_equal(kiln_address_parse(&a, good[i], &err), KILN_OK);
        assert_string_equal(a.text, good[i]);
    }
    for (size_t i = 0; i < KILN_COUNT(bad); i++)
        assert_int_equal(kiln_address_parse(&a, bad[i], &err), KILN_EINPUT);
    assert_int_equal(kiln_address_parse_target(&a, "http://[::1]:9820", &err), KILN_OK);
    assert_string_equal(a.text, "[::1]:9820");

    char text[200];
    snprintf(text, sizeof text, "unix:///%0107d", 0);
    assert_int_equal(kiln_address_parse(&a, text, &err), KILN_EINPUT);
    assert_contains(err.message, "at most 107 bytes");
}

static kiln_address socket_named(const char *name)
{
    char text[100];
    kiln_address address;
    snprintf(text, sizeof text, "unix://%s/%s", rig.directory, name);
    assert_int_equal(kiln_address_parse(&address, text, &err), KILN_OK);
    return address;
}

static void f15_a_second_daemon_leaves_a_live_socket_alone(void **)
{
    rig_start();
    kiln_server *second;
    assert_int_equal(
        kiln_server_bind(&second, &rig.address, &rig.options.config.peers, nullptr, &err),
        KILN_EIO);
    assert_contains(err.message, "another process is listening");

    kiln_client_close(rig.client);
    assert_int_equal(kiln_client_open(&rig.client, &rig.address, &err), KILN_OK);
    rig_status();
}

static void f15_a_second_daemon_cannot_share_a_port(void **)
{
    rig.listen = "127.0.0.1:0";
    rig_start();
    kiln_server *second;
    assert_int_equal(
        kiln_server_bind(&second, &rig.address, &rig.options.config.peers, nullptr, &err),
        KILN_EIO);
    assert_contains(err.message, rig.address.text);
}

static void f15_a_file_that_is_no_socket_is_not_removed(void **)
{
    kiln_address address = socket_named("notes");
    kiln_listener listener;
    assert_int_equal(kiln_file_write(address.local.sun_path, "x", 1, &err), KILN_OK);
    assert_int_equal(kiln_listener_open(&listener, &address, &err), KILN_EIO);
    assert_contains(err.message, "is not a socket");
    assert_int_equal(access(address.local.sun_path, F_OK), 0);
}

static void f15_a_dead_daemons_socket_is_replaced(void **)
{
    kiln_address address = socket_named("socket");
    kiln_listener dead;
    assert_int_equal(kiln_listener_open(&dead, &address, &err), KILN_OK);
    close(dead.fd);
    rig_start();
    rig_status();
}

static void the_socket_is_private_and_goes_with_the_server(void **)
{
    kiln_address address = socket_named("run/curio/cuzk.sock");
    kiln_server *server;
    struct stat file;
    mode_t mask = umask(0);
    assert_int_equal(kiln_server_bind(&server, &address, &rig.options.config.peers, nullptr, &err),
                     KILN_OK);
    umask(mask);
    assert_int_equal(stat(address.local.sun_path, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0660);
    kiln_server_close(server);
    assert_int_equal(access(address.local.sun_path, F_OK), -1);
}

static void closing_spares_a_successors_socket(void **)
{
    kiln_address address = socket_named("socket"), aside = socket_named("aside");
    kiln_listener predecessor;
    assert_int_equal(kiln_listener_open(&predecessor, &address, &err), KILN_OK);
    assert_int_equal(rename(address.local.sun_path, aside.local.sun_path), 0);
    rig_start();
    kiln_listener_close(&predecessor);
    assert_int_equal(access(address.local.sun_path, F_OK), 0);
}

/* Whether the server sends anything to a client that connects from that loopback address. */
static bool answers(const kiln_address *server, const char *source)
{
    static const char request[] = "GET /healthz HTTP/1.0\r\n\r\n";
    struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(source)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0) abort();
    assert_int_equal(bind(fd, (struct sockaddr *)&from, sizeof from), 0);
    assert_int_equal(connect(fd, &server->any, server->size), 0);
    if (server != &rig.address) send(fd, request, strlen(request), MSG_NOSIGNAL);
    char byte;
    bool answered = read(fd, &byte, 1) == 1;
    close(fd);
    return answered;
}

static void both_servers_hang_up_on_a_peer_that_is_not_allowed(void **)
{
    kiln_peers *peers = &rig.options.config.peers;
    *peers = (kiln_peers){};
    assert_true(kiln_peers_add(peers, "127.0.0.0/30"));
    rig.listen = "127.0.0.1:0";
    rig_start();
    kiln_address any_port;
    kiln_http *http;
    assert_int_equal(kiln_address_parse(&any_port, rig.listen, &err), KILN_OK);
    assert_int_equal(kiln_http_start(&http, rig.engine, &any_port, peers, &err), KILN_OK);
    const kiln_address *servers[] = {&rig.address, kiln_http_address(http)};
    for (size_t i = 0; i < KILN_COUNT(servers); i++) {
        assert_false(answers(servers[i], "127.0.0.4"));
        assert_true(answers(servers[i], "127.0.0.3"));
    }
    kiln_http_stop(http);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_numeric_or_paths),
        RIG_TEST(f15_a_second_daemon_leaves_a_live_socket_alone),
        RIG_TEST(f15_a_second_daemon_cannot_share_a_port),
        RIG_TEST(f15_a_file_that_is_no_socket_is_not_removed),
        RIG_TEST(f15_a_dead_daemons_socket_is_replaced),
        RIG_TEST(the_socket_is_private_and_goes_with_the_server),
        RIG_TEST(closing_spares_a_successors_socket),
        RIG_TEST(both_servers_hang_up_on_a_peer_that_is_not_allowed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
