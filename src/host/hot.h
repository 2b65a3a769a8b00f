/* Ranks a node's applications, modules and functions by CPU, and follows the hottest over time. */
#pragma once

#include "base/map.h"
#include "host/tracks.h"

struct hot_candidate {
    double cpu_seconds, interval_seconds;
    double cores;              /* in the interval that ended last */
    struct track_group *group; /* while it is among the hottest */
};

struct hot_ranking {
    struct interner names;
    ARRAY(struct hot_candidate) candidates; /* by the number of their name */
    struct int_list active, followed;       /* numbers too; the first are of this interval */
};

/* Zeroed, it is empty. */
struct hot_spots {
    struct arena arena;
    struct hot_ranking rankings[HOT_KIND_COUNT];
};

void hot_add(struct hot_spots *hot, const struct str names[HOT_KIND_COUNT], double cpu_seconds);
/* What was added since the last call was used in so many seconds. */
void hot_end_interval(struct hot_spots *hot, struct tracks *tracks, double seconds);
/* Gives the tracks that interval's figures, or else a gap, for the next tracks_commit. */
void hot_show(const struct hot_spots *hot, bool is_known);
/* Fills the node's lists and releases `hot`. Call it before tracks_finish. */
void hot_finish(struct hot_spots *hot, struct node *node, struct arena *arena);
