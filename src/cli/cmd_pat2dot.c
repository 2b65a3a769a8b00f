#include "cli/command.h"
#include "cli/cray_input.h"
#include "craypat/to_dot.h"
#include "io/output.h"
#include "io/same_file.h"

struct settings {
    const char *input, *output;
    int64_t levels, table;
};

static const struct settings defaults = { .output = "-", .table = INT_NULL };

static const struct option_spec options[] = {
    OPTION(struct settings, input, 'i', "input", "REPORT",
           "What pat_report printed, or - for standard input"),
    OPTION(struct settings, output, 'o', "output", "FILE",
           "Write the graph here instead of printing it"),
    OPTION(struct settings, levels, 'l', "levels", "N",
           "Keep N levels, of which Total is the first (default: all)"),
    OPTION(struct settings, table, 't', "table", "N",
           "Draw table N instead of the first call tree or table of callers"),
};

static const struct cray_table *choose_table(const struct cray_report *report, int64_t number,
                                             struct error *err)
{
    if (number == INT_NULL && cray_call_table(report))
        return cray_call_table(report);
    ARRAY_EACH(table, &report->tables)
        if (number != INT_NULL && table->number == number && cray_is_tree(table))
            return table;
    if (number == INT_NULL)
        error_set(err, ERROR_BAD_INPUT,
                  "no table is a call tree or a table of callers; run pat_report with -O calltree "
                  "or -O callers, or draw another table with --table N");
    else
        error_set(err, ERROR_BAD_INPUT, "there is no table %lld with levels to draw",
                  (long long)number);
    error_wrap(err, "%.*s", STR_ARG(report->name));
    return NULL;
}

static int run(const struct invocation *invocation, const void *opaque)
{
    const struct settings *settings = opaque;
    struct error err = { 0 };

    if (!settings->input)
        return usage_error(invocation, "pat2dot needs -i REPORT");
    if (!check_not_same_file(settings->input, settings->output, &err))
        return command_failed(invocation, &err);

    const struct cray_report *report = load_cray_report(invocation->arena, settings->input, &err);
    const struct cray_table *table = report ? choose_table(report, settings->table, &err) : NULL;
    struct buf graph = { 0 };

    if (table)
        cray_write_dot(&graph, table, settings->levels > 0 ? (size_t)settings->levels : SIZE_MAX);

    bool ok = table && output_write_file(settings->output, buf_str(&graph), &err);

    buf_release(&graph);
    return ok ? EXIT_DONE : command_failed(invocation, &err);
}

const struct command pat2dot_command = {
    .name = "pat2dot",
    .summary = "Turn the call tree of a CrayPat report into a Graphviz graph",
    .operands = "-i REPORT",
    .description = "Draws the call tree, or else the table of callers, of pat_report's output: "
                   "sampled or traced, and drawn with bars or printed as CSV. The more of the time "
                   "a call has, the darker its node and the thicker its arrow.",
    .examples = "flockprof pat2dot -i prog.rpt -o prog.dot -l 5\n"
                "flockprof pat2dot -i prog.rpt | dot -Tsvg -o prog.svg",
    COMMAND_OPTIONS(options, defaults),
    .has_link = true,
    .run = run,
};
