#include "host/pat/sheet.h"

#include <fnmatch.h>
#include <stdio.h>

#include "io/lines.h"
#include "wire/disk_names.h"

enum { MAX_COLUMNS = 96, MAX_DEVICES = 16384, MAX_LINE_BYTES = 1 << 20 };

/* Columns that are no metric themselves, but lead to one. */
enum {
    COLUMN_KEY = METRIC_COUNT, /* names the row's CPU, disk or interface */
    COLUMN_READ_WAIT,
    COLUMN_WRITE_WAIT,
    COLUMN_SWAP_FREE,
    COLUMN_LIMIT,
};

struct known_column {
    enum instrument instrument;
    const char *name;
    int meaning;
    double factor;
};

static const struct known_column known_columns[] = {
    { INSTRUMENT_CPUSTAT, "%user", METRIC_CPU_USER, 1 },
    { INSTRUMENT_CPUSTAT, "%nice", METRIC_CPU_NICE, 1 },
    { INSTRUMENT_CPUSTAT, "%system", METRIC_CPU_SYSTEM, 1 },
    { INSTRUMENT_CPUSTAT, "%iowait", METRIC_CPU_IOWAIT, 1 },
    { INSTRUMENT_CPUSTAT, "%steal", METRIC_CPU_STEAL, 1 },
    { INSTRUMENT_CPUSTAT, "CPU", COLUMN_KEY },

    { INSTRUMENT_MEMSTAT, "kbmemused", METRIC_MEMORY_USED, KIB },
    { INSTRUMENT_MEMSTAT, "%memused", METRIC_MEMORY_PERCENT, 1 },
    { INSTRUMENT_MEMSTAT, "kbmemfree", METRIC_MEMORY_FREE, KIB },
    { INSTRUMENT_MEMSTAT, "kbavail", METRIC_MEMORY_AVAILABLE, KIB },
    { INSTRUMENT_MEMSTAT, "kbbuffers", METRIC_MEMORY_BUFFERS, KIB },
    { INSTRUMENT_MEMSTAT, "kbcached", METRIC_MEMORY_CACHED, KIB },
    { INSTRUMENT_MEMSTAT, "kbdirty", METRIC_MEMORY_DIRTY, KIB },
    { INSTRUMENT_MEMSTAT, "kbswpused", METRIC_SWAP_USED, KIB },
    { INSTRUMENT_MEMSTAT, "kbswpfree", COLUMN_SWAP_FREE, KIB },
    { INSTRUMENT_MEMSTAT, "pgpgin/s", METRIC_PAGE_IN, KIB },
    { INSTRUMENT_MEMSTAT, "pgpgout/s", METRIC_PAGE_OUT, KIB },
    { INSTRUMENT_MEMSTAT, "fault/s", METRIC_FAULTS, 1 },
    { INSTRUMENT_MEMSTAT, "majflt/s", METRIC_MAJOR_FAULTS, 1 },
    { INSTRUMENT_MEMSTAT, "pgscand/s", METRIC_DIRECT_SCANS, 1 },

    { INSTRUMENT_NETSTAT, "rxpck/s", METRIC_NET_PACKETS_RECEIVED, 1 },
    { INSTRUMENT_NETSTAT, "txpck/s", METRIC_NET_PACKETS_SENT, 1 },
    { INSTRUMENT_NETSTAT, "rxkB/s", METRIC_NET_RECEIVED, KIB },
    { INSTRUMENT_NETSTAT, "txkB/s", METRIC_NET_SENT, KIB },
    { INSTRUMENT_NETSTAT, "rxbyt/s", METRIC_NET_RECEIVED, 1 },
    { INSTRUMENT_NETSTAT, "txbyt/s", METRIC_NET_SENT, 1 },
    { INSTRUMENT_NETSTAT, "%ifutil", METRIC_NET_BUSY, 1 },
    { INSTRUMENT_NETSTAT, "IFACE", COLUMN_KEY },

    { INSTRUMENT_IOSTAT, "r/s", METRIC_DISK_READS, 1 },
    { INSTRUMENT_IOSTAT, "w/s", METRIC_DISK_WRITES, 1 },
    { INSTRUMENT_IOSTAT, "rkB/s", METRIC_DISK_READ, KIB },
    { INSTRUMENT_IOSTAT, "wkB/s", METRIC_DISK_WRITE, KIB },
    { INSTRUMENT_IOSTAT, "rMB/s", METRIC_DISK_READ, MIB },
    { INSTRUMENT_IOSTAT, "wMB/s", METRIC_DISK_WRITE, MIB },
    { INSTRUMENT_IOSTAT, "rsec/s", METRIC_DISK_READ, 512 },
    { INSTRUMENT_IOSTAT, "wsec/s", METRIC_DISK_WRITE, 512 },
    { INSTRUMENT_IOSTAT, "await", METRIC_DISK_WAIT, 1 },
    { INSTRUMENT_IOSTAT, "r_await", COLUMN_READ_WAIT, 1 },
    { INSTRUMENT_IOSTAT, "w_await", COLUMN_WRITE_WAIT, 1 },
    { INSTRUMENT_IOSTAT, "avgqu-sz", METRIC_DISK_QUEUE, 1 },
    { INSTRUMENT_IOSTAT, "aqu-sz", METRIC_DISK_QUEUE, 1 },
    { INSTRUMENT_IOSTAT, "%util", METRIC_DISK_BUSY, 1 },
    { INSTRUMENT_IOSTAT, "Device:", COLUMN_KEY },
    { INSTRUMENT_IOSTAT, "Device", COLUMN_KEY },

    { INSTRUMENT_VMSTAT, "cs", METRIC_CONTEXT_SWITCHES, 1 },
    { INSTRUMENT_VMSTAT, "in", METRIC_INTERRUPTS, 1 },
    { INSTRUMENT_VMSTAT, "r", METRIC_RUNNING, 1 },
    { INSTRUMENT_VMSTAT, "b", METRIC_BLOCKED, 1 },
    { INSTRUMENT_VMSTAT, "si", METRIC_SWAP_IN, KIB },
    { INSTRUMENT_VMSTAT, "so", METRIC_SWAP_OUT, KIB },

    { INSTRUMENT_JVMS, "MapCount", METRIC_MAP_TASKS, 1 },
    { INSTRUMENT_JVMS, "ReduceCount", METRIC_REDUCE_TASKS, 1 },
};

struct row {
    struct str key;
    double of[COLUMN_LIMIT]; /* NaN where it has no such column */
    size_t bad_figures;
};

struct file_reader {
    struct pat_sheet *sheet;
    enum instrument instrument;
    const struct known_column *columns[MAX_COLUMNS]; /* after the host and the time */
    size_t column_count;                             /* 0 until a header is understood */
    size_t rows_since_header;
    int32_t first_owner; /* of this sample: when it comes again, so has the next sample */
};

static const struct known_column *find_column(enum instrument instrument, struct str name)
{
    for (size_t i = 0; i < COUNT_OF(known_columns); i++)
        if (known_columns[i].instrument == instrument && str_is(name, known_columns[i].name))
            return &known_columns[i];
    return NULL;
}

static bool take_header_start(struct str *line)
{
    struct str rest = *line, host, time;

    if (!str_next_word(&rest, &host) || !str_is_any_case(host, "HostName") ||
        !str_next_word(&rest, &time) || !str_is_any_case(time, "TimeStamp"))
        return false;
    *line = rest;
    return true;
}

enum instrument sheet_recognise(struct str head)
{
    enum { TELLING_COLUMNS = 2 };
    struct str header = str_before(head, "\n"), word;
    size_t matches[INSTRUMENT_COUNT] = { 0 };

    if (!take_header_start(&header))
        return INSTRUMENT_COUNT;
    while (str_next_word(&header, &word))
        for (enum instrument instrument = 0; instrument < INSTRUMENT_COUNT; instrument++)
            if (find_column(instrument, word) && ++matches[instrument] == TELLING_COLUMNS)
                return instrument;
    return INSTRUMENT_COUNT;
}

static void read_header(struct file_reader *reader, struct str names)
{
    size_t count = 0;
    bool understood = false;

    for (struct str name; count < MAX_COLUMNS && str_next_word(&names, &name); count++)
        understood |= (reader->columns[count] = find_column(reader->instrument, name)) != NULL;
    reader->column_count = understood ? count : 0;
    reader->rows_since_header = 0;
}

static bool parse_row(const struct file_reader *reader, struct str words, struct row *row)
{
    size_t count = 0;

    row->key = STR_NULL;
    row->bad_figures = 0;
    for (size_t i = 0; i < COLUMN_LIMIT; i++)
        row->of[i] = REAL_NULL;
    for (struct str word; str_next_word(&words, &word); count++) {
        const struct known_column *column =
            count < reader->column_count ? reader->columns[count] : NULL;

        if (column && column->meaning == COLUMN_KEY) {
            row->key = word;
        } else if (column) {
            row->of[column->meaning] = pat_number(word) * column->factor;
            /* A race in PAT's own script can count -1 tasks. */
            row->bad_figures += isnan(row->of[column->meaning]) &&
                                !(reader->instrument == INSTRUMENT_JVMS && str_is(word, "-1"));
        }
    }
    return count && count == reader->column_count;
}

/* The position of the device; past the limit, the last. */
static int32_t find_device(struct pat_sheet *sheet, enum device_kind kind, struct str name)
{
    char key[128] = { (char)('0' + kind) };
    size_t size = MIN(name.size, sizeof(key) - 1);

    memcpy(key + 1, name.data, size);
    if (sheet->devices.count == MAX_DEVICES)
        return (int32_t)MIN(intern_find(&sheet->device_keys, (struct str){ key, size + 1 }),
                            MAX_DEVICES - 1);

    size_t position = intern(&sheet->device_keys, &sheet->arena, (struct str){ key, size + 1 });

    if (position == sheet->devices.count)
        *ARRAY_PUSH(&sheet->arena, &sheet->devices) =
            device_of(kind, str_skip(sheet->device_keys.texts.items[position], 1));
    return (int32_t)position;
}

/* PAT drops sar's first two fields. On a 24-hour clock the second is the row's name. */
static int32_t find_owner(struct file_reader *reader, const struct row *row)
{
    size_t position = reader->rows_since_header;
    char made_up[32];

    switch (reader->instrument) {
    case INSTRUMENT_CPUSTAT:
        if (row->key.data ? isnan(pat_number(row->key)) : position == 0)
            return OWNER_NODE;
        snprintf(made_up, sizeof(made_up), "%zu", position - 1);
        return find_device(reader->sheet, DEVICE_CORE, str_or(row->key, str_of(made_up)));
    case INSTRUMENT_NETSTAT:
        /* The kernels of that time list loopback first. */
        snprintf(made_up, sizeof(made_up), "unnamed%zu", position);
        return find_device(reader->sheet, DEVICE_INTERFACE,
                           str_or(row->key, str_of(position ? made_up : "lo")));
    case INSTRUMENT_IOSTAT:
        return find_device(reader->sheet, DEVICE_DISK, str_or(row->key, STR("unnamed")));
    default:
        return OWNER_NODE;
    }
}

static void complete_cpu(struct row *row, bool of_core)
{
    double busy = row->of[METRIC_CPU_USER] + row->of[METRIC_CPU_NICE] + row->of[METRIC_CPU_SYSTEM];

    for (enum metric metric = METRIC_CPU_USER; of_core && metric <= METRIC_CPU_STEAL; metric++)
        row->of[metric] = REAL_NULL;
    row->of[METRIC_CPU_BUSY] = busy;
}

/* Before sysstat 11.7.4, "used" is all that is not free. Its share shows which a row means. */
static void complete_memory(struct pat_sheet *sheet, double *of)
{
    const double rounding_percent = 0.011;
    double used = of[METRIC_MEMORY_USED], share = of[METRIC_MEMORY_PERCENT] / 100;
    double cache = of[METRIC_MEMORY_BUFFERS] + of[METRIC_MEMORY_CACHED];

    if (isnan(of[METRIC_MEMORY_FREE]) && share > 0)
        of[METRIC_MEMORY_FREE] = used / share - used;

    double all = used + of[METRIC_MEMORY_FREE];

    if (100 * fabs(used / all - share) < rounding_percent && used >= cache) {
        sheet->memory_bytes = all;
        of[METRIC_MEMORY_USED] = used - cache;
        of[METRIC_MEMORY_PERCENT] = 100 * (used - cache) / all;
    } else if (share > 0 && used > 0) {
        sheet->memory_used_sum += used;
        sheet->memory_share_sum += share;
    }
    sheet->swap_bytes = fmax(sheet->swap_bytes, of[METRIC_SWAP_USED] + of[COLUMN_SWAP_FREE]);
}

/* sysstat 12 has neither await nor svctm, but what they were made from. */
static void complete_disk(double *of)
{
    double reads = of[METRIC_DISK_READS], writes = of[METRIC_DISK_WRITES];

    if (!(reads + writes > 0)) {
        of[METRIC_DISK_WAIT] = REAL_NULL;
        return;
    }
    if (isnan(of[METRIC_DISK_WAIT]))
        of[METRIC_DISK_WAIT] =
            (reads * of[COLUMN_READ_WAIT] + writes * of[COLUMN_WRITE_WAIT]) / (reads + writes);
    of[METRIC_DISK_SERVICE] = of[METRIC_DISK_BUSY] / 100 * 1000 / (reads + writes);
}

static void add_row(struct file_reader *reader, int64_t stamp, struct row *row)
{
    struct pat_sheet *sheet = reader->sheet;
    enum instrument instrument = reader->instrument;
    struct pat_file *file = &sheet->files[instrument];
    bool has_devices = instrument == INSTRUMENT_CPUSTAT || instrument == INSTRUMENT_NETSTAT ||
                       instrument == INSTRUMENT_IOSTAT;
    int32_t owner = find_owner(reader, row);

    if (!has_devices || !file->stamps.count || reader->rows_since_header == 0 ||
        owner == reader->first_owner) {
        *ARRAY_PUSH(&sheet->arena, &file->stamps) = stamp;
        reader->first_owner = owner;
    }
    if (instrument_begins_since_boot(instrument) && file->stamps.count == 1)
        return;
    file->bad_figures += row->bad_figures;
    if (instrument == INSTRUMENT_CPUSTAT)
        complete_cpu(row, owner != OWNER_NODE);
    else if (instrument == INSTRUMENT_MEMSTAT)
        complete_memory(sheet, row->of);
    else if (instrument == INSTRUMENT_IOSTAT)
        complete_disk(row->of);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double limit = metric_info(metric)->unit == UNIT_PERCENT ? 100 : INFINITY;

        if (!isnan(row->of[metric]))
            *ARRAY_PUSH(&sheet->arena, &file->data) =
                (struct datum){ (int64_t)file->stamps.count - 1, owner, metric,
                                fmin(row->of[metric], limit) };
    }
}

static bool read_line(struct file_reader *reader, struct str line)
{
    struct str host, time = STR_NULL;
    struct row row;

    if (take_header_start(&line)) {
        read_header(reader, line);
        return reader->column_count > 0;
    }
    if (!str_next_word(&line, &host))
        return true;
    str_next_word(&line, &time);

    int64_t stamp = pat_stamp(time);
    bool ok = stamp != INT_NULL && parse_row(reader, line, &row);

    if (stamp != INT_NULL && !str_trim(line).size)
        return true; /* PAT also stamps sar's blank lines */
    if (ok && !reader->sheet->host_name.data)
        reader->sheet->host_name = str_copy(&reader->sheet->arena, host);
    if (ok)
        add_row(reader, stamp, &row);
    reader->rows_since_header++;
    return ok;
}

bool sheet_read(struct pat_sheet *sheet, enum instrument instrument, const char *path,
                struct error *err)
{
    struct line_reader *lines =
        line_reader_open(path, (struct line_reader_options){ MAX_LINE_BYTES }, err);
    struct file_reader reader = { sheet, instrument };
    struct pat_file *file = &sheet->files[instrument];
    enum line_status status = LINE_FAILED;
    bool last_is_bad = false;

    for (struct str line; lines && (status = line_reader_next(lines, &line, err)) == LINE_READY;) {
        last_is_bad = !read_line(&reader, line);
        if (last_is_bad && !file->bad_rows++)
            file->first_bad_line = line_reader_line_number(lines);
        if (file->bad_figures && !file->first_bad_figure_line)
            file->first_bad_figure_line = line_reader_line_number(lines);
    }
    /* PAT stops its instruments in the middle of a line. */
    file->bad_rows -= last_is_bad && file->stamps.count;
    line_reader_free(lines);
    return status == LINE_END;
}

/* 0 for hardware, and more for each step away from it. */
static int interface_distance(const char *name)
{
    if (strcmp(name, "lo") == 0)
        return INT_MAX;
    if (fnmatch("@(*.*|vlan*|br*|virbr*|docker*|veth*|vnet*|tun*|tap*|cni*|cali*|flannel*|vxlan*|"
                "ovs*|ifb*|sit*|gre*|wg*|lxc*|cilium*)",
                name, FNM_EXTMATCH) == 0)
        return 2;
    return fnmatch("@(bond|team)*", name, FNM_EXTMATCH) == 0;
}

static bool is_counted_elsewhere(const struct pat_sheet *sheet, const struct device *disk)
{
    ARRAY_EACH(other, &sheet->devices)
        if (other->kind == DEVICE_DISK && disk_is_counted_by(disk->name.data, other->name.data))
            return true;
    return disk_is_virtual(disk->name.data);
}

void sheet_choose_totals(struct pat_sheet *sheet)
{
    int nearest = INT_MAX - 1;

    ARRAY_EACH(device, &sheet->devices)
        if (device->kind == DEVICE_INTERFACE)
            nearest = MIN(nearest, interface_distance(device->name.data));
    ARRAY_EACH(device, &sheet->devices)
        if (device->kind == DEVICE_INTERFACE)
            device->in_total = interface_distance(device->name.data) == nearest;
        else if (device->kind == DEVICE_DISK)
            device->in_total = !is_counted_elsewhere(sheet, device);
}
