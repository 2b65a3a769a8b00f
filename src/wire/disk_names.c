#include "wire/disk_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

bool disk_is_virtual(const char *name)
{
    static const char *const patterns[] = { "loop[0-9]*", "ram[0-9]*", "zram[0-9]*", "dm-*",
                                            "md[0-9_]*",  "zd[0-9]*",  "drbd[0-9]*" };

    for (size_t i = 0; i < sizeof(patterns) / sizeof(patterns[0]); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* sda1 of sda, or nvme0n1p1 of nvme0n1. */
static bool is_partition_of(const char *name, const char *disk)
{
    size_t size = strlen(disk);

    if (!size || strncmp(name, disk, size) != 0)
        return false;
    if (isdigit((unsigned char)disk[size - 1]) && name[size++] != 'p')
        return false;
    return isdigit((unsigned char)name[size]);
}

/* nvme0c1n1 leads to nvme0n1. Every kernel counts I/O on the paths, and some on both. */
static bool is_path_to(const char *path, const char *name)
{
    const char *space = strrchr(name, 'n');
    char pattern[128];

    if (strncmp(name, "nvme", strlen("nvme")) != 0)
        return false;
    snprintf(pattern, sizeof(pattern), "%.*sc[0-9]*%s", (int)(space - name), name, space);
    return fnmatch(pattern, path, 0) == 0;
}

bool disk_is_counted_by(const char *name, const char *other)
{
    return is_partition_of(name, other) || is_path_to(other, name);
}
