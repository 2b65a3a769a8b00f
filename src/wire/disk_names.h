/* What the name of a block device alone says about whether another device counts the same I/O. */
#pragma once

#include <stdbool.h>

/* It passes its work on to other devices, or keeps it in memory: dm-0, md1, loop2, zram0. */
bool disk_is_virtual(const char *name);
/* It is a partition of `other`, or an NVMe namespace to which `other` is one path. */
bool disk_is_counted_by(const char *name, const char *other);
