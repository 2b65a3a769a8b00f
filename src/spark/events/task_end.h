/* The end of a task attempt, as both the JSON parser and the shape scanner deliver it. */
#pragma once

#include "spark/events/builder.h"

/* After the metrics, so that one array holds every number of the line. */
enum task_number {
    END_STAGE_ID = TASK_METRIC_COUNT,
    END_STAGE_ATTEMPT,
    END_TASK_ID,
    END_INDEX,
    END_ATTEMPT,
    END_LAUNCH_MS,
    END_FINISH_MS,
    END_HEAP_BYTES,
    END_NUMBER_COUNT
};

enum task_text { END_EXECUTOR, END_HOST, END_TEXT_COUNT };

struct task_end {
    int64_t numbers[END_NUMBER_COUNT]; /* 0 when absent */
    struct str texts[END_TEXT_COUNT];
    bool speculative, has_cpu_time;
    enum task_outcome outcome;
    bool is_resubmission; /* a second end for a task whose output was lost: no new work */
    struct str reason;    /* kept in the application */
};

/* Fills the outcome and the reason from a "Task End Reason". */
void read_end_reason(struct builder *builder, struct json reason, struct task_end *end);
/* Returns the stage to which the task's accumulator updates belong, or NULL when they do not count.
 */
struct open_stage *add_task_end(struct builder *builder, struct task_end *end);
