/* From a submission to a job that can be scheduled: admission, naming and decoding. */
#include "engine/state.h"

#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

static uint64_t payload_bytes(const kiln_request *r)
{
    uint64_t bytes = r->vanilla_proof.size + r->randomness.size + r->comm_r_old.size +
                     r->comm_r_new.size + r->comm_d_new.size;
    for (size_t i = 0; i < r->n_vanilla_proofs; i++)
        bytes += sizeof *r->vanilla_proofs + r->vanilla_proofs[i].size;
    return bytes;
}

static bool absorb(EVP_MD_CTX *hash, kiln_bytes bytes)
{
    return EVP_DigestUpdate(hash, &bytes.size, sizeof bytes.size) &&
           EVP_DigestUpdate(hash, bytes.data, bytes.size);
}

static kiln_status digest_request(kiln_job *job, kiln_err *err)
{
    const kiln_request *r = &job->submission.request;
    const uint64_t numbers[] = {r->kind,     r->registered_proof,     r->sector_number,
                                r->miner_id, r->sector_from_envelope, r->partition_index};
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool ok = hash && EVP_DigestInit_ex(hash, job->engine->sha256, nullptr) &&
              EVP_DigestUpdate(hash, numbers, sizeof numbers) && absorb(hash, r->vanilla_proof) &&
              absorb(hash, r->randomness) && absorb(hash, r->comm_r_old) &&
              absorb(hash, r->comm_r_new) && absorb(hash, r->comm_d_new);
    for (size_t i = 0; ok && i < r->n_vanilla_proofs; i++) ok = absorb(hash, r->vanilla_proofs[i]);
    ok = ok && EVP_DigestFinal_ex(hash, job->digest, nullptr);
    EVP_MD_CTX_free(hash);
    return ok ? KILN_OK : kiln_fail(err, KILN_ENOMEM, "no memory to hash the request");
}

/* Without the lock. Leaves in `job` nothing that other threads read. */
static kiln_status decode(kiln_job *job, kiln_partition **partitions, kiln_err *err)
{
    const kiln_request *request = &job->submission.request;
    KILN_TRY(job->engine->options.proving->decode(&job->statement, request, KILN_TO_PROVE, err));
    KILN_TRY(kiln_statement_export(job->statement, &job->file, err));
    uint32_t n = job->statement->n_partitions;
    job->proof = malloc((size_t)n * KILN_PROOF_BYTES);
    *partitions = malloc(n * sizeof **partitions);
    if (!job->proof || !*partitions) return kiln_fail(err, KILN_ENOMEM, "no memory for the proof");
    for (uint32_t i = 0; i < n; i++) (*partitions)[i] = KILN_UNTAKEN_PARTITION;
    return KILN_OK;
}

static void make_schedulable(kiln_job *job)
{
    job->circuit = job->statement->type.circuit;
    job->n_partitions = job->n_untaken = job->statement->n_partitions;
    job->decoded_s = kiln_engine_now(job->engine);
    kiln_job_charge(job, kiln_statement_exported_bytes(job->statement));
    job->key = kiln_key_want(job->engine, job->circuit, job->rank.priority);
    job->key->n_jobs++;
}

/* Gives the payload back, whether or not the job goes on. */
static void run_decoding(void *subject)
{
    kiln_job *job = subject;
    kiln_engine *e = job->engine;
    bool is_wanted = !kiln_job_has_ended(job);
    kiln_partition *partitions = nullptr;
    kiln_err err;
    pthread_mutex_unlock(&e->lock);
    kiln_status st = is_wanted ? decode(job, &partitions, &err) : KILN_ECANCELED;
    job->submission.release(job->submission.owner);
    pthread_mutex_lock(&e->lock);
    job->partitions = partitions;
    if (st != KILN_OK)
        kiln_job_end(job, st, err.message);
    else if (!kiln_job_has_ended(job))
        make_schedulable(job);
    kiln_job_release(job);
    kiln_engine_advance(e);
}

static kiln_job *find_twin(const struct kiln_job_list *list, const kiln_job *job)
{
    kiln_job *twin;
    TAILQ_FOREACH (twin, list, link)
        if (twin->named && memcmp(twin->digest, job->digest, sizeof job->digest) == 0 &&
            twin->request_id_bytes == job->request_id_bytes &&
            memcmp(twin->id, job->id, job->request_id_bytes) == 0)
            break;
    return twin;
}

static void tell_name(kiln_waiter *submitter, const kiln_job *job)
{
    kiln_answer answer = {.outcome = KILN_ACCEPTED, .job_id = job->id};
    const kiln_job *other;
    TAILQ_FOREACH (other, &job->engine->live, link)
        answer.queue_position += job->state == KILN_JOB_QUEUED && other->state == KILN_JOB_QUEUED &&
                                 kiln_rank_precedes(other->rank, job->rank);
    kiln_waiter_answer(submitter, answer);
}

static void merge(kiln_job *job, kiln_job *twin)
{
    kiln_log(KILN_LOG_DEBUG, "job '%s' was submitted again", twin->id);
    twin->kept |= job->kept;
    if (!kiln_job_has_ended(twin)) kiln_job_raise(twin, job->rank.priority);
    while (job->waiters) kiln_job_attach(twin, job->waiters);
    tell_name(job->submitter, twin);
    kiln_job_forget(job);
}

/* The same request again joins its twin, or takes over the name of one that came to nothing. Any
 * other request must leave a name that is in use to those who may yet ask for its result. */
static void name(kiln_job *job)
{
    kiln_engine *e = job->engine;
    kiln_job *twin = find_twin(&e->live, job);
    if (!twin) twin = find_twin(&e->ended, job);
    if (twin && twin->state <= KILN_JOB_COMPLETED) {
        merge(job, twin);
        return;
    }
    if (twin) {
        memcpy(job->id, twin->id, sizeof job->id);
        kiln_job_forget(twin);
    }
    while (kiln_job_find(e, job->id))
        sprintf(job->id + job->request_id_bytes, "~%" PRIu64, ++e->last_id);
    job->named = true;
    kiln_log(KILN_LOG_INFO, "%s job '%s' accepted at %s priority", kiln_kind_queue_name(job->kind),
             job->id, kiln_priority_name(job->priority));
    tell_name(job->submitter, job);
}

static void run_naming(void *subject)
{
    kiln_job *job = subject;
    kiln_engine *e = job->engine;
    if (!kiln_job_has_ended(job)) {
        kiln_err err;
        pthread_mutex_unlock(&e->lock);
        kiln_status st = digest_request(job, &err);
        pthread_mutex_lock(&e->lock);
        if (st != KILN_OK) kiln_job_end(job, st, err.message);
    }
    if (!kiln_job_has_ended(job)) name(job);
    if (kiln_job_has_ended(job))
        run_decoding(job);
    else
        kiln_stage_post(&e->decoding, &job->task, run_decoding);
}

static kiln_priority priority_of(const kiln_submission *s)
{
    if (s->priority >= KILN_LOW && s->priority <= KILN_CRITICAL) return (kiln_priority)s->priority;
    if (s->priority == 0 && s->request.kind == KILN_WINNING_POST) return KILN_CRITICAL;
    if (s->priority == 0 && s->request.kind == KILN_WINDOW_POST) return KILN_HIGH;
    return KILN_NORMAL;
}

static bool write_uuid(char *out)
{
    uint8_t bytes[16];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) return false;
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    for (int i = 0; i < 16; i++)
        out += sprintf(out, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", bytes[i]);
    return true;
}

/* Without the lock. The caller frees *out even after a refusal. */
static kiln_admission new_job(kiln_job **out, kiln_engine *e, const kiln_submission *s,
                              kiln_err *err)
{
    if (s->request.kind < KILN_POREP || s->request.kind > KILN_WINNING_POST)
        return kiln_fail(err, KILN_REFUSED_INVALID, "%d is not a kind of proof", s->request.kind);
    size_t id_bytes = strnlen(s->request_id, KILN_MAX_REQUEST_ID_BYTES + 1);
    if (id_bytes > KILN_MAX_REQUEST_ID_BYTES)
        return kiln_fail(err, KILN_REFUSED_INVALID, "request_id is longer than %d bytes",
                         KILN_MAX_REQUEST_ID_BYTES);
    kiln_job *job = *out = malloc(sizeof *job);
    if (!job) return kiln_fail(err, KILN_REFUSED_FULL, "no memory for a job");
    *job = (kiln_job){.engine = e,
                      .kind = s->request.kind,
                      .priority = priority_of(s),
                      .submission = *s,
                      .file = -1,
                      .task = {.subject = job, .rank = &job->rank}};
    memcpy(job->id, s->request_id, id_bytes);
    if (id_bytes == 0 && !write_uuid(job->id))
        return kiln_fail(err, KILN_REFUSED_FULL, "the system gave no random numbers for a job id");
    job->request_id_bytes = strlen(job->id);
    return KILN_TAKEN;
}

static kiln_admission find_room(kiln_engine *e, kiln_priority priority, uint64_t bytes,
                                kiln_err *err)
{
    if (e->draining) return kiln_fail(err, KILN_REFUSED_DRAINING, "the daemon is shutting down");
    uint32_t n_jobs = 0;
    const kiln_job *job;
    TAILQ_FOREACH (job, &e->live, link) n_jobs += job->priority == priority;
    if (n_jobs >= e->options.job_limits[priority])
        return kiln_fail(err, KILN_REFUSED_FULL, "there are already %u jobs of %s priority", n_jobs,
                         kiln_priority_name(priority));
    if (kiln_budget_admits(e, bytes, priority)) return KILN_TAKEN;
    return kiln_fail(err, KILN_REFUSED_FULL,
                     "the memory budget has no room for a request of %.1f MiB at %s priority: it "
                     "needs twice that free, and "
                     "%.1f MiB of %.1f MiB are in use",
                     (double)bytes / 0x1p20, kiln_priority_name(priority),
                     (double)kiln_budget_used(e) / 0x1p20,
                     (double)kiln_budget_ceiling(e, priority) / 0x1p20);
}

static kiln_admission admit(kiln_job *job, kiln_waiter *waiter, bool kept, kiln_err *err)
{
    kiln_engine *e = job->engine;
    uint64_t bytes = payload_bytes(&job->submission.request);
    pthread_mutex_lock(&e->lock);
    kiln_admission admission = find_room(e, job->priority, bytes, err);
    if (admission == KILN_TAKEN) {
        job->rank = (kiln_rank){job->priority, ++e->last_id};
        job->arrived_s = kiln_engine_now(e);
        job->kept = kept;
        job->listed = true;
        TAILQ_INSERT_TAIL(&e->live, job, link);
        kiln_job_charge(job, bytes);
        kiln_waiters_add(kept ? &job->submitter : &job->waiters, waiter, job);
        kiln_job_post(job, &e->naming, run_naming);
    } else {
        e->kinds[job->kind].refused++;
        kiln_log(KILN_LOG_WARN, "%s job '%s' refused: %s", kiln_kind_queue_name(job->kind), job->id,
                 err->message);
    }
    pthread_mutex_unlock(&e->lock);
    return admission;
}

static kiln_admission take(kiln_engine *e, kiln_waiter *waiter, const kiln_submission *submission,
                           bool kept, kiln_err *err)
{
    kiln_job *job = nullptr;
    kiln_admission admission = new_job(&job, e, submission, err);
    if (admission == KILN_TAKEN) admission = admit(job, waiter, kept, err);
    if (admission != KILN_TAKEN) {
        free(job);
        submission->release(submission->owner);
    }
    return admission;
}

kiln_admission kiln_engine_prove(kiln_engine *engine, kiln_waiter *waiter,
                                 const kiln_submission *submission, kiln_err *err)
{
    return take(engine, waiter, submission, false, err);
}

kiln_admission kiln_engine_submit(kiln_engine *engine, kiln_waiter *waiter,
                                  const kiln_submission *submission, kiln_err *err)
{
    return take(engine, waiter, submission, true, err);
}
