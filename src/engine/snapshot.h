/* The engine at one instant, for status calls, metrics and the live page.
 *
 * Times named `_at_s` count from the engine's start, as uptime_s does. Job ids come from callers
 * and may hold any byte but 0. Arrays by kind or priority leave index 0 unused. */
#pragma once

#include "filecoin/types.h"

#define KILN_MAX_REQUEST_ID_BYTES 256
#define KILN_JOB_ID_BYTES (KILN_MAX_REQUEST_ID_BYTES + 24)
#define KILN_MAX_WORKERS 32
#define KILN_FAULT_BYTES 512
#define KILN_KIND_SLOTS (KILN_WINNING_POST + 1)

/* Numbered as on the wire. */
typedef enum { KILN_LOW = 1, KILN_NORMAL, KILN_HIGH, KILN_CRITICAL } kiln_priority;
#define KILN_PRIORITY_SLOTS (KILN_CRITICAL + 1)

typedef enum {
    KILN_PARTITION_PENDING,
    KILN_PARTITION_SYNTHESIZING,
    KILN_PARTITION_SYNTH_DONE,
    KILN_PARTITION_GPU,
    KILN_PARTITION_DONE,
    KILN_PARTITION_FAILED
} kiln_partition_state;

typedef enum {
    KILN_JOB_QUEUED,  /* no worker has any of it */
    KILN_JOB_RUNNING, /* with workers, or being verified */
    KILN_JOB_COMPLETED,
    KILN_JOB_FAILED,
    KILN_JOB_CANCELLED
} kiln_job_state;

typedef enum {
    KILN_WORKER_OUT, /* until a replacement has passed its probe */
    KILN_WORKER_IDLE,
    KILN_WORKER_PROVING
} kiln_worker_state;

/* The names that cuzk's clients know: "porep-c2", "porep_c2" and "synth_done"; then our own. */
const char *kiln_kind_queue_name(kiln_kind kind);
const char *kiln_kind_metric_name(kiln_kind kind);
const char *kiln_partition_state_name(kiln_partition_state state);
const char *kiln_priority_name(kiln_priority priority); /* "normal" */
const char *kiln_job_state_name(kiln_job_state state);  /* "queued" */

/* counts[i] is how many values were at most kiln_histogram_bounds_s[i], so it is cumulative. */
#define KILN_N_BUCKETS 16
extern const double kiln_histogram_bounds_s[KILN_N_BUCKETS];

typedef struct {
    uint64_t counts[KILN_N_BUCKETS], count;
    double sum_s;
} kiln_histogram;

typedef struct {
    uint32_t pending, in_progress; /* together, each unfinished job once */
    uint64_t completed, failed, cancelled, refused;
    kiln_histogram total, queue, witness, card; /* of all completed jobs since the start */
} kiln_kind_view;

typedef struct {
    kiln_partition_state state;
    double witness_s, card_s; /* negative until known */
} kiln_partition_view;

typedef struct {
    char id[KILN_JOB_ID_BYTES];
    kiln_kind kind;
    kiln_priority priority;
    kiln_job_state state;
    const kiln_circuit_type *circuit; /* Null, with no partitions, until it is decoded */
    double arrived_at_s;
    uint32_t n_partitions, n_done;
    const kiln_partition_view *partitions;
} kiln_job_view;

/* Workers that share a card have the same ordinal, and report the same memory. */
typedef struct {
    int ordinal;
    int pid;
    char name[128];
    bool is_card;
    uint64_t vram_total_bytes, vram_free_bytes;
    kiln_worker_state state;
    uint64_t restarts, failed_batches, invalid_proofs;
    char fault[KILN_FAULT_BYTES]; /* why it is or last was out, or "" */
    /* Since the start: seconds spent on batches, and those of them in which a card ran kernels. */
    double busy_s, kernels_s;

    /* KILN_WORKER_PROVING only. */
    char job_id[KILN_JOB_ID_BYTES];
    kiln_kind kind;
    uint32_t partition;
    double proving_since_at_s;
} kiln_worker_view;

/* A key that at least one worker has loaded. */
typedef struct {
    const kiln_circuit_type *circuit;
    uint64_t file_bytes;
    uint64_t resident_bytes; /* summed over the workers */
    uint64_t streamed_bytes; /* the most that any worker streams */
    uint64_t pinned_bytes;   /* of the one copy in the page cache */
    uint64_t host_bytes;     /* charged to the budget, the compiled circuits included */
    uint64_t circuit_bytes;  /* of those, the compiled circuits */
    uint32_t n_jobs;         /* unfinished jobs that need it */
    double last_used_at_s;
    bool evictable;
} kiln_key_view;

/* One bar of the waterfall. */
typedef struct {
    char job_id[64]; /* cut short */
    kiln_kind kind;
    bool on_card; /* otherwise it is the making of a witness */
    uint32_t worker, first_partition, n_partitions;
    double began_at_s, ended_at_s;
} kiln_span;

typedef struct {
    double uptime_s;
    bool draining;
    bool ready; /* not draining, a worker is up, and each key to preload has loaded */

    kiln_kind_view kinds[KILN_KIND_SLOTS];
    struct {
        uint32_t n_jobs, limit;
    } priorities[KILN_PRIORITY_SLOTS];

    uint64_t budget_bytes, used_bytes, pinned_bytes;
    /* In batches: witnesses being made, the most that can be at once, witnesses waiting for their
     * card, and batches on a card. Then jobs whose proof is being verified. */
    uint32_t n_synthesizing, max_synthesizing, n_synthesized, n_proving, n_verifying;

    uint32_t n_workers, n_keys, n_jobs, n_spans;
    kiln_worker_view workers[KILN_MAX_WORKERS];
    kiln_key_view keys[KILN_N_CIRCUIT_TYPES];
    kiln_job_view *jobs; /* unfinished, or ended in the last 30 s; oldest first */
    kiln_span *spans;    /* the latest that have ended, oldest first */
} kiln_snapshot;
