#include "filecoin/support.h"

#include "base/parallel.h"
#include "filecoin/vectors.h"

#include <stdio.h>
#include <stdlib.h>

/* A really sealed 2 KiB sector. */
typedef struct {
    char *envelope;
    kiln_request request;
    kiln_statement *statement;
    kiln_circuit *circuit;
} sector;

static sector open_sector(const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "tests/vectors/%s", name);
    size_t size;
    char *envelope = read_text(path, &size);
    kiln_request request = porep_request(envelope, size);
    kiln_statement *statement;
    kiln_circuit *circuit;
    kiln_err err;
    expect_ok(kiln_statement_decode(&statement, &request, KILN_TO_PROVE, &err), &err);
    expect_ok(kiln_circuit_type_compile(statement->type.circuit, &circuit, &err), &err);
    return (sector){envelope, request, statement, circuit};
}

static void close_sector(sector *s)
{
    kiln_circuit_free(s->circuit);
    kiln_statement_free(s->statement);
    free(s->envelope);
}

static void witnesses_are_the_references(void **)
{
    static const char *const names[] = {"seal-0.json", "seal-5.json", "seal-10.json"};
    for (size_t i = 0; i < KILN_COUNT(names); i++) {
        sector s = open_sector(names[i]);
        kiln_witness *witness;
        kiln_err err;
        expect_ok(kiln_statement_witness(s.statement, &witness, s.circuit, 0, &err), &err);
        expect_witness(witness, names[i], 0);
        kiln_witness_free(witness);
        close_sector(&s);
    }
}

static void a_witness_of_other_inputs_is_refused(void **)
{
    sector s = open_sector("seal-5.json");
    kiln_witness *witness;
    kiln_err err;
    s.statement
        ->inputs[KILN_SEAL_HEAD_INPUTS + KILN_CHALLENGE_INPUTS + KILN_INPUT_PARENT_PATHS + 4] =
        kiln_fr_from_u64(64);
    expect_failure(kiln_statement_witness(s.statement, &witness, s.circuit, 0, &err), KILN_EINPUT,
                   &err,
                   "partition 0, challenge 1: the tree C path of DRG parent 4 does not match");
    assert_null(witness);
    s.statement->inputs[1] = KILN_FR_ONE;
    expect_failure(kiln_statement_witness(s.statement, &witness, s.circuit, 0, &err), KILN_EINPUT,
                   &err, "partition 0: comm_d does not match");
    close_sector(&s);
}

static void *repeat(const void *item, size_t size, size_t n)
{
    uint8_t *items = calloc(n, size);
    if (!items) abort();
    for (size_t i = 0; i < n; i++) memcpy(items + i * size, item, size);
    return items;
}

static void partitions_are_numbered_across_batches(void **)
{
    sector s = open_sector("seal-5.json");
    kiln_statement many = *s.statement;
    many.n_partitions = KILN_MAX_PARTITIONS + 2;
    many.inputs = repeat(many.inputs, many.n_inputs * sizeof(kiln_fr), many.n_partitions);
    many.data = repeat(many.data, many.data_bytes, many.n_partitions);
    assert_int_equal(kiln_statement_n_batches(&many), 2);
    assert_int_equal(kiln_statement_batch(&many, 0).n_partitions, KILN_MAX_PARTITIONS);
    assert_int_equal(kiln_statement_batch(&many, 1).n_partitions, 2);

    kiln_witness *witness;
    kiln_err err;
    many.data[many.n_partitions * many.data_bytes - KILN_FR_BYTES] ^= 1;
    expect_failure(kiln_statement_witness(&many, &witness, s.circuit, 1, &err), KILN_EINPUT, &err,
                   "partition 17, challenge 1");
    free(many.inputs);
    free(many.data);
    close_sector(&s);
}

static void the_miner_and_sector_must_be_the_replica_ids(void **)
{
    sector s = open_sector("seal-10.json");
    kiln_err err;
    s.request.sector_number = 2;
    expect_failure(check_request(&s.request, &err), KILN_EINPUT, &err, "miner 1000, sector 2");
    s.request.sector_from_envelope = true;
    s.request.registered_proof = 99; /* the payload decides */
    expect_ok(check_request(&s.request, &err), &err);
    s.request.miner_id = UINT64_MAX;
    expect_failure(check_request(&s.request, &err), KILN_EINPUT, &err,
                   "miner 18446744073709551615, sector 1");
    close_sector(&s);
}

static void a_verifier_gets_the_same_inputs_and_no_data(void **)
{
    sector s = open_sector("seal-0.json");
    kiln_statement *public;
    kiln_err err;
    expect_ok(kiln_statement_decode(&public, &s.request, KILN_TO_VERIFY, &err), &err);
    assert_null(public->data);
    assert_memory_equal(public->inputs, s.statement->inputs, public->n_inputs * sizeof(kiln_fr));
    expect_failure(kiln_statement_verify(public, nullptr, (kiln_bytes){nullptr, 191}, &err),
                   KILN_EPROOF, &err, "has 191 bytes, but a porep-2k proof has 192");
    kiln_statement_free(public);
    close_sector(&s);
}

static void other_kinds_and_sizes_are_refused_unread(void **)
{
    kiln_err err;
    kiln_request request = porep_request(nullptr, KILN_MAX_REQUEST_BYTES + 1);
    expect_failure(check_request(&request, &err), KILN_EINPUT, &err, "limit of 256 MiB");
    request.vanilla_proof.size = 0;
    expect_failure(check_request(&request, &err), KILN_EINPUT, &err, "is empty");
    request.kind = KILN_NO_KIND;
    expect_failure(check_request(&request, &err), KILN_EINPUT, &err, "0 is not a kind of proof");
}

static void decode_and_compute(void *context, size_t, size_t)
{
    const sector *s = context;
    kiln_statement *statement;
    kiln_witness *witness;
    kiln_err err;
    if (kiln_statement_decode(&statement, &s->request, KILN_TO_PROVE, &err) != KILN_OK ||
        kiln_statement_witness(statement, &witness, s->circuit, 0, &err) != KILN_OK)
        abort(); /* cmocka's checks are for the main thread */
    kiln_witness_free(witness);
    kiln_statement_free(statement);
}

static void threads_may_share_a_request_and_a_circuit(void **)
{
    sector s = open_sector("seal-10.json");
    kiln_parallel_for(8, 1, decode_and_compute, &s);
    close_sector(&s);
}

int main(void)
{
    kiln_parallel_set_threads(4);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(witnesses_are_the_references),
        cmocka_unit_test(a_witness_of_other_inputs_is_refused),
        cmocka_unit_test(partitions_are_numbered_across_batches),
        cmocka_unit_test(the_miner_and_sector_must_be_the_replica_ids),
        cmocka_unit_test(a_verifier_gets_the_same_inputs_and_no_data),
        cmocka_unit_test(other_kinds_and_sizes_are_refused_unread),
        cmocka_unit_test(threads_may_share_a_request_and_a_circuit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
