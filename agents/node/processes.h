/* Every process on the node: what it is, and what it uses. Those that rest cost one system call. */
#pragma once

#include "cgroups.h"

struct processes;

/* Told of each process that belongs to our own user, when it is first seen. */
struct process_watcher {
    void (*found)(void *context, struct probe *probe, int64_t pid);
    void *context;
};

/* Borrows `cgroups`, in which it finds the job's limits, and `run_token`. */
struct processes *processes_open(struct probe *probe, struct cgroups *cgroups,
                                 const char *run_token, struct process_watcher watcher);
/* `host` has the kernel's counters already, and gains the job's wait for CPUs. */
void processes_sample(struct processes *processes, struct probe *probe, struct host_sample *host);
void processes_close(struct processes *processes); /* accepts NULL */
