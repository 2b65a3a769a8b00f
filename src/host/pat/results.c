#include "host/pat/results.h"

#include "host/pat/perfout.h"
#include "host/pat/sheet.h"

enum {
    LONGEST_INTERVAL_SECONDS = 86400,
    JITTER_SECONDS = 2, /* a line is stamped when PAT filters it, not when it was measured */
};

/* Samples are put on a regular grid, whose slot 0 begins at `start_ns`. */
struct grid {
    int64_t start_ns, interval_ns;
};

struct node_loader {
    struct profile *profile;
    struct node *node;
    struct pat_sheet sheet;
    struct grid grid;
    ARRAY(struct datum) data; /* of all files, with slots for samples, in order */
    struct tracks *tracks;
    struct track_group **groups; /* of each device, once it has worked */
    double cpu_count, task_counts[2];
    struct hot_spots hot;
    struct perfout *perfout;
    struct period window; /* of perfout */
    bool has_window, window_counted;
};

static int64_t median_step(struct arena *arena, const struct int_list *stamps)
{
    struct int_list steps = { 0 };

    for (size_t i = 1; i < stamps->count; i++)
        *ARRAY_PUSH(arena, &steps) = stamps->items[i] - stamps->items[i - 1];
    ARRAY_SORT(&steps, compare_int64);

    int64_t median = steps.count ? steps.items[(steps.count - 1) / 2] : 1;

    return MIN(MAX(median, 1), LONGEST_INTERVAL_SECONDS);
}

/*
 * Stamps are whole seconds, so a fractional SAMPLE_RATE shows as steps of two lengths that keep
 * taking turns. Its length in ns, or 0 if the stamps are not like that.
 */
static int64_t fractional_step_ns(const struct int_list *stamps)
{
    enum { LEAST_TURNS = 2, RAREST_TURN = 5 };
    int64_t shortest = INT64_MAX, longest = 0;
    size_t first = 0, last = 0, long_steps = 0;

    for (size_t i = 1; i < stamps->count; i++) {
        shortest = MIN(shortest, stamps->items[i] - stamps->items[i - 1]);
        longest = MAX(longest, stamps->items[i] - stamps->items[i - 1]);
    }
    if (shortest < 0 || longest - 1 != shortest || longest > LONGEST_INTERVAL_SECONDS)
        return 0;
    for (size_t i = 1; i < stamps->count; i++) {
        if (stamps->items[i] - stamps->items[i - 1] == longest) {
            first = first ?: i;
            last = i;
            long_steps++;
        }
    }

    size_t least = MAX(LEAST_TURNS, stamps->count / RAREST_TURN);

    if (long_steps < (shortest ? least : LEAST_TURNS) || stamps->count - 1 - long_steps < least)
        return 0;
    return (stamps->items[last] - stamps->items[first]) * NS_PER_SECOND / (int64_t)(last - first);
}

/* Of the instruments that have samples, the one with the best stamps sets the pace. */
static struct grid find_grid(struct pat_sheet *sheet)
{
    static const enum instrument best_first[] = { INSTRUMENT_CPUSTAT, INSTRUMENT_NETSTAT,
                                                  INSTRUMENT_IOSTAT,  INSTRUMENT_VMSTAT,
                                                  INSTRUMENT_MEMSTAT, INSTRUMENT_JVMS };

    for (size_t i = 0; i < COUNT_OF(best_first); i++) {
        const struct int_list *stamps = &sheet->files[best_first[i]].stamps;

        if (!stamps->count)
            continue;

        int64_t step_ns =
            fractional_step_ns(stamps) ?: median_step(&sheet->arena, stamps) * NS_PER_SECOND;
        int64_t lead_ns = instrument_begins_since_boot(best_first[i]) ? 0 : step_ns;

        return (struct grid){ MAX(stamps->items[0] * NS_PER_SECOND - lead_ns, 0), step_ns };
    }
    return (struct grid){ 0, NS_PER_SECOND };
}

/* Files begin together, so a first stamp that is within its rounding of the start belongs there. */
static int64_t first_slot(struct grid grid, enum instrument instrument, double stamped)
{
    int64_t usual = instrument_begins_since_boot(instrument) ? -1 : 0;
    double late_slots = stamped - (double)usual;

    if (grid.interval_ns % NS_PER_SECOND &&
        fabs(late_slots) <= 1 + NS_PER_SECOND / (double)grid.interval_ns)
        return usual;
    /* Our own memstat is not late. */
    return instrument == INSTRUMENT_MEMSTAT && llround(stamped) == -1 ? 0 : llround(stamped);
}

/* sar keeps better time than its stamps, so samples follow each other unless a stamp leaps ahead.
 */
static void place_samples(struct node_loader *loader, enum instrument instrument)
{
    struct pat_file *file = &loader->sheet.files[instrument];
    struct grid grid = loader->grid;
    double interval = (double)grid.interval_ns;
    bool is_late = instrument == INSTRUMENT_MEMSTAT; /* its stamps are those of the next sample */
    /* Others may begin before the file that set the pace, but jvms' first row is no interval. */
    int64_t earliest = instrument == INSTRUMENT_JVMS ? 0 : -grid.start_ns / grid.interval_ns;
    int64_t latest = (UINT32_MAX * NS_PER_SECOND - grid.start_ns) / grid.interval_ns, slot = 0;

    ARRAY_EACH(stamp, &file->stamps) {
        double stamped = (double)(*stamp * NS_PER_SECOND - grid.start_ns) / interval - 1 - is_late;

        if (stamp == file->stamps.items)
            slot = first_slot(grid, instrument, stamped);
        else if (stamped - (double)++slot > 0.5 + JITTER_SECONDS * NS_PER_SECOND / interval)
            slot = llround(stamped);
        *stamp = slot;
    }
    ARRAY_EACH(datum, &file->data) {
        datum->sample = file->stamps.items[datum->sample];
        if (datum->sample >= earliest && datum->sample <= latest)
            *ARRAY_PUSH(&loader->sheet.arena, &loader->data) = *datum;
    }
}

static int compare_slots(const void *a, const void *b)
{
    return COMPARE(((const struct datum *)a)->sample, ((const struct datum *)b)->sample);
}

static struct period period_of(const struct node_loader *loader, int64_t slot)
{
    int64_t start_ns = loader->grid.start_ns + slot * loader->grid.interval_ns;

    return (struct period){ start_ns, start_ns + loader->grid.interval_ns };
}

static void add_device_row(struct node_loader *loader, int32_t owner, const struct values *values)
{
    const struct device *device = &loader->sheet.devices.items[owner];

    values_total(group_values(tracks_node_group(loader->tracks)), device, values);
    if (!loader->groups[owner] && (device->kind == DEVICE_CORE || values_show_work(values)))
        loader->groups[owner] = tracks_add_group(loader->tracks, 0);
    if (loader->groups[owner])
        *group_values(loader->groups[owner]) = *values;
}

/* Returns the first datum of the next slot. */
static const struct datum *add_slot(struct node_loader *loader, const struct datum *datum)
{
    const struct datum *end = loader->data.items + loader->data.count;
    struct values *totals = group_values(tracks_node_group(loader->tracks)), row = { 0 };

    for (int64_t slot = datum->sample; datum < end && datum->sample == slot; datum++) {
        values_set(datum->owner == OWNER_NODE ? totals : &row, datum->metric, datum->value);
        if (row.present &&
            (datum + 1 == end || datum[1].owner != datum->owner || datum[1].sample != slot)) {
            add_device_row(loader, datum->owner, &row);
            row.present = 0;
        }
    }
    values_complete_cpu(totals, loader->cpu_count);
    /* jvms drifts, and so skips slots. */
    for (size_t i = 0; i < COUNT_OF(loader->task_counts); i++) {
        if (values_has(totals, METRIC_MAP_TASKS + i))
            loader->task_counts[i] = totals->of[METRIC_MAP_TASKS + i];
        values_set(totals, METRIC_MAP_TASKS + i, loader->task_counts[i]);
    }
    return datum;
}

/* Perf gives only shares. What they are shares of comes from cpustat, or is taken as one core. */
static void count_window(struct node_loader *loader, const struct datum *from)
{
    double busy_sum = 0, count = 0, seconds = period_seconds(loader->window);

    for (const struct datum *datum = from;
         datum && datum < loader->data.items + loader->data.count &&
         period_of(loader, datum->sample).start_ns < loader->window.end_ns;
         datum++)
        if (datum->owner == OWNER_NODE && datum->metric == METRIC_CPU_BUSY) {
            busy_sum += datum->value;
            count++;
        }

    double cores = busy_sum / count / 100 * loader->cpu_count;

    perfout_count(loader->perfout, &loader->hot, (isnan(cores) ? 1 : cores) * seconds);
    hot_end_interval(&loader->hot, loader->tracks, seconds);
    loader->window_counted = true;
}

/* Counts each window once it has begun. False when none holds the moment. */
static bool follow_perfout(struct node_loader *loader, int64_t time_ns, const struct datum *from)
{
    while (loader->has_window && loader->window.start_ns <= time_ns) {
        if (!loader->window_counted)
            count_window(loader, from);
        if (time_ns < loader->window.end_ns)
            return true;
        loader->has_window = perfout_next(loader->perfout, &loader->window);
        loader->window_counted = false;
    }
    return false;
}

static void build_series(struct node_loader *loader, size_t node_count)
{
    const struct datum *datum = loader->data.items;
    struct node *node = loader->node;
    int64_t previous_end_ns = INT64_MAX;

    while (datum && datum < loader->data.items + loader->data.count) {
        struct period period = period_of(loader, datum->sample);

        if (period.start_ns > previous_end_ns)
            *ARRAY_PUSH(&loader->profile->arena, &node->gaps) =
                (struct period){ previous_end_ns, period.start_ns };
        hot_show(&loader->hot,
                 follow_perfout(loader, period.start_ns + node->interval_ns / 2, datum));
        datum = add_slot(loader, datum);
        tracks_commit(loader->tracks, period, node_count);
        previous_end_ns = period.end_ns;
    }
    if (!loader->data.count)
        follow_perfout(loader, INT64_MAX, NULL);
}

static void set_facts(struct node_loader *loader)
{
    const struct pat_sheet *sheet = &loader->sheet;
    struct node *node = loader->node;
    double memory_bytes = sheet->memory_bytes ?: sheet->memory_used_sum / sheet->memory_share_sum;
    int64_t cores = 0;

    ARRAY_EACH(device, &sheet->devices)
        cores += device->kind == DEVICE_CORE;
    loader->cpu_count = cores ? (double)cores : REAL_NULL;
    node->facts.cpu_count = cores ?: INT_NULL;
    node->facts.host_name = str_copy(&loader->profile->arena, sheet->host_name);
    if (memory_bytes > 0 && memory_bytes < (double)INT64_MAX) {
        node->facts.memory_bytes = llround(memory_bytes);
        node->facts.swap_bytes = llround(sheet->swap_bytes);
    }
    node->interval_ns = loader->grid.interval_ns;
    for (enum instrument instrument = 0; !node->sample_count && instrument < INSTRUMENT_COUNT;
         instrument++)
        node->sample_count = (int64_t)sheet->files[instrument].stamps.count;
}

static void build_node(struct node_loader *loader, size_t node_count)
{
    struct arena *arena = &loader->profile->arena;
    struct pat_sheet *sheet = &loader->sheet;

    set_facts(loader);
    loader->tracks = tracks_new(loader->node);
    loader->groups = ARENA_ARRAY(&sheet->arena, struct track_group *, sheet->devices.count);
    build_series(loader, node_count);
    for (size_t i = 0; i < sheet->devices.count; i++)
        if (loader->groups[i])
            group_finish_device(loader->groups[i], sheet->devices.items[i], arena);
    hot_finish(&loader->hot, loader->node, arena);
    tracks_finish(loader->tracks, arena);
}

static void read_file(struct node_loader *loader, enum instrument instrument, const char *path)
{
    const struct pat_file *file = &loader->sheet.files[instrument];
    struct error err = { 0 };

    if (!sheet_read(&loader->sheet, instrument, path, &err))
        profile_note(loader->profile, "%s: %s", path, err.message);
    else if (!file->stamps.count)
        profile_note(loader->profile, "%s: %s", path,
                     file->bad_rows ? "no header of it has the columns of PAT's file of that name, "
                                      "with rows to match"
                                    : "it has no samples; was sysstat installed on the node?");
    else if (file->bad_rows)
        profile_note(loader->profile,
                     "%s: line %zu does not match its header; %zu such line%s left out", path,
                     file->first_bad_line, file->bad_rows, file->bad_rows == 1 ? " is" : "s are");
    if (file->bad_figures)
        profile_note(loader->profile,
                     "%s: line %zu has a damaged figure; %zu such figure%s left out", path,
                     file->first_bad_figure_line, file->bad_figures,
                     file->bad_figures == 1 ? " is" : "s are");
}

bool pat_load_node(struct profile *profile, const struct pat_node_files *files, size_t node_count)
{
    struct node_loader loader = { profile, .task_counts = { REAL_NULL, REAL_NULL } };
    const char *perf_path = files->paths[INSTRUMENT_PERF];
    struct error err = { 0 };

    for (enum instrument instrument = 0; instrument <= INSTRUMENT_JVMS; instrument++)
        if (files->paths[instrument])
            read_file(&loader, instrument, files->paths[instrument]);
    sheet_choose_totals(&loader.sheet);
    loader.grid = find_grid(&loader.sheet);

    struct str name = str_or(files->name, str_or(loader.sheet.host_name, STR("node")));

    for (enum instrument instrument = 0; instrument <= INSTRUMENT_JVMS; instrument++)
        place_samples(&loader, instrument);
    ARRAY_SORT(&loader.data, compare_slots);
    if (perf_path)
        loader.perfout = perfout_open(perf_path, profile, name, &err);
    loader.has_window = loader.perfout && perfout_next(loader.perfout, &loader.window);

    bool has_data = loader.has_window || loader.data.count;

    if (has_data) {
        loader.node = node_new(profile, name);
        build_node(&loader, node_count);
    }
    if (err.kind || !perfout_close(loader.perfout, &err))
        profile_note(profile, "%s: %s", perf_path, err.message);
    arena_release(&loader.sheet.arena);
    return has_data;
}
