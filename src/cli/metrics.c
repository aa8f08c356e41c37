/* kiln metrics: a daemon's metrics, in Prometheus's text format. */
#include "cli/remote.h"

static void print(const void *, const void *response)
{
    fputs(((const Cuzk__V1__GetMetricsResponse *)response)->prometheus_text, stdout);
}

int kiln_cmd_metrics(int argc, char **argv)
{
    kiln_remote_args remote = {};
    const kiln_usage usage = {
        "metrics",
        "[-a ADDR]",
        "Prints a daemon's metrics in Prometheus's text format.",
        {{kiln_remote_arg_options, &remote}},
    };
    kiln_cli_parse(&usage, argc, argv);
    Cuzk__V1__GetMetricsRequest request = CUZK__V1__GET_METRICS_REQUEST__INIT;
    return kiln_remote_ask(&remote, KILN_PROVING_PATH("GetMetrics"), &request.base,
                           &cuzk__v1__get_metrics_response__descriptor, print);
}
