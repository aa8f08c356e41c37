#include "rpc/page.h"

#include <assert.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

const char kiln_page_html[] = {
#embed "page.html" suffix(, 0)
};

enum { HASH_CHARS = 45 };

/* The SHA-256, in base64, of what stands between two tags. */
static const char *hash_between(char out[HASH_CHARS], const char *open, const char *close)
{
    const char *begin = strstr(kiln_page_html, open), *end = strstr(kiln_page_html, close);
    assert(begin && end);
    begin += strlen(open);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)begin, (size_t)(end - begin), digest);
    EVP_EncodeBlock((unsigned char *)out, digest, sizeof digest);
    return out;
}

void kiln_page_policy(char out[KILN_PAGE_POLICY_BYTES])
{
    char script[HASH_CHARS], style[HASH_CHARS];
    snprintf(out, KILN_PAGE_POLICY_BYTES,
             "default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; "
             "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
             "require-trusted-types-for 'script'",
             hash_between(script, "<script>", "</script>"),
             hash_between(style, "<style>", "</style>"));
}
