#include "math/poseidon.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <openssl/crypto.h>

static kiln_fr next_element(char **rest)
{
    const char *hex = strtok_r(nullptr, " \n", rest);
    assert_non_null(hex);
    uint8_t bytes[KILN_FR_BYTES];
    kiln_fr element;
    assert_true(OPENSSL_hexstr2buf_ex(bytes, sizeof bytes, nullptr, hex, '\0'));
    assert_true(kiln_fr_from_bytes(&element, bytes));
    return element;
}

static void hash_equals_the_references(void **)
{
    FILE *file = fopen("tests/vectors/poseidon.txt", "r");
    if (!file) abort();
    char line[1024], *rest;
    unsigned arities_seen = 0;
    while (fgets(line, sizeof line, file)) {
        unsigned arity = (unsigned)strtoul(strtok_r(line, " ", &rest), nullptr, 10);
        kiln_fr inputs[KILN_POSEIDON_MAX_WIDTH];
        for (unsigned i = 0; i < arity; i++) inputs[i] = next_element(&rest);
        assert_true(kiln_fr_equal(kiln_poseidon(inputs, arity), next_element(&rest)));
        arities_seen |= 1U << arity;
    }
    fclose(file);
    assert_int_equal(arities_seen, 1 << 2 | 1 << 4 | 1 << 8 | 1 << 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hash_equals_the_references)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
