/* All the links of a run, served by one thread. */
#pragma once

#include "launch/peer.h"

struct cluster {
    struct peer_context context;
    ARRAY(struct peer *) peers;
    int64_t ticked_ns;
    bool is_urgent; /* a launcher is coming or going, so ticks are frequent */
    /* Called when a peer has gone for good, in order or not. */
    void (*on_gone)(void *owner, struct peer *peer);
    void *owner;
};

/* Give `context` all but its epoll first. A turn ends early when `wake_descriptor` is readable. */
bool cluster_open(struct cluster *cluster, int wake_descriptor, struct error *err);
/* It is launched in the turns to come, a few dozen at a time. */
struct peer *cluster_add(struct cluster *cluster, struct node_address address);
/* Serves the links for a quarter of a second at most. True when woken by the descriptor. */
bool cluster_turn(struct cluster *cluster, int64_t max_wait_ns);
/* The peers that are on their way in or out, or owe an answer. */
size_t cluster_count_unsettled(const struct cluster *cluster);
/* Gives the launchers a moment to leave by themselves, and kills the rest. */
void cluster_close(struct cluster *cluster);
