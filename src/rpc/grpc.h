/* What gRPC adds to HTTP/2: status codes, length-prefixed messages and two header formats. */
#pragma once

#include "filecoin/request.h"

#include <protobuf-c/protobuf-c.h>

typedef enum {
    KILN_GRPC_OK = 0,
    KILN_GRPC_CANCELLED = 1,
    KILN_GRPC_UNKNOWN = 2,
    KILN_GRPC_INVALID_ARGUMENT = 3,
    KILN_GRPC_DEADLINE_EXCEEDED = 4,
    KILN_GRPC_NOT_FOUND = 5,
    KILN_GRPC_RESOURCE_EXHAUSTED = 8,
    KILN_GRPC_UNIMPLEMENTED = 12,
    KILN_GRPC_INTERNAL = 13,
    KILN_GRPC_UNAVAILABLE = 14
} kiln_grpc_code;

/* "NOT_FOUND". Any number that is not listed above is "UNKNOWN". */
const char *kiln_grpc_code_name(kiln_grpc_code code);

#define KILN_GRPC_CONTENT_TYPE "application/grpc"
#define KILN_PROVING_SERVICE "cuzk.v1.ProvingEngine"
#define KILN_PROVING_PATH(method) "/" KILN_PROVING_SERVICE "/" method

/* A flag for compression, then the message's length as a big-endian u32. */
#define KILN_GRPC_PREFIX_BYTES 5

/* Messages with their prefixes, as on a stream. Start with a zeroed one, and free `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} kiln_grpc_body;

/* False, with `body` unchanged, if there is no memory. */
[[nodiscard]] bool kiln_grpc_body_append(kiln_grpc_body *body, const ProtobufCMessage *message);

/* Collects one message of a stream. Start with a zeroed one. */
typedef struct {
    uint8_t prefix[KILN_GRPC_PREFIX_BYTES];
    size_t n_prefix;
    uint8_t *data; /* set once the prefix is whole; whoever takes it over sets it to null */
    size_t size, n_received;
} kiln_grpc_reader;

/* Consumes `*input` up to the end of the message. A length above `limit` is refused as soon as the
 * prefix shows it. After a failure the reader is only good for resetting. */
[[nodiscard]] kiln_grpc_code kiln_grpc_reader_feed(kiln_grpc_reader *reader, kiln_bytes *input,
                                                   size_t limit, kiln_err *err);

static inline bool kiln_grpc_reader_is_whole(const kiln_grpc_reader *reader)
{
    return reader->data && reader->n_received == reader->size;
}

/* Frees what was collected, and makes it ready for the next message. */
void kiln_grpc_reader_reset(kiln_grpc_reader *reader);

/* Reads the value of grpc-timeout, such as "1799999m", rounding up. False if it is malformed. */
[[nodiscard]] bool kiln_grpc_timeout_parse(uint64_t *ms, const char *text);

/* The value of grpc-message is percent-encoded, so any text fits in it. Clients limit a header's
 * size, so a message is cut to fit this many bytes. Decoding turns control characters into '?'. */
#define KILN_GRPC_MESSAGE_BYTES 1024
typedef struct {
    char text[3 * KILN_GRPC_MESSAGE_BYTES];
} kiln_grpc_escaped;
void kiln_grpc_message_encode(kiln_grpc_escaped *out, const char *message);
void kiln_grpc_message_decode(kiln_err *out, const char *text);
