/* What a Spark application would have taken on another number of task slots. */
#pragma once

#include "spark/app.h"
#include "table/table.h"

enum { WHATIF_MAX_CORES = 1000000 };

struct prediction {
    int64_t cores;
    double seconds, speed_up, utilisation_percent, core_hours;
};

/* A stage on the chain that decided the recorded run's length. */
struct critical_stage {
    int64_t stage;
    int64_t tasks;
    double seconds, longest_task_seconds;
    struct str code;
};

struct whatif {
    double recorded_seconds;
    int64_t recorded_cores; /* the most slots that it had at once */
    ARRAY(struct prediction) predictions;
    double driver_seconds; /* in which no stage ran */
    double floor_seconds;  /* with a slot for every task */
    int64_t enough_cores;  /* past which no number of cores saves a tenth of the time */
    ARRAY(struct critical_stage) critical_path; /* longest first */
    struct str_list left_out; /* what the model does not cover, for this application */
};

extern const struct schema prediction_schema, critical_stage_schema;

/* Without `cores`, it picks sizes around the recorded one. False when no task is in the log. */
bool whatif_predict(struct arena *arena, const struct spark_app *app, struct int_list cores,
                    struct whatif *whatif);
