/* Bad, large and slow input harms only its own call. */
#include "rpc/rig.h"

#include "base/util.h"

#include <sys/resource.h>
#include <unistd.h>

/* A call that is on the card, and on the same connection, while the test does its worst. */
static kiln_client_call *start_with_bystander(void)
{
    rig_start();
    fake_hold(FAKE_CARD, "bystander");
    kiln_client_call *call = rig_prove("name=bystander", .priority = KILN_LOW);
    RIG_UNTIL(fake_count(FAKE_CARD, "bystander") > 0);
    return call;
}

static void expect_unharmed(kiln_client_call *bystander)
{
    fake_let_go(FAKE_CARD, "bystander");
    rig_expect_proof(bystander, "name=bystander");
    rig_expect_proof(rig_prove("name=next"), "name=next");
}

static kiln_client_call *send_bytes(const char *path, const char *bytes, size_t size,
                                    bool unfinished)
{
    kiln_client_call call = {path, {calloc(1, size + 1), size}, .unfinished = unfinished};
    memcpy(call.body.data, bytes, size);
    return rig_begin(call);
}

#define SEND(method, bytes) send_bytes(KILN_PROVING_PATH(method), bytes, sizeof(bytes) - 1, false)
#define SEND_PART(method, bytes)                                                                   \
    send_bytes(KILN_PROVING_PATH(method), bytes, sizeof(bytes) - 1, true)

/* Sends the first `n_bytes` of a request, and then nothing. */
static kiln_client_call *upload_part(rig_job job, size_t n_bytes)
{
    kiln_client_call part = rig_prove_call(job);
    part.body.size = n_bytes;
    part.unfinished = true;
    kiln_client_call *call = rig_begin(part);
    rig_upload(call);
    return call;
}

static void a_malformed_message_harms_only_its_own_call(void **)
{
    kiln_client_call *bystander = start_with_bystander();
    rig_expect_error(SEND("Prove", "\x07\0\0\0\0"), KILN_GRPC_INTERNAL, "prefix is malformed");
    rig_expect_error(SEND("Prove", "\x01\0\0\0\0"), KILN_GRPC_UNIMPLEMENTED, "compressed");
    rig_expect_error(SEND("Prove", "\0\0"), KILN_GRPC_INTERNAL, "shorter");
    rig_expect_error(SEND("Prove", "\0\0\0\0\x09xy"), KILN_GRPC_INTERNAL, "shorter");
    rig_expect_error(SEND("Prove", ""), KILN_GRPC_UNIMPLEMENTED, "got none");
    rig_expect_error(SEND("GetStatus", "\0\0\0\0\0\0\0\0\0\0"), KILN_GRPC_UNIMPLEMENTED,
                     "only one");
    rig_expect_error(SEND("Prove", "\0\0\0\0\x02\x0a\x7f"), KILN_GRPC_INVALID_ARGUMENT, "protobuf");
    rig_expect_error(SEND("AwaitProof", "\0\0\0\0\x02\x0a\x7f"), KILN_GRPC_INVALID_ARGUMENT,
                     "AwaitProofRequest");
    kiln_client_call call = rig_prove_call((rig_job){.script = "name=a"});
    call.timeout = "soon";
    rig_expect_error(rig_begin(call), KILN_GRPC_INTERNAL, "grpc-timeout");
    expect_unharmed(bystander);
}

static int connect_raw(void)
{
    kiln_err err;
    int fd;
    assert_int_equal(kiln_address_connect(&rig.address, &fd, &err), KILN_OK);
    return fd;
}

static void expect_hang_up(int fd)
{
    char buffer[256];
    while (read(fd, buffer, sizeof buffer) > 0) continue;
    close(fd);
}

static void expect_hang_up_after(const char *bytes, size_t size)
{
    int fd = connect_raw();
    assert_int_equal(send(fd, bytes, size, MSG_NOSIGNAL), size);
    expect_hang_up(fd);
}

static void a_malformed_frame_harms_only_its_own_connection(void **)
{
#define PREFACE_AND_SETTINGS "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0"
    static const char http1[] = "GET /status HTTP/1.1\r\nHost: localhost\r\n\r\n",
                      data_on_stream_0[] = PREFACE_AND_SETTINGS "\0\0\x01\0\0\0\0\0\0x",
                      huge_frame[] = PREFACE_AND_SETTINGS "\xff\xff\xff\x01\x04\0\0\0\x01",
                      bad_hpack[] = PREFACE_AND_SETTINGS "\0\0\x01\x01\x04\0\0\0\x01\xfe";
    kiln_client_call *bystander = start_with_bystander();
    expect_hang_up_after(http1, sizeof http1 - 1);
    expect_hang_up_after(data_on_stream_0, sizeof data_on_stream_0 - 1);
    expect_hang_up_after(huge_frame, sizeof huge_frame - 1);
    expect_hang_up_after(bad_hpack, sizeof bad_hpack - 1);
    expect_unharmed(bystander);
}

static void an_oversized_message_is_refused_from_its_prefix(void **)
{
    kiln_client_call *bystander = start_with_bystander();
    kiln_client_call *largest = SEND_PART("Prove", "\0\x10\0\0\0");
    rig_expect_error(SEND_PART("Prove", "\0\x10\0\0\x01"), KILN_GRPC_RESOURCE_EXHAUSTED,
                     "268435457 bytes");
    rig_expect_error(SEND_PART("SubmitProof", "\0\xff\xff\xff\xff"), KILN_GRPC_RESOURCE_EXHAUSTED,
                     "limit");
    rig_expect_error(SEND_PART("GetStatus", "\0\0\x10\0\0"), KILN_GRPC_RESOURCE_EXHAUSTED, "limit");
    expect_unharmed(bystander);
    assert_false(largest->ended);
}

static void a_stalled_upload_harms_only_its_own_call(void **)
{
    rig.limits.stall_ms = 1500;
    kiln_client_call *bystander = start_with_bystander();
    kiln_client_call *silent = SEND_PART("GetStatus", "");
    kiln_client_call *stalled = upload_part((rig_job){"name=a", .padding = 8 * MIB}, 5 * MIB);
    rig_expect_error(stalled, KILN_GRPC_DEADLINE_EXCEEDED, "stopped arriving");
    rig_expect_error(silent, KILN_GRPC_DEADLINE_EXCEEDED, "stopped arriving");
    expect_unharmed(bystander);
}

static void a_bad_payload_harms_only_its_own_call(void **)
{
    static const char *const scripts[] = {"fail=decode", "fail=witness", "fail=proof"};
    kiln_client_call *bystander = start_with_bystander();
    for (size_t i = 0; i < KILN_COUNT(scripts); i++) {
        const Cuzk__V1__AwaitProofResponse *result =
            rig_result(rig_prove(scripts[i], .kind = KILN_WINNING_POST), RESULT(FAILED));
        assert_true(result->error_message[0] && result->proof.len == 0);
    }
    expect_unharmed(bystander);
}

static void a_small_call_overtakes_the_uploads_on_its_connection(void **)
{
    const rig_job large = {"name=large", .padding = MIB / 2};
    kiln_client_call *uploads[150]; /* a frame of each is more than the window */
    rig_start();
    fake_hold(FAKE_DECODE, "small");
    for (size_t i = 0; i < KILN_COUNT(uploads); i++) uploads[i] = rig_begin(rig_prove_call(large));
    kiln_client_call *small = rig_prove("name=small", .kind = KILN_WINNING_POST, .padding = 164000);
    RIG_UNTIL(small->own.n_sent == small->body.size);
    for (size_t i = 0; i < KILN_COUNT(uploads); i++) assert_true(uploads[i]->own.n_sent < MIB / 4);
    fake_let_go(FAKE_DECODE, "small");
    rig_expect_proof(small, "name=small", .padding = 164000);
    for (size_t i = 0; i < KILN_COUNT(uploads); i++)
        assert_true(rig_is_proof_of(rig_result(uploads[i], RESULT(COMPLETED)), large, 1));
}

static void a_full_room_gives_way_to_urgent_calls(void **)
{
    const rig_job sealing = {"name=a", .padding = 16 * MIB};
    rig.limits.upload_bytes = 8 * MIB + MIB / 8;
    kiln_client_call *bystander = start_with_bystander();
    kiln_client_call *ahead = upload_part(sealing, 5 * MIB), *behind = upload_part(sealing, MIB);
    assert_false(ahead->ended || behind->ended);

    rig_expect_proof(rig_prove("name=b", .kind = KILN_WINNING_POST, .padding = 164000), "name=b",
                     .padding = 164000);
    assert_true(ahead->ended != behind->ended);
    rig_expect_proof(rig_prove("name=c", .kind = KILN_WINDOW_POST, .padding = 7 * MIB), "name=c",
                     .padding = 7 * MIB);
    rig_expect_error(ahead, KILN_GRPC_RESOURCE_EXHAUSTED, "at once");
    rig_expect_error(behind, KILN_GRPC_RESOURCE_EXHAUSTED, "at once");
    expect_unharmed(bystander);
}

static void lengths_that_are_only_announced_take_no_room(void **)
{
    rig.limits.upload_bytes = 8 * MIB;
    rig_start();
    for (int i = 0; i < 10; i++) SEND_PART("Prove", "\0\0\x70\0\0");
    rig_expect_proof(rig_prove("name=a", .padding = 7 * MIB), "name=a", .padding = 7 * MIB);
}

static void a_connection_carries_many_calls_and_survives_their_resets(void **)
{
    static kiln_client_call *waiting[1200]; /* nghttp2 would allow 1,000 resets */
    kiln_client_call *bystander = start_with_bystander();
    fake_hold(FAKE_DECODE, "a");
    rig_response(rig_submit((rig_job){"name=a", .id = "a"}));
    for (size_t i = 0; i < KILN_COUNT(waiting); i++) waiting[i] = rig_await("a", 0);
    rig_upload(waiting[KILN_COUNT(waiting) - 1]);
    for (size_t i = 0; i < KILN_COUNT(waiting); i++) {
        assert_false(waiting[i]->ended);
        kiln_client_cancel(rig.client, waiting[i]);
    }
    fake_let_go(FAKE_DECODE, "a");
    expect_unharmed(bystander);
}

static void idle_connections_give_way_to_new_ones(void **)
{
    struct rlimit usual, few;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    few = (struct rlimit){64, usual.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &few), 0);
    kiln_client_call *bystander = start_with_bystander();
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);

    int idle[32];
    for (size_t i = 0; i < KILN_COUNT(idle); i++) idle[i] = connect_raw();
    expect_hang_up(idle[0]);
    for (size_t i = 1; i < KILN_COUNT(idle); i++) close(idle[i]);
    expect_unharmed(bystander);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_malformed_message_harms_only_its_own_call),
        RIG_TEST(a_malformed_frame_harms_only_its_own_connection),
        RIG_TEST(an_oversized_message_is_refused_from_its_prefix),
        RIG_TEST(a_stalled_upload_harms_only_its_own_call),
        RIG_TEST(a_bad_payload_harms_only_its_own_call),
        RIG_TEST(a_small_call_overtakes_the_uploads_on_its_connection),
        RIG_TEST(a_full_room_gives_way_to_urgent_calls),
        RIG_TEST(lengths_that_are_only_announced_take_no_room),
        RIG_TEST(a_connection_carries_many_calls_and_survives_their_resets),
        RIG_TEST(idle_connections_give_way_to_new_ones),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
