#include "filecoin/json.h"
#include "filecoin/support.h"

#include <stdio.h>

/* Reads the two bytes at "a". */
static kiln_status read_pair(const char *text, bool in_base64, kiln_err *err)
{
    kiln_json outer, inner = {};
    uint8_t pair[2] = {};
    kiln_status st = kiln_json_parse(&outer, "the text", (const uint8_t *)text, strlen(text), err);
    if (st == KILN_OK && in_base64)
        st = kiln_json_parse_base64(&inner, "the inner text", outer, err);
    if (st == KILN_OK) {
        kiln_json root = in_base64 ? inner : outer;
        kiln_json_bytes(kiln_json_member(root, "a"), pair, sizeof pair);
        st = kiln_json_status(root, err);
    }
    if (st == KILN_OK) assert_memory_equal(pair, "\x07\xff", sizeof pair);
    kiln_json_free(outer.document);
    kiln_json_free(inner.document);
    return st;
}

static void expect_read(const char *text, bool in_base64)
{
    kiln_err err;
    expect_ok(read_pair(text, in_base64, &err), &err);
}

static void expect_refused(const char *text, bool in_base64, const char *words)
{
    kiln_err err;
    expect_failure(read_pair(text, in_base64, &err), KILN_EINPUT, &err, words);
}

static void any_valid_spelling_is_read(void **)
{
    expect_read("{\"a\":[7,255]}", false);
    expect_read("\xef\xbb\xbf {\r\n\t\"a\" : [ 7 , 255 ]\r\n}\r\n", false);
    expect_read("{\"\\u0061\":[7,255]}", false);
    expect_read("{\"b\":{\"a\":[null,-1.5e3,123456789012345678901234567890]},\"a\":[7,255]}",
                false);
}

static void malformed_text_is_refused_even_where_it_is_not_read(void **)
{
    expect_refused("", false, "the text is empty");
    expect_refused(" \n", false, "malformed JSON");
    expect_refused("{\"a\":[7,255]", false, "truncated or malformed JSON");
    expect_refused("{\"a\":[7,255],\"b", false, "truncated or malformed JSON");
    expect_refused("{\"a\":[7,255],\"", false, "truncated or malformed JSON");
    expect_refused("{\"a\":[7,255]}{}", false, "malformed JSON");
    expect_refused("{\"a\":[7,255],\"b\":[tru]}", false, "malformed JSON");
    expect_refused("{\"a\":[7,255],\"b\":\"\xff\"}", false, "UTF-8");
}

static void a_wrong_shape_is_refused_with_its_place(void **)
{
    expect_refused("[]", false, "the text is not an object");
    expect_refused("{}", false, "the text lacks the key \"a\"");
    expect_refused("{\"a\":[7,255],\"a\":[7,255]}", false, "has the key \"a\" more than once");
    expect_refused("{\"a\":null}", false, "a in the text is not an array");
    expect_refused("{\"a\":[7]}", false, "wrong number of bytes: 1, expected 2");
    expect_refused("{\"a\":[7,256]}", false, "a[1] in the text is not a byte");
    expect_refused("{\"a\":[-7,255]}", false, "a[0] in the text is not a byte");
    expect_refused("{\"a\":[7.5,255]}", false, "a[0] in the text is not a byte");
    expect_refused("{\"a\":[\"7\",255]}", false, "a[0] in the text is not a byte");
}

/* An object whose unknown key holds `core` within n arrays. */
static const char *nested(int n, const char *core)
{
    static char text[512];
    char opening[128], closing[128];
    memset(opening, '[', sizeof opening);
    memset(closing, ']', sizeof closing);
    snprintf(text, sizeof text, "{\"a\":[7,255],\"\\\\\":%.*s%s%.*s}", n, opening, core, n,
             closing);
    return text;
}

static void the_depth_limit_is_exact_and_ignores_strings(void **)
{
    expect_read(nested(63, ""), false);
    expect_read(nested(63, "1"), false);
    expect_read(nested(63, "\"[{\\\"[{\""), false);
    expect_refused(nested(64, ""), false, "nested more than 64 deep");
    expect_refused(nested(63, "\"]]\",{}"), false, "nested more than 64 deep");
}

static void base64_is_standard_and_padded(void **)
{
    expect_read("\"eyJhIjpbNywyNTVdfQ==\"", true);
    expect_read("\"eyJhIjpb\\r\\nNywyNTVdfQ==\"", true);
    expect_refused("\"eyJhIjpbNywyNTVdfQ\"", true, "truncated base64");
    expect_refused("\"eyJhI\"", true, "truncated base64");
    expect_refused("\"eyJh_jpbNywyNTVdfQ==\"", true, "malformed base64 at character 4");
    expect_refused("\"eyJhIjpb\"", true, "the inner text is truncated or malformed JSON");
    expect_refused("\"\"", true, "the inner text is empty");
    expect_refused("7", true, "is not a string");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_valid_spelling_is_read),
        cmocka_unit_test(malformed_text_is_refused_even_where_it_is_not_read),
        cmocka_unit_test(a_wrong_shape_is_refused_with_its_place),
        cmocka_unit_test(the_depth_limit_is_exact_and_ignores_strings),
        cmocka_unit_test(base64_is_standard_and_padded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
