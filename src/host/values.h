/* The metrics of one thing over one interval, and how devices add up to their node. */
#pragma once

#include "model/node.h"

/* Zeroed, it is empty. A metric that is set to NaN is known to have a gap. */
struct values {
    uint64_t present; /* a bit for each metric */
    double of[METRIC_COUNT];
};

_Static_assert(METRIC_COUNT <= 64, "a metric needs a bit of `present`");

static inline bool values_has(const struct values *values, enum metric metric)
{
    return values->present >> metric & 1;
}

static inline double values_get(const struct values *values, enum metric metric)
{
    return values_has(values, metric) ? values->of[metric] : REAL_NULL;
}

static inline void values_set(struct values *values, enum metric metric, double value)
{
    values->present |= UINT64_C(1) << metric;
    values->of[metric] = value;
}

static inline void values_add(struct values *values, enum metric metric, double value)
{
    values_set(values, metric, value + (values_has(values, metric) ? values->of[metric] : 0));
}

/* Whether any is above zero. */
bool values_show_work(const struct values *values);
/* Sets the busy share and the cores from the other shares. */
void values_complete_cpu(struct values *values, double cpu_count);
/* Counts the device in its node's totals. A gap in a part is a gap in the sum. */
void values_total(struct values *node, const struct device *device, const struct values *part);
