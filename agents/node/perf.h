/* Native stacks and hardware counters: of the whole node if permitted, else of our user's work. */
#pragma once

#include "probe.h"

struct perf;

/* Never fails: where the kernel refuses, the first sample carries a note that says what to do. */
struct perf *perf_open(struct probe *probe, int64_t hz);
/* Covers a process of our own user, unless it is covered already. `context` is the perf. */
void perf_follow(void *context, struct probe *probe, int64_t pid);
const char *perf_scope_name(const struct perf *perf); /* as in host_facts */
int perf_descriptor(const struct perf *perf);
void perf_drain(struct perf *perf, struct probe *probe);
/* Emits the stacks seen since the last call, and fills in the hardware counters. */
void perf_sample(struct perf *perf, struct probe *probe, struct host_sample *sample);
void perf_close(struct perf *perf); /* accepts NULL */
