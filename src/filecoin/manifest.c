#include "filecoin/manifest.h"

#include "base/file.h"
#include "filecoin/json.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MANIFEST_BYTES ((size_t)1 << 20)

/* In the order of kiln_circuit_types, which has the digests. */
static const char *const cids[KILN_N_CIRCUIT_TYPES][KILN_N_KEY_PARTS] = {
    {"QmamahpFCstMUqHi2qGtVoDnRrsXhid86qsfvoyCTKJqHr",
     "QmWceMgnWYLopMuM4AoGMvGEau7tNe5UK83XFjH5V9B17h"}, /* porep-2k */
    {"QmYCuipFyvVW1GojdMrjK1JnMobXtT4zRCZs1CGxjizs99",
     "QmPXAPPuQtuQz7Zz3MHMAMEtsYwqM1o9H1csPLeiMUQwZH"}, /* porep-8m */
    {"QmWionkqH2B6TXivzBSQeSyBxojaiAFbzhjtwYRrfwd8nH",
     "QmYBpTt7LWNAWr1JXThV5VxX7wsQFLd1PHrGYVbrU1EZjC"}, /* porep-512m */
    {"Qmf93EMrADXAK6CyiSfE8xx45fkMfR3uzKEPCvZC1n2kzb",
     "QmengpM684XLQfG8754ToonszgEg2bQeAGUan5uXTHUQzJ"}, /* porep-32g */
    {"QmehSmC6BhrgRZakPDta2ewoH9nosNzdjCqQRXsNFNUkLN",
     "QmS7ye6Ri2MfFzCkcUJ7FQ6zxDKuJ6J6B8k5PN7wzSR9sX"}, /* porep-64g */
    {"QmaQsTLL3nc5dw6wAvaioJSBfd1jhQrA2o6ucFf7XeV74P",
     "QmYM6Hg7mjmvA3ZHTsqkss1fkdyDju5dDmLiBZGJ5pz9y9"}, /* snap-2k */
    {"QmdcpKUQvHM8RFRVKbk1yHfEqMcBzhtFWKRp9SNEmWq37i",
     "QmQiT4qBGodrVNEgVTDXxBNDdPbaD8Ag7Sx3ZTq1zHX79S"}, /* snap-8m */
    {"QmUa7f9JtJMsqJJ3s3ZXk6WyF4xJLE8FiqYskZGgk8GCDv",
     "Qma5WL6abSqYg9uUQAZ3EHS286bsNsha7oAGsJBD48Bq2q"}, /* snap-512m */
    {"QmdFFUe1gcz9MMHc6YW8aoV48w4ckvcERjt7PkydQAMfCN",
     "QmNPc75iEfcahCwNKdqnWLtxnjspUGGR4iscjiz3wP3RtS"}, /* snap-32g */
    {"Qmd794Jty7k26XJ8Eg4NDEks65Qk8G4GVfGkwqvymv8HAg",
     "QmUB6xTVjzBQGuDNeyJMrrJ1byk58vhPm8eY2Lv9pgwanp"}, /* snap-64g */
    {"QmcS5JZs8X3TdtkEBpHAdUYjdNDqcL7fWQFtQz69mpnu2X",
     "QmVxjFRyhmyQaZEtCh7nk2abc7LhFkzhnRX4rcHqCCpikR"}, /* wpost-2k */
    {"QmUiVYCQUgr6Y13pZFr8acWpSM4xvTXUdcvGmxyuHbKhsc",
     "QmdNEL2RtqL52GQNuj8uz6mVj5Z34NVnbaJ1yMyh1oXtBx"}, /* wpost-8m */
    {"QmfCeddjFpWtavzfEzZpJfzSajGNwfL4RjFXWAvA9TSnTV",
     "QmUiRx71uxfmUE8V3H9sWAsAXoM88KR4eo1ByvvcFNeTLR"}, /* wpost-512m */
    {"QmR9i9KL3vhhAqTBGj1bPPC7LvkptxrH9RvxJxLN1vvsBE",
     "QmaUmfcJt6pozn8ndq1JVBzLRjRJdHMTPd4foa8iw5sjBZ"}, /* wpost-32g */
    {"QmWV8rqZLxs1oQN9jxNWmnT1YdgLwCcscv94VARrhHf1T7",
     "QmeAN4vuANhXsF8xP2Lx5j2L6yMSdogLzpcvqCJThRGK1V"}, /* wpost-64g */
    {"QmSTCXF2ipGA3f6muVo6kHc2URSx6PzZxGUqu7uykaH5KU",
     "QmcSTqDcFVLGGVYz1njhUZ7B6fkKtBumsLUwx4nkh22TzS"}, /* winning-2k */
    {"QmbmUMa3TbbW3X5kFhExs6WgC4KeWT18YivaVmXDkB6ANG",
     "QmU9SBzJNrcjRFDiFc4GcApqdApN6z9X7MpUr66mJ2kAJP"}, /* winning-8m */
    {"QmfA31fbCWojSmhSGvvfxmxaYCpMoXP95zEQ9sLvBGHNaN",
     "QmVgCsJFRXKLuuUhT3aMYwKVGNA9rDeR6DCrs7cAe8riBT"}, /* winning-512m */
    {"QmZCvxKcKP97vDAk8Nxs9R1fWtqpjQrAhhfXPoCi1nkDoF",
     "Qmdtczp7p4wrbDofmHdGhiixn9irAcN77mV9AEHZBaTt1i"}, /* winning-32g */
    {"QmbfQjPD7EpzjhWGmvWAsyN2mAZ4PcYhsf3ujuhU9CSuBm",
     "QmVkrXc1SLcpgcudK5J25HH93QvR9tNsVhVTYHm5UymXAz"}, /* winning-64g */
};

kiln_key_file kiln_key_file_official(const kiln_circuit_type *type, kiln_key_part part)
{
    kiln_key_file file = {.type = type, .part = part};
    char stem[KILN_FILE_STEM_BYTES];
    kiln_circuit_type_file_stem(type, stem);
    snprintf(file.name, sizeof file.name, "%s.%s", stem, kiln_key_part_name(part));
    snprintf(file.label, sizeof file.label, "%s .%s", type->id, kiln_key_part_name(part));
    snprintf(file.cid, sizeof file.cid, "%s", cids[type - kiln_circuit_types][part]);
    snprintf(file.digest.hex, sizeof file.digest.hex, "%s",
             part == KILN_VK_FILE ? type->vk_digest : type->params_digest);
    return file;
}

/* A CID becomes part of a URL, so it holds nothing that could mean anything else there. */
static void read_entry(kiln_key_file *file, kiln_json manifest)
{
    static const char hex[] = "0123456789abcdefABCDEF";
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    kiln_json entry = kiln_json_member(manifest, file->name);
    kiln_json cid = kiln_json_member(entry, "cid"), digest = kiln_json_member(entry, "digest");

    const char *text = kiln_json_string(cid);
    size_t length = strspn(text, letters);
    if (text[length] || length == 0 || length >= sizeof file->cid)
        kiln_json_reject(cid, "is not a CID");
    snprintf(file->cid, sizeof file->cid, "%s", text);

    text = kiln_json_string(digest);
    length = strspn(text, hex);
    if (text[length] || length != sizeof file->digest.hex - 1)
        kiln_json_reject(digest, "is not 32 hex digits");
    snprintf(file->digest.hex, sizeof file->digest.hex, "%s", text);
    for (char *c = file->digest.hex; *c; c++) *c = (char)tolower((unsigned char)*c);
}

kiln_status kiln_manifest_apply(kiln_key_file *files, size_t n, const char *path, kiln_err *err)
{
    uint8_t *text;
    size_t size;
    KILN_TRY(kiln_file_read(&text, &size, path, MAX_MANIFEST_BYTES, err));
    kiln_json manifest;
    kiln_status st = kiln_json_parse(&manifest, path, text, size, err);
    for (size_t i = 0; st == KILN_OK && i < n; i++) {
        read_entry(&files[i], manifest);
        st = kiln_json_status(manifest, err);
    }
    kiln_json_free(manifest.document);
    free(text);
    return st;
}
