#include "rpc/scene.h"

#include "engine/fake.h"

#include <assert.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void wake(kiln_waiter *waiter, const kiln_answer *)
{
    sem_post(waiter->context);
}

static void keep(void *) {}

typedef kiln_admission submitter(kiln_engine *, kiln_waiter *, const kiln_submission *, kiln_err *);

/* Returns once `submit` has answered. */
static void add_job(kiln_engine *engine, submitter *submit, kiln_kind kind, const char *id,
                    const char *script)
{
    sem_t answered;
    sem_init(&answered, 0, 0);
    kiln_waiter waiter = {.answer = wake, .context = &answered};
    kiln_submission submission = {
        .request_id = id,
        .request = {.kind = kind, .vanilla_proof = {(const uint8_t *)script, strlen(script)}},
        .release = keep,
    };
    kiln_err err;
    kiln_admission admission = submit(engine, &waiter, &submission, &err);
    assert(admission == KILN_TAKEN);
    sem_wait(&answered);
    kiln_engine_detach(engine, &waiter); /* wake() has returned */
    sem_destroy(&answered);
}

static bool is_proving(kiln_engine *engine)
{
    kiln_snapshot *snapshot = kiln_engine_snapshot(engine, false);
    bool proving = snapshot && snapshot->workers[0].state == KILN_WORKER_PROVING;
    free(snapshot);
    return proving;
}

scene scene_start(void)
{
    scene s = {};
    kiln_err err;
    kiln_address loopback;
    kiln_engine_options options = fake_options();
    kiln_status st = kiln_engine_start(&s.engine, &options, &err);
    if (st == KILN_OK) st = kiln_address_parse(&loopback, "127.0.0.1:0", &err);
    if (st == KILN_OK)
        st = kiln_http_start(&s.http, s.engine, &loopback, &options.config.peers, &err);
    assert(st == KILN_OK);

    add_job(s.engine, kiln_engine_prove, KILN_POREP, "<b>done</b>", "partitions=10");
    add_job(s.engine, kiln_engine_prove, KILN_POREP, "failed\\", "fail=decode");

    fake_hold(FAKE_CARD, "running");
    add_job(s.engine, kiln_engine_submit, KILN_WINDOW_POST,
            "\"><img src=x onerror=document.title='owned'>", "name=running");
    while (!is_proving(s.engine)) usleep(1000);

    fake_hold(FAKE_DECODE, "waiting");
    add_job(s.engine, kiln_engine_submit, KILN_POREP, "</script>,\n&amp;", "name=waiting");
    add_job(s.engine, kiln_engine_submit, KILN_POREP, "<h1>\xff", "name=waiting");
    return s;
}

void scene_stop(scene s)
{
    kiln_http_stop(s.http);
    fake_stop(s.engine);
}
