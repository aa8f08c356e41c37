#include "filecoin/vectors.h"

#include "filecoin/support.h"
#include "filecoin/vanilla.h"
#include "r1cs/stream.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE_CHARS 256

/* The value that follows `flag`, or "" if it is absent. */
static const char *value_of(char value[LINE_CHARS], const char *flags, const char *flag)
{
    const char *at = strstr(flags, flag);
    if (!at || sscanf(at, "%*s %255s", value) != 1) value[0] = '\0';
    return value;
}

static kiln_bytes hex_value_of(kiln_word *out, const char *flags, const char *flag)
{
    char hex[LINE_CHARS];
    size_t size;
    assert_true(
        OPENSSL_hexstr2buf_ex(out->bytes, sizeof *out, &size, value_of(hex, flags, flag), '\0'));
    return (kiln_bytes){out->bytes, size};
}

kiln_statement *decode_vector(const char *name)
{
    char text[LINE_CHARS];
    size_t size;
    snprintf(text, sizeof text, "tests/vectors/%s.flags", name);
    char *flags = read_text(text, &size);
    char *file = read_text(value_of(text, flags, "--vanilla"), &size);
    kiln_vanilla vanilla;
    kiln_err err;
    expect_ok(kiln_vanilla_read(&vanilla, (kiln_bytes){(uint8_t *)file, size}, &err), &err);

    kiln_word words[4];
    kiln_request request = {.vanilla_proofs = vanilla.entries,
                            .n_vanilla_proofs = vanilla.n_entries,
                            .randomness = hex_value_of(&words[0], flags, "--randomness"),
                            .comm_r_old = hex_value_of(&words[1], flags, "--comm-r-old"),
                            .comm_r_new = hex_value_of(&words[2], flags, "--comm-r-new"),
                            .comm_d_new = hex_value_of(&words[3], flags, "--comm-d-new")};
    request.kind = kiln_kind_parse(value_of(text, flags, "--type"));
    request.registered_proof = strtoull(value_of(text, flags, "--registered-proof"), nullptr, 10);
    request.partition_index = (uint32_t)strtoul(value_of(text, flags, "--partition"), nullptr, 10);
    kiln_statement *statement;
    expect_ok(kiln_statement_decode(&statement, &request, KILN_TO_PROVE, &err), &err);
    kiln_vanilla_release(&vanilla);
    free(file);
    free(flags);
    return statement;
}

/* Requires that some line of a vector file starts with `start`. */
static void expect_line(const char *path, const char *start)
{
    size_t size;
    char *text = read_text(path, &size);
    const char *at = strstr(text, start);
    bool found = at && (at == text || at[-1] == '\n');
    free(text);
    if (!found) fail_msg("%s has no line \"%s\"", path, start);
}

void expect_circuit(const char *id, bool with_digest)
{
    const kiln_circuit_type *type;
    kiln_circuit *c;
    kiln_err err;
    char line[LINE_CHARS], digest[KILN_DIGEST_CHARS] = "";
    expect_ok(kiln_circuit_type_find(&type, id, &err), &err);
    expect_ok(kiln_circuit_type_compile(type, &c, &err), &err);
    if (with_digest) expect_ok(kiln_circuit_digest(c, digest, &err), &err);
    snprintf(line, sizeof line, "%s %u %u %u %u %u %s", id, c->n_inputs, c->n_aux, c->n_rows,
             c->a_aux.count, c->b_aux.count, digest);
    kiln_circuit_free(c);
    expect_line("tests/vectors/circuits.txt", line);
}

void expect_witness(const kiln_witness *witness, const char *file_name, uint32_t partition)
{
    kiln_err err;
    char line[LINE_CHARS], digest[KILN_DIGEST_CHARS];
    expect_ok(kiln_witness_digest(witness, digest, partition, &err), &err);
    snprintf(line, sizeof line, "%s %u %s", file_name, partition, digest);
    expect_line("tests/vectors/witnesses.txt", line);
}
