#include "model/traffic.h"

const char *mpi_call_kind_name(enum mpi_call_kind kind)
{
    static const char *const names[MPI_CALL_KIND_COUNT] = {
        "send", "receive", "wait", "collective", "one-sided", "file", "other",
    };

    return names[kind];
}

int64_t mpi_rank_time_in(const struct mpi_rank *rank, enum mpi_call_kind kind)
{
    int64_t total_ns = 0;

    ARRAY_EACH(call, &rank->calls)
        if (call->kind == kind)
            total_ns = int_add(total_ns, call->duration_ns);
    return total_ns;
}

bool traffic_counts_bytes(const struct traffic *traffic)
{
    return str_is_any_case(traffic->metric, "bytes");
}
