/* An application's failures, grouped by cause. */
#pragma once

#include "spark/app.h"

struct failure_group {
    const char *what;  /* "driver", "job", "stage", "executor" or "task" */
    struct str cause;  /* one line */
    struct str detail; /* the whole reason of the first of them */
    int64_t count;
    int64_t lost_ms;           /* the time that failed tasks held their slots; else null */
    struct int_list stage_ids; /* of tasks and stages */
};

struct failure_list {
    ARRAY_FIELDS(struct failure_group);
};

/*
 * The driver, then jobs, stages, executors and tasks, the most frequent first. Causes that differ
 * only in numbers are one. Killed tasks and executors that were released on purpose are no
 * failures.
 */
struct failure_list spark_failures(struct arena *arena, const struct spark_app *app);

/* Whether it died, as opposed to living on or being released by dynamic allocation. */
bool spark_executor_was_lost(const struct spark_executor *executor);
/* The line of a reason that says most: for a Python traceback, its last. */
struct str spark_failure_cause(struct str reason);
