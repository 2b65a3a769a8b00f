/* A progress bar with rate and time left, on a terminal only. For one thread at a time. */
#pragma once

#include "base/common.h"

struct progress {
    const char *things; /* "logs" */
    size_t count, done;
    double weight, weight_done; /* such as bytes: what the time left is judged by */
    int64_t start_ns, shown_ns;
};

struct progress progress_begin(const char *things, size_t count, double weight);
void progress_advance(struct progress *progress, double weight);
void progress_end(void);
