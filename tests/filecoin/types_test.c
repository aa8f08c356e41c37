#include "filecoin/json.h"
#include "filecoin/manifest.h"
#include "filecoin/support.h"

#include <stdio.h>
#include <stdlib.h>

static const kiln_circuit_type *circuit_named(const char *id)
{
    const kiln_circuit_type *type;
    kiln_err err;
    expect_ok(kiln_circuit_type_find(&type, id, &err), &err);
    return type;
}

static void expect_stem(const char *id, const char *expected)
{
    char stem[KILN_FILE_STEM_BYTES];
    kiln_circuit_type_file_stem(circuit_named(id), stem);
    assert_string_equal(stem, expected);
}

static void file_names_are_the_official_ones(void **)
{
    expect_stem("porep-32g",
                "v28-stacked-proof-of-replication-merkletree-poseidon_hasher-8-8-0-sha256_hasher-"
                "82a357d2f2ca81dc61bb45f4a762807aedee1b0a53fd6c4e77b46a01bfef7820");
    expect_stem("snap-8m", "v28-empty-sector-update-merkletree-poseidon_hasher-8-0-0-"
                           "92180959e1918d26350b8e6cfe217bbdd0a2d8de51ebec269078b364b715ad63");
    expect_stem("wpost-64g", "v28-proof-of-spacetime-fallback-merkletree-poseidon_hasher-8-8-2-"
                             "2627e4006b67f99cef990c0a47d5426cb7ab0a0ad58fc1061547bf2d28b09def");
    expect_stem("winning-2k", "v28-proof-of-spacetime-fallback-merkletree-poseidon_hasher-8-0-0-"
                              "3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e");
}

static void expect_listed(kiln_json manifest, const kiln_circuit_type *type, kiln_key_part part)
{
    kiln_key_file file = kiln_key_file_official(type, part);
    kiln_json entry = kiln_json_member(manifest, file.name);
    assert_string_equal(kiln_json_string(kiln_json_member(entry, "digest")), file.digest.hex);
    assert_string_equal(kiln_json_string(kiln_json_member(entry, "cid")), file.cid);
    assert_int_equal(kiln_json_u64(kiln_json_member(entry, "sector_size")),
                     kiln_sector_bytes(type->size));
}

static void every_file_and_digest_is_in_the_official_manifest(void **)
{
    size_t size;
    char *text = read_public(PUBLIC_DATA "parameters.json", &size);
    kiln_json manifest;
    kiln_err err;
    expect_ok(kiln_json_parse(&manifest, "the manifest", (uint8_t *)text, size, &err), &err);
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        const kiln_circuit_type *type = &kiln_circuit_types[i];
        expect_listed(manifest, type, KILN_VK_FILE);
        expect_listed(manifest, type, KILN_PARAMS_FILE);
    }
    kiln_json_free(manifest.document);
    free(text);
}

static void a_number_means_a_type_only_with_its_kind(void **)
{
    static const struct {
        kiln_kind kind;
        unsigned number;
        const char *id;
        kiln_variant variant;
    } cases[] = {
        {KILN_POREP, 0, "porep-2k", KILN_VARIANT_V1},
        {KILN_POREP, 8, "porep-32g", KILN_VARIANT_V1_1},
        {KILN_POREP, 12, "porep-512m", KILN_VARIANT_SYNTHETIC},
        {KILN_POREP, 19, "porep-64g", KILN_VARIANT_NON_INTERACTIVE},
        {KILN_SNAP, 3, "snap-32g", KILN_VARIANT_V1},
        {KILN_WINDOW_POST, 6, "wpost-8m", KILN_VARIANT_V1},
        {KILN_WINDOW_POST, 13, "wpost-32g", KILN_VARIANT_V1_1},
        {KILN_WINNING_POST, 4, "winning-64g", KILN_VARIANT_V1},
    };
    kiln_proof_type type;
    kiln_err err;
    for (size_t i = 0; i < KILN_COUNT(cases); i++) {
        expect_ok(kiln_proof_type_find(&type, cases[i].kind, cases[i].number, &err), &err);
        assert_string_equal(type.circuit->id, cases[i].id);
        assert_int_equal(type.variant, cases[i].variant);
    }
    expect_failure(kiln_proof_type_find(&type, KILN_POREP, 20, &err), KILN_EINPUT, &err, "0 to 19");
    expect_failure(kiln_proof_type_find(&type, KILN_WINDOW_POST, 4, &err), KILN_EINPUT, &err,
                   "5 to 14");
    expect_failure(kiln_proof_type_find(&type, KILN_WINNING_POST, 5, &err), KILN_EINPUT, &err,
                   "0 to 4");
    assert_int_equal(kiln_proof_type_default(circuit_named("porep-32g")).number, 8);
    assert_int_equal(kiln_proof_type_default(circuit_named("wpost-32g")).number, 13);
}

static void kinds_have_cuzk_benchs_spellings(void **)
{
    assert_int_equal(kiln_kind_parse("PoRep-C2"), KILN_POREP);
    assert_int_equal(kiln_kind_parse("update"), KILN_SNAP);
    assert_int_equal(kiln_kind_parse("WindowPoSt"), KILN_WINDOW_POST);
    assert_int_equal(kiln_kind_parse("winning"), KILN_WINNING_POST);
    assert_int_equal(kiln_kind_parse("post"), KILN_NO_KIND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(file_names_are_the_official_ones),
        cmocka_unit_test(every_file_and_digest_is_in_the_official_manifest),
        cmocka_unit_test(a_number_means_a_type_only_with_its_kind),
        cmocka_unit_test(kinds_have_cuzk_benchs_spellings),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
