#include "spark/failures.h"

#include <ctype.h>

#include "base/buf.h"

struct grouping {
    struct arena *arena;
    struct failure_list groups;
    struct interner keys;
    size_t first_of_kind;
};

struct str spark_failure_cause(struct str reason)
{
    struct str traceback = str_after(reason, "Traceback (most recent call last):\n"), line;

    while (str_next_field(&traceback, '\n', &line))
        if (line.size && !isspace((unsigned char)line.data[0]))
            return str_trim(line);
    if (str_starts_with(reason, "FetchFailed(") && str_contains(reason, "message=\n"))
        reason = str_after(reason, "message=\n");
    return str_trim(str_before(str_trim(reason), "\n"));
}

bool spark_executor_was_lost(const struct spark_executor *executor)
{
    static const char *const on_purpose[] = {
        "killed by driver", "explicit termination request",       "idle", "Application stopped",
        "driver requested", "deleted by a user or the framework",
    };

    for (size_t i = 0; i < COUNT_OF(on_purpose); i++)
        if (str_contains_any_case(executor->removed_reason, on_purpose[i]))
            return false;
    return executor->removed_reason.data != NULL;
}

/* Ids, addresses and hashes differ between failures of one cause: drop words with a digit. */
static void add_without_numbers(struct buf *key, struct str cause)
{
    for (struct str word; str_next_word(&cause, &word);) {
        bool has_digit = false;

        for (size_t i = 0; i < word.size; i++)
            has_digit |= isdigit((unsigned char)word.data[i]) != 0;
        buf_add(key, has_digit && !str_ends_with(word, "Exception:") ? STR("#") : word);
    }
}

static struct failure_group *count_failure(struct grouping *grouping, const char *what,
                                           struct str reason, int64_t stage_id)
{
    struct str cause = spark_failure_cause(reason);
    struct buf key = { 0 };

    buf_add_text(&key, what);
    add_without_numbers(&key, cause);

    size_t position = intern(&grouping->keys, grouping->arena, buf_str(&key));

    buf_release(&key);
    if (position == grouping->groups.count)
        *ARRAY_PUSH(grouping->arena, &grouping->groups) =
            (struct failure_group){ what, str_copy(grouping->arena, cause), reason,
                                    .lost_ms = INT_NULL };

    struct failure_group *group = &grouping->groups.items[position];
    struct int_list *stage_ids = &group->stage_ids;

    group->count++;
    if (stage_id != INT_NULL &&
        (!stage_ids->count || stage_ids->items[stage_ids->count - 1] != stage_id))
        *ARRAY_PUSH(grouping->arena, stage_ids) = stage_id;
    return group;
}

static int compare_counts(const void *a, const void *b)
{
    return COMPARE(((const struct failure_group *)b)->count,
                   ((const struct failure_group *)a)->count);
}

static void end_kind(struct grouping *grouping)
{
    if (grouping->groups.count > grouping->first_of_kind)
        array_sort(grouping->groups.items + grouping->first_of_kind,
                   grouping->groups.count - grouping->first_of_kind, sizeof(struct failure_group),
                   compare_counts);
    grouping->first_of_kind = grouping->groups.count;
}

struct failure_list spark_failures(struct arena *arena, const struct spark_app *app)
{
    struct grouping grouping = { arena };

    if (app->exit_code)
        count_failure(&grouping, "driver",
                      str_format(arena, "Exited with status %lld", (long long)app->exit_code),
                      INT_NULL);
    end_kind(&grouping);
    ARRAY_EACH(job, &app->jobs)
        if (job->failure.data)
            count_failure(&grouping, "job", job->failure, INT_NULL);
    end_kind(&grouping);
    ARRAY_EACH(stage, &app->stages)
        if ((*stage)->failure.data)
            count_failure(&grouping, "stage", (*stage)->failure, (*stage)->id);
    end_kind(&grouping);
    ARRAY_EACH(executor, &app->executors)
        if (spark_executor_was_lost(executor))
            count_failure(&grouping, "executor", executor->removed_reason, INT_NULL);
    end_kind(&grouping);
    ARRAY_EACH(task, &app->notable_tasks) {
        if (task->outcome == TASK_SUCCEEDED || task->outcome == TASK_KILLED)
            continue;

        struct failure_group *group =
            count_failure(&grouping, "task", task->reason, task->stage_id);

        group->lost_ms = int_or(group->lost_ms, 0) + task->duration_ms;
    }
    end_kind(&grouping);
    return grouping.groups;
}
