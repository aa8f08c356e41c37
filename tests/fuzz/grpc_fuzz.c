/* A call's body, which arrives in pieces and holds submissions; or the value of a header. */
#include "fuzz/harness.h"

#include "base/util.h"
#include "rpc/submission.h"

#include <assert.h>
#include <stdlib.h>

enum { IN_PROVE_REQUEST = 1, HEADER = 2, PIECE_SHIFT = 2, MESSAGE_LIMIT = 1 << 16 };

static void seed_request(const kiln_fixture *fixture, bool in_prove_request)
{
    kiln_submission submission = {
        .request_id = "seed", .priority = KILN_HIGH, .request = fixture->request};
    kiln_bytes entries[] = {{fixture->file, 40}, {fixture->file, 200}}; /* nothing reads them */
    submission.request.vanilla_proof = entries[0];
    submission.request.vanilla_proofs = entries;
    submission.request.n_vanilla_proofs = KILN_COUNT(entries);
    kiln_grpc_body body = {};
    if (!kiln_submission_pack(&body, &submission, in_prove_request)) abort();
    fuzz_seed(in_prove_request | 3 << PIECE_SHIFT, (kiln_bytes){body.data, body.size});
    free(body.data);
}

void fuzz_prepare(void)
{
    seed_request(fuzz_fixture(KILN_WINDOW_POST, 10), true);
    seed_request(fuzz_fixture(KILN_SNAP, 0), false);
    static const char *const headers[] = {"1799999m", " 100%25 of caf%C3%A9%0A"};
    for (size_t i = 0; i < KILN_COUNT(headers); i++)
        fuzz_seed(HEADER, (kiln_bytes){(const uint8_t *)headers[i], strlen(headers[i])});
}

/* Whatever a message holds, it comes back from the wire as it went. */
static void read_header(kiln_bytes input)
{
    char *text = strndup((const char *)input.data, input.size);
    assert(text);
    uint64_t ms;
    if (kiln_grpc_timeout_parse(&ms, text)) assert(ms <= UINT64_C(99999999) * 3600000);
    kiln_err message, again;
    kiln_grpc_escaped escaped;
    kiln_grpc_message_decode(&message, text);
    kiln_grpc_message_encode(&escaped, message.message);
    kiln_grpc_message_decode(&again, escaped.text);
    assert(strcmp(message.message, again.message) == 0);
    free(text);
}

static bool lies_within(kiln_bytes part, kiln_bytes whole)
{
    return part.size == 0 ||
           (part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
}

static void read_submission(kiln_grpc_reader *reader, bool in_prove_request)
{
    kiln_bytes message = {reader->data, reader->size};
    kiln_submission s;
    kiln_err err;
    kiln_grpc_code code =
        kiln_submission_unpack(&s, reader->data, reader->size, in_prove_request, &err);
    reader->data = nullptr;
    kiln_grpc_reader_reset(reader);
    if (!fuzz_accepted(code, KILN_GRPC_INVALID_ARGUMENT, &err)) return;
    assert(lies_within(s.request.vanilla_proof, message));
    for (size_t i = 0; i < s.request.n_vanilla_proofs; i++)
        assert(lies_within(s.request.vanilla_proofs[i], message));
    s.release(s.owner);
}

static void read_body(kiln_bytes input, size_t piece_bytes, bool in_prove_request)
{
    kiln_grpc_reader reader = {};
    kiln_err err;
    while (input.size > 0) {
        kiln_bytes piece = {input.data, kiln_min(piece_bytes, input.size)};
        if (kiln_grpc_reader_feed(&reader, &piece, MESSAGE_LIMIT, &err) != KILN_GRPC_OK) break;
        input = (kiln_bytes){piece.data, input.size - (size_t)(piece.data - input.data)};
        if (reader.data)
            kiln_submission_is_urgent((kiln_bytes){reader.data, reader.n_received},
                                      in_prove_request);
        if (kiln_grpc_reader_is_whole(&reader)) read_submission(&reader, in_prove_request);
    }
    kiln_grpc_reader_reset(&reader);
}

void fuzz_one(uint8_t choice, kiln_bytes input)
{
    size_t root = (choice >> PIECE_SHIFT) + 1;
    if (choice & HEADER)
        read_header(input);
    else
        read_body(input, root * root, choice & IN_PROVE_REQUEST);
}
