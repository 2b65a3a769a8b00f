/* Series as tables, with a column for each metric that anything in the table has. */
#include "host/tables.h"

struct metric_row {
    struct str node, device;
    int64_t start_ms;
    double seconds;
    double values[];
};

/* Something whose series fill rows. */
struct subject {
    const struct node *node;
    struct str device; /* null for the node itself */
    const struct series_set *series;
};

struct subject_list {
    ARRAY_FIELDS(struct subject);
};

struct metric_layout {
    enum metric metrics[METRIC_COUNT];
    size_t count;
};

static struct metric_layout find_layout(const struct subject_list *subjects)
{
    struct metric_layout layout = { 0 };
    bool present[METRIC_COUNT] = { 0 };

    ARRAY_EACH(subject, subjects)
        ARRAY_EACH(series, subject->series)
            present[series->metric] = true;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (present[metric])
            layout.metrics[layout.count++] = metric;
    return layout;
}

static void describe_columns(struct arena *arena, struct schema *schema,
                             const struct metric_layout *layout, bool with_device)
{
    static const struct column fixed[] = {
        COLUMN(struct metric_row, node, UNIT_NONE, "The node"),
        COLUMN(struct metric_row, device, UNIT_NONE, "Its disk, link or cgroup"),
        COLUMN(struct metric_row, start_ms, UNIT_EPOCH_MS, "Start of the interval"),
        COLUMN(struct metric_row, seconds, UNIT_SECONDS, "Its length", .label = "Length"),
    };
    ARRAY(struct column) columns = { 0 };

    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (with_device || fixed[i].offset != offsetof(struct metric_row, device))
            *ARRAY_PUSH(arena, &columns) = fixed[i];
    for (size_t i = 0; i < layout->count; i++) {
        const struct metric_info *info = metric_info(layout->metrics[i]);

        *ARRAY_PUSH(arena, &columns) = (struct column){
            .name = info->name,
            .offset = offsetof(struct metric_row, values) + i * sizeof(double),
            .type = COLUMN_REAL,
            .unit = info->unit,
            .help = info->help,
            .label = info->label,
        };
    }
    schema->columns = columns.items;
    schema->column_count = columns.count;
    schema->row_bytes = sizeof(struct metric_row) + layout->count * sizeof(double);
}

/* Returns where the next subject's rows go. */
static char *fill_rows(char *next, size_t row_bytes, const struct subject *subject,
                       const struct metric_layout *layout)
{
    const struct series *series[METRIC_COUNT];

    for (size_t i = 0; i < layout->count; i++)
        series[i] = series_find(subject->series, layout->metrics[i]);
    for (size_t point = 0; point < subject->node->timeline.count; point++, next += row_bytes) {
        struct period period = subject->node->timeline.items[point];
        struct metric_row *row = (struct metric_row *)next;

        row->node = subject->node->name;
        row->device = subject->device;
        row->start_ms = period.start_ns / NS_PER_MS;
        row->seconds = round(period_seconds(period) * 1000) / 1000;
        for (size_t i = 0; i < layout->count; i++)
            row->values[i] = round(series_at(series[i], point) * 1000) / 1000;
    }
    return next;
}

static void add_table(struct table_list *tables, struct arena *arena, const char *name,
                      const char *title, const struct subject_list *subjects)
{
    struct metric_layout layout = find_layout(subjects);
    struct schema *schema = ARENA_NEW(arena, struct schema);
    size_t row_count = 0;

    if (!layout.count)
        return;
    *schema = (struct schema){ name, title };
    describe_columns(arena, schema, &layout, subjects->items[0].device.data != NULL);
    ARRAY_EACH(subject, subjects)
        row_count += subject->node->timeline.count;

    char *next = arena_alloc(arena, row_count, schema->row_bytes);

    *ARRAY_PUSH(arena, tables) = (struct table){ schema, next, row_count };
    ARRAY_EACH(subject, subjects)
        next = fill_rows(next, schema->row_bytes, subject, &layout);
}

void metric_tables_add(struct table_list *tables, struct arena *arena,
                       const struct profile *profile)
{
    struct subject_list nodes = { 0 }, disks = { 0 }, links = { 0 }, cgroups = { 0 };
    struct subject_list *const lists[] = { [DEVICE_DISK] = &disks,
                                           [DEVICE_INTERFACE] = &links,
                                           [DEVICE_INFINIBAND] = &links,
                                           [DEVICE_CGROUP] = &cgroups };

    ARRAY_EACH(node, &profile->nodes) {
        *ARRAY_PUSH(arena, &nodes) = (struct subject){ *node, STR_NULL, &(*node)->series };
        ARRAY_EACH(device, &(*node)->devices)
            if (lists[device->kind])
                *ARRAY_PUSH(arena, lists[device->kind]) =
                    (struct subject){ *node, device->name, &device->series };
    }
    add_table(tables, arena, "node_metrics", "Nodes over time", &nodes);
    add_table(tables, arena, "disk_metrics", "Disks over time", &disks);
    add_table(tables, arena, "link_metrics", "Network links over time", &links);
    add_table(tables, arena, "cgroup_metrics", "Cgroups over time", &cgroups);
}
