/* A PoRep request: the envelope, or the C1 output, which is then put into an envelope. */
#include "fuzz/harness.h"

#include "filecoin/json.h"

#include <assert.h>
#include <openssl/evp.h>
#include <stdlib.h>

enum { WRAP = 1, TO_VERIFY = 2 };

static void seed_output(uint8_t choice, kiln_bytes envelope)
{
    kiln_json root;
    kiln_err err;
    fuzz_accepted(kiln_json_parse(&root, "seed", envelope.data, envelope.size, &err), KILN_OK,
                  &err);
    uint8_t *output = malloc(envelope.size);
    assert(output);
    size_t size = kiln_json_base64(kiln_json_member(root, "Phase1Out"), output);
    fuzz_seed(choice, (kiln_bytes){output, size});
    free(output);
    kiln_json_free(root.document);
}

void fuzz_prepare(void)
{
    fuzz_seed_file(0, "tests/vectors/seal-5.json");
    fuzz_seed_file(0, "tests/vectors/seal-10.json");
    seed_output(WRAP, fuzz_fixture(KILN_POREP, 0)->request.vanilla_proof);
    seed_output(WRAP | TO_VERIFY, fuzz_fixture(KILN_POREP, 5)->request.vanilla_proof);
}

static uint8_t *wrap(kiln_bytes *input)
{
    static const char head[] = "{\"SectorNum\":1,\"SectorSize\":2048,\"Phase1Out\":\"";
    char *envelope = malloc(sizeof head + 2 * input->size + 8);
    assert(envelope);
    char *end = stpcpy(envelope, head);
    end += EVP_EncodeBlock((uint8_t *)end, input->data, (int)input->size);
    *input = (kiln_bytes){(uint8_t *)envelope, (size_t)(stpcpy(end, "\"}") - envelope)};
    return (uint8_t *)envelope;
}

void fuzz_one(uint8_t choice, kiln_bytes input)
{
    uint8_t *envelope = choice & WRAP ? wrap(&input) : nullptr;
    kiln_request request = {.kind = KILN_POREP,
                            .vanilla_proof = input,
                            .miner_id = KILN_FIXTURE_MINER_ID,
                            .sector_from_envelope = true};
    kiln_purpose purpose = choice & TO_VERIFY ? KILN_TO_VERIFY : KILN_TO_PROVE;
    kiln_statement *statement;
    kiln_err err;
    fuzz_accepted(kiln_statement_decode(&statement, &request, purpose, &err), KILN_EINPUT, &err);
    kiln_statement_free(statement);
    free(envelope);
}
