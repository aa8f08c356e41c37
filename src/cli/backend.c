#include "cli/cli.h"

#include "base/util.h"

#include <limits.h>
#include <strings.h>

static const char *parse_backend(void *field, const char *text)
{
    kiln_backend_choice *choice = field;
    if (strcasecmp(text, "cuda") == 0)
        *choice = KILN_BACKEND_CUDA;
    else if (strcasecmp(text, "cpu") == 0)
        *choice = KILN_BACKEND_CPU;
    else
        return "cuda or cpu";
    return nullptr;
}

const kiln_option kiln_backend_arg_options[] = {
    {KILN_OPTION("backend", "cuda|cpu", parse_backend, kiln_backend_args, backend,
                 "where to compute (default: the card, or the CPU if there is none)")},
    {KILN_OPTION("device", "N", kiln_parse_optional, kiln_backend_args, device,
                 "the card to use; fail if it is not there (default 0)")},
    {KILN_OPTION("vram-limit", "SIZE", kiln_parse_size, kiln_backend_args, vram_limit_bytes,
                 "use at most this much of the card's memory, such as 24GiB, and stream the keys "
                 "that do not fit")},
    {},
};

kiln_status kiln_cli_backend_open(kiln_backend **out, const kiln_backend_args *args, kiln_err *err)
{
    kiln_backend_options options = {
        .device = (int)kiln_min(args->device.value, INT_MAX),
        .memory_limit_bytes = args->vram_limit_bytes,
    };
    if (args->backend != KILN_BACKEND_CPU) {
        kiln_status st = kiln_cuda_open(out, &options, err);
        bool card_required = args->backend == KILN_BACKEND_CUDA || args->device.given;
        if (st != KILN_EDEVICE || card_required) return st;
        kiln_cli_note("using the CPU: %s", err->message);
    }
    return kiln_cpu_open(out, &options, err);
}
