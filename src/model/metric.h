/* What is measured on a node, and on its cores, devices, cgroups and processes. */
#pragma once

#include "table/table.h"

enum metric {
    /* Percent of all cores. Busy is user + nice + system. A core has only CPU_BUSY. */
    METRIC_CPU_BUSY,
    METRIC_CPU_USER,
    METRIC_CPU_NICE,
    METRIC_CPU_SYSTEM,
    METRIC_CPU_IOWAIT,
    METRIC_CPU_STEAL,
    METRIC_CPU_CORES, /* also of a process, a cgroup and a hot spot */
    METRIC_JOB_CPU_CORES,
    METRIC_JOB_CPU_WAIT_CORES, /* known only while the CPUs are contended */
    METRIC_FOREIGN_CPU_CORES,  /* used by processes of ROLE_OTHER */

    METRIC_RUNNING,
    METRIC_BLOCKED,
    METRIC_CONTEXT_SWITCHES,
    METRIC_INTERRUPTS,
    METRIC_MAP_TASKS,
    METRIC_REDUCE_TASKS,

    /* Used, buffers, cached and free add up to the node's memory. */
    METRIC_MEMORY_USED, /* also of a process (resident) and a cgroup */
    METRIC_MEMORY_BUFFERS,
    METRIC_MEMORY_CACHED,
    METRIC_MEMORY_FREE,
    METRIC_MEMORY_AVAILABLE,
    METRIC_MEMORY_DIRTY,
    METRIC_MEMORY_PERCENT,
    METRIC_SWAP_USED,

    METRIC_PAGE_IN,
    METRIC_PAGE_OUT,
    METRIC_FAULTS,
    METRIC_MAJOR_FAULTS,
    METRIC_SWAP_IN,
    METRIC_SWAP_OUT,
    METRIC_DIRECT_SCANS,
    METRIC_OOM_KILLS, /* a rate like the others: series_total counts them */

    /* Of a disk, and of the node. A process has the first two. */
    METRIC_DISK_READ,
    METRIC_DISK_WRITE,
    METRIC_DISK_READS,
    METRIC_DISK_WRITES,
    METRIC_DISK_WAIT,
    METRIC_DISK_SERVICE,
    METRIC_DISK_QUEUE,
    METRIC_DISK_BUSY, /* of the node: its busiest disk */

    /* Of an interface or InfiniBand port. The node's are those of its interfaces. */
    METRIC_NET_RECEIVED,
    METRIC_NET_SENT,
    METRIC_NET_PACKETS_RECEIVED,
    METRIC_NET_PACKETS_SENT,
    METRIC_NET_DROPS,
    METRIC_NET_BUSY, /* of the node: its busiest link, InfiniBand included */
    METRIC_INFINIBAND_RECEIVED,
    METRIC_INFINIBAND_SENT,

    METRIC_PRESSURE_CPU,
    METRIC_PRESSURE_MEMORY,
    METRIC_PRESSURE_MEMORY_FULL,
    METRIC_PRESSURE_IO,
    METRIC_PRESSURE_IO_FULL,

    /* Of a cgroup. The node's are those of its most throttled cgroup. */
    METRIC_THROTTLED_PERIODS,
    METRIC_THROTTLED_CORES,

    /* With --perf, where the hardware counts them. */
    METRIC_CYCLES,
    METRIC_INSTRUCTIONS,
    METRIC_CACHE_MISSES,

    METRIC_COUNT
};

struct metric_info {
    const char *name; /* for CSV, JSON and SQL */
    const char *label;
    enum unit unit;
    const char *axis; /* the unit in words: "%", "cores", "bytes/s" */
    const char *help;
    bool peaks_low; /* its worst value is its lowest, as with free memory */
};

const struct metric_info *metric_info(enum metric metric);
