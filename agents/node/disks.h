/* Block devices, and which of them count towards the node's total. */
#pragma once

#include "roster.h"

struct disks {
    int diskstats;
    struct roster roster;
};

void disks_open(struct disks *disks, const struct probe *probe);
void disks_sample(struct disks *disks, struct probe *probe);
void disks_close(struct disks *disks);
