/* Lists of waiters, which a waiter can leave without knowing which it is in. */
#include "engine/state.h"

void kiln_waiters_add(kiln_waiter **list, kiln_waiter *waiter, kiln_job *job)
{
    if (!waiter) return;
    waiter->held.next = *list;
    waiter->held.link = list;
    waiter->held.job = job;
    if (*list) (*list)->held.link = &waiter->held.next;
    *list = waiter;
}

void kiln_waiters_remove(kiln_waiter *waiter)
{
    if (!waiter->held.link) return;
    if (waiter->held.next) waiter->held.next->held.link = waiter->held.link;
    *waiter->held.link = waiter->held.next;
    waiter->held.link = nullptr;
    waiter->held.job = nullptr;
}

void kiln_waiter_answer(kiln_waiter *waiter, kiln_answer answer)
{
    if (!waiter) return;
    if (!answer.message) answer.message = "";
    if (!answer.job_id) answer.job_id = "";
    kiln_waiters_remove(waiter);
    waiter->answer(waiter, &answer);
}

void kiln_waiters_answer(kiln_waiter **list, kiln_answer answer)
{
    while (*list) kiln_waiter_answer(*list, answer);
}
