#include "base/clock.h"
#include "base/pool.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/spark_watch.h"
#include "io/path.h"
#include "report/rapids/status.h"
#include "spark/log_filter.h"

enum { MAX_THREADS = 1024 };

struct settings {
    const char *output, *filter, *match, *start_time, *platform, *write_part;
    bool csv, compare, combined, no_recursion, plans, dot_files, timeline, strict, list,
        merge_parts;
    int64_t max_rows, threads, first_index;
    double timeout_seconds;
    bool auto_tuner, aligned_ids;
    const char *worker_info, *driver_log;
};

static const struct settings defaults = {
    .output = ".",
    .max_rows = INT64_MAX,
    .threads = INT_NULL,
    .first_index = 1,
    .timeout_seconds = INFINITY,
};

#define OPT(...) OPTION(struct settings, __VA_ARGS__)
static const struct option_spec options[] = {
    OPT(output, 'o', "output-directory", "DIR", "Write " RAPIDS_FOLDER "/ here (default: .)"),
    OPT(csv, 0, "csv", NULL, "Also write each table as a CSV file"),
    OPT(compare, 'c', "compare", NULL,
        "Put all applications in shared tables, and match their queries and stages"),
    OPT(combined, 0, "combined", NULL,
        "Put all applications in shared tables, however many there are"),
    OPT(filter, 'f', "filter-criteria", "N-newest",
        "Keep the N logs changed last, or with N-oldest first; the suffix -filesystem is optional"),
    OPT(match, 'm', "match-event-logs", "TEXT",
        "Keep the logs whose name holds TEXT; applied before -f"),
    OPT(start_time, 's', "start-app-time", "AGE",
        "Keep the applications that started within AGE: 30min, 12h, 7d, 2w or 3m (months)"),
    OPT(no_recursion, 0, "no-recursion", NULL, "Do not search subfolders"),
    OPT(max_rows, 'n', "num-output-rows", "N",
        "Cut each table of the text report at N rows; CSV files stay whole"),
    OPT(plans, 'p', "print-plans", NULL, "Write each query's plan to planDescriptions.log"),
    OPT(dot_files, 'g', "generate-dot", NULL, "Write each query's plan and metrics for Graphviz"),
    OPT(timeline, 0, "generate-timeline", NULL,
        "Draw queries, jobs, stages and tasks in timeline.svg"),
    OPT(platform, 0, "platform", "NAME",
        "Where the logs are from, such as onprem or emr; the tables are the same on all"),
    OPT(threads, 0, "num-threads", "N", "Use N threads (default: all CPUs)"),
    OPT(timeout_seconds, 't', "timeout", "SECONDS",
        "Stop reading then, and report the logs that are done"),
    OPT(strict, 0, "strict", NULL, "Fail when any log cannot be read"),
    OPT(list, 0, "list", NULL, "Only print the logs that were found, in order"),
    OPT(write_part, 0, "write-part", "FILE",
        "With --combined: write these logs' share of the tables to FILE"),
    OPT(first_index, 0, "first-index", "N",
        "With --combined: the appIndex of the first log (default: 1)"),
    OPT(merge_parts, 0, "merge-parts", NULL,
        "With --combined: the arguments are parts, to be made into one report"),
    /* The GPU tuner's: known only so that they can be refused by name. */
    OPT(auto_tuner, 'a', "auto-tuner", NULL, NULL),
    OPT(worker_info, 'w', "worker-info", "FILE", NULL),
    OPT(driver_log, 'd', "driverlog", "FILE", NULL),
    OPT(aligned_ids, 0, "output-sql-ids-aligned", NULL, NULL),
};

static bool check_settings(const struct settings *settings, struct error *err)
{
    static const char *const platforms[] = {
        "onprem",
        "emr",
        "dataproc",
        "dataproc-gke",
        "dataproc-serverless",
        "databricks-aws",
        "databricks-azure",
        NULL,
    };
    const char *gpu_option = settings->auto_tuner    ? "--auto-tuner"
                             : settings->worker_info ? "--worker-info"
                             : settings->driver_log  ? "--driverlog"
                             : settings->aligned_ids ? "--output-sql-ids-aligned"
                                                     : NULL;

    if (gpu_option)
        return error_set(err, ERROR_USAGE,
                         "%s is not supported: flockprof does not tune for GPUs. Leave it out; "
                         "'flockprof report' says what to change",
                         gpu_option);
    if (settings->compare && settings->combined)
        return error_set(err, ERROR_USAGE, "choose one of --compare and --combined");
    if ((settings->write_part || settings->merge_parts || settings->first_index != 1) &&
        !settings->combined)
        return error_set(err, ERROR_USAGE, "parts and --first-index need --combined");
    if (settings->max_rows < 0)
        return error_set(err, ERROR_USAGE, "--num-output-rows cannot be negative");
    if (settings->threads != INT_NULL && (settings->threads < 1 || settings->threads > MAX_THREADS))
        return error_set(err, ERROR_USAGE, "--num-threads takes 1 to %d", MAX_THREADS);
    if (settings->timeout_seconds <= 0 || settings->first_index < 1 ||
        settings->first_index > INT32_MAX)
        return error_set(err, ERROR_USAGE, "--timeout and --first-index take positive numbers");
    for (const char *const *known = platforms; settings->platform && *known; known++)
        if (str_starts_with(str_of(settings->platform), *known) &&
            (!settings->platform[strlen(*known)] || settings->platform[strlen(*known)] == '-'))
            return true; /* the peer allows a GPU's name after it */
    return !settings->platform ||
           error_set(err, ERROR_USAGE,
                     "unknown platform '%s'; choose onprem, emr, dataproc, dataproc-gke, "
                     "dataproc-serverless, databricks-aws or databricks-azure",
                     settings->platform);
}

static bool parse_start_time(const char *text, int64_t *earliest_ms, struct error *err)
{
    enum { DAYS_PER_MONTH = 31 };
    const int64_t day_ns = 86400 * NS_PER_SECOND;
    struct str age = str_of(text);
    int64_t age_ns;

    if (!text)
        return true;
    if (!parse_duration(age, day_ns, &age_ns) &&
        !(str_strip_suffix(&age, "m") && parse_duration(age, DAYS_PER_MONTH * day_ns, &age_ns)))
        return error_set(err, ERROR_USAGE,
                         "--start-app-time takes an age such as 30min, 12h, 7d, 2w or 3m, not '%s'",
                         text);
    *earliest_ms = (clock_epoch_ns() - age_ns) / NS_PER_MS;
    return true;
}

static bool find_logs(const struct invocation *invocation, const struct settings *settings,
                      struct spark_log_list *logs, struct error *err)
{
    struct spark_find_options how = { settings->no_recursion,
                                      .keep_streams = invocation->operands.count > 1 };
    struct str order = str_after(str_of(settings->filter), "-");
    int64_t count = 0;

    str_strip_suffix(&order, "-filesystem");
    if (settings->filter && (!str_to_int(str_before(str_of(settings->filter), "-"), &count) ||
                             count < 1 || (!str_is(order, "newest") && !str_is(order, "oldest"))))
        return error_set(
            err, ERROR_USAGE,
            "--filter-criteria takes N-newest-filesystem or N-oldest-filesystem, not '%s'",
            settings->filter);
    ARRAY_EACH(path, &invocation->operands)
        spark_find_logs(invocation->arena, path->data, how, logs);
    spark_logs_drop_repeats(logs);
    if (settings->match)
        spark_logs_keep_matching(logs, settings->match);
    if (count)
        spark_logs_keep_by_age(logs, (size_t)count, str_is(order, "newest"));
    if (!logs->count)
        return error_set(err, ERROR_BAD_INPUT, "no log's name holds '%s'", settings->match);
    if (settings->compare && (logs->count < 2 || logs->count > RAPIDS_MAX_COMPARED))
        return error_set(
            err, ERROR_USAGE,
            "--compare takes 2 to %d logs, and there %s %zu; --combined takes any number",
            RAPIDS_MAX_COMPARED, logs->count == 1 ? "is" : "are", logs->count);
    return true;
}

static int list_logs(const struct spark_log_list *logs)
{
    struct screen screen = { 0 };

    ARRAY_EACH(log, logs)
        buf_printf(&screen.text, "%s\n", log->path.data);
    return console_show(&screen);
}

static int conclude(const struct settings *settings, const struct rapids_options *how,
                    const struct log_results *results)
{
    size_t counts[LOG_FAILURE + 1] = { 0 };

    ARRAY_EACH(result, results)
        counts[result->status]++;
    if (settings->write_part)
        return EXIT_DONE;
    if (!counts[LOG_SUCCESS]) {
        if (results->count > 1 || counts[LOG_SKIPPED])
            console_error("no log was %s; %s/" STATUS_FILE " says why",
                          counts[LOG_SKIPPED] ? "both recent and usable" : "usable", how->folder);
        return EXIT_FAILED;
    }
    console_status("Profiled %s of %s log%s into %s", human_count((double)counts[LOG_SUCCESS]).text,
                   human_count((double)results->count).text, plural((int64_t)results->count),
                   how->folder);
    return settings->strict && counts[LOG_UNKNOWN] + counts[LOG_FAILURE] ? EXIT_FAILED : EXIT_DONE;
}

static struct rapids_options options_from(struct arena *arena, const struct settings *settings)
{
    return (struct rapids_options){
        .folder = path_join(arena,
                            str_or(str_after(str_of(settings->output), "file://"),
                                   str_of(settings->output)),
                            STR(RAPIDS_FOLDER))
                      .data,
        .mode = settings->compare    ? RAPIDS_COMPARE
                : settings->combined ? RAPIDS_COMBINED
                                     : RAPIDS_COLLECT,
        .csv = settings->csv,
        .plans = settings->plans,
        .dot_files = settings->dot_files,
        .timeline = settings->timeline,
        .max_text_rows = (size_t)settings->max_rows,
        .thread_count = (size_t)int_or(settings->threads, (int64_t)pool_cpu_count()),
        .first_index = settings->first_index,
        .platform = settings->platform ? settings->platform : "onprem",
        .part_path = settings->write_part,
    };
}

static int profile(const struct invocation *invocation, const struct settings *settings,
                   struct rapids_options *how, const struct spark_log_list *logs)
{
    struct spark_watch watch = { .platform = settings->platform };
    struct log_results results = { 0 };
    struct error err = { 0 };

    if (settings->timeout_seconds < 1e9)
        watch.deadline_ns = clock_monotonic_ns() + (int64_t)(settings->timeout_seconds * 1e9);
    how->observer = spark_watch_begin(&watch, logs);

    bool ok = settings->merge_parts ? rapids_merge_parts(invocation->arena, &invocation->operands,
                                                         how, &results, &err)
                                    : rapids_profile(invocation->arena, logs, how, &results, &err);

    spark_watch_end(&watch);
    return ok ? conclude(settings, how, &results) : command_failed(invocation, &err);
}

static int run(const struct invocation *invocation, const void *opaque)
{
    const struct settings *settings = opaque;
    struct rapids_options how = options_from(invocation->arena, settings);
    struct spark_log_list logs = { 0 };
    struct error err = { 0 };
    int status;

    if (strstr(how.folder, "://"))
        return usage_error(invocation, "the output directory must be on this machine");
    if (!check_settings(settings, &err) ||
        !parse_start_time(settings->start_time, &how.earliest_start_ms, &err) ||
        (!settings->merge_parts && !find_logs(invocation, settings, &logs, &err)))
        status = command_failed(invocation, &err);
    else
        status = settings->list ? list_logs(&logs) : profile(invocation, settings, &how, &logs);
    spark_logs_release(&logs);
    return status;
}

const struct command spark_command = {
    .name = "spark",
    .summary = "Write the Spark RAPIDS profiling tool's tables",
    .operands = "LOG...",
    .description = "Writes the tables of the Spark RAPIDS profiling tool, in the layout of its "
                   "release 25.02 and with its flags.\n"
                   "A LOG is a file in any of Spark's codecs, a rolling or Databricks folder, a "
                   "zip, a folder of logs, "
                   "a pattern with *, - for standard input, or a URL: s3://, gs://, hdfs://, "
                   "webhdfs:// or a History Server's.",
    .examples = "flockprof spark --csv -o out /var/log/spark\n"
                "flockprof spark --compare --csv cpu-run.zstd gpu-run.zstd\n"
                "flockprof spark --combined --csv -s 7d s3://logs/spark/",
    COMMAND_OPTIONS(options, defaults),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
