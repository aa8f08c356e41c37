/* kiln doctor: whether this machine can serve, and if not, what to change. */
#include "cli/doctor.h"

#include "cli/cli.h"

#include <unistd.h>

static const kiln_option options[] = {
    {KILN_OPTION("config", "FILE", kiln_parse_text, kiln_config_sources, path,
                 "the daemon's file (default: " KILN_CONFIG_DEFAULT_PATH ", if it exists)"),
     .letter = 'c'},
    {},
};

int kiln_cmd_doctor(int argc, char **argv)
{
    kiln_config_sources sources = {.default_path = KILN_CONFIG_DEFAULT_PATH,
                                   .environment = environ};
    const kiln_usage usage = {
        "doctor",
        "[-c FILE]",
        "Checks the configuration, driver, cards, memory, limits and parameters, makes a\n"
        "small proof on each card, and says what to change. Run it as the daemon's user.",
        {{options, &sources}},
    };
    kiln_cli_parse(&usage, argc, argv);

    static kiln_doctor_facts facts;
    kiln_doctor_gather(&facts, &sources);
    kiln_doctor_tally tally = kiln_doctor_judge(stdout, &facts);
    printf("\nfailures: %u, warnings: %u\n", tally.n_failures, tally.n_warnings);
    return tally.n_failures == 0 ? KILN_EXIT_OK : KILN_EXIT_FAILED;
}
