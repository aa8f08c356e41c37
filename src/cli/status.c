/* kiln status: a daemon's cards, keys and queues. */
#include "cli/remote.h"

#include <inttypes.h>

static void print_gpu(const Cuzk__V1__GPUStatus *gpu)
{
    printf("  [%u] %s — %" PRIu64 " MiB / %" PRIu64 " MiB VRAM — ", gpu->ordinal, gpu->name,
           gpu->vram_free_bytes >> 20, gpu->vram_total_bytes >> 20);
    if (gpu->current_job_id[0])
        printf("proving %s (%s)\n", gpu->current_proof_kind,
               kiln_remote_text(gpu->current_job_id).message);
    else
        puts("idle");
}

static void print(const void *, const void *response)
{
    const Cuzk__V1__GetStatusResponse *s = response;
    printf("=== kiln daemon status ===\n"
           "uptime:           %" PRIu64 "s\n"
           "proofs completed: %" PRIu64 "\n"
           "proofs failed:    %" PRIu64 "\n"
           "pinned memory:    %" PRIu64 " / %" PRIu64 " bytes\n",
           s->uptime_seconds, s->total_proofs_completed, s->total_proofs_failed,
           s->pinned_memory_bytes, s->pinned_memory_limit_bytes);
    if (s->n_gpus) puts("\nGPUs:");
    for (size_t i = 0; i < s->n_gpus; i++) print_gpu(s->gpus[i]);
    if (s->n_loaded_srs) puts("\nLoaded SRS:");
    for (size_t i = 0; i < s->n_loaded_srs; i++) {
        const Cuzk__V1__SRSStatus *key = s->loaded_srs[i];
        printf("  %s (tier=%d, size=%" PRIu64 " bytes, refs=%u)\n", key->circuit_id, key->tier,
               key->size_bytes, key->ref_count);
    }
    if (s->n_queues) puts("\nQueues:");
    for (size_t i = 0; i < s->n_queues; i++)
        printf("  %s: pending=%u, in_progress=%u\n", s->queues[i]->proof_kind,
               s->queues[i]->pending, s->queues[i]->in_progress);
}

int kiln_cmd_status(int argc, char **argv)
{
    kiln_remote_args remote = {};
    const kiln_usage usage = {
        "status",
        "[-a ADDR]",
        "Prints a daemon's counters, its cards with their free and total memory, its\n"
        "loaded keys and its queues.",
        {{kiln_remote_arg_options, &remote}},
    };
    kiln_cli_parse(&usage, argc, argv);
    Cuzk__V1__GetStatusRequest request = CUZK__V1__GET_STATUS_REQUEST__INIT;
    return kiln_remote_ask(&remote, KILN_PROVING_PATH("GetStatus"), &request.base,
                           &cuzk__v1__get_status_response__descriptor, print);
}
