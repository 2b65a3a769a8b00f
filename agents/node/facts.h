#pragma once

#include "probe.h"

/* Emits what the node is: its hardware, system and clock. */
void facts_emit(struct probe *probe, int64_t interval_ns, const char *perf_scope);
