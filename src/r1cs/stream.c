#include "r1cs/stream.h"

#include "base/util.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are written as they lie");

/* Gathers small pieces for a sink, and drops them once the sink has failed. */
typedef struct {
    kiln_sink *sink;
    void *context;
    kiln_err *err;
    kiln_status status;
    size_t size;
    uint8_t buffer[32768];
} writer;

static kiln_status flush(writer *w)
{
    if (w->status == KILN_OK) w->status = w->sink(w->context, w->buffer, w->size, w->err);
    w->size = 0;
    return w->status;
}

static inline void put(writer *w, const void *bytes, size_t size)
{
    if (w->size + size > sizeof w->buffer) flush(w);
    memcpy(w->buffer + w->size, bytes, size);
    w->size += size;
}

typedef struct {
    kiln_var var;
    uint32_t coeff;
} var_term;

/* Shell sort: nearly all combinations have a few terms, and the rest a few thousand. */
static void sort_by_var(var_term *terms, uint32_t n)
{
    for (uint32_t gap = n / 3 + 1;; gap = gap / 3 + (gap < 3)) {
        for (uint32_t i = gap; i < n; i++) {
            var_term term = terms[i];
            uint32_t j = i;
            for (; j >= gap && terms[j - gap].var > term.var; j -= gap) terms[j] = terms[j - gap];
            terms[j] = term;
        }
        if (gap == 1) return;
    }
}

/* Each array has room for the largest segment. */
typedef struct {
    uint8_t (*coeffs)[KILN_FR_BYTES];
    kiln_var *vars; /* of the current copy */
    var_term *terms;
} row_tables;

static void put_combination(writer *w, const row_tables *t, const kiln_matrix *m, uint32_t row)
{
    uint32_t start = m->starts[row], n = m->starts[row + 1] - start;
    for (uint32_t i = 0; i < n; i++)
        t->terms[i] = (var_term){t->vars[m->terms[start + i].wire], m->terms[start + i].coeff};
    sort_by_var(t->terms, n);
    put(w, &n, sizeof n);
    for (uint32_t i = 0; i < n; i++) {
        put(w, &t->terms[i].var, sizeof(kiln_var));
        put(w, t->coeffs[t->terms[i].coeff], KILN_FR_BYTES);
    }
}

static kiln_status put_rows(writer *w, const row_tables *t, const kiln_circuit *c)
{
    for (uint32_t i = 0; i < c->n_coeffs; i++) kiln_fr_to_bytes(t->coeffs[i], c->coeffs[i]);
    for (const kiln_segment *s = c->segments; s < c->segments + c->n_segments; s++)
        for (uint32_t copy = 0; copy < s->n_copies && w->status == KILN_OK; copy++) {
            kiln_segment_vars(s, t->vars, copy);
            for (uint32_t row = 0; row < s->n_rows; row++)
                for (int m = KILN_A; m <= KILN_C; m++) put_combination(w, t, &s->matrix[m], row);
        }
    uint64_t counts[] = {c->n_inputs, c->n_aux, c->n_rows};
    put(w, counts, sizeof counts);
    return flush(w);
}

kiln_status kiln_circuit_stream(const kiln_circuit *circuit, kiln_sink *sink, void *context,
                                kiln_err *err)
{
    size_t n_wires = 1;
    for (uint32_t i = 0; i < circuit->n_segments; i++)
        n_wires = kiln_max(n_wires, kiln_segment_wires(&circuit->segments[i]));
    row_tables t = {.coeffs = calloc(circuit->n_coeffs, sizeof *t.coeffs),
                    .vars = calloc(n_wires, sizeof *t.vars),
                    .terms = calloc(n_wires, sizeof *t.terms)};
    writer w = {.sink = sink, .context = context, .err = err};
    kiln_status st = t.coeffs && t.vars && t.terms
                         ? put_rows(&w, &t, circuit)
                         : kiln_fail(err, KILN_ENOMEM, "no memory to list the circuit's rows");
    free(t.coeffs);
    free(t.vars);
    free(t.terms);
    return st;
}

static void put_value(writer *w, kiln_fr value)
{
    uint8_t bytes[KILN_FR_BYTES] = {};
    if (kiln_fr_equal(value, KILN_FR_ONE))
        bytes[0] = 1;
    else if (!kiln_fr_is_zero(value))
        kiln_fr_to_bytes(bytes, value);
    put(w, bytes, sizeof bytes);
}

kiln_status kiln_witness_stream(const kiln_witness *witness, uint32_t partition, kiln_sink *sink,
                                void *context, kiln_err *err)
{
    writer w = {.sink = sink, .context = context, .err = err};
    for (uint32_t i = 0; i < witness->circuit->n_aux && w.status == KILN_OK; i++)
        put_value(&w, kiln_witness_var(witness, KILN_VAR_AUX | i, partition));
    for (kiln_var i = 0; i < witness->circuit->n_inputs; i++)
        put_value(&w, kiln_witness_var(witness, i, partition));
    return flush(&w);
}

/* OpenSSL's SHA-256 fails only for want of memory. */
static kiln_status hash_status(bool ok, kiln_err *err)
{
    return ok ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "cannot compute a SHA-256 digest");
}

static kiln_status hash_begin(EVP_MD_CTX **hash, kiln_err *err)
{
    *hash = EVP_MD_CTX_new();
    return hash_status(*hash && EVP_DigestInit_ex(*hash, EVP_sha256(), nullptr), err);
}

static kiln_status hash_sink(void *hash, const void *bytes, size_t size, kiln_err *err)
{
    return hash_status(EVP_DigestUpdate(hash, bytes, size), err);
}

/* Frees the hash. Writes its digest unless `st`, the status so far, is a failure. */
static kiln_status hash_end(EVP_MD_CTX *hash, char *out, kiln_status st, kiln_err *err)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (st == KILN_OK) st = hash_status(EVP_DigestFinal_ex(hash, digest, nullptr), err);
    for (size_t i = 0; st == KILN_OK && i < sizeof digest; i++)
        snprintf(out + 2 * i, 3, "%02x", digest[i]);
    EVP_MD_CTX_free(hash);
    return st;
}

kiln_status kiln_circuit_digest(const kiln_circuit *circuit, char out[KILN_DIGEST_CHARS],
                                kiln_err *err)
{
    EVP_MD_CTX *hash;
    kiln_status st = hash_begin(&hash, err);
    if (st == KILN_OK) st = kiln_circuit_stream(circuit, hash_sink, hash, err);
    return hash_end(hash, out, st, err);
}

kiln_status kiln_witness_digest(const kiln_witness *witness, char out[KILN_DIGEST_CHARS],
                                uint32_t partition, kiln_err *err)
{
    EVP_MD_CTX *hash;
    kiln_status st = hash_begin(&hash, err);
    if (st == KILN_OK) st = kiln_witness_stream(witness, partition, hash_sink, hash, err);
    return hash_end(hash, out, st, err);
}
