#include "r1cs/stream.h"
#include "r1cs/toy.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>
#include <openssl/sha.h>

typedef struct {
    uint8_t bytes[1 << 21];
    size_t size, n_read;
} tape;

static kiln_status record(void *context, const void *bytes, size_t size, kiln_err *err)
{
    tape *t = context;
    if (t->size + size > sizeof t->bytes) return kiln_fail(err, KILN_EIO, "the tape is full");
    memcpy(t->bytes + t->size, bytes, size);
    t->size += size;
    return KILN_OK;
}

static uint64_t read_integer(tape *t, unsigned n_bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < n_bytes; i++) value |= (uint64_t)t->bytes[t->n_read++] << 8 * i;
    return value;
}

static kiln_fr element_at(const tape *t, size_t offset)
{
    kiln_fr value;
    assert_true(offset < t->size);
    assert_true(kiln_fr_from_bytes(&value, t->bytes + offset));
    return value;
}

static kiln_fr read_combination(tape *rows, const tape *values, size_t n_aux)
{
    kiln_fr sum = KILN_FR_ZERO;
    for (uint64_t n = read_integer(rows, 4), least = 0; n > 0; n--) {
        uint64_t var = read_integer(rows, 4);
        kiln_fr coeff = element_at(rows, rows->n_read);
        rows->n_read += KILN_FR_BYTES;
        assert_true(var >= least && !kiln_fr_is_zero(coeff));
        least = var + 1;
        size_t position = var & KILN_VAR_AUX ? var - KILN_VAR_AUX : n_aux + var;
        sum = kiln_fr_add(sum, kiln_fr_mul(coeff, element_at(values, position * KILN_FR_BYTES)));
    }
    return sum;
}

static void expect_digest(const char *hex, const tape *t)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    char expected[KILN_DIGEST_CHARS];
    SHA256(t->bytes, t->size, digest);
    for (size_t i = 0; i < sizeof digest; i++) snprintf(expected + 2 * i, 3, "%02x", digest[i]);
    assert_string_equal(hex, expected);
}

static void witness_stream_satisfies_row_stream(void **)
{
    static tape rows, values;
    kiln_circuit *c = toy_circuit(2000);
    kiln_witness *w = toy_witness(c, 3, 1);
    kiln_err err;
    assert_int_equal(kiln_circuit_stream(c, record, &rows, &err), KILN_OK);
    assert_int_equal(kiln_witness_stream(w, 2, record, &values, &err), KILN_OK);
    assert_int_equal(values.size, (size_t)(c->n_aux + c->n_inputs) * KILN_FR_BYTES);
    assert_true(kiln_fr_equal(element_at(&values, 0), kiln_witness_var(w, KILN_VAR_AUX, 2)));

    for (uint32_t row = 0; row < c->n_rows; row++) {
        kiln_fr a = read_combination(&rows, &values, c->n_aux);
        kiln_fr b = read_combination(&rows, &values, c->n_aux);
        assert_true(kiln_fr_equal(kiln_fr_mul(a, b), read_combination(&rows, &values, c->n_aux)));
    }
    assert_int_equal(read_integer(&rows, 8), c->n_inputs);
    assert_int_equal(read_integer(&rows, 8), c->n_aux);
    assert_int_equal(read_integer(&rows, 8), c->n_rows);
    assert_int_equal(rows.n_read, rows.size);

    char hex[KILN_DIGEST_CHARS];
    assert_int_equal(kiln_circuit_digest(c, hex, &err), KILN_OK);
    expect_digest(hex, &rows);
    assert_int_equal(kiln_witness_digest(w, hex, 2, &err), KILN_OK);
    expect_digest(hex, &values);
    kiln_witness_free(w);
    kiln_circuit_free(c);
}

static kiln_status refuse(void *n_calls, const void *, size_t size, kiln_err *err)
{
    ++*(int *)n_calls;
    return kiln_fail(err, KILN_EIO, "no room for %zu bytes", size);
}

static void a_failing_sink_ends_the_stream(void **)
{
    kiln_circuit *c = toy_circuit(5000);
    kiln_witness *w = toy_witness(c, 1, 1);
    kiln_err err;
    int n_calls = 0;
    assert_int_equal(kiln_circuit_stream(c, refuse, &n_calls, &err), KILN_EIO);
    assert_int_equal(kiln_witness_stream(w, 0, refuse, &n_calls, &err), KILN_EIO);
    assert_int_equal(n_calls, 2);
    kiln_witness_free(w);
    kiln_circuit_free(c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(witness_stream_satisfies_row_stream),
        cmocka_unit_test(a_failing_sink_ends_the_stream),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
