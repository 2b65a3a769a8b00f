/*
 * Prices trouble on the nodes. A rule says how much it held the job back at each moment. With
 * Spark, that is taken from the tasks that ran there and then, and replayed. Any other job is taken
 * to move at the pace of its worst node.
 */
#pragma once

#include "diagnose/inquiry.h"
#include "model/node.h"

struct stall {
    double share;   /* of their time, what the threads that it hit lost: 0 to 1 */
    double threads; /* how many it hit */
};

struct trouble {
    struct stall (*measure)(const struct node *node, size_t point);
    /* Sets title, evidence and advice, for the node that lost most and the time in which it did. */
    void (*describe)(struct inquiry *inquiry, const struct node *node, struct period period,
                     struct finding *finding);
};

void trouble_price(struct inquiry *inquiry, const struct trouble *trouble);

/* The node's value at a point of its timeline, or `fallback` where it is unknown. */
static inline double node_at(const struct node *node, enum metric metric, size_t point,
                             double fallback)
{
    double value = series_at(node_series(node, metric), point);

    return isnan(value) ? fallback : value;
}

/* With its neighbours, for what is read at an instant or counted in bursts. */
static inline struct period period_around(const struct node *node, size_t point)
{
    const struct timeline *timeline = &node->timeline;

    return (struct period){ timeline->items[point - MIN(point, 2)].start_ns,
                            timeline->items[MIN(point + 2, timeline->count - 1)].end_ns };
}

static inline double node_mean(const struct node *node, enum metric metric, struct period period)
{
    return series_mean(node_series(node, metric), period);
}

/* How busy the job was on the node: 0 when idle, and 1 from a whole core on. */
double job_activity(const struct node *node, size_t point);
/* The device with the highest mean of the metric; NULL when none has it. */
const struct device *busiest_device(const struct node *node, enum metric metric,
                                    struct period period);
