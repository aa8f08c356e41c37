/* The formats that we read by hand: gRPC's framing and headers, and a submission's fields. */
#include "rpc/rig.h"

#include "base/util.h"
#include "r1cs/seeded.h"
#include "rpc/submission.h"

static kiln_err err;

static void timeouts_come_in_six_units(void **)
{
    static const struct {
        const char *text;
        uint64_t ms;
    } good[] = {{"99999999H", 359999996400000},
                {"30M", 1800000},
                {"5S", 5000},
                {"7m", 7},
                {"1001u", 2},
                {"1n", 1},
                {"0n", 0}};
    static const char *const bad[] = {"", "S", "5", "5s", "123456789S", "-5S", "5S ", "1.5S"};
    uint64_t ms;
    for (size_t i = 0; i < KILN_COUNT(good); i++) {
        assert_true(kiln_grpc_timeout_parse(&ms, good[i].text));
        assert_int_equal(ms, good[i].ms);
    }
    for (size_t i = 0; i < KILN_COUNT(bad); i++) assert_false(kiln_grpc_timeout_parse(&ms, bad[i]));
}

static void any_text_stays_one_header_value(void **)
{
    kiln_grpc_escaped escaped;
    kiln_grpc_message_encode(&escaped, " 5% é\r\ngrpc-status: 0 ");
    assert_string_equal(escaped.text, "%205%25 %C3%A9%0D%0Agrpc-status: 0%20");
    kiln_grpc_message_decode(&err, escaped.text);
    assert_string_equal(err.message, " 5% é??grpc-status: 0 ");

    char long_text[5000] = "";
    memset(long_text, '\n', sizeof long_text - 1);
    kiln_grpc_message_encode(&escaped, long_text);
    assert_int_equal(strlen(escaped.text), 3 * (KILN_GRPC_MESSAGE_BYTES - 1));
}

static void a_message_may_arrive_in_any_pieces(void **)
{
    static const uint8_t stream[] = {0, 0, 0, 0, 3, 'a', 'b', 'c', 0, 0, 0, 0, 0};
    for (size_t piece = 1; piece <= sizeof stream; piece++) {
        kiln_grpc_reader reader = {};
        size_t n_messages = 0;
        for (size_t at = 0; at < sizeof stream; at += piece) {
            for (kiln_bytes input = {stream + at, kiln_min(piece, sizeof stream - at)};
                 input.size;) {
                assert_int_equal(kiln_grpc_reader_feed(&reader, &input, 3, &err), KILN_GRPC_OK);
                if (!kiln_grpc_reader_is_whole(&reader)) continue;
                assert_int_equal(reader.size, n_messages++ ? 0 : 3);
                assert_memory_equal(reader.data, "abc", reader.size);
                kiln_grpc_reader_reset(&reader);
            }
        }
        assert_int_equal(n_messages, 2);
    }
}

static kiln_grpc_code unpack(kiln_submission *out, const void *message, size_t size, bool prove)
{
    uint8_t *copy = malloc(kiln_max(size, 1));
    memcpy(copy, message, size);
    return kiln_submission_unpack(out, copy, size, prove, &err);
}

static void expect_bytes(kiln_bytes bytes, const char *text)
{
    assert_int_equal(bytes.size, strlen(text));
    assert_memory_equal(bytes.data, text, bytes.size);
}

/* Written out from the field numbers that Curio uses, with an unknown field of each wire type. */
static const char every_field[] = "\x0a\x02id"
                                  "\x10\x03"
                                  "\x18\x80\x10"
                                  "\x20\x0d"
                                  "\x28\x03"
                                  "\x52\x02vp"
                                  "\x5a\x01x\x5a\x00\x5a\x02yz"
                                  "\x60\x01\x69........\x72\x01.\x7d...."
                                  "\xa0\x01\x07"
                                  "\xa8\x01\xe8\x07"
                                  "\xb2\x01\x01r"
                                  "\xb8\x01\x02"
                                  "\xf2\x01\x01o\xfa\x01\x01n\x82\x02\x01m";

static void every_field_reaches_the_engine(void **)
{
    kiln_submission s;
    assert_int_equal(unpack(&s, every_field, sizeof every_field - 1, false), KILN_GRPC_OK);
    const kiln_request *r = &s.request;
    assert_string_equal(s.request_id, "id");
    assert_int_equal(s.priority, KILN_HIGH);
    assert_int_equal(r->kind, KILN_WINDOW_POST);
    assert_int_equal(r->registered_proof, 13);
    assert_int_equal(r->sector_number, 7);
    assert_int_equal(r->miner_id, 1000);
    assert_int_equal(r->partition_index, 2);
    assert_int_equal(r->n_vanilla_proofs, 3);
    expect_bytes(r->vanilla_proof, "vp");
    expect_bytes(r->vanilla_proofs[0], "x");
    expect_bytes(r->vanilla_proofs[1], "");
    expect_bytes(r->vanilla_proofs[2], "yz");
    expect_bytes(r->randomness, "r");
    expect_bytes(r->comm_r_old, "o");
    expect_bytes(r->comm_r_new, "n");
    expect_bytes(r->comm_d_new, "m");
    s.release(s.owner);
}

static void payloads_are_not_copied(void **)
{
    uint8_t *message = (uint8_t *)strdup("\x0a\x07\x52\x02vp\x5a\x01x");
    kiln_submission s;
    assert_int_equal(kiln_submission_unpack(&s, message, 9, true, &err), KILN_GRPC_OK);
    assert_ptr_equal(s.request.vanilla_proof.data, message + 4);
    assert_ptr_equal(s.request.vanilla_proofs[0].data, message + 8);
    s.release(s.owner);
}

static void damaged_messages_are_read_as_protobuf_c_reads_them(void **)
{
    uint64_t seed = 1;
    size_t n_accepted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        uint8_t message[sizeof every_field - 1];
        memcpy(message, every_field, sizeof message);
        for (uint64_t n = 1 + seeded_u64(&seed) % 3; n; n--)
            message[seeded_u64(&seed) % sizeof message] = (uint8_t)seeded_u64(&seed);
        size_t size = trial % 4 ? sizeof message : seeded_u64(&seed) % sizeof message;
        kiln_submission s;
        kiln_submission_is_urgent((kiln_bytes){message, size}, trial % 2);
        if (unpack(&s, message, size, false) != KILN_GRPC_OK) continue;
        n_accepted++;
        Cuzk__V1__SubmitProofRequest *r =
            cuzk__v1__submit_proof_request__unpack(nullptr, size, message);
        assert_non_null(r);
        assert_int_equal(s.request.miner_id, r->miner_id);
        assert_int_equal(s.request.vanilla_proof.size, r->vanilla_proof.len);
        assert_int_equal(s.request.n_vanilla_proofs, r->n_vanilla_proofs);
        cuzk__v1__submit_proof_request__free_unpacked(r, nullptr);
        s.release(s.owner);
    }
    assert_true(n_accepted > 1000);
}

static void a_flood_of_fields_is_refused(void **)
{
    static uint8_t message[1 << 16];
    kiln_submission s;
    for (size_t i = 0; i < sizeof message; i += 2) message[i] = 0x5a;
    assert_int_equal(unpack(&s, message, sizeof message, false), KILN_GRPC_INVALID_ARGUMENT);
    assert_contains(err.message, "too many");

    memcpy(message, (uint8_t[]){0x0a, 0xfc, 0xff, 0x03}, 4);
    assert_int_equal(unpack(&s, message, sizeof message, false), KILN_GRPC_INVALID_ARGUMENT);
    assert_contains(err.message, "too long");
}

static void urgency_shows_in_the_first_bytes(void **)
{
    for (int kind = KILN_POREP; kind <= KILN_WINNING_POST; kind++) {
        for (int priority = 0; priority <= 5; priority++) {
            rig_job job = {"", "wdpost-1000-0-[1 2 3 4 5 6 7 8]", (kiln_kind)kind, priority, 1000};
            kiln_grpc_body body = rig_pack(job, true);
            bool urgent = priority ? priority == 3 || priority == 4 : kind >= KILN_WINDOW_POST;
            kiln_bytes head = {body.data + KILN_GRPC_PREFIX_BYTES, 64};
            assert_int_equal(kiln_submission_is_urgent(head, true), urgent);
            free(body.data);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timeouts_come_in_six_units),
        cmocka_unit_test(any_text_stays_one_header_value),
        cmocka_unit_test(a_message_may_arrive_in_any_pieces),
        cmocka_unit_test(every_field_reaches_the_engine),
        cmocka_unit_test(payloads_are_not_copied),
        cmocka_unit_test(damaged_messages_are_read_as_protobuf_c_reads_them),
        cmocka_unit_test(a_flood_of_fields_is_refused),
        cmocka_unit_test(urgency_shows_in_the_first_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
