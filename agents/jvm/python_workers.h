/* The CPU time of the Python processes below this JVM, which is where PySpark's functions run. */
#pragma once

#include "agent.h"

/* Their time since the last call. For the writer. */
int64_t python_workers_read(void);
/*
 * The tags of the tasks that may be waiting for a worker, that is, whose threads are in native
 * code. Returns how many were stored.
 */
size_t python_workers_find_tasks(uint64_t *tags, size_t capacity);
