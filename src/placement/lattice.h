/* Finds the process grid behind a stencil's traffic, however the ranks are numbered. */
#pragma once

#include "placement/graph.h"

/* A ring of four is the same graph as a square, so it is found as two axes of length two. */
enum { LATTICE_MAX_AXES = 8 };

struct lattice_axis {
    size_t length;
    bool is_ring;
    double weight; /* of an average edge along it */
};

struct lattice {
    size_t axis_count, point_count;
    struct lattice_axis axes[LATTICE_MAX_AXES];
    /* The grid's ranks with the last axis running fastest, and then the ranks outside the grid. */
    uint32_t *ranks;
};

/* False when no grid holds most of the ranks. */
bool lattice_find(struct arena *arena, const struct graph *graph, struct lattice *lattice);
