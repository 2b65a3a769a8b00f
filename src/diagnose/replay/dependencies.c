#include "diagnose/replay/dependencies.h"

/* A stage waits for its query's broadcasts and subqueries, of which there are seldom more. */
enum { QUERY_LOOK_BACK = 32 };

struct ending {
    double time_ms;
    size_t step;
};

struct linker {
    struct arena *arena, scratch;
    struct schedule *schedule;
    /* Positions of steps that are linked already, by id. */
    struct int_map latest_attempts, job_latests, query_latests;
    int64_t *earlier_in_query;     /* by step */
    ARRAY(struct ending) job_ends; /* by time */
};

static int compare_endings(const void *a, const void *b)
{
    return COMPARE(((const struct ending *)a)->time_ms, ((const struct ending *)b)->time_ms);
}

static void find_job_ends(struct linker *linker)
{
    struct int_map seen = { 0 };

    for (size_t i = linker->schedule->steps.count; i--;) {
        const struct step *step = &linker->schedule->steps.items[i];
        int64_t *last = int_map_slot(&seen, &linker->scratch, int_or(step->stage->job_id, -1));

        if (*last == INT_NULL || step->stage->job_id == INT_NULL)
            *ARRAY_PUSH(&linker->scratch, &linker->job_ends) = (struct ending){ step->end_ms, i };
        *last = (int64_t)i;
    }
    ARRAY_SORT(&linker->job_ends, compare_endings);
}

static int64_t last_job_end_by(const struct linker *linker, double time_ms)
{
    size_t low = 0, high = linker->job_ends.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (linker->job_ends.items[middle].time_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (int64_t)linker->job_ends.items[low - 1].step : INT_NULL;
}

/* Does nothing unless `other` is an earlier step of the phase that ended in time. */
static void wait_for(struct linker *linker, size_t position, int64_t other)
{
    struct step *steps = linker->schedule->steps.items, *step = &steps[position];

    if (other == INT_NULL || (size_t)other >= position || steps[other].phase != step->phase ||
        steps[other].end_ms > step->start_ms)
        return;
    *ARRAY_PUSH(linker->arena, &step->waits_for) = other;
    *ARRAY_PUSH(linker->arena, &steps[other].wakes) = (int64_t)position;
    step->lag_ms = fmin(step->lag_ms, step->start_ms - steps[other].end_ms);
}

/* Broadcasts and subqueries are jobs of their own, which no stage names as a parent. */
static void wait_for_side_results(struct linker *linker, size_t position)
{
    int64_t other = linker->earlier_in_query[position];

    for (size_t i = 0; i < QUERY_LOOK_BACK && other != INT_NULL; i++) {
        if (!linker->schedule->steps.items[other].stage->totals.sum[TASK_SHUFFLE_WRITE_BYTES])
            wait_for(linker, position, other);
        other = linker->earlier_in_query[other];
    }
}

static void wait_for_thread(struct linker *linker, size_t position)
{
    const struct schedule *schedule = linker->schedule;
    const struct step *step = &schedule->steps.items[position];
    const struct spark_query *query = spark_find_query(schedule->app, step->stage->query_id);
    const struct spark_job *job = spark_find_job(schedule->app, step->stage->job_id);
    int64_t asked_ms = int_or(query ? query->start_ms : INT_NULL, job ? job->start_ms : INT_NULL);
    double time_ms = asked_ms == INT_NULL ? step->start_ms : schedule_time(schedule, asked_ms);

    wait_for(linker, position, last_job_end_by(linker, time_ms));
}

/* Gives what the key led to before. */
static int64_t remember(struct linker *linker, struct int_map *map, int64_t key, size_t position)
{
    if (key == INT_NULL)
        return INT_NULL;

    int64_t *slot = int_map_slot(map, &linker->scratch, key), before = *slot;

    *slot = (int64_t)position;
    return before;
}

static void link_step(struct linker *linker, size_t position)
{
    struct step *steps = linker->schedule->steps.items, *step = &steps[position];
    const struct spark_stage *stage = step->stage;
    int64_t sibling = remember(linker, &linker->job_latests, stage->job_id, position);
    bool has_sibling = sibling != INT_NULL && steps[sibling].phase == step->phase;

    step->job_first = has_sibling ? steps[sibling].job_first : position;
    step->lag_ms = step->start_ms - linker->schedule->phases.items[step->phase].start_ms;
    linker->earlier_in_query[position] =
        remember(linker, &linker->query_latests, stage->query_id, position);
    ARRAY_EACH(parent, &stage->parent_ids)
        wait_for(linker, position, int_map_get(&linker->latest_attempts, *parent));
    wait_for(linker, position, remember(linker, &linker->latest_attempts, stage->id, position));
    if (stage->attempt > 0)
        wait_for(linker, position, sibling); /* the stage whose failure brought it back */
    wait_for_side_results(linker, position);
    wait_for_thread(linker, position);
}

void dependencies_link(struct arena *arena, struct schedule *schedule)
{
    struct linker linker = { .arena = arena, .schedule = schedule };

    linker.earlier_in_query = ARENA_ARRAY(&linker.scratch, int64_t, schedule->steps.count);
    find_job_ends(&linker);
    for (size_t i = 0; i < schedule->steps.count; i++)
        link_step(&linker, i);
    arena_release(&linker.scratch);
}
