/* From a request of any kind to something that the prover can take.
 *
 * A request is decoded and validated once, into a statement. Nothing here has state of its own,
 * and a statement is immutable, so threads may make these calls at once. */
#pragma once

#include "filecoin/types.h"
#include "groth16/backend.h"

#define KILN_MAX_REQUEST_BYTES ((size_t)256 << 20)

typedef struct {
    const uint8_t *data;
    size_t size;
} kiln_bytes;

/* The fields of SubmitProofRequest that determine a proof. It owns none of the bytes. */
typedef struct {
    kiln_kind kind;
    uint64_t registered_proof; /* PoRep ignores it, since its payload names the type */
    kiln_bytes vanilla_proof;  /* PoRep: the JSON envelope around a C1 output */
    const kiln_bytes *vanilla_proofs;
    size_t n_vanilla_proofs;
    uint64_t sector_number, miner_id;
    bool sector_from_envelope; /* use the envelope's SectorNum in place of sector_number */
    kiln_bytes randomness;
    uint32_t partition_index;
    kiln_bytes comm_r_old, comm_r_new, comm_d_new;
} kiln_request;

typedef struct {
    kiln_proof_type type; /* type.circuit says which circuit and which keys */
    uint32_t n_partitions;

    /* [partition * n_inputs + i], without the constant 1. They are derived from the request's
     * commitments and randomness, as a verifier derives them, and never from its openings. */
    uint32_t n_inputs;
    kiln_fr *inputs;

    /* What the witness programs read: data_bytes for each partition in turn. */
    size_t data_bytes;
    uint8_t *data;
} kiln_statement;

typedef enum {
    KILN_TO_PROVE,
    KILN_TO_VERIFY /* the openings are not examined, and the statement has no data */
} kiln_purpose;

/* Checks the request's form and that it opens what was challenged. Whether the openings lead to
 * the commitments is for kiln_statement_witness() to say. Nothing of `request` is kept.
 * KILN_OK:     the caller frees *out.
 * KILN_EINPUT: the request is too large, malformed, inconsistent or of an unsupported type.
 * KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_statement_decode(kiln_statement **out, const kiln_request *request,
                                                kiln_purpose purpose, kiln_err *err);
void kiln_statement_free(kiln_statement *statement); /* Null is allowed */

/* A statement's partitions are proved in batches of at most KILN_MAX_PARTITIONS, in order. A batch
 * points into the statement, and has no witness until the caller gives it one. */
uint32_t kiln_statement_n_batches(const kiln_statement *statement);
kiln_batch kiln_statement_batch(const kiln_statement *statement, uint32_t batch);

/* Computes the witness of one batch. `circuit` is the statement's, and must outlive *out.
 * KILN_OK:     it satisfies the circuit with the statement's inputs; the caller frees *out.
 * KILN_EINPUT: it does not, and `err` names the partition, the challenge and the path; for PoSt,
 *              every bad sector.
 * KILN_ENOMEM. */
[[nodiscard]] kiln_status kiln_statement_witness(const kiln_statement *statement,
                                                 kiln_witness **out, const kiln_circuit *circuit,
                                                 uint32_t batch, kiln_err *err);

/* The same verdict without the witness. For PoSt it needs little memory, and skips the padding. */
[[nodiscard]] kiln_status kiln_statement_check(const kiln_statement *statement,
                                               const kiln_circuit *circuit, uint32_t batch,
                                               kiln_err *err);

/* For when a back end that computes the witness has given KILN_EINPUT, which it cannot explain.
 * Fails as kiln_statement_check() does; with KILN_EDEVICE if that finds nothing wrong. */
[[nodiscard]] kiln_status kiln_statement_explain(const kiln_statement *statement,
                                                 const kiln_circuit *circuit, uint32_t batch,
                                                 kiln_err *err);

/* Proves one batch, as kiln_prove() does. `witness` is the batch's, or null: then the back end
 * computes it if key->computes_witness, and otherwise this call does. Either way that counts in
 * times->witness_s, and bad input fails as in kiln_statement_witness(). */
[[nodiscard]] kiln_status kiln_statement_prove(const kiln_statement *statement, uint8_t *proofs,
                                               kiln_stage_times *times, kiln_backend *be,
                                               kiln_key *key, uint32_t batch,
                                               const kiln_witness *witness,
                                               const kiln_progress *progress, kiln_err *err);

/* Verifies the proofs of all partitions, one after another in `proof`.
 * KILN_EPROOF if it has the wrong length, or as kiln_verify(). */
[[nodiscard]] kiln_status kiln_statement_verify(const kiln_statement *statement, const kiln_vk *vk,
                                                kiln_bytes proof, kiln_err *err);

/* Compiles a circuit. The caller frees *out, and may use it for any number of statements. */
[[nodiscard]] kiln_status kiln_circuit_type_compile(const kiln_circuit_type *type,
                                                    kiln_circuit **out, kiln_err *err);

/* A valid request about a sector that nobody sealed. */
typedef struct {
    kiln_request request; /* points into `file` or `storage` */
    uint8_t *file;        /* the payload, as cuzk-bench's --c1 or --vanilla reads it */
    size_t file_bytes;
    void *storage;
} kiln_fixture;

/* cuzk-bench's default. All fixtures share it, so one set of flags serves several files. */
#define KILN_FIXTURE_MINER_ID 1000

/* The same type and seed give the same bytes. The caller releases *out even after a failure.
 * KILN_EINPUT if the type can have no fixture. */
[[nodiscard]] kiln_status kiln_fixture_make(kiln_fixture *out, const kiln_proof_type *type,
                                            uint64_t seed, kiln_err *err);
void kiln_fixture_release(kiln_fixture *fixture);
