#include "disks.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

/* These pass their work on to other devices, or keep it in memory. */
static bool is_virtual(const char *name)
{
    static const char *const patterns[] = { "loop[0-9]*", "ram[0-9]*", "zram[0-9]*", "dm-*",
                                            "md[0-9_]*",  "zd[0-9]*",  "drbd[0-9]*" };

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* sda1 of sda, or nvme0n1p1 of nvme0n1. */
static bool is_partition_of(const char *name, const char *disk)
{
    size_t size = strlen(disk);

    if (!size || !starts_with(name, disk))
        return false;
    if (isdigit((unsigned char)disk[size - 1]) && name[size++] != 'p')
        return false;
    return isdigit((unsigned char)name[size]);
}

/* nvme0c1n1 leads to nvme0n1. Every kernel counts I/O on the paths, and some on both. */
static bool is_path_to(const char *path, const char *name)
{
    const char *space = strrchr(name, 'n');
    char pattern[2 * DEVICE_NAME_BYTES];

    if (!starts_with(name, "nvme"))
        return false;
    snprintf(pattern, sizeof(pattern), "%.*sc[0-9]*%s", (int)(space - name), name, space);
    return fnmatch(pattern, path, 0) == 0;
}

static bool counts_in_total(const struct disks *disks, const struct probe *probe, const char *name)
{
    LIST_EACH(other, &disks->roster.entries)
        if (is_partition_of(name, other->name) || is_path_to(other->name, name))
            return false;

    struct names below = probe_list(probe, "sys/block/%s/slaves", name);
    bool stacked = below.list.count > 0;

    names_release(&below);
    return !stacked && !is_virtual(name);
}

static void describe(const struct disks *disks, struct probe *probe, const char *name)
{
    char model[64];

    copy_line(model, sizeof(model), probe_read(probe, "sys/block/%s/device/model", name));

    struct host_device device = {
        .time_ns = probe->time_ns,
        .kind = wire_text("disk"),
        .name = wire_text(name),
        .model = wire_text(model),
        .in_total = counts_in_total(disks, probe, name),
        .speed_mbit = WIRE_NULL,
    };
    probe_emit(probe, &host_device_type, &device);
}

/* Older kernels end the line early, which leaves the later counters null. */
static void emit_counters(const struct probe *probe, const char *name, char *counters)
{
    struct disk_sample sample = { probe->time_ns, wire_text(name) };

    for (size_t i = 0; i < disk_sample_type.field_count; i++)
        if (disk_sample_type.fields[i].kind == WIRE_INT)
            *(int64_t *)((char *)&sample + disk_sample_type.fields[i].offset) =
                take_number(&counters);
    probe_emit(probe, &disk_sample_type, &sample);
}

void disks_open(struct disks *disks, const struct probe *probe)
{
    disks->diskstats = probe_open(probe, "proc/diskstats");
}

void disks_sample(struct disks *disks, struct probe *probe)
{
    char *text = probe_reread(probe, disks->diskstats);

    for (char *line; (line = take_line(&text));) {
        take_number(&line); /* major */
        take_number(&line); /* minor */

        const char *name = take_word(&line);

        if (*name && roster_update(&disks->roster, name, line))
            emit_counters(probe, name, line);
    }
    /* What a disk is depends on the others, so new ones are described after the whole list. */
    LIST_EACH(entry, &disks->roster.entries)
        if (entry->is_new)
            describe(disks, probe, entry->name);
    roster_sweep(&disks->roster);
}

void disks_close(struct disks *disks)
{
    close_if_open(disks->diskstats);
    roster_release(&disks->roster);
}
