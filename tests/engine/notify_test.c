/* systemd's side of sd_notify(3), played by a socket. */
#include "engine/notify.h"

#include "engine/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void a_message_reaches_an_abstract_socket_whole(void **)
{
    struct sockaddr_un manager = {.sun_family = AF_UNIX};
    int length = snprintf(manager.sun_path, sizeof manager.sun_path, "@kiln-test-%d", getpid());
    setenv("NOTIFY_SOCKET", manager.sun_path, 1);
    manager.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    if (fd < 0) abort();
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    assert_int_equal(bind(fd, (struct sockaddr *)&manager, size), 0);

    char heard[32] = "";
    kiln_notify("READY=1");
    assert_int_equal(read(fd, heard, sizeof heard - 1), 7);
    assert_string_equal(heard, "READY=1");
    close(fd);
}

static void the_watchdog_hears_well_within_its_timeout(void **)
{
    setenv("WATCHDOG_USEC", "60000000", 1);
    assert_true(kiln_notify_period_s() > 0 && kiln_notify_period_s() <= 30);
    setenv("WATCHDOG_USEC", "0", 1);
    assert_true(kiln_notify_period_s() >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_reaches_an_abstract_socket_whole),
        cmocka_unit_test(the_watchdog_hears_well_within_its_timeout),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
