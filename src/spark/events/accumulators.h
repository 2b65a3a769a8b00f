/* Accumulators: the named figures that tasks add to, which are most of a log's bytes. */
#pragma once

#include "spark/events/builder.h"

/* Whether an accumulator of this name is worth its memory under the reader's options. */
bool accumulator_is_wanted(const struct builder *builder, struct str name);
/* A logged value as a number: digits, or H:MM:SS.fff in ms. Null for anything else. */
int64_t accumulator_value(struct json value);
int64_t accumulator_value_of_text(struct str text);

struct open_accumulator *builder_accumulator(struct builder *builder, int64_t stage_id, int64_t id,
                                             struct str name);

/*
 * Adds one task's update. Tasks list their accumulators in the same order, so `link`, which is
 * where the last task went next, nearly always spares a look-up. Returns the link to go on with.
 */
static inline struct open_accumulator **accumulator_add(struct builder *builder, int64_t stage_id,
                                                        struct open_accumulator **link, int64_t id,
                                                        const struct str *name, int64_t update)
{
    if (!*link || (*link)->public.id != id)
        *link = builder_accumulator(builder, stage_id, id, *name);
    if (builder->options.keep & SPARK_KEEP_ACCUMULATORS)
        median_add(&(*link)->updates, update);
    else
        median_add_to_bounds(&(*link)->updates, update);
    return &(*link)->successor;
}

/* Reads the "Accumulables" of a completed stage. */
void read_stage_totals(struct builder *builder, struct open_stage *stage, struct json list);
void finish_accumulators(struct builder *builder);

/* The name that Spark 3 gives a metric of an older version; others stay as they are. */
struct str modern_metric_name(struct str name);
