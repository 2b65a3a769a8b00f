#include "spark/plan.h"

const struct plan_metric *plan_find_metric(const struct plan *plan, const struct plan_node *node,
                                           const char *name)
{
    for (size_t i = 0; i < node->metric_count; i++)
        if (str_is(plan->metrics.items[node->first_metric + i].name, name))
            return &plan->metrics.items[node->first_metric + i];
    return NULL;
}

struct int_list plan_listing_order(struct arena *arena, const struct plan *plan)
{
    size_t count = plan->nodes.count, used = 0;
    struct int_list order = { ARENA_ARRAY(arena, int64_t, count), count, count };
    size_t *members =
        ARENA_ARRAY(arena, size_t, count); /* their count, then the next one's place */

    ARRAY_EACH(node, &plan->nodes)
        if (node->cluster_id != INT_NULL)
            members[node->cluster_id]++;
    ARRAY_EACH(node, &plan->nodes) {
        if (node->cluster_id != INT_NULL) {
            order.items[members[node->cluster_id]++] = node->id;
            continue;
        }

        size_t first_member = used;

        used += members[node->id];
        members[node->id] = first_member;
        order.items[used++] = node->id;
    }
    return order;
}

struct str plan_hive_format(struct str text)
{
    static const char *const formats[][2] = {
        { "LazySimpleSerDe", "HiveText" }, { "ParquetHiveSerDe", "HiveParquet" },
        { "AvroSerDe", "HiveAvro" },       { "OpenCSVSerde", "HiveCSV" },
        { "OrcSerde", "HiveORC" },
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (str_contains(text, formats[i][0]))
            return str_of(formats[i][1]);
    return STR_NULL;
}
