/* `kiln daemon` on the real back ends, with a way to harm them. It takes the daemon's options.
 *
 * Before a worker loads a key or proves a batch, it looks for the file fault.NAME in its working
 * directory. The first worker to remove that file suffers the fault. */
#include "cli/daemon.h"
#include "engine/launcher.h"
#include "engine/worker/worker.h"
#include "groth16/cpu/key.h"

#ifdef KILN_CUDA_FAULTS
#include "cuda/faults.h"
#define ON_CARD(fault) (fault)
#else
#define ON_CARD(fault) abort()
#endif

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const kiln_backend_ops *sound;

static bool is_due(const char *file)
{
    return unlink(file) == 0;
}

static void access_illegally(kiln_backend *be)
{
    if (be->is_card)
        ON_CARD(cuda_fault_illegal_access(be));
    else
        *(volatile char *)mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void exhaust_memory(kiln_backend *be)
{
    if (be->is_card)
        ON_CARD(cuda_fault_exhaust_memory(be));
    else
        setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1});
}

/* Every proof uses every point of H. */
static void flip_key_bit(kiln_backend *be, kiln_key *key)
{
    if (be->is_card)
        ON_CARD(cuda_fault_flip_key_bit(be, key));
    else
        ((blst_p1_affine *)((kiln_cpu_key *)key)->resident[KILN_QUERY_H])[100].x.l[2] ^= 1;
}

static kiln_status key_load(kiln_backend *be, kiln_key **out, const kiln_params *params,
                            const kiln_progress *progress, kiln_err *err)
{
    if (is_due("fault.exhaust")) exhaust_memory(be);
    return sound->key_load(be, out, params, progress, err);
}

static kiln_status sum(kiln_backend *be, kiln_sums *out, kiln_stage_times *times, kiln_key *key,
                       const kiln_batch *batch, const kiln_progress *progress, kiln_err *err)
{
    if (is_due("fault.kill")) raise(SIGKILL);
    if (is_due("fault.stop")) raise(SIGSTOP);
    if (is_due("fault.hang")) pause();
    if (is_due("fault.illegal")) access_illegally(be);
    if (is_due("fault.flip")) flip_key_bit(be, key);
    if (is_due("fault.truncate") && truncate(key->params->path, 1 << 20) != 0) abort();
    return sound->sum(be, out, times, key, batch, progress, err);
}

static kiln_status wrap(kiln_backend *be)
{
    static kiln_backend_ops faulty;
    sound = be->ops;
    faulty = *sound;
    faulty.key_load = key_load;
    faulty.sum = sum;
    be->ops = &faulty;
    return KILN_OK;
}

static kiln_status open_card(kiln_backend **out, const kiln_backend_options *options, kiln_err *err)
{
    KILN_TRY(kiln_cuda_open(out, options, err));
    return wrap(*out);
}

static kiln_status open_cpu(kiln_backend **out, const kiln_backend_options *options, kiln_err *err)
{
    KILN_TRY(kiln_cpu_open(out, options, err));
    return wrap(*out);
}

int main(int argc, char **argv)
{
    kiln_proving proving = kiln_filecoin_proving;
    proving.open_card = open_card;
    proving.open_cpu = open_cpu;
    if (argc == 2 && strcmp(argv[1], KILN_WORKER_COMMAND) == 0) return !kiln_worker_main(&proving);
    return kiln_daemon_main(argc, argv, &proving);
}
