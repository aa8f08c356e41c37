#include "cli/doctor.h"

#include "base/util.h"
#include "filecoin/keys.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#define GIB (UINT64_C(1) << 30)
#define LEAST_DRIVER_CUDA 13000
#define LEAST_CAPABILITY 75

/* A circuit with a file this large has a domain of 2^27. On the card its two vectors take 8 GiB,
 * and the driver and a chunk of the key the rest. */
#define FULL_SIZE_FILE_BYTES (16 * GIB)
#define WORKING_VRAM_BYTES (10 * GIB)
#define WORKING_RAM_BYTES (8 * GIB) /* for circuits, witnesses and a queue of requests */

typedef enum { FINE, WARNING, FAILURE } severity;

typedef struct {
    FILE *file;
    const kiln_doctor_facts *facts;
    const kiln_config *config;
    kiln_doctor_tally tally;
    uint64_t key_bytes;  /* of all full-size keys that are there */
    uint64_t least_vram; /* that a worker may use, or 0 with no card */
} judge;

static double gib(uint64_t bytes)
{
    return (double)bytes / 0x1p30;
}

/* Text from files and variables stays on its line. */
static void print_line(FILE *file, const char *format, va_list args)
{
    kiln_err line;
    kiln_err_vset(&line, format, args);
    fprintf(file, "%s\n", line.message);
}

[[gnu::format(printf, 4, 5)]]
static void find(judge *j, severity level, const char *topic, const char *format, ...)
{
    static const char *const words[] = {"ok", "WARN", "FAIL"};
    j->tally.n_warnings += level == WARNING;
    j->tally.n_failures += level == FAILURE;
    fprintf(j->file, "%-5s %s: ", words[level], topic);
    va_list args;
    va_start(args, format);
    print_line(j->file, format, args);
    va_end(args);
}

[[gnu::format(printf, 2, 3)]]
static void advise(const judge *j, const char *format, ...)
{
    fputs("      -> ", j->file);
    va_list args;
    va_start(args, format);
    print_line(j->file, format, args);
    va_end(args);
}

static void judge_configuration(judge *j)
{
    static const char topic[] = "configuration";
    const kiln_doctor_facts *f = j->facts;
    if (f->config_failure[0]) {
        find(j, FAILURE, topic, "%s", f->config_failure);
        advise(j, "Correct it. The checks below assume the defaults");
    }
    for (size_t i = 0; i < f->notes.n_lines; i++)
        find(j, f->notes.lines[i].warning ? WARNING : FINE, topic, "%s", f->notes.lines[i].text);
    if (f->socket_failure[0]) {
        find(j, FAILURE, topic, "this user cannot listen on %s: %s", j->config->listen,
             f->socket_failure);
        advise(j, "Make the socket's directory for the daemon's user, or change daemon.listen");
    } else {
        find(j, FINE, topic, "the daemon's address is %s", j->config->listen);
    }
    if (j->config->dev_params) {
        find(j, WARNING, topic, "development parameters are allowed");
        advise(j, "Remove srs.dev_params before serving a real network");
    }
    if (j->config->cpu_backend) {
        find(j, WARNING, topic, "the CPU back end misses a real network's deadlines");
        advise(j, "Remove gpus.backend to use the cards");
    }
}

/* False if there is no card to judge. */
static bool judge_driver(judge *j)
{
    const kiln_trial *first = &j->facts->trials[0];
    int cuda = first->versions.driver_cuda, major = cuda / 1000, minor = cuda % 1000 / 10;
    if (cuda == 0) {
        find(j, FAILURE, "driver", "%s", first->failure);
        advise(j, "Install NVIDIA's driver, 580 or later, and a build of kiln with CUDA. "
                  "Give a container the cards, as with docker run --gpus all");
    } else if (cuda < LEAST_DRIVER_CUDA) {
        find(j, FAILURE, "driver", "it runs CUDA %d.%d, and kiln needs 13.0", major, minor);
        advise(j, "Upgrade NVIDIA's driver to 580 or later");
    } else if (first->memory.n_cards == 0) {
        find(j, FAILURE, "driver", "%s", first->failure);
        advise(j, "See that nvidia-smi lists a card, that CUDA_VISIBLE_DEVICES does not hide it, "
                  "and that this user may open /dev/nvidia*. After a driver upgrade, reboot");
    } else {
        find(j, FINE, "driver", "it runs CUDA %d.%d; cards: %u", major, minor,
             first->memory.n_cards);
        return true;
    }
    return false;
}

static void judge_proof(judge *j, const char *topic, const kiln_trial *t)
{
    if (t->status == KILN_OK) {
        find(j, FINE, topic, "a small proof took %.2f s, and verifies", t->proof_s);
        return;
    }
    find(j, FAILURE, topic, "a small proof failed: %s", t->failure);
    if (t->status == KILN_EIO)
        advise(j, "Set TMPDIR to a writable directory with 12 MB free");
    else if (t->status == KILN_ENOMEM)
        advise(j, "Stop whatever else holds the memory, or raise gpus.vram_limit");
    else if (strstr(t->failure, "no kernel image")) /* CUDA's words; the status is any fault's */
        advise(j, "This build has no code for sm_%d. Use a release, or build on this machine",
               t->versions.capability);
    else if (j->config->cpu_backend)
        advise(j, "Test the machine's memory, and undo any overclocking");
    else
        advise(j, "Look for Xid errors in the kernel's log, and undo any overclocking. "
                  "Leave the card out of gpus.devices until it passes");
}

static void judge_vram(judge *j, const char *topic, const kiln_trial *t)
{
    uint64_t total = t->memory.total_bytes, limit = j->config->vram_limit_bytes, n_workers = 0;
    for (size_t i = 0; i < j->config->n_devices; i++)
        n_workers += j->config->devices[i] == (uint32_t)t->device;
    uint64_t share = kiln_min(total / kiln_max(n_workers, 1), limit ? limit : total);
    j->least_vram = j->least_vram ? kiln_min(j->least_vram, share) : share;
    if (share < WORKING_VRAM_BYTES) {
        find(j, j->key_bytes ? FAILURE : WARNING, topic,
             "a worker may use %.1f GiB of it, and 32 and 64 GiB sectors need over %.0f GiB",
             gib(share), gib(WORKING_VRAM_BYTES));
        advise(j, total < WORKING_VRAM_BYTES
                      ? "Use a card with more memory"
                      : "Raise gpus.vram_limit, and list the card only once in gpus.devices");
    } else if (t->memory.free_bytes + 2 * GIB < share) {
        find(j, WARNING, topic, "only %.1f GiB of it are free", gib(t->memory.free_bytes));
        advise(j, "Unless it is the daemon that holds the rest, stop what nvidia-smi shows there");
    }
}

static void judge_card(judge *j, const kiln_trial *t)
{
    char topic[32];
    snprintf(topic, sizeof topic, "card %d", t->device);
    uint32_t n_cards = j->facts->trials[0].memory.n_cards;
    int capability = t->versions.capability;
    if ((uint32_t)t->device >= n_cards) {
        find(j, FAILURE, topic, "the cards here are numbered 0 to %u", n_cards - 1);
        advise(j, "Correct gpus.devices");
    } else if (capability > 0 && capability < LEAST_CAPABILITY) {
        find(j, FAILURE, topic, "it is sm_%d, and kiln needs sm_%d (Turing) or later", capability,
             LEAST_CAPABILITY);
        advise(j, "Leave it out of gpus.devices");
    } else {
        if (t->memory.total_bytes > 0) {
            find(j, FINE, topic, "%s%ssm_%d, %.1f GiB", t->name, t->name[0] ? ", " : "", capability,
                 gib(t->memory.total_bytes));
            judge_vram(j, topic, t);
        }
        judge_proof(j, topic, t);
    }
}

/* What the smallest card cannot hold is read from the host for each batch. */
static uint64_t streamed_bytes(const judge *j)
{
    if (j->least_vram == 0) return 0;
    return kiln_excess(j->key_bytes, kiln_excess(j->least_vram, WORKING_VRAM_BYTES));
}

static void judge_memory(judge *j)
{
    uint64_t host = j->facts->host.memory_bytes, budget = j->facts->engine.budget_bytes;
    uint64_t streamed = streamed_bytes(j);
    if (budget > host) {
        find(j, FAILURE, "memory", "the budget is %.1f GiB, but this process may use only %.1f GiB",
             gib(budget), gib(host));
        advise(j, "Set memory.total_budget to \"auto\", or the kernel will kill the daemon");
    } else if (j->key_bytes > 0 && budget < WORKING_RAM_BYTES) {
        find(j, WARNING, "memory", "a budget of %.1f GiB is little for 32 and 64 GiB sectors",
             gib(budget));
        advise(j,
               "Give the daemon at least %.0f GiB: see memory.total_budget and the container's "
               "limit",
               gib(WORKING_RAM_BYTES));
    } else if (streamed > 0 && streamed + WORKING_RAM_BYTES > host) {
        find(j, WARNING, "memory",
             "with all keys loaded, about %.0f GiB of them stream, and %.1f GiB of memory cannot "
             "cache that, so proofs will wait for the disk",
             gib(streamed), gib(host));
        advise(j, "Have %.0f GiB of memory, or give this machine fewer kinds of proof",
               gib(streamed + WORKING_RAM_BYTES));
    } else {
        find(j, FINE, "memory", "%.1f GiB, of which the budget is %.1f GiB", gib(host),
             gib(budget));
    }
}

static void judge_limits(judge *j)
{
    const kiln_doctor_facts *f = j->facts;
    find(j, FINE, "limits", "CPUs: %u", f->host.n_cpus);
    if (f->engine.n_worker_threads > f->host.n_cpus) {
        find(j, WARNING, "limits", "a worker is to have %u threads, more than there are CPUs",
             f->engine.n_worker_threads);
        advise(j, "Remove gpus.gpu_threads and synthesis.threads, and unset CUZK_GPU_THREADS");
    }
    if (f->engine.pin_limit_bytes < streamed_bytes(j)) {
        find(j, WARNING, "limits", "only %.1f GiB of the keys that stream may be locked in memory",
             gib(f->engine.pin_limit_bytes));
        advise(j, "Lift the limit: LimitMEMLOCK=infinity, or ulimit -l unlimited");
    }
    uint64_t n_files = 0; /* each job has one of its own, and may have a connection */
    for (size_t i = 0; i < KILN_COUNT(f->engine.job_limits); i++)
        n_files += UINT64_C(2) * f->engine.job_limits[i];
    if (f->max_open_files < n_files) {
        find(j, WARNING, "limits", "%" PRIu64 " files may be open, and full queues need %" PRIu64,
             f->max_open_files, n_files);
        advise(j, "Raise the hard limit: LimitNOFILE=65536, or ulimit -Hn");
    }
}

static bool is_preloaded(const kiln_config *config, const kiln_circuit_type *type)
{
    for (size_t i = 0; i < config->n_preload; i++)
        if (config->preload[i] == type) return true;
    return false;
}

static void advise_command(const judge *j, const char *verb, const kiln_circuit_type *type)
{
    advise(j, "Run: kiln params %s --params %s --size %s --type %s", verb, j->config->param_cache,
           type->size->name, kiln_kind_id(type->kind));
}

static void judge_keys(judge *j, const kiln_circuit_type *type, const kiln_keys_facts *keys)
{
    switch (keys->state) {
    case KILN_KEYS_ABSENT:
        if (!is_preloaded(j->config, type)) break;
        find(j, FAILURE, type->id, "srs.preload names it, but it has no .params file");
        advise_command(j, "fetch", type);
        break;
    case KILN_KEYS_UNUSABLE:
        find(j, FAILURE, type->id, "%s", keys->problem);
        advise_command(j, "fetch", type);
        break;
    case KILN_KEYS_DEVELOPMENT:
        find(j, WARNING, type->id, "its keys are not the official ones, so the chain rejects them");
        advise_command(j, "fetch", type);
        break;
    case KILN_KEYS_UNCHECKED:
        find(j, WARNING, type->id, "its first proof will wait while %.1f GiB are hashed",
             gib(keys->file_bytes));
        advise_command(j, "verify", type);
        break;
    case KILN_KEYS_CHECKED:
        find(j, FINE, type->id, "its files are the official ones, and unchanged since their check");
    }
}

static void judge_prepared(judge *j, const kiln_circuit_type *type, const kiln_keys_facts *keys)
{
    const char *saving = kiln_keys_prepared_saving(type);
    if (keys->state == KILN_KEYS_ABSENT || keys->state == KILN_KEYS_UNUSABLE) return;
    if (keys->problem[0]) {
        find(j, WARNING, type->id, "its prepared key is not used: %s", keys->problem);
    } else if (keys->has_prepared) {
        find(j, FINE, type->id, "it has a prepared key");
        return;
    } else if (saving && keys->file_bytes >= FULL_SIZE_FILE_BYTES) {
        find(j, WARNING, type->id, "a prepared key would save about %s of its time", saving);
    } else {
        return;
    }
    advise(j, "Run: kiln params prepare %s --params %s", type->id, j->config->param_cache);
}

static void judge_parameters(judge *j)
{
    bool has_any = false;
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++) {
        judge_keys(j, &kiln_circuit_types[i], &j->facts->keys[i]);
        judge_prepared(j, &kiln_circuit_types[i], &j->facts->keys[i]);
        has_any |= j->facts->keys[i].state != KILN_KEYS_ABSENT;
    }
    if (has_any) return;
    find(j, FAILURE, "parameters", "this user sees none in %s", j->config->param_cache);
    advise(j, "Set srs.param_cache to Curio's directory, or run: kiln params fetch --params %s",
           j->config->param_cache);
}

kiln_doctor_tally kiln_doctor_judge(FILE *file, const kiln_doctor_facts *facts)
{
    judge j = {.file = file, .facts = facts, .config = &facts->engine.config};
    for (size_t i = 0; i < KILN_N_CIRCUIT_TYPES; i++)
        if (facts->keys[i].file_bytes >= FULL_SIZE_FILE_BYTES)
            j.key_bytes += facts->keys[i].file_bytes;

    judge_configuration(&j);
    if (j.config->cpu_backend)
        judge_proof(&j, "CPU", &facts->trials[0]);
    else if (judge_driver(&j))
        for (size_t i = 0; i < facts->n_trials; i++) judge_card(&j, &facts->trials[i]);
    judge_memory(&j);
    judge_limits(&j);
    judge_parameters(&j);
    return j.tally;
}
