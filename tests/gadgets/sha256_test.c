#include "gadgets/number.h"
#include "gadgets/sha256.h"
#include "gadgets/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <openssl/sha.h>

/* 13 words are the most whose padding fits in their block. */
static void digest_equals_openssls_around_the_padding_boundaries(void **)
{
    static const size_t lengths[] = {0, 1, 13, 14, 16, 30};
    for (const size_t *n = lengths; n < lengths + KILN_COUNT(lengths); n++) {
        trial t = trial_begin(2, 4);
        kiln_word32 message[32], digest[KILN_SHA256_WORDS];
        for (size_t byte = 0; byte < 4 * *n; byte++)
            kiln_bits_load(t.builder, message[byte / 4].bits + 24 - byte % 4 * 8, 8 * byte, 8);
        kiln_sha256_digest(t.builder, digest, message, *n);
        trial_run(&t);
        for (uint32_t k = 0; k < t.n_cases; k++) {
            uint8_t expected[SHA256_DIGEST_LENGTH];
            SHA256(trial_data(&t, k, 0), 4 * *n, expected);
            for (size_t i = 0; i < sizeof expected; i++)
                assert_int_equal(trial_word(&t, k, &digest[i / 4]) >> (24 - i % 4 * 8) & 0xff,
                                 expected[i]);
        }
        trial_end(&t);
    }
}

static void tree_node_is_the_truncated_digest_and_pinned(void **)
{
    trial t = trial_begin(3, 2);
    kiln_wire children[2];
    for (size_t i = 0; i < 2; i++) children[i] = kiln_number_load(t.builder, i * KILN_FR_BYTES);
    kiln_wire node = kiln_sha256_node(t.builder, children, 2);
    kiln_fr_to_bytes(trial_data(&t, 0, 1), kiln_fr_neg(KILN_FR_ONE)); /* it has bit 254 set */
    trial_run(&t);
    for (uint32_t k = 0; k < t.n_cases; k++) {
        uint8_t expected[SHA256_DIGEST_LENGTH], actual[KILN_FR_BYTES];
        SHA256(trial_data(&t, k, 0), 64, expected);
        expected[31] &= 0x3f;
        kiln_fr_to_bytes(actual, trial_value(&t, k, node));
        assert_memory_equal(actual, expected, sizeof actual);
    }
    trial_expect_pinned(&t, 1, 0, 499);
    trial_end(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digest_equals_openssls_around_the_padding_boundaries),
        cmocka_unit_test(tree_node_is_the_truncated_digest_and_pinned),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
