/* The counters of the whole node: CPUs, memory, paging and pressure. */
#pragma once

#include "probe.h"

struct kernel {
    int stat, meminfo, vmstat, cpu_pressure, memory_pressure, io_pressure, own_memory;
    LIST(struct cpu_ticks) cores; /* as last sent, by number */
};

/* False, with errno set, without proc/stat. Call kernel_close either way. */
bool kernel_open(struct kernel *kernel, const struct probe *probe);
/* Emits the cores that worked, and fills in `sample`. */
void kernel_sample(struct kernel *kernel, struct probe *probe, struct host_sample *sample);
void kernel_close(struct kernel *kernel);
