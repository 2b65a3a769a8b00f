#include <unistd.h>

#include "base/secrets.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "diagnose/whatif.h"
#include "io/json_writer.h"

enum { JSON_VERSION = 1, SHOWN_STAGES = 8, MAX_SIZES = 1000 };

struct settings {
    struct str_list cores;
    const char *app;
    bool json;
};

static const struct settings defaults;

static const struct option_spec options[] = {
    OPTION(struct settings, cores, 0, "cores", "N,...",
           "Numbers of task slots to predict (default: a quarter to eight times the recorded)"),
    OPTION(struct settings, app, 0, "app", "ID", "The application, where the input holds several"),
    OPTION(struct settings, json, 0, "json", NULL, "Print JSON instead of text"),
};

static bool parse_sizes(struct arena *arena, const struct str_list *lists, struct int_list *sizes,
                        struct error *err)
{
    ARRAY_EACH(list, lists) {
        for (struct str rest = *list, field; str_next_field(&rest, ',', &field);) {
            int64_t *size = ARRAY_PUSH(arena, sizes);

            if (!str_to_int(str_trim(field), size) || *size < 1 || *size > WHATIF_MAX_CORES)
                return error_set(
                    err, ERROR_USAGE,
                    "--cores takes whole numbers from 1 to %d, such as 8,16,32, not '%.*s'",
                    WHATIF_MAX_CORES, STR_ARG(field));
        }
    }
    return sizes->count <= MAX_SIZES ||
           error_set(err, ERROR_USAGE, "--cores takes at most %d sizes", MAX_SIZES);
}

/* By its id, which all its attempts share, or as ID_ATTEMPT. */
static bool is_named(const struct spark_app *app, struct str name)
{
    return str_strip_prefix(&name, app->id.data) &&
           (!name.size || (str_strip_prefix(&name, "_") && str_equals(name, app->attempt)));
}

static const struct spark_app *choose_app(const struct profile *profile, const char *id,
                                          struct error *err)
{
    if (!profile->apps.count) {
        error_set(err, ERROR_BAD_INPUT,
                  "it holds no Spark event log, and whatif replays Spark's tasks");
        return NULL;
    }

    struct spark_app *const *apps = profile->apps.items;
    size_t count = profile->apps.count, latest = count;

    for (size_t i = 0; i < count; i++)
        if ((id ? is_named(apps[i], str_of(id)) : count == 1) &&
            (latest == count || apps[i]->start_ms > apps[latest]->start_ms))
            latest = i;
    if (latest < count)
        return apps[latest];
    error_set(err, ERROR_BAD_INPUT,
              "it holds %zu application%s%s%s; choose one, as with --app %.*s", count,
              plural((int64_t)count), id ? ", but not " : "", id ? id : "", STR_ARG(apps[0]->id));
    return NULL;
}

static void show(struct screen *screen, const struct spark_app *app, const struct whatif *whatif)
{
    screen_heading(
        screen, "%.*s took %s on %s core%s", STR_ARG(str_or(app->name, STR("The application"))),
        human_seconds(whatif->recorded_seconds).text,
        human_count((double)whatif->recorded_cores).text, plural(whatif->recorded_cores));
    screen_table(screen, TABLE_OF(&prediction_schema, &whatif->predictions), MAX_SIZES);
    screen_heading(screen, "More than %s core%s buy%s little",
                   human_count((double)whatif->enough_cores).text, plural(whatif->enough_cores),
                   whatif->enough_cores == 1 ? "s" : "");
    screen_paragraph(screen, 2,
                     "With a core for every task it would take %s. Of that, %s is the driver's, "
                     "with no stage running.",
                     human_seconds(whatif->floor_seconds).text,
                     human_seconds(whatif->driver_seconds).text);
    screen_heading(screen, "Critical path, longest stage first");
    screen_table(screen, TABLE_OF(&critical_stage_schema, &whatif->critical_path), SHOWN_STAGES);
    screen_heading(screen, "What the model leaves out");
    ARRAY_EACH(text, &whatif->left_out)
        screen_paragraph(screen, 2, "%.*s", STR_ARG(*text));
}

static void write_json(struct buf *out, const struct spark_app *app, const struct whatif *whatif)
{
    json_open_object(out, NULL);
    json_put_int(out, "version", JSON_VERSION);
    json_put_str(out, "app_id", app->id);
    json_put_real(out, "recorded_seconds", whatif->recorded_seconds);
    json_put_int(out, "recorded_cores", whatif->recorded_cores);
    table_write_json(out, "predictions", &TABLE_OF(&prediction_schema, &whatif->predictions));
    json_put_real(out, "driver_seconds", whatif->driver_seconds);
    json_put_real(out, "floor_seconds", whatif->floor_seconds);
    json_put_int(out, "enough_cores", whatif->enough_cores);
    table_write_json(out, "critical_path",
                     &TABLE_OF(&critical_stage_schema, &whatif->critical_path));
    json_open_array(out, "left_out");
    ARRAY_EACH(text, &whatif->left_out)
        json_put_str(out, NULL, *text);
    json_close_array(out);
    json_close_object(out);
    buf_add_char(out, '\n');
}

static int run(const struct invocation *invocation, const void *opaque)
{
    const struct settings *settings = opaque;
    struct error err = { 0 };
    struct int_list sizes = { 0 };
    struct whatif whatif;
    bool all_usable;

    if (!parse_sizes(invocation->arena, &settings->cores, &sizes, &err))
        return command_failed(invocation, &err);

    struct profile *profile = load_inputs(invocation->operands.items, 1, &all_usable);

    if (!profile)
        return EXIT_FAILED;

    struct screen screen = console_screen(STDOUT_FILENO);
    const struct spark_app *app = choose_app(profile, settings->app, &err);
    bool ok = app && (whatif_predict(invocation->arena, app, sizes, &whatif) ||
                      error_set(&err, ERROR_BAD_INPUT,
                                "no task ended in it, so there is nothing to replay"));

    if (ok && settings->json)
        write_json(&screen.text, app, &whatif);
    else if (ok)
        show(&screen, app, &whatif);
    profile_free(profile);
    if (ok)
        return console_show(&screen);
    error_wrap(&err, "%s", secrets_hide(invocation->arena, invocation->operands.items[0]).data);
    return command_failed(invocation, &err);
}

const struct command whatif_command = {
    .name = "whatif",
    .summary = "Predict a Spark job's time on more or fewer cores",
    .operands = "INPUT",
    .description =
        "Replays the tasks of an event log or a recording on other numbers of task slots, with its "
        "concurrent jobs, adaptive stages and driver time. Prints the time, utilisation and "
        "core-hours of each "
        "size, the critical path, and the size past which more cores buy little.",
    .examples = "flockprof whatif /var/log/spark/app-20240301-0007 --cores 8,16,32\n"
                "flockprof whatif job.db --json",
    COMMAND_OPTIONS(options, defaults),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
