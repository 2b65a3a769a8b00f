/* Which node each rank is on, and what that makes of the traffic. */
#pragma once

#include "model/traffic.h"

struct layout {
    size_t rank_count, node_count;
    const uint32_t *nodes;   /* by rank */
    const struct str *hosts; /* by node; NULL when the nodes have no names */
};

/* Rank r is on node r / ranks_per_node, so the last node may be partly filled. */
struct layout layout_in_order(struct arena *arena, size_t rank_count, size_t ranks_per_node);
/*
 * Where the ranks really ran, with nodes in order of their lowest rank. It has no ranks when that
 * is not known for all of them, as in a mosaic.
 */
struct layout layout_recorded(struct arena *arena, const struct traffic *traffic);

/* The number of ranks on each node. */
size_t *layout_node_sizes(struct arena *arena, const struct layout *layout);
/* All ranks, node by node, and in rising order within a node. */
uint32_t *layout_slot_order(struct arena *arena, const struct layout *layout);

/* In both, the layout must cover the matrix. */
/* The share of all traffic that stays within a node, from 0 to 1; REAL_NULL when there is none. */
double layout_on_node_share(const struct layout *layout, const struct matrix *matrix);
/* The traffic from node to node. What stays within a node is on the diagonal, if that is kept. */
struct matrix layout_coarsen(struct arena *arena, const struct layout *layout,
                             const struct matrix *matrix, bool keep_diagonal);
