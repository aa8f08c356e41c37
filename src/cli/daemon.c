/* kiln daemon: wires the engine to its servers, and takes them down in order on a signal. */
#include "cli/daemon.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/parallel.h"
#include "cli/cli.h"
#include "engine/notify.h"
#include "engine/options.h"
#include "rpc/http.h"
#include "rpc/server.h"

#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const kiln_option options[] = {
    {KILN_OPTION("config", "FILE", kiln_parse_text, kiln_config_sources, path,
                 "cuzk's configuration file (default: " KILN_CONFIG_DEFAULT_PATH ", if it exists)"),
     .letter = 'c'},
    {KILN_OPTION("listen", "ADDR", kiln_parse_text, kiln_config_sources, listen,
                 "unix://PATH or IP:PORT, in place of daemon.listen"),
     .letter = 'l'},
    {KILN_OPTION("log-level", "LEVEL", kiln_parse_text, kiln_config_sources, log_level,
                 "error, warn, info, debug or trace, in place of logging.level")},
    {},
};

/* A zeroed one may be stopped. */
typedef struct {
    kiln_server *server;
    kiln_engine *engine;
    kiln_http *http;
} parts;

static kiln_status configure(kiln_config *config, const kiln_config_sources *sources, kiln_err *err)
{
    kiln_config_notes notes;
    KILN_TRY(kiln_config_load(config, &notes, sources, err));
    kiln_log_configure(config->log_level, config->log_format);
    for (size_t i = 0; i < notes.n_lines; i++)
        kiln_log(notes.lines[i].warning ? KILN_LOG_WARN : KILN_LOG_INFO, "%s", notes.lines[i].text);
    return KILN_OK;
}

/* Each waiting job holds a descriptor, and so does each client. */
static void raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void log_settings(const kiln_engine_options *o)
{
    kiln_log(KILN_LOG_INFO, "the memory budget is %.1f GiB, and parameters come from %s",
             (double)o->budget_bytes / 0x1p30, o->config.param_cache);
    if (o->pin_limit_bytes < o->budget_bytes && !o->config.cpu_backend)
        kiln_log(KILN_LOG_WARN,
                 "the lock limit lets only %.1f GiB of keys be pinned, and the rest stream more "
                 "slowly: raise it, or set memory.total_budget",
                 (double)o->pin_limit_bytes / 0x1p30);
    if (o->config.dev_params)
        kiln_log(KILN_LOG_WARN, "srs.dev_params is set: the chain rejects proofs made with "
                                "development parameters");
}

static kiln_status start(parts *p, const kiln_config *config, const kiln_proving *proving,
                         kiln_err *err)
{
    kiln_address address, status_address;
    KILN_TRY(kiln_address_parse(&address, config->listen, err));
    if (config->status_listen[0])
        KILN_TRY(kiln_address_parse(&status_address, config->status_listen, err));
    KILN_TRY(kiln_server_bind(&p->server, &address, &config->peers, nullptr, err));

    kiln_engine_options engine_options = kiln_engine_options_from(config);
    engine_options.proving = proving;
    kiln_parallel_set_threads(engine_options.n_daemon_threads);
    log_settings(&engine_options);
    kiln_status st = kiln_engine_start(&p->engine, &engine_options, err);
    if (st == KILN_EDEVICE && !config->cpu_backend)
        kiln_err_set(
            err,
            "%s. To serve on the CPU, too slowly for a real network, set gpus.backend = \"cpu\"",
            err->message);
    KILN_TRY(st);

    if (config->status_listen[0]) {
        KILN_TRY(kiln_http_start(&p->http, p->engine, &status_address, &config->peers, err));
        kiln_log(KILN_LOG_INFO, "status is on %s", kiln_http_address(p->http)->text);
    }
    KILN_TRY(kiln_server_serve(p->server, p->engine, err));
    /* Scripts that wait for cuzk look for these words. */
    kiln_log(KILN_LOG_INFO, "cuzk-daemon ready, serving on %s",
             kiln_server_address(p->server)->text);
    kiln_notify("READY=1");
    return KILN_OK;
}

/* Ends the wait for a second signal by sending one. */
static void on_drained(kiln_waiter *waiter, const kiln_answer *)
{
    *(atomic_bool *)waiter->context = true;
    kill(getpid(), SIGTERM);
}

/* 0 if none comes in time. Meanwhile it tells a watchdog that all is well, for as long as the
 * engine and the network thread answer. Workers have the engine to watch them. */
static int await_signal(const parts *p, const sigset_t *signals, double timeout_s)
{
    double until_s = kiln_clock_s() + timeout_s;
    for (double left_s; (left_s = until_s - kiln_clock_s()) > 0;) {
        double wait_s = fmin(left_s, kiln_notify_period_s());
        const struct timespec wait = {(time_t)wait_s, (long)(fmod(wait_s, 1) * 1e9)};
        int number = sigtimedwait(signals, nullptr, &wait);
        if (number > 0) return number;
        free(kiln_engine_snapshot(p->engine, false));
        if (kiln_server_ping(p->server)) kiln_notify("WATCHDOG=1");
    }
    return 0;
}

/* Returns the signal that cut it short, or 0. */
static int withdraw(const parts *p, const sigset_t *signals, double delay_s)
{
    if (delay_s == 0) return 0;
    kiln_engine_withdraw(p->engine);
    kiln_log(KILN_LOG_INFO, "no longer ready, but taking jobs for another %g s", delay_s);
    return await_signal(p, signals, delay_s);
}

/* Likewise. `waiter` must outlive the engine's last job. */
static int drain(const parts *p, const sigset_t *signals, kiln_waiter *waiter, double grace_s)
{
    kiln_engine_drain(p->engine, waiter, grace_s);
    int number = await_signal(p, signals, INFINITY);
    return *(atomic_bool *)waiter->context ? 0 : number;
}

static void serve_until_signalled(const parts *p, const sigset_t *signals,
                                  const kiln_config *config)
{
    atomic_bool drained = false;
    kiln_waiter waiter = {.answer = on_drained, .context = &drained};
    int first = await_signal(p, signals, INFINITY);
    kiln_notify("STOPPING=1");
    int second = withdraw(p, signals, config->shutdown_delay_s);
    kiln_server_stop_intake(p->server);
    kiln_log(KILN_LOG_INFO, "SIG%s: taking no more jobs, and giving those under way up to %g s",
             sigabbrev_np(first), config->shutdown_grace_s);
    if (!second) second = drain(p, signals, &waiter, config->shutdown_grace_s);
    if (second)
        kiln_log(KILN_LOG_WARN, "SIG%s: cancelling the jobs that are left", sigabbrev_np(second));
    kiln_engine_drain(p->engine, nullptr, 0);
}

static kiln_status run(parts *p, const kiln_config_sources *sources, const kiln_proving *proving,
                       kiln_err *err)
{
    kiln_config config;
    KILN_TRY(configure(&config, sources, err));
    raise_file_limit();
    umask(umask(0) | S_IWOTH); /* or anyone could put a socket in the place of ours */

    sigset_t signals; /* blocked before there is another thread to receive them */
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    signal(SIGPIPE, SIG_IGN);
    /* Workers inherit this. systemd would take death by SIGHUP for a clean stop, and would not
     * restart the daemon. */
    signal(SIGHUP, SIG_IGN);

    KILN_TRY(start(p, &config, proving, err));
    serve_until_signalled(p, &signals, &config);
    return KILN_OK;
}

int kiln_daemon_main(int argc, char **argv, const kiln_proving *proving)
{
    kiln_config_sources sources = {.default_path = KILN_CONFIG_DEFAULT_PATH,
                                   .environment = environ};
    const kiln_usage usage = {
        "daemon",
        "[-c FILE] [-l ADDR] [--log-level LEVEL]",
        "Serves Curio in cuzk's place. SIGTERM or SIGINT stops it once its jobs have\n"
        "ended or the grace period is over, and a second signal stops it at once.",
        {{options, &sources}},
    };
    kiln_cli_parse(&usage, argc, argv);

    /* Otherwise malloc keeps freed requests' memory, between the jobs that are still queued. */
    mallopt(M_MMAP_THRESHOLD, 16 << 10);

    parts p = {};
    kiln_err err;
    kiln_status st = run(&p, &sources, proving, &err);
    kiln_server_close(p.server);
    kiln_http_stop(p.http);
    kiln_engine_stop(p.engine);
    if (st == KILN_OK) kiln_log(KILN_LOG_INFO, "stopped");
    return kiln_cli_finish(st, &err);
}

int kiln_cmd_daemon(int argc, char **argv)
{
    return kiln_daemon_main(argc, argv, &kiln_filecoin_proving);
}
