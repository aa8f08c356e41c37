#include "filecoin/hash.h"

#include "base/util.h"
#include "math/poseidon.h"

#include <assert.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are hashed as they are stored");

kiln_word kiln_word_from_u64(uint64_t n)
{
    kiln_word word = {};
    memcpy(word.bytes, &n, sizeof n);
    return word;
}

kiln_word kiln_word_from_fr(kiln_fr a)
{
    kiln_word word;
    kiln_fr_to_bytes(word.bytes, a);
    return word;
}

bool kiln_word_in_field(const kiln_word *word)
{
    blst_scalar scalar;
    memcpy(scalar.b, word->bytes, sizeof scalar.b);
    return blst_scalar_fr_check(&scalar);
}

kiln_fr kiln_word_to_fr(const kiln_word *word)
{
    kiln_fr a;
    if (!kiln_fr_from_bytes(&a, word->bytes)) abort();
    return a;
}

kiln_word kiln_word_add(const kiln_word *a, const kiln_word *b)
{
    return kiln_word_from_fr(kiln_fr_add(kiln_word_to_fr(a), kiln_word_to_fr(b)));
}

kiln_word kiln_word_poseidon(const kiln_word *words, unsigned arity)
{
    kiln_fr inputs[11];
    assert(arity <= KILN_COUNT(inputs));
    for (unsigned i = 0; i < arity; i++) inputs[i] = kiln_word_to_fr(&words[i]);
    return kiln_word_from_fr(kiln_poseidon(inputs, arity));
}

kiln_word kiln_sha256(const void *data, size_t size)
{
    kiln_word digest;
    blst_sha256(digest.bytes, data, size);
    return digest;
}

kiln_word kiln_sha254(const void *data, size_t size)
{
    kiln_word digest = kiln_sha256(data, size);
    digest.bytes[31] &= 0x3f;
    return digest;
}

/* No input makes these fail: only an OpenSSL without its default provider does. */
static void require_blake2b(bool worked)
{
    if (worked) return;
    fputs("kiln: OpenSSL cannot compute BLAKE2b\n", stderr);
    abort();
}

void kiln_blake2b_512(uint8_t out[64], const void *data, size_t size)
{
    require_blake2b(EVP_Digest(data, size, out, nullptr, EVP_blake2b512(), nullptr));
}

kiln_word kiln_blake2b_256_keyed(const char *key, const void *data, size_t size)
{
    kiln_word digest;
    size_t digest_bytes = sizeof digest;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, &digest_bytes), OSSL_PARAM_END};
    require_blake2b(EVP_Q_mac(nullptr, "BLAKE2BMAC", nullptr, nullptr, params, key, strlen(key),
                              data, size, digest.bytes, sizeof digest, nullptr));
    return digest;
}

static void quarter_round(uint32_t *x, unsigned a, unsigned b, unsigned c, unsigned d)
{
    static const unsigned rotations[] = {16, 12, 8, 7};
    for (unsigned i = 0; i < 4; i++) {
        uint32_t *sum = &x[i % 2 ? c : a], *mixed = &x[i % 2 ? b : d];
        *sum += x[i % 2 ? d : b];
        *mixed ^= *sum;
        *mixed = *mixed << rotations[i] | *mixed >> (32 - rotations[i]);
    }
}

/* OpenSSL has only the 20-round cipher, and the parent graph needs 8. */
void kiln_chacha_block(uint32_t out[KILN_CHACHA_WORDS], const kiln_word *key,
                       const uint8_t nonce[12], uint32_t counter, unsigned n_rounds)
{
    uint32_t start[KILN_CHACHA_WORDS] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    memcpy(&start[4], key, sizeof *key);
    start[12] = counter;
    memcpy(&start[13], nonce, 12);
    memcpy(out, start, sizeof start);
    for (unsigned round = 0; round < n_rounds; round++) {
        unsigned skew = round % 2; /* columns, then diagonals */
        for (unsigned i = 0; i < 4; i++)
            quarter_round(out, i, 4 + (i + skew) % 4, 8 + (i + 2 * skew) % 4,
                          12 + (i + 3 * skew) % 4);
    }
    for (unsigned i = 0; i < KILN_CHACHA_WORDS; i++) out[i] += start[i];
}

void kiln_hex(char *out, const uint8_t *bytes, size_t size)
{
    *out = '\0';
    for (size_t i = 0; i < size; i++) snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}
