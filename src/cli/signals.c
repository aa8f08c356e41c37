#include "cli/cli.h"

#include "base/util.h"

#include <signal.h>
#include <stdatomic.h>

static const int held[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction before[KILN_COUNT(held)];
static atomic_int arrived;

static void note_signal(int number)
{
    arrived = number;
}

void kiln_cli_hold_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < KILN_COUNT(held); i++) {
        sigaction(held[i], nullptr, &before[i]);
        if (before[i].sa_handler != SIG_IGN)
            sigaction(held[i], &action, nullptr); /* as under nohup */
    }
}

void kiln_cli_release_signals(void)
{
    for (size_t i = 0; i < KILN_COUNT(held); i++) sigaction(held[i], &before[i], nullptr);
    if (!arrived) return;
    kiln_cli_progress_end();
    raise(arrived);
}

bool kiln_cli_interrupted(void)
{
    return arrived != 0;
}
