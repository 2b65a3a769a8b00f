/* Independent pieces of work, spread over threads. */
#pragma once

#include "base/common.h"

/* The CPUs that this process may run on. */
size_t pool_cpu_count(void);

/*
 * Calls `work` for every item below `item_count`, starting them in order, on at most
 * `thread_count` threads of which the caller's is one. Returns when all are done.
 */
void pool_run(size_t thread_count, size_t item_count, void (*work)(void *context, size_t item),
              void *context);
