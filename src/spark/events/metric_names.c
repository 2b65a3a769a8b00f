#include "spark/events/accumulators.h"

struct str modern_metric_name(struct str name)
{
    static const struct str renamed[][2] = {
        { STR_INIT("aggregate time"), STR_INIT("time in aggregation build") },
        { STR_INIT("metadata time (ms)"), STR_INIT("metadata time") },
        { STR_INIT("time to build (ms)"), STR_INIT("time to build") },
        { STR_INIT("time to broadcast (ms)"), STR_INIT("time to broadcast") },
        { STR_INIT("time to build hash map total"), STR_INIT("time to build hash map") },
        { STR_INIT("time in aggregation build total"), STR_INIT("time in aggregation build") },
        { STR_INIT("number of files"), STR_INIT("number of files read") },
        { STR_INIT("bytes of written output"), STR_INIT("written output") },
        { STR_INIT("total time to update rows"), STR_INIT("time to update") },
        { STR_INIT("total time to remove rows"), STR_INIT("time to remove") },
        { STR_INIT("number of tasks fall-backed to sort-based aggregation"),
          STR_INIT("number of sort fallback tasks") },
    };
    /* Spark 2 and 3.0 put a legend after these: "total (min, med, max)", with variants. */
    static const struct str with_legend[][2] = {
        { STR_INIT("spill size total"), STR_INIT("spill size") },
        { STR_INIT("peak memory total"), STR_INIT("peak memory") },
        { STR_INIT("duration total"), STR_INIT("duration") },
        { STR_INIT("data size total"), STR_INIT("data size") },
        { STR_INIT("sort time total"), STR_INIT("sort time") },
        { STR_INIT("scan time total"), STR_INIT("scan time") },
        { STR_INIT("aggregate time total"), STR_INIT("time in aggregation build") },
        { STR_INIT("avg hash probe"), STR_INIT("avg hash probe bucket list iters") },
    };
    struct str stem = str_ends_with(name, ")") ? str_before(name, " (min, med, max") : name;

    for (size_t i = 0; i < COUNT_OF(with_legend) && stem.size < name.size; i++)
        if (str_equals(stem, with_legend[i][0]))
            return with_legend[i][1];
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (str_equals(name, renamed[i][0]))
            return renamed[i][1];
    return name;
}
