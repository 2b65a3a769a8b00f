#include "base/pool.h"
#include "io/archive.h"
#include "report/load.h"
#include "spark/read.h"

struct loaded_log {
    struct arena arena;
    struct spark_app *app;
    struct str failure;
};

struct loading {
    struct spark_log_list logs;
    struct loaded_log *results;
};

static bool recognises(const struct input *input)
{
    struct str head = str_trim(input->head);

    /* With its keys sorted, a long first line shows its event's name only far in. */
    return input->location.is_folder || archive_recognises(input->head) ||
           str_contains(head, "\"Event\"") || str_starts_with(head, "{");
}

static void read_one(void *context, size_t position)
{
    struct loading *loading = context;
    struct loaded_log *result = &loading->results[position];
    struct spark_read_options options = {
        .keep = SPARK_KEEP_TASKS,
        .read_ahead = loading->logs.count < pool_cpu_count(),
    };
    struct error err;

    result->app = spark_read_log(&result->arena, &loading->logs.items[position], options, &err);
    if (!result->app)
        result->failure = str_copy(&result->arena, str_of(err.message));
}

static void add_result(struct profile *profile, struct loaded_log *result, struct str name)
{
    if (result->app) {
        *ARRAY_PUSH(&profile->arena, &profile->apps) = result->app;
        ARRAY_EACH(warning, &result->app->warnings)
            profile_note(profile, "%.*s: %s", STR_ARG(name), warning->data);
    } else {
        profile_note(profile, "%.*s was left out: %s", STR_ARG(name), result->failure.data);
        profile->unusable_inputs++;
    }
    arena_adopt(&profile->arena, &result->arena);
}

static bool load(struct profile *profile, const struct input *input, struct error *err)
{
    struct arena arena = { 0 };
    struct loading loading = { 0 };
    size_t apps_before = profile->apps.count;

    spark_find_logs(&arena, input->location.path.data, (struct spark_find_options){ 0 },
                    &loading.logs);
    loading.results = ARENA_ARRAY(&arena, struct loaded_log, loading.logs.count);
    pool_run(pool_cpu_count(), loading.logs.count, read_one, &loading);
    for (size_t i = 0; i < loading.logs.count; i++) {
        struct loaded_log *result = &loading.results[i];
        struct str path = loading.logs.items[i].path;
        bool is_whole_input = str_equals(path, input->location.path);

        if (is_whole_input && !result->app) {
            error_set(err, ERROR_BAD_INPUT, "%s", result->failure.data);
            arena_release(&result->arena);
        } else {
            add_result(profile, result,
                       is_whole_input ? input->given : location_display_name(&arena, path.data));
            error_set(err, ERROR_BAD_INPUT, "it holds no usable event log");
        }
    }
    spark_logs_release(&loading.logs);
    arena_release(&arena);
    return profile->apps.count > apps_before;
}

const struct input_kind spark_input = { "a Spark event log", recognises, load };
