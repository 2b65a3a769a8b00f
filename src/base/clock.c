#include "base/clock.h"

#include <time.h>

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t clock_monotonic_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

int64_t clock_epoch_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

void clock_sleep_ns(int64_t duration_ns)
{
    nanosleep(&(struct timespec){ duration_ns / NS_PER_SECOND, duration_ns % NS_PER_SECOND }, NULL);
}
