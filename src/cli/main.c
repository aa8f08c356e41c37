/* Finds the command that the first one or two arguments name, and runs it. */
#include "cli/cli.h"

#include "base/parallel.h"
#include "base/util.h"
#include "engine/host_limits.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *word, *second_word; /* the latter is null for a command of one word */
    int (*run)(int argc, char **argv);
    const char *summary; /* Null for a command that people do not run */
} command;

static const command commands[] = {
    {"daemon", nullptr, kiln_cmd_daemon, "Serve Curio in cuzk's place"},
    {"worker", nullptr, kiln_cmd_worker, nullptr},
    {"doctor", nullptr, kiln_cmd_doctor, "Check this machine, and say what to change"},
    {"prove", nullptr, kiln_cmd_prove, "Prove one request"},
    {"verify", nullptr, kiln_cmd_verify, "Verify a proof of a request"},
    {"check", nullptr, kiln_cmd_check, "Say whether a request is valid, and if not, what is wrong"},
    {"circuit", nullptr, kiln_cmd_circuit, "Print a circuit's size and digest"},
    {"fixture", nullptr, kiln_cmd_fixture, "Write a valid input without sealing a sector"},
    {"params", "fetch", kiln_cmd_params_fetch, "Download the official parameters"},
    {"params", "verify", kiln_cmd_params_verify, "Check parameter files against their digests"},
    {"params", "prepare", kiln_cmd_params_prepare, "Derive a key with which proofs take less time"},
    {"params", "dev", kiln_cmd_params_dev, "Make unsafe parameters for development"},
    {"status", nullptr, kiln_cmd_status, "Show a daemon's cards, keys and queues"},
    {"metrics", nullptr, kiln_cmd_metrics, "Print a daemon's metrics"},
    {"preload", nullptr, kiln_cmd_preload, "Have a daemon load a circuit's keys"},
    {"evict", nullptr, kiln_cmd_evict, "Have a daemon free a circuit's keys"},
    {"bench", "single", kiln_cmd_bench_single, "Prove one request through a daemon"},
    {"bench", "batch", kiln_cmd_bench_batch, "Measure a daemon's throughput"},
    {"bench", "stress", kiln_cmd_bench_stress, "Measure a daemon's latency under mixed load"},
    {"bench", "synth", kiln_cmd_bench_synth, "Time decoding and witness generation"},
    {"bench", "kernels", kiln_cmd_bench_kernels, "Time the MSM and NTT kernels"},
    {"waterfall", nullptr, kiln_cmd_waterfall,
     "Draw a daemon's log and explain the GPU's idle time"},
};

/* Lists the commands that begin with `group`, or all of them if it is "". */
static void print_commands(FILE *file, const char *group)
{
    const char *space = group[0] ? " " : "";
    if (!group[0]) fputs("kiln is a Groth16 prover for Filecoin.\n\n", file);
    fprintf(file, "Usage: kiln%s%s COMMAND [OPTIONS]\n\nCommands:\n", space, group);
    for (const command *c = commands; c < commands + KILN_COUNT(commands); c++) {
        if (!c->summary || (group[0] && strcmp(c->word, group) != 0)) continue;
        int width = fprintf(file, "  %s %s", c->word, c->second_word ? c->second_word : "");
        fprintf(file, "%*s%s\n", 18 - width, "", c->summary);
    }
    fprintf(file, "\n'kiln%s%s COMMAND --help' lists a command's options.\n", space, group);
    if (!group[0]) fputs("'kiln --version' prints the version.\n", file);
}

/* `word` stood where a command of `group` should have, and may be null. */
static int no_command(const char *group, const char *word)
{
    if (!word) {
        print_commands(stderr, group);
        return KILN_EXIT_USAGE;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        kiln_cli_usage_error(group, "unknown command '%s'", word);
    print_commands(stdout, group);
    return KILN_EXIT_OK;
}

/* cuzk-bench takes its address before the command. This moves it to the end of the line. */
static void postpone_address(int argc, char **argv)
{
    for (int i = 1; i <= 2 && i + 2 < argc; i++) {
        if (strcmp(argv[i], "-a") != 0 && strcmp(argv[i], "--addr") != 0) continue;
        char *option[] = {argv[i], argv[i + 1]};
        memmove(&argv[i], &argv[i + 2], (size_t)(argc - i - 2) * sizeof *argv);
        memcpy(&argv[argc - 2], option, sizeof option);
    }
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) return no_command("", nullptr);
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("kiln " KILN_VERSION);
        return KILN_EXIT_OK;
    }
    bool is_group = false;
    for (const command *c = commands; c < commands + KILN_COUNT(commands); c++) {
        if (strcmp(argv[1], c->word) != 0) continue;
        if (!c->second_word) return c->run(argc - 1, argv + 1);
        if (argc > 2 && strcmp(argv[2], c->second_word) == 0) return c->run(argc - 2, argv + 2);
        is_group = true;
    }
    return is_group ? no_command(argv[1], argv[2]) : no_command("", argv[1]);
}

int main(int argc, char **argv)
{
    kiln_parallel_set_threads(kiln_host_limits_read("").n_cpus);
    postpone_address(argc, argv);
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    kiln_cli_note("cannot write to standard output: %s", strerror(errno));
    return KILN_EXIT_FAILED;
}
