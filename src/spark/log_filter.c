#include "spark/log_filter.h"

#include "io/path.h"

void spark_logs_keep_matching(struct spark_log_list *logs, const char *part_of_name)
{
    size_t kept = 0;

    ARRAY_EACH(log, logs)
        if (log->failure.data || str_contains(path_name(log->uri), part_of_name) ||
            str_contains(log->parts.items[0].name, part_of_name))
            logs->items[kept++] = *log;
    logs->count = kept;
}

static int compare_oldest(const void *a, const void *b)
{
    return COMPARE(((const struct spark_log *)a)->modified_ms,
                   ((const struct spark_log *)b)->modified_ms);
}

static int compare_newest(const void *a, const void *b)
{
    return compare_oldest(b, a);
}

void spark_logs_keep_by_age(struct spark_log_list *logs, size_t count, bool newest)
{
    size_t kept = 0, found = 0;

    ARRAY_SORT(logs, newest ? compare_newest : compare_oldest);
    ARRAY_EACH(log, logs)
        if (log->failure.data || found++ < count)
            logs->items[kept++] = *log;
    logs->count = kept;
}
