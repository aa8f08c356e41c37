#include "rpc/submission.h"

#include "base/util.h"
#include "cuzk/v1/proving.pb-c.h"

#include <simdutf_c.h>
#include <stdlib.h>
#include <string.h>

/* The largest real request has 2,349 entries, and a dozen other fields in 500 bytes. */
#define MAX_FIELDS 16384
#define MAX_OTHER_BYTES 8192

enum { SUBMIT = 1 }; /* of ProveRequest */
enum { PROOF_KIND = 2, PRIORITY = 5, VANILLA_PROOF = 10, VANILLA_PROOFS = 11 };

typedef struct {
    uint64_t number, value; /* only a varint has a value */
    bool has_contents;
    kiln_bytes contents, encoded;
} field;

static bool next_varint(kiln_bytes *input, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && input->size; shift += 7) {
        uint8_t byte = *input->data++;
        input->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

/* False if the field is malformed or cut short. Then `contents` is as much of them as there is. */
static bool next_field(kiln_bytes *input, field *f)
{
    const kiln_bytes before = *input;
    uint64_t tag, n_following = 0;
    *f = (field){};
    if (!next_varint(input, &tag) || tag >> 3 == 0) return false;
    f->number = tag >> 3;
    switch (tag & 7) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        if (!next_varint(input, &f->value)) return false;
        break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        if (!next_varint(input, &n_following)) return false;
        f->has_contents = true;
        f->contents = (kiln_bytes){input->data, kiln_min(n_following, input->size)};
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        n_following = 8;
        break;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        n_following = 4;
        break;
    default:
        return false;
    }
    if (n_following > input->size) return false;
    *input = (kiln_bytes){input->data + n_following, input->size - n_following};
    f->encoded = (kiln_bytes){before.data, before.size - input->size};
    return true;
}

/* Encoders write fields in the order of their numbers, so these two come before the payload. */
bool kiln_submission_is_urgent(kiln_bytes head, bool in_prove_request)
{
    field f;
    uint64_t kind = 0, priority = 0;
    if (in_prove_request) {
        next_field(&head, &f);
        head = f.contents;
    }
    for (int i = 0; i < PRIORITY && next_field(&head, &f); i++) {
        if (f.number == PROOF_KIND) kind = f.value;
        if (f.number == PRIORITY) priority = f.value;
    }
    return priority ? priority == KILN_HIGH || priority == KILN_CRITICAL
                    : kind == KILN_WINDOW_POST || kind == KILN_WINNING_POST;
}

/* All that a submission points into. */
typedef struct {
    uint8_t *message;
    kiln_bytes *entries;
    Cuzk__V1__SubmitProofRequest *others;
} storage;

static void release(void *owner)
{
    storage *s = owner;
    cuzk__v1__submit_proof_request__free_unpacked(s->others, nullptr);
    free(s->entries);
    free(s->message);
    free(s);
}

/* A message's fields, with the vanilla proofs set apart and the others still encoded. */
typedef struct {
    size_t n_fields;
    bool has_submit;
    kiln_bytes vanilla_proof;
    kiln_bytes *entries; /* with room for every field, each of which takes two bytes or more */
    size_t n_entries;
    uint8_t others[MAX_OTHER_BYTES];
    size_t n_other_bytes;
} sorted_fields;

#define MALFORMED "the message is not valid protobuf"

/* These return null, or else what is wrong. */

static const char *take_field(sorted_fields *sorted, kiln_bytes *input, field *f)
{
    if (++sorted->n_fields > MAX_FIELDS) return "the request has too many fields or vanilla proofs";
    return next_field(input, f) ? nullptr : MALFORMED;
}

static const char *sort_submit_request(sorted_fields *sorted, kiln_bytes input)
{
    sorted->has_submit = true;
    for (field f; input.size;) {
        const char *problem = take_field(sorted, &input, &f);
        if (problem) return problem;
        if (f.has_contents && f.number == VANILLA_PROOF) {
            sorted->vanilla_proof = f.contents;
        } else if (f.has_contents && f.number == VANILLA_PROOFS) {
            sorted->entries[sorted->n_entries++] = f.contents;
        } else if (f.encoded.size <= MAX_OTHER_BYTES - sorted->n_other_bytes) {
            memcpy(sorted->others + sorted->n_other_bytes, f.encoded.data, f.encoded.size);
            sorted->n_other_bytes += f.encoded.size;
        } else {
            return "a field other than the vanilla proofs is too long";
        }
    }
    return nullptr;
}

static const char *sort_fields(sorted_fields *sorted, kiln_bytes input, bool in_prove_request)
{
    if (!in_prove_request) return sort_submit_request(sorted, input);
    for (field f; input.size;) {
        const char *problem = take_field(sorted, &input, &f);
        if (!problem && f.number == SUBMIT)
            problem = f.has_contents ? sort_submit_request(sorted, f.contents) : MALFORMED;
        if (problem) return problem;
    }
    return sorted->has_submit ? nullptr : "the request has no 'submit'";
}

static kiln_bytes bytes_of(ProtobufCBinaryData data)
{
    return (kiln_bytes){data.data, data.len};
}

static kiln_grpc_code unpack(kiln_submission *out, storage *s, size_t size, bool in_prove_request,
                             kiln_err *err)
{
    s->entries = malloc((kiln_min(size / 2, MAX_FIELDS) + 1) * sizeof *s->entries);
    if (!s->entries) return kiln_fail(err, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for a request");
    sorted_fields sorted = {.entries = s->entries};
    const char *problem = sort_fields(&sorted, (kiln_bytes){s->message, size}, in_prove_request);
    if (problem) return kiln_fail(err, KILN_GRPC_INVALID_ARGUMENT, "%s", problem);

    const Cuzk__V1__SubmitProofRequest *r = s->others =
        cuzk__v1__submit_proof_request__unpack(nullptr, sorted.n_other_bytes, sorted.others);
    if (!r) return kiln_fail(err, KILN_GRPC_INVALID_ARGUMENT, MALFORMED);
    /* The id comes back in responses, and clients refuse one that holds anything else. */
    if (!simdutf_validate_utf8(r->request_id, strlen(r->request_id)))
        return kiln_fail(err, KILN_GRPC_INVALID_ARGUMENT, "request_id is not UTF-8");
    *out = (kiln_submission){
        .request_id = r->request_id,
        .priority = (int)r->priority,
        .request = {.kind = (kiln_kind)r->proof_kind,
                    .registered_proof = r->registered_proof,
                    .vanilla_proof = sorted.vanilla_proof,
                    .vanilla_proofs = s->entries,
                    .n_vanilla_proofs = sorted.n_entries,
                    .sector_number = r->sector_number,
                    .miner_id = r->miner_id,
                    .randomness = bytes_of(r->randomness),
                    .partition_index = r->partition_index,
                    .comm_r_old = bytes_of(r->comm_r_old),
                    .comm_r_new = bytes_of(r->comm_r_new),
                    .comm_d_new = bytes_of(r->comm_d_new)},
        .release = release,
        .owner = s,
    };
    return KILN_GRPC_OK;
}

kiln_grpc_code kiln_submission_unpack(kiln_submission *out, uint8_t *data, size_t size,
                                      bool in_prove_request, kiln_err *err)
{
    storage *s = calloc(1, sizeof *s);
    if (!s) {
        free(data);
        return kiln_fail(err, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for a request");
    }
    s->message = data;
    kiln_grpc_code code = unpack(out, s, size, in_prove_request, err);
    if (code != KILN_GRPC_OK) release(s);
    return code;
}

static ProtobufCBinaryData binary_of(kiln_bytes bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

bool kiln_submission_pack(kiln_grpc_body *body, const kiln_submission *submission,
                          bool in_prove_request)
{
    const kiln_request *r = &submission->request;
    Cuzk__V1__SubmitProofRequest submit = CUZK__V1__SUBMIT_PROOF_REQUEST__INIT;
    submit.vanilla_proofs = calloc(r->n_vanilla_proofs + 1, sizeof *submit.vanilla_proofs);
    if (!submit.vanilla_proofs) return false;
    for (size_t i = 0; i < r->n_vanilla_proofs; i++)
        submit.vanilla_proofs[i] = binary_of(r->vanilla_proofs[i]);
    submit.n_vanilla_proofs = r->n_vanilla_proofs;
    submit.request_id = (char *)submission->request_id;
    submit.proof_kind = (Cuzk__V1__ProofKind)r->kind;
    submit.registered_proof = r->registered_proof;
    submit.priority = (Cuzk__V1__Priority)submission->priority;
    submit.vanilla_proof = binary_of(r->vanilla_proof);
    submit.sector_number = r->sector_number;
    submit.miner_id = r->miner_id;
    submit.randomness = binary_of(r->randomness);
    submit.partition_index = r->partition_index;
    submit.comm_r_old = binary_of(r->comm_r_old);
    submit.comm_r_new = binary_of(r->comm_r_new);
    submit.comm_d_new = binary_of(r->comm_d_new);

    Cuzk__V1__ProveRequest prove = CUZK__V1__PROVE_REQUEST__INIT;
    prove.submit = &submit;
    bool packed = kiln_grpc_body_append(body, in_prove_request ? &prove.base : &submit.base);
    free(submit.vanilla_proofs);
    return packed;
}
