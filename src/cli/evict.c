/* kiln evict: has a daemon free a circuit's keys. */
#include "cli/remote.h"

#include <inttypes.h>

static void print(const void *request, const void *response)
{
    const char *id = ((const Cuzk__V1__EvictSrsRequest *)request)->circuit_id;
    const Cuzk__V1__EvictSrsResponse *r = response;
    if (r->freed_bytes)
        printf("%s evicted, %" PRIu64 " bytes freed\n", id, r->freed_bytes);
    else
        printf("%s %s\n", id, r->was_loaded ? "is in use, and stays loaded" : "was not loaded");
}

int kiln_cmd_evict(int argc, char **argv)
{
    kiln_remote_args remote = {};
    const char *id = nullptr;
    const kiln_usage usage = {
        "evict",
        "-c ID [-a ADDR]",
        "Has a daemon free a circuit's keys, unless a job is using them.",
        {{kiln_remote_circuit_options, &id}, {kiln_remote_arg_options, &remote}},
    };
    kiln_cli_parse(&usage, argc, argv);
    Cuzk__V1__EvictSrsRequest request = CUZK__V1__EVICT_SRS_REQUEST__INIT;
    request.circuit_id = (char *)id;
    return kiln_remote_ask(&remote, KILN_PROVING_PATH("EvictSRS"), &request.base,
                           &cuzk__v1__evict_srs_response__descriptor, print);
}
