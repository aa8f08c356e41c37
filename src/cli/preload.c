/* kiln preload: has a daemon load a circuit's keys. */
#include "cli/remote.h"

#include <inttypes.h>

static void print(const void *request, const void *response)
{
    const char *id = ((const Cuzk__V1__PreloadSrsRequest *)request)->circuit_id;
    const Cuzk__V1__PreloadSrsResponse *r = response;
    if (r->already_loaded)
        printf("%s already loaded\n", id);
    else
        printf("%s loaded in %" PRIu64 " ms\n", id, r->load_time_ms);
}

int kiln_cmd_preload(int argc, char **argv)
{
    kiln_remote_args remote = {};
    const char *id = nullptr;
    const kiln_usage usage = {
        "preload",
        "-c ID [-a ADDR]",
        "Has a daemon load a circuit's keys, and returns when it has.",
        {{kiln_remote_circuit_options, &id}, {kiln_remote_arg_options, &remote}},
    };
    kiln_cli_parse(&usage, argc, argv);
    Cuzk__V1__PreloadSrsRequest request = CUZK__V1__PRELOAD_SRS_REQUEST__INIT;
    request.circuit_id = (char *)id;
    return kiln_remote_ask(&remote, KILN_PROVING_PATH("PreloadSRS"), &request.base,
                           &cuzk__v1__preload_srs_response__descriptor, print);
}
