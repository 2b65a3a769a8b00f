#pragma once

#include "base/common.h"

int64_t clock_monotonic_ns(void);
int64_t clock_epoch_ns(void);
/* Ends early when a signal is handled. */
void clock_sleep_ns(int64_t duration_ns);
