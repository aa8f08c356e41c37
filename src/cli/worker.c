/* kiln worker: the process that a daemon starts for each card. Help does not list it. */
#include "cli/cli.h"

#include "engine/worker/worker.h"

int kiln_cmd_worker(int argc, char **)
{
    if (argc == 1 && kiln_worker_main(&kiln_filecoin_proving)) return KILN_EXIT_OK;
    kiln_cli_usage_error("", "only 'kiln daemon' can start a worker");
}
