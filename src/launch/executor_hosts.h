#pragma once

#include "launch/feature.h"

/* Warns of the hosts that ran Spark executors and were not asked for, with the --nodes to use. */
void review_executor_hosts(struct run *run, const struct profile *profile);
