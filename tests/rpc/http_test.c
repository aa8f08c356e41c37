#include "rpc/scene.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static scene stage;
static char response[65536];

static int set_up(void **)
{
    stage = scene_start();
    return 0;
}

static int tear_down(void **)
{
    scene_stop(stage);
    return 0;
}

static int connect_and_send(const char *request)
{
    int fd;
    kiln_err err;
    assert_int_equal(kiln_address_connect(kiln_http_address(stage.http), &fd, &err), KILN_OK);
    assert_int_equal(send(fd, request, strlen(request), MSG_NOSIGNAL), strlen(request));
    return fd;
}

/* Reads until the server closes the connection. */
static void exchange(const char *request)
{
    int fd = connect_and_send(request);
    size_t n = 0;
    for (ssize_t got; (got = read(fd, response + n, sizeof response - 1 - n)) > 0;)
        n += (size_t)got;
    response[n] = '\0';
    close(fd);
}

static void expect(const char *part)
{
    if (!strstr(response, part)) fail_msg("%s\nlacks\n%s", response, part);
}

static void ask(const char *method_and_path, const char *status)
{
    char request[128], line[32];
    snprintf(request, sizeof request, "%s HTTP/1.1\r\nHost: localhost\r\n\r\n", method_and_path);
    exchange(request);
    snprintf(line, sizeof line, "HTTP/1.1 %s ", status);
    expect(line);
}

static void status_answers_as_cuzks_does(void **)
{
    static const char *const requests[] = {"GET /status", "GET /status?t=1", "GET /status.json"};
    for (size_t i = 0; i < KILN_COUNT(requests); i++) {
        ask(requests[i], "200");
        expect("\r\nContent-Type: application/json\r\n");
        expect("\r\nAccess-Control-Allow-Origin: *\r\n");
        expect("\r\nConnection: close\r\n");
    }
    ask("POST /status", "404");
    ask("GET /elsewhere", "404");
    ask("GET /../etc/passwd", "404");
}

static void f13_status_shows_post_and_true_counts(void **)
{
    ask("GET /status", "200");
    expect("\"proof_kind\":\"window-post\",\"circuit_id\":\"wpost-2k\",\"priority\":\"high\","
           "\"state\":\"running\"");
    expect("\"total_completed\":1,\"total_failed\":1,\"queue_depth\":2,\"in_progress\":1");
    expect("{\"circuit_id\":\"wpost-2k\",\"bytes\":1073741824,");
    ask("GET /metrics", "200");
    expect("\r\nContent-Type: text/plain; version=0.0.4\r\n");
    expect("\ncuzk_queue_depth 2\n");
    expect("\ncuzk_running_jobs 1\n");
    expect("\ncuzk_proof_duration_seconds_count{proof_kind=\"porep_c2\"} 1\n");
}

static void the_page_comes_with_a_policy(void **)
{
    ask("GET /", "200");
    expect("\r\nContent-Security-Policy: default-src 'none'; script-src 'sha256-");
    expect("require-trusted-types-for 'script'\r\n");
    expect("</html>\n");
    assert_null(strstr(response, "Access-Control-Allow-Origin"));
    ask("HEAD /", "200");
    assert_null(strstr(response, "<html"));
}

static void a_stalled_or_malformed_request_harms_no_other(void **)
{
    int stalled = connect_and_send("GET /status HTTP/1.1\r\nHo");
    close(connect_and_send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    exchange("\x16\x03\x01 nonsense\r\n\r\n");
    assert_null(strstr(response, " 200 "));
    exchange("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n");
    expect(" 404 ");
    ask("GET /healthz", "200");
    close(stalled);
}

static void a_taken_port_is_an_error(void **)
{
    kiln_http *second;
    kiln_err err;
    assert_int_equal(kiln_http_start(&second, stage.engine, kiln_http_address(stage.http),
                                     &(kiln_peers){}, &err),
                     KILN_EIO);
    assert_null(second);
}

static void a_draining_daemon_is_healthy_and_not_ready(void **)
{
    ask("GET /readyz", "200");
    kiln_engine_drain(stage.engine, nullptr, 3600);
    ask("GET /readyz", "503");
    expect("\r\n\r\ndraining\n");
    ask("GET /healthz", "200");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(status_answers_as_cuzks_does),
        cmocka_unit_test(f13_status_shows_post_and_true_counts),
        cmocka_unit_test(the_page_comes_with_a_policy),
        cmocka_unit_test(a_stalled_or_malformed_request_harms_no_other),
        cmocka_unit_test(a_taken_port_is_an_error),
        cmocka_unit_test(a_draining_daemon_is_healthy_and_not_ready),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
