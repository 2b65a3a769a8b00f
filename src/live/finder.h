/* Finds the agents on one node, and keeps looking, by the markers of wire/jvm_records.h. */
#pragma once

#include "base/buf.h"
#include "live/channel.h"

struct found_agent {
    int64_t uid, pid, port;
};

struct finder {
    struct node_address node;
    bool is_local;
    int only_port; /* 0 for any */

    bool has_answered; /* with a list or a failure */
    struct str failure;
    ARRAY(struct found_agent) agents; /* of the last list, and open to us */
    size_t foreign_count;             /* of other users' agents in that list */

    struct channel channel;
    struct buf listing;
    int64_t next_look_ns;
};

/*
 * A port after the node's name is ssh's, unless it is plainly an agent's. `launcher` is NULL for
 * the default, which is no launcher for this machine and ssh for others.
 */
void finder_start(struct finder *finder, struct arena *arena, struct node_address node,
                  const struct launcher *launcher);
/* Never blocks. True when there is a new list. */
bool finder_update(struct finder *finder, struct arena *arena);
bool finder_connect(const struct finder *finder, const struct launcher *launcher, int port,
                    struct channel *channel, struct error *err);
void finder_stop(struct finder *finder);
