#include "launch/node_clock.h"

void node_clock_observe(struct node_clock *clock, int64_t sent_ns, int64_t node_ns,
                        int64_t received_ns)
{
    int64_t round_trip_ns = int_span(sent_ns, received_ns);
    int64_t least_ns = int_span(node_ns, sent_ns), most_ns = int_span(node_ns, received_ns);

    if (round_trip_ns < 0 || least_ns == INT_NULL)
        return;
    if (clock->ping_count >= NODE_CLOCK_FIRST_PINGS) {
        /* Records are flowing: follow drift by the smallest step that the ping demands. */
        clock->offset_ns = MIN(MAX(clock->offset_ns, least_ns), most_ns);
        return;
    }
    if (!clock->ping_count++ || round_trip_ns < clock->best_round_trip_ns) {
        clock->best_round_trip_ns = round_trip_ns;
        clock->offset_ns = int_add(least_ns, round_trip_ns / 2);
    }
}
