/* Arithmetic that only carries a payload's digest from the statement to the proof, on a back end
 * that checks how it is called. */
#include "engine/fake.h"

#include "base/util.h"

#include <assert.h>
#include <openssl/sha.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both a partition's data and its public inputs. */
typedef struct {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    char name[32], fail[16];
    uint32_t index, delay_ms, times, unused;
} partition;

static void write_proof(uint8_t *out, const uint8_t *digest, uint32_t index)
{
    for (size_t i = 0; i < KILN_PROOF_BYTES; i++)
        out[i] = (uint8_t)(digest[i % SHA256_DIGEST_LENGTH] + index + i / SHA256_DIGEST_LENGTH);
}

void fake_proof(uint8_t *out, kiln_bytes payload, uint32_t n_partitions)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256(payload.data, payload.size, digest);
    for (uint32_t i = 0; i < n_partitions; i++)
        write_proof(out + (size_t)i * KILN_PROOF_BYTES, digest, i);
}

/* Leaves `out` as it is if the script has no such word. */
static void read_text(char *out, size_t size, const char *script, const char *key)
{
    const char *word = strstr(script, key);
    if (!word) return;
    word += strlen(key);
    snprintf(out, size, "%.*s", (int)strcspn(word, " "), word);
}

static uint32_t read_number(const char *script, const char *key, uint32_t otherwise)
{
    const char *word = strstr(script, key);
    return word ? (uint32_t)strtoul(word + strlen(key), nullptr, 10) : otherwise;
}

static kiln_status scripted_fault(const partition *p, const char *stage, kiln_status status,
                                  kiln_err *err)
{
    if (strcmp(p->fail, stage) != 0) return KILN_OK;
    return kiln_fail(err, status, "the script says fail=%s", stage);
}

static kiln_statement *new_statement(const kiln_circuit_type *type, partition p, uint32_t n)
{
    kiln_statement *s = malloc(sizeof *s);
    partition *inputs = malloc(n * sizeof p), *data = malloc(n * sizeof p);
    assert(s && inputs && data);
    for (p.index = 0; p.index < n; p.index++) inputs[p.index] = data[p.index] = p;
    *s = (kiln_statement){.type.circuit = type,
                          .n_partitions = n,
                          .n_inputs = sizeof p / sizeof(kiln_fr),
                          .inputs = (kiln_fr *)inputs,
                          .data_bytes = sizeof p,
                          .data = (uint8_t *)data};
    return s;
}

static kiln_status decode(kiln_statement **out, const kiln_request *request, kiln_purpose purpose,
                          kiln_err *err)
{
    assert(purpose == KILN_TO_PROVE);
    kiln_bytes payload = request->vanilla_proof;
    if (payload.size == 0 && request->n_vanilla_proofs > 0) payload = request->vanilla_proofs[0];
    if (payload.size == 0) return kiln_fail(err, KILN_EINPUT, "the payload is empty");
    char script[256] = "", id[32];
    memcpy(script, payload.data, kiln_min(payload.size, sizeof script - 1));
    script[strcspn(script, "\n")] = '\0';

    partition p = {.delay_ms = read_number(script, "delay_ms=", 0),
                   .times = read_number(script, "times=", UINT32_MAX)};
    SHA256(payload.data, payload.size, p.digest);
    for (size_t i = 0; i < 8; i++) sprintf(p.name + 2 * i, "%02x", p.digest[i]);
    read_text(p.name, sizeof p.name, script, "name=");
    read_text(p.fail, sizeof p.fail, script, "fail=");
    snprintf(id, sizeof id, "%s-2k", kiln_kind_id(request->kind));
    read_text(id, sizeof id, script, "circuit=");

    const kiln_circuit_type *type;
    KILN_TRY(fake_pass(FAKE_DECODE, p.name, 0, nullptr, err));
    KILN_TRY(scripted_fault(&p, "decode", KILN_EINPUT, err));
    KILN_TRY(kiln_circuit_type_find(&type, id, err));
    *out = new_statement(type, p, (uint32_t)kiln_max(read_number(script, "partitions=", 1), 1));
    return KILN_OK;
}

static kiln_status open_vk(kiln_vk **out, const char *, const kiln_circuit_type *type, bool,
                           kiln_err *err)
{
    KILN_TRY(fake_pass(FAKE_READ_VK, type->id, 0, nullptr, err));
    *out = calloc(1, sizeof **out);
    return KILN_OK;
}

static kiln_status verify(const kiln_statement *statement, const kiln_vk *vk, kiln_bytes proof,
                          kiln_err *err)
{
    const partition *p = (const partition *)statement->inputs;
    KILN_TRY(fake_pass(FAKE_VERIFY, p->name, statement->n_partitions, nullptr, err));
    assert(vk->n_inputs == 0 && proof.size == (size_t)statement->n_partitions * KILN_PROOF_BYTES);
    for (uint32_t i = 0; i < statement->n_partitions; i++) {
        uint8_t expected[KILN_PROOF_BYTES];
        write_proof(expected, p->digest, i);
        if (memcmp(expected, proof.data + i * sizeof expected, sizeof expected) != 0)
            return kiln_fail(err, KILN_EPROOF, "partition %u does not verify", i);
    }
    return KILN_OK;
}

static kiln_status open_key(kiln_circuit **circuit, kiln_params **params, kiln_key_costs *costs,
                            const kiln_config *, const kiln_circuit_type *type,
                            const kiln_progress *progress, kiln_err *err)
{
    KILN_TRY(fake_pass(FAKE_OPEN, type->id, 0, progress, err));
    *circuit = calloc(1, sizeof **circuit);
    *params = malloc(sizeof **params);
    assert(*circuit && *params);
    **params = (kiln_params){.circuit = *circuit, .path = strdup(type->id), .fd = -1};
    costs->file_bytes = fake_world.resident_bytes + fake_world.streamed_bytes;
    costs->circuit_bytes = fake_world.circuit_bytes;
    for (size_t n = 0; n <= KILN_MAX_PARTITIONS; n++)
        costs->witness_bytes[n] = n * fake_world.partition_witness_bytes;
    return KILN_OK;
}

/* A witness that knows its first partition. */
typedef struct {
    kiln_witness base;
    partition first;
} fake_witness;

static kiln_status witness(const kiln_statement *statement, kiln_witness **out,
                           const kiln_circuit *circuit, kiln_range range, kiln_err *err)
{
    const partition *p = (const partition *)statement->data + range.first;
    assert(range.first / KILN_MAX_PARTITIONS == (range.first + range.n - 1) / KILN_MAX_PARTITIONS);
    KILN_TRY(fake_pass(FAKE_WITNESS, p->name, range.n, nullptr, err));
    KILN_TRY(scripted_fault(p, "witness", KILN_EINPUT, err));
    fake_witness *w = malloc(sizeof *w);
    assert(w);
    *w = (fake_witness){{.circuit = circuit, .n_partitions = range.n}, *p};
    *out = &w->base;
    return KILN_OK;
}

static kiln_status explain(const kiln_statement *statement, const kiln_circuit *, uint32_t,
                           kiln_err *err)
{
    KILN_TRY(scripted_fault((const partition *)statement->data, "witness", KILN_EINPUT, err));
    return kiln_fail(err, KILN_EDEVICE, "the card rejected a valid witness");
}

static kiln_status finish(uint8_t *proofs, const kiln_sums *sums, const kiln_params *params,
                          const kiln_batch *batch, kiln_err *err)
{
    const partition *p = (const partition *)batch->inputs;
    KILN_TRY(fake_pass(FAKE_FINISH, p->name, batch->n_partitions, nullptr, err));
    assert(params->path);
    for (size_t i = 0; i < batch->n_partitions; i++)
        memcpy(proofs + i * KILN_PROOF_BYTES, &sums[i], KILN_PROOF_BYTES);
    proofs[0] ^= strcmp(p->fail, "proof") == 0;
    return KILN_OK;
}

typedef struct {
    kiln_key base;
    bool in_use;
} fake_key;

typedef struct {
    kiln_backend base;
    char number[16];
} fake_backend;

static bool can_start(kiln_backend *, const kiln_key *key)
{
    return !fake_world.only_small_circuits_interrupt || !key ||
           strncmp(key->params->path, "winning", 7) == 0;
}

static kiln_status key_load(kiln_backend *be, kiln_key **out, const kiln_params *params,
                            const kiln_progress *progress, kiln_err *err)
{
    KILN_TRY(fake_pass(FAKE_LOAD, params->path, 0, progress, err));
    fake_key *key = malloc(sizeof *key);
    assert(key);
    *key =
        (fake_key){.base = {.params = params,
                            .resident_bytes = fake_world.resident_bytes,
                            .streamed_bytes = fake_world.streamed_bytes,
                            .computes_witness = be->is_card && fake_world.card_computes_witness}};
    *out = &key->base;
    return KILN_OK;
}

static void set_in_use(kiln_key *key, bool in_use)
{
    assert(((fake_key *)key)->in_use != in_use);
    ((fake_key *)key)->in_use = in_use;
}

static void key_free(kiln_backend *, kiln_key *key)
{
    set_in_use(key, true);
    fake_pass(FAKE_FREE, key->params->path, 0, nullptr, &(kiln_err){""});
    free(key);
}

static kiln_status key_pin(kiln_backend *, kiln_key *key, uint64_t max_bytes,
                           const kiln_progress *progress, kiln_err *err)
{
    set_in_use(key, true);
    kiln_status st = fake_pass(FAKE_PIN, key->params->path, max_bytes >> 20, progress, err);
    if (st == KILN_OK) key->pinned_bytes = kiln_min(max_bytes, key->streamed_bytes);
    set_in_use(key, false);
    return st;
}

static bool prefetch(kiln_backend *, kiln_key *key, const kiln_witness *offered)
{
    assert(offered->circuit == key->params->circuit);
    const char *name = ((const fake_witness *)offered)->first.name;
    return fake_pass(FAKE_PREFETCH, name, offered->n_partitions, nullptr, &(kiln_err){""}) ==
           KILN_OK;
}

static kiln_status take_steps(const partition *p, uint32_t n, const kiln_progress *progress,
                              kiln_err *err)
{
    KILN_TRY(fake_pass(FAKE_CARD, p->name, n, progress, err));
    if (strcmp(p->fail, "witness") == 0) return kiln_fail(err, KILN_EINPUT, "some check failed");
    KILN_TRY(scripted_fault(p, "card", KILN_ENOMEM, err));
    if (strcmp(p->fail, "crash") == 0) raise(SIGKILL);
    if (strcmp(p->fail, "device") == 0 && fake_count(FAKE_CARD, p->name) <= p->times)
        return scripted_fault(p, "device", KILN_EDEVICE, err);
    uint64_t total = kiln_max(p->delay_ms, n);
    for (uint64_t done = 1; done <= total; done++) {
        if (done <= p->delay_ms) usleep(1000);
        KILN_TRY(kiln_progress_step(progress, "quotients", done, total, err));
    }
    return KILN_OK;
}

static kiln_status sum(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *key,
                       const kiln_batch *batch, const kiln_progress *progress, kiln_err *err)
{
    const partition *p = (const partition *)batch->data;
    const fake_witness *w = (const fake_witness *)batch->witness;
    assert(key->computes_witness ? !w : w && memcmp(&w->first, p, sizeof *p) == 0);
    set_in_use(key, true);
    kiln_status st = take_steps(p, batch->n_partitions, progress, err);
    if (st == KILN_OK) st = fake_pass(FAKE_SUM, ((fake_backend *)be)->number, 0, nullptr, err);
    set_in_use(key, false);
    for (uint32_t i = 0; i < batch->n_partitions; i++)
        write_proof((uint8_t *)&out[i], p[i].digest, p[i].index);
    *times = (kiln_stage_times){.upload_s = 0.001,
                                .rows_s = 0.002,
                                .ntt_s = 0.004,
                                .h_msm_s = 0.008,
                                .bit_sums_s = 0.016,
                                .tail_msm_s = 0.032,
                                .gap_s = 0.064,
                                .stalls_s = 0.128};
    return st;
}

static void close_backend(kiln_backend *be)
{
    free(be);
}

static kiln_status open_backend(kiln_backend **out, const kiln_backend_options *options,
                                bool is_card, kiln_err *err)
{
    static const kiln_backend_ops ops = {.close = close_backend,
                                         .key_load = key_load,
                                         .key_free = key_free,
                                         .sum = sum,
                                         .can_start = can_start,
                                         .prefetch = prefetch,
                                         .key_pin = key_pin};
    const char *name = is_card ? "card" : "cpu";
    KILN_TRY(fake_pass(FAKE_START, name, options->memory_limit_bytes >> 20, nullptr, err));
    fake_backend *be = malloc(sizeof *be);
    assert(be);
    be->base = (kiln_backend){.ops = &ops, .is_card = is_card};
    snprintf(be->base.name, sizeof be->base.name, "fake %s", name);
    snprintf(be->number, sizeof be->number, "%d", options->device);
    *out = &be->base;
    return KILN_OK;
}

static kiln_status open_card(kiln_backend **out, const kiln_backend_options *options, kiln_err *err)
{
    if ((uint32_t)options->device >= fake_world.n_cards)
        return kiln_fail(err, KILN_EDEVICE, "there is no card %d", options->device);
    return open_backend(out, options, true, err);
}

static kiln_status open_cpu(kiln_backend **out, const kiln_backend_options *options, kiln_err *err)
{
    return open_backend(out, options, false, err);
}

static kiln_card_facts survey(int)
{
    return (kiln_card_facts){fake_world.n_cards, fake_world.vram_bytes, fake_world.vram_bytes / 2};
}

static kiln_status probe(kiln_backend *be, kiln_err *err)
{
    return fake_pass(FAKE_PROBE, ((fake_backend *)be)->number, 0, nullptr, err);
}

static uint64_t blocks_read(void)
{
    fake_pass(FAKE_PULSE, "", 0, nullptr, &(kiln_err){""});
    return fake_world.disk_is_busy ? fake_count(FAKE_PULSE, nullptr) : 0;
}

const kiln_proving fake_proving = {
    .clock_s = fake_clock_s,
    .decode = decode,
    .open_vk = open_vk,
    .verify = verify,
    .survey = survey,
    .open_card = open_card,
    .open_cpu = open_cpu,
    .probe = probe,
    .blocks_read = blocks_read,
    .open_key = open_key,
    .witness = witness,
    .explain = explain,
    .finish = finish,
};
