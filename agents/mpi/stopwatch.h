/*
 * Which calls of one function are timed. A call that does not wait can cost less than reading the
 * clock twice. Once it has proved frequent and short, it is timed once in a stride, and the calls
 * between are estimated. Every call is still counted.
 */
#pragma once

#include "wire/mpi_records.h"

struct stopwatch {
    int32_t untimed_left, untimed_planned;
    int64_t last_sample_ns;
};

/* After a timed call of the kind that may be skipped. Returns the time of those that were. */
static inline int64_t stopwatch_sample(struct stopwatch *stopwatch, const struct mpi_tally *tally,
                                       int64_t duration_ns)
{
    /* The stride is prime, so that it keeps step with no loop of the program's. */
    enum { ALWAYS_TIMED_CALLS = 4096, SHORT_CALL_NS = 1000, STRIDE = 509 };
    /* The lesser of two samples, or one that lost its core would count for a whole stride. */
    int64_t typical_ns =
        duration_ns < stopwatch->last_sample_ns ? duration_ns : stopwatch->last_sample_ns;
    int64_t skipped_ns = typical_ns * (stopwatch->untimed_planned - stopwatch->untimed_left);
    bool is_cheap =
        tally->count >= ALWAYS_TIMED_CALLS && tally->duration_ns < tally->count * SHORT_CALL_NS;

    stopwatch->last_sample_ns = duration_ns;
    stopwatch->untimed_left = stopwatch->untimed_planned = is_cheap ? STRIDE - 1 : 0;
    return skipped_ns;
}
