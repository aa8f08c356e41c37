#include "engine/launcher.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 60000

/* /proc/self/exe is the running program even after an upgrade has replaced its file, so a worker
 * always speaks its daemon's protocol. */
static kiln_status start(kiln_worker_handle *out, int socket, kiln_err *err)
{
    char *argv[] = {program_invocation_name, KILN_WORKER_COMMAND, nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (!error) error = posix_spawn(&out->pid, "/proc/self/exe", &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? kiln_fail(err, KILN_EIO, "cannot start a process: %s", strerror(error))
                 : KILN_OK;
}

/* A worker has nothing to save. One that is already on its way out keeps its own exit status.
 * One that is stuck in the driver cannot be killed, and must not keep its seat for ever. */
static void end(kiln_worker_handle *handle, kiln_err *how)
{
    int status = 0;
    kill(handle->pid, SIGKILL);
    int waited_ms = 0;
    while (waitpid(handle->pid, &status, WNOHANG) == 0 && waited_ms++ < PATIENCE_MS) usleep(1000);
    if (waited_ms > PATIENCE_MS)
        kiln_err_set(how, "its process cannot be killed");
    else if (WIFSIGNALED(status))
        kiln_err_set(how, "its process was ended by SIG%s",
                     sigabbrev_np(WTERMSIG(status)) ? sigabbrev_np(WTERMSIG(status)) : "RT");
    else
        kiln_err_set(how, "its process exited with status %d", WEXITSTATUS(status));
}

const kiln_launcher kiln_process_launcher = {start, end};
