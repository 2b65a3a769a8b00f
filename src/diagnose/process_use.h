/* Which process used a resource of its node. */
#pragma once

#include "diagnose/inquiry.h"
#include "model/node.h"

/* Over the period, counting unknown as none. */
double process_mean(const struct process *process, enum metric metric, struct period period);

/* Of one or two metrics added up; `second` may be METRIC_COUNT. */
struct process_use {
    const struct process *process; /* NULL when none used any */
    double mean;
    double mean_of_all; /* of the processes that were looked at */
    size_t namesakes;   /* those with its name, itself too; `mean` covers them all */
};

/* The heaviest user among the job's processes, or among the foreign ones. */
struct process_use heaviest_process(const struct node *node, bool in_job, enum metric first,
                                    enum metric second, struct period period);
/* "`backup` (pid 812 and 2 more)" */
struct str process_use_name(struct inquiry *inquiry, const struct process_use *use);
