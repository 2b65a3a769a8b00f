#include "cli/recorded_run.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/console.h"
#include "io/output.h"
#include "report/sections.h"

void recorded_run_tell(enum run_message kind, const char *text)
{
    if (kind == RUN_PROGRESS)
        console_progress(str_of(text));
    else if (kind == RUN_WARNING)
        console_warning("%s", text);
    else
        console_status("%s", text);
}

static void add_cost(struct screen *screen, const struct run_cost *cost, const char *recording_path)
{
    struct stat status = { 0 };

    stat(recording_path, &status);
    screen_heading(screen, "Recording");
    if (cost->agent_peak_bytes)
        screen_paragraph(screen, 2,
                         "Our own cost over %s: at most %s of CPU and %s on a node, and %s of CPU "
                         "for the recorder.",
                         human_seconds(cost->seconds).text,
                         human_seconds(cost->agent_cpu_seconds).text,
                         human_bytes((double)cost->agent_peak_bytes).text,
                         human_seconds(cost->controller_cpu_seconds).text);
    screen_paragraph(screen, 2, "Recorded in %s (%s).", recording_path,
                     human_bytes((double)status.st_size).text);
}

void recorded_run_show(const struct run_result *result, const char *recording_path)
{
    struct screen screen = console_screen(STDERR_FILENO);

    if (!result->profile)
        return;
    report_summarise(&screen, result->profile);
    add_cost(&screen, &result->cost, recording_path);
    write_fully(STDERR_FILENO, STR("\n"));
    write_fully(STDERR_FILENO, buf_str(&screen.text));
    buf_release(&screen.text);
}
