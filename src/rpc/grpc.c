#include "rpc/grpc.h"

#include "base/util.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *kiln_grpc_code_name(kiln_grpc_code code)
{
    static const char *const names[] = {
        [KILN_GRPC_OK] = "OK",
        [KILN_GRPC_CANCELLED] = "CANCELLED",
        [KILN_GRPC_INVALID_ARGUMENT] = "INVALID_ARGUMENT",
        [KILN_GRPC_DEADLINE_EXCEEDED] = "DEADLINE_EXCEEDED",
        [KILN_GRPC_NOT_FOUND] = "NOT_FOUND",
        [KILN_GRPC_RESOURCE_EXHAUSTED] = "RESOURCE_EXHAUSTED",
        [KILN_GRPC_UNIMPLEMENTED] = "UNIMPLEMENTED",
        [KILN_GRPC_INTERNAL] = "INTERNAL",
        [KILN_GRPC_UNAVAILABLE] = "UNAVAILABLE",
    };
    return (size_t)code < KILN_COUNT(names) && names[code] ? names[code] : "UNKNOWN";
}

bool kiln_grpc_body_append(kiln_grpc_body *body, const ProtobufCMessage *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *data = realloc(body->data, body->size + KILN_GRPC_PREFIX_BYTES + size);
    if (!data) return false;
    uint8_t *prefix = data + body->size;
    uint32_t length = htonl((uint32_t)size);
    prefix[0] = 0;
    memcpy(prefix + 1, &length, sizeof length);
    protobuf_c_message_pack(message, prefix + KILN_GRPC_PREFIX_BYTES);
    *body = (kiln_grpc_body){data, body->size + KILN_GRPC_PREFIX_BYTES + size};
    return true;
}

static void fill(uint8_t *buffer, size_t size, size_t *n_filled, kiln_bytes *input)
{
    size_t n = kiln_min(size - *n_filled, input->size);
    memcpy(buffer + *n_filled, input->data, n);
    *n_filled += n;
    *input = (kiln_bytes){input->data + n, input->size - n};
}

static kiln_grpc_code begin_message(kiln_grpc_reader *reader, size_t limit, kiln_err *err)
{
    uint32_t length;
    memcpy(&length, reader->prefix + 1, sizeof length);
    reader->size = ntohl(length);
    if (reader->prefix[0] == 1)
        return kiln_fail(err, KILN_GRPC_UNIMPLEMENTED, "compressed messages are not supported");
    if (reader->prefix[0] != 0)
        return kiln_fail(err, KILN_GRPC_INTERNAL, "the message's prefix is malformed");
    if (reader->size > limit)
        return kiln_fail(err, KILN_GRPC_RESOURCE_EXHAUSTED,
                         "the message has %zu bytes, and the limit is %zu", reader->size, limit);
    reader->data = malloc(kiln_max(reader->size, 1));
    if (!reader->data)
        return kiln_fail(err, KILN_GRPC_RESOURCE_EXHAUSTED, "no memory for a message of %zu bytes",
                         reader->size);
    return KILN_GRPC_OK;
}

kiln_grpc_code kiln_grpc_reader_feed(kiln_grpc_reader *reader, kiln_bytes *input, size_t limit,
                                     kiln_err *err)
{
    if (!reader->data) {
        fill(reader->prefix, sizeof reader->prefix, &reader->n_prefix, input);
        if (reader->n_prefix < sizeof reader->prefix) return KILN_GRPC_OK;
        kiln_grpc_code code = begin_message(reader, limit, err);
        if (code != KILN_GRPC_OK) return code;
    }
    fill(reader->data, reader->size, &reader->n_received, input);
    return KILN_GRPC_OK;
}

void kiln_grpc_reader_reset(kiln_grpc_reader *reader)
{
    free(reader->data);
    *reader = (kiln_grpc_reader){};
}

bool kiln_grpc_timeout_parse(uint64_t *ms, const char *text)
{
    static const char units[] = "HMSmun";
    static const uint64_t times[] = {3600000, 60000, 1000, 1, 1, 1};
    static const uint64_t over[] = {1, 1, 1, 1, 1000, 1000000};
    size_t n_digits = strspn(text, "0123456789");
    if (n_digits < 1 || n_digits > 8 || strlen(text) != n_digits + 1) return false;
    const char *unit = strchr(units, text[n_digits]);
    if (!unit) return false;
    *ms = kiln_div_up(strtoull(text, nullptr, 10) * times[unit - units], over[unit - units]);
    return true;
}

void kiln_grpc_message_encode(kiln_grpc_escaped *out, const char *message)
{
    char *to = out->text;
    const char *end = message + strnlen(message, KILN_GRPC_MESSAGE_BYTES - 1);
    for (const char *c = message; c < end; c++) {
        /* A header's value may neither begin nor end with a space. */
        bool inner_space = *c == ' ' && c != message && c + 1 < end;
        if ((*c > ' ' && *c <= '~' && *c != '%') || inner_space)
            *to++ = *c;
        else
            to += sprintf(to, "%%%02X", (unsigned char)*c);
    }
    *to = '\0';
}

void kiln_grpc_message_decode(kiln_err *out, const char *text)
{
    char plain[KILN_GRPC_MESSAGE_BYTES];
    size_t n = 0;
    while (*text && n < sizeof plain - 1) {
        if (text[0] == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            plain[n++] = (char)strtoul((char[]){text[1], text[2], '\0'}, nullptr, 16);
            text += 3;
        } else {
            plain[n++] = *text++;
        }
    }
    kiln_err_set(out, "%.*s", (int)n, plain);
}
