#include <unistd.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "report/sections.h"

struct settings {
    bool json, strict;
};

static const struct settings defaults;

static const struct option_spec options[] = {
    OPTION(struct settings, json, 0, "json", NULL, "Print JSON instead of text"),
    OPTION(struct settings, strict, 0, "strict", NULL, "Fail when any input cannot be read"),
};

static int run(const struct invocation *invocation, const void *opaque)
{
    const struct settings *settings = opaque;
    struct screen screen = console_screen(STDOUT_FILENO);
    bool all_usable;
    struct profile *profile =
        load_inputs(invocation->operands.items, invocation->operands.count, &all_usable);

    if (!profile)
        return EXIT_FAILED;
    if (settings->json)
        report_write_json(&screen.text, profile);
    else
        report_summarise(&screen, profile);
    profile_free(profile);

    int status = console_show(&screen);

    return settings->strict && !all_usable ? EXIT_FAILED : status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Explain where a job's time went",
    .operands = "INPUT...",
    .description = "Explains any input, recognised by its content: a Spark event log in any codec, "
                   "a folder or zip of logs, or - for standard input.",
    .examples = "flockprof report /var/log/spark/app-20240301-0007\n"
                "flockprof report --json eventLogs.zip",
    COMMAND_OPTIONS(options, defaults),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
