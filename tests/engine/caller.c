#include "engine/caller.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

kiln_engine_options options;
kiln_engine *engine;
static caller *callers;
static kiln_snapshot *snapshot;

void start_engine(void)
{
    kiln_err err = {""};
    if (kiln_engine_start(&engine, &options, &err) != KILN_OK) fail_msg("%s", err.message);
}

void stop_engine(void)
{
    fake_stop(engine);
    engine = nullptr;
}

int engine_setup(void **)
{
    options = fake_options();
    return 0;
}

int engine_teardown(void **)
{
    stop_engine();
    int n_wrong = 0;
    while (callers) {
        caller *c = callers;
        callers = c->next;
        n_wrong += c->n_releases != c->has_submitted || c->n_answers > (c->admission == KILN_TAKEN);
        free(c);
    }
    free(snapshot);
    snapshot = nullptr;
    return n_wrong;
}

static void on_answer(kiln_waiter *waiter, const kiln_answer *answer)
{
    caller *c = waiter->context;
    snprintf(c->job_id, sizeof c->job_id, "%s", answer->job_id);
    snprintf(c->message, sizeof c->message, "%s", answer->message);
    if (answer->proof.size > sizeof c->proof) abort();
    if (answer->proof.size > 0) memcpy(c->proof, answer->proof.data, answer->proof.size);
    c->answer = *answer;
    c->answer.job_id = c->job_id;
    c->answer.message = c->message;
    c->answer.proof.data = c->proof;
    c->n_answers++;
}

static void on_release(void *owner)
{
    ((caller *)owner)->n_releases++;
}

static caller *new_caller(void)
{
    caller *c = calloc(1, sizeof *c);
    if (!c) abort();
    c->waiter = (kiln_waiter){.answer = on_answer, .context = c};
    c->next = callers;
    return callers = c;
}

caller *prepare(const char *request_id, kiln_kind kind, const char *script)
{
    caller *c = new_caller();
    snprintf(c->payload, sizeof c->payload, "%s", script);
    c->submission = (kiln_submission){
        .request_id = request_id,
        .request = {.kind = kind, .vanilla_proof = {(uint8_t *)c->payload, strlen(c->payload)}},
        .release = on_release,
        .owner = c};
    return c;
}

static caller *hand_in(caller *c, bool kept)
{
    kiln_err err = {""};
    c->has_submitted = true;
    c->admission =
        (kept ? kiln_engine_submit : kiln_engine_prove)(engine, &c->waiter, &c->submission, &err);
    snprintf(c->refusal, sizeof c->refusal, "%.255s", err.message);
    return c;
}

caller *send_prove(caller *c)
{
    return hand_in(c, false);
}

caller *prove(const char *request_id, kiln_kind kind, const char *script)
{
    return send_prove(prepare(request_id, kind, script));
}

caller *prove_at(kiln_priority priority, kiln_kind kind, const char *script)
{
    caller *c = prepare("", kind, script);
    c->submission.priority = (int)priority;
    return send_prove(c);
}

caller *submit(const char *request_id, kiln_kind kind, const char *script)
{
    return hand_in(prepare(request_id, kind, script), true);
}

caller *await_job(const char *job_id)
{
    caller *c = new_caller();
    c->admission = kiln_engine_await(engine, &c->waiter, job_id, &(kiln_err){""});
    return c;
}

caller *preload(const char *circuit_id)
{
    caller *c = new_caller();
    kiln_engine_preload(engine, &c->waiter, circuit_id);
    return c;
}

caller *evict(const char *circuit_id)
{
    caller *c = new_caller();
    kiln_engine_evict(engine, &c->waiter, circuit_id);
    return c;
}

caller *drain(double grace_s)
{
    caller *c = new_caller();
    kiln_engine_drain(engine, &c->waiter, grace_s);
    return c;
}

void try_again(unsigned *n_tries, const char *what)
{
    if (++*n_tries > 60000) fail_msg("this never came true: %s", what);
    usleep(1000);
}

const kiln_answer *answer_of(caller *c)
{
    if (c->admission != KILN_TAKEN) fail_msg("'%s' was refused: %s", c->payload, c->refusal);
    EVENTUALLY(c->n_answers > 0);
    return &c->answer;
}

void assert_completed(caller *c)
{
    assert_string_equal(answer_of(c)->message, "");
    assert_int_equal(c->answer.outcome, KILN_COMPLETED);
}

void assert_failed(caller *c, kiln_status status, const char *words)
{
    assert_int_equal(answer_of(c)->outcome, KILN_FAILED);
    assert_contains(c->message, words);
    assert_int_equal(c->answer.status, status);
    assert_int_equal(c->answer.proof.size, 0);
}

void assert_cancelled(caller *c)
{
    assert_int_equal(answer_of(c)->outcome, KILN_CANCELLED);
    assert_int_equal(c->answer.proof.size, 0);
}

void assert_proof_of(caller *c, const caller *sender)
{
    const char *word = strstr(sender->payload, "partitions=");
    uint32_t n = word ? (uint32_t)strtoul(strchr(word, '=') + 1, nullptr, 10) : 1;
    uint8_t expected[sizeof c->proof];
    fake_proof(expected, sender->submission.request.vanilla_proof, n);
    assert_completed(c);
    assert_int_equal(c->answer.proof.size, (size_t)n * KILN_PROOF_BYTES);
    assert_memory_equal(c->proof, expected, c->answer.proof.size);
}

void assert_own_proof(caller *c)
{
    assert_proof_of(c, c);
}

const kiln_snapshot *view(void)
{
    free(snapshot);
    snapshot = kiln_engine_snapshot(engine, true);
    if (!snapshot) abort();
    return snapshot;
}

const kiln_job_view *job_view(const char *job_id)
{
    for (uint32_t i = 0; i < snapshot->n_jobs; i++)
        if (strcmp(snapshot->jobs[i].id, job_id) == 0) return &snapshot->jobs[i];
    return nullptr;
}

const kiln_key_view *key_view(const char *circuit_id)
{
    for (uint32_t i = 0; i < snapshot->n_keys; i++)
        if (strcmp(snapshot->keys[i].circuit->id, circuit_id) == 0) return &snapshot->keys[i];
    return nullptr;
}

static unsigned count_decoded(const kiln_snapshot *s)
{
    unsigned n = 0;
    for (uint32_t i = 0; i < s->n_jobs; i++)
        n += s->jobs[i].circuit && s->jobs[i].state <= KILN_JOB_RUNNING;
    return n;
}

void await_decoded(unsigned n)
{
    EVENTUALLY(count_decoded(view()) == n);
}

void await_batches(unsigned n_on_card, unsigned n_ready)
{
    EVENTUALLY(view()->n_proving == n_on_card && snapshot->n_synthesized == n_ready);
}
