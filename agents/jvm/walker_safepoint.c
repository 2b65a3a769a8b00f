/* The fallback, which uses supported calls alone: the writer asks the JVM for the stack. */
#include "walker.h"

static bool prepare(void)
{
    return true;
}

static struct event *walk(const struct thread *thread UNUSED, ucontext_t *context UNUSED)
{
    struct event *event = ring_reserve(0, 0);

    if (event)
        event->result = WALK_DEFERRED;
    return event;
}

const struct walker safepoint_walker = {
    .name = "safepoint",
    .biased = true,
    .prepare = prepare,
    .walk = walk,
};
