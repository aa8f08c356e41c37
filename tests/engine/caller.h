/* Callers of one engine on the fake, for cmocka tests. Nothing here waits longer than a minute. */
#pragma once

#include "engine/fake.h"
#include "engine/support.h"

#include <stdatomic.h>

/* A test may change the options before it calls start_engine(). */
extern kiln_engine_options options;
extern kiln_engine *engine;
void start_engine(void);
void stop_engine(void);

/* The teardown checks that each payload was released once, and nobody was answered twice. */
int engine_setup(void **state);
int engine_teardown(void **state);
#define ENGINE_TEST(name) cmocka_unit_test_setup_teardown(name, engine_setup, engine_teardown)

typedef struct caller {
    kiln_waiter waiter;
    kiln_admission admission;
    char refusal[256];

    char payload[128];
    kiln_submission submission;
    atomic_uint n_answers, n_releases;
    bool has_submitted;

    kiln_answer answer; /* points at these: */
    char job_id[KILN_JOB_ID_BYTES], message[512];
    uint8_t proof[40 * KILN_PROOF_BYTES];
    struct caller *next;
} caller;

/* Callers last until the teardown. One thread makes them. `prepare` leaves the submission to be
 * changed and then sent; the others make their call at once. */
caller *prepare(const char *request_id, kiln_kind kind, const char *script);
caller *send_prove(caller *c);
caller *prove(const char *request_id, kiln_kind kind, const char *script);
caller *prove_at(kiln_priority priority, kiln_kind kind, const char *script);
caller *submit(const char *request_id, kiln_kind kind, const char *script);
caller *await_job(const char *job_id);
caller *preload(const char *circuit_id);
caller *evict(const char *circuit_id);
caller *drain(double grace_s);

/* These wait for the answer. */
const kiln_answer *answer_of(caller *c);
void assert_completed(caller *c);
void assert_failed(caller *c, kiln_status status, const char *words);
void assert_cancelled(caller *c);
/* That it is the proof of `sender`'s payload, of as many partitions as its script says. */
void assert_proof_of(caller *c, const caller *sender);
void assert_own_proof(caller *c);

/* A detailed snapshot, valid until the next call. */
const kiln_snapshot *view(void);
/* From the latest snapshot: null if it is not there. */
const kiln_job_view *job_view(const char *job_id);
const kiln_key_view *key_view(const char *circuit_id);
/* Waits until that many unfinished jobs have been decoded. */
void await_decoded(unsigned n);
/* Waits until the engine knows of that many batches on cards, and that many ready behind them. A
 * batch that the fake has on its card counts as ready until the worker's report has arrived. */
void await_batches(unsigned n_on_card, unsigned n_ready);

/* Waits until the condition holds. */
#define EVENTUALLY(condition)                                                                      \
    for (unsigned n_tries = 0; !(condition);) try_again(&n_tries, #condition)
void try_again(unsigned *n_tries, const char *what);
