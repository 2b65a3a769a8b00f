/*
 * In a grid, two neighbours of a point lie on one axis exactly when they close no square. That
 * gives the line through one point along each axis, and any point's coordinate on an axis is the
 * nearest point of that line. Light traffic and diagonals are set aside first, since they hide
 * the squares.
 */
#include "placement/lattice.h"

#include "base/array.h"

#define NONE UINT32_MAX
#define WEIGHT_GAP 1.2 /* weights this far apart may be two kinds of traffic */

enum { MAX_DEGREE = 2 * LATTICE_MAX_AXES, MAX_STENCIL_DEGREE = 32, MAX_THRESHOLDS = 6 };

struct finder {
    const struct graph *graph;
    struct lattice *lattice;
    uint32_t *queue, *coordinates;
    size_t *points; /* by rank: its position in the grid, from the axes found so far */
};

static size_t count_common_neighbours(const struct graph *graph, uint32_t a, uint32_t b)
{
    size_t i = graph->starts[a], j = graph->starts[b], count = 0;

    while (i < graph->starts[a + 1] && j < graph->starts[b + 1]) {
        uint32_t left = graph->neighbours[i], right = graph->neighbours[j];

        count += left == right;
        i += left <= right;
        j += right <= left;
    }
    return count;
}

static uint32_t step_straight(const struct graph *graph, uint32_t from, uint32_t through)
{
    GRAPH_EACH_EDGE(edge, graph, through) {
        uint32_t next = graph->neighbours[edge];

        if (next != from && count_common_neighbours(graph, from, next) == 1)
            return next;
    }
    return NONE;
}

/* Queues the line that runs from `root` through `next`, with its coordinates. */
static struct lattice_axis walk_line(struct finder *finder, uint32_t root, uint32_t next)
{
    struct lattice_axis axis = { 0 };

    memset(finder->coordinates, 0xff, finder->graph->size * sizeof(uint32_t));
    for (uint32_t at = root; at != NONE && finder->coordinates[at] == NONE;) {
        uint32_t after = next == NONE ? NONE : step_straight(finder->graph, at, next);

        finder->coordinates[at] = (uint32_t)axis.length;
        finder->queue[axis.length++] = at;
        axis.is_ring = next == root;
        at = next;
        next = after;
    }
    return axis;
}

/* Gives every rank that can be reached the coordinate of the nearest rank of the queued line. */
static size_t spread_coordinates(struct finder *finder, struct lattice_axis *axis)
{
    const struct graph *graph = finder->graph;
    uint32_t *coordinates = finder->coordinates;
    size_t reached = axis->length, edges_along = 0;

    for (size_t i = 0; i < reached; i++) {
        uint32_t rank = finder->queue[i];

        finder->points[rank] = finder->points[rank] * axis->length + coordinates[rank];
        GRAPH_EACH_EDGE(edge, graph, rank) {
            uint32_t neighbour = graph->neighbours[edge];

            if (coordinates[neighbour] == NONE) {
                coordinates[neighbour] = coordinates[rank];
                finder->queue[reached++] = neighbour;
            } else if (coordinates[neighbour] != coordinates[rank]) {
                axis->weight += graph->weights[edge];
                edges_along++;
            }
        }
    }
    axis->weight /= (double)MAX(edges_along, 1);
    return reached;
}

/* A corner if the grid has one, so that every line begins there. */
static uint32_t find_root(const struct graph *graph)
{
    uint32_t root = NONE;

    for (uint32_t rank = 0; rank < graph->size; rank++) {
        size_t degree = graph_degree(graph, rank);

        if (degree > MAX_DEGREE)
            return NONE;
        if (degree && (root == NONE || degree < graph_degree(graph, root)))
            root = rank;
    }
    return root;
}

static bool find_axes(struct finder *finder, uint32_t root)
{
    const struct graph *graph = finder->graph;
    struct lattice *lattice = finder->lattice;
    size_t reached = 0;

    GRAPH_EACH_EDGE(edge, graph, root) {
        uint32_t next = graph->neighbours[edge];

        if (step_straight(graph, next, root) < next)
            continue; /* a ring that was walked from its other side */
        if (lattice->axis_count == LATTICE_MAX_AXES)
            return false;

        struct lattice_axis *axis = &lattice->axes[lattice->axis_count++];

        *axis = walk_line(finder, root, next);
        lattice->point_count *= axis->length;
        if (lattice->point_count > graph->size)
            return false;
        reached = spread_coordinates(finder, axis);
    }
    return reached == lattice->point_count && reached * 2 > graph->size;
}

/* False when two ranks claim one point. */
static bool list_ranks(const struct finder *finder)
{
    uint32_t *ranks = finder->lattice->ranks;
    size_t outside = finder->lattice->point_count;

    memset(ranks, 0xff, finder->graph->size * sizeof(*ranks));
    for (uint32_t rank = 0; rank < finder->graph->size; rank++) {
        size_t point = finder->coordinates[rank] == NONE ? outside++ : finder->points[rank];

        if (ranks[point] != NONE)
            return false;
        ranks[point] = rank;
    }
    return true;
}

static bool find_plain_grid(struct arena *scratch, const struct graph *graph,
                            struct lattice *lattice)
{
    uint32_t root = find_root(graph);
    struct finder finder = {
        .graph = graph,
        .lattice = lattice,
        .queue = ARENA_ARRAY(scratch, uint32_t, graph->size),
        .coordinates = ARENA_ARRAY(scratch, uint32_t, graph->size),
        .points = ARENA_ARRAY(scratch, size_t, graph->size),
    };

    *lattice = (struct lattice){ .point_count = 1, .ranks = lattice->ranks };
    return root != NONE && find_axes(&finder, root) && list_ranks(&finder);
}

/* Whether some third rank is more like both ends of the edge than they are like each other. */
static bool is_diagonal(const struct graph *graph, const float *likeness, uint32_t a, size_t edge)
{
    uint32_t b = graph->neighbours[edge];
    size_t i = graph->starts[a], j = graph->starts[b];

    while (i < graph->starts[a + 1] && j < graph->starts[b + 1]) {
        uint32_t left = graph->neighbours[i], right = graph->neighbours[j];

        if (left == right && MIN(likeness[i], likeness[j]) > likeness[edge])
            return true;
        i += left <= right;
        j += right <= left;
    }
    return false;
}

/* For 9-, 19- and 27-point stencils: ranks that share a face share the most neighbours. */
static bool find_grid_under_diagonals(struct arena *scratch, const struct graph *graph,
                                      struct lattice *lattice)
{
    float *likeness = ARENA_ARRAY(scratch, float, graph->starts[graph->size]);
    bool *keep = ARENA_ARRAY(scratch, bool, graph->starts[graph->size]);

    for (uint32_t rank = 0; rank < graph->size; rank++) {
        if (graph_degree(graph, rank) > MAX_STENCIL_DEGREE)
            return false;
        GRAPH_EACH_EDGE(edge, graph, rank) {
            uint32_t other = graph->neighbours[edge];

            likeness[edge] = (float)(count_common_neighbours(graph, rank, other) + 2) /
                             (float)(graph_degree(graph, rank) + graph_degree(graph, other) + 2);
        }
    }
    for (uint32_t rank = 0; rank < graph->size; rank++)
        GRAPH_EACH_EDGE(edge, graph, rank)
            keep[edge] = !is_diagonal(graph, likeness, rank, edge);

    struct graph faces = graph_subset(scratch, graph, keep);

    return find_plain_grid(scratch, &faces, lattice);
}

struct thresholds {
    int32_t weights[MAX_THRESHOLDS];
    size_t count;
};

/* The lightest weight of each group of like weights, where it leaves about a stencil's edges. */
static struct thresholds find_thresholds(const struct graph *graph)
{
    enum { STEPS = 128 }; /* steps of WEIGHT_GAP reach past 2^31 */
    size_t counts[STEPS] = { 0 }, kept = 0;
    struct thresholds thresholds = { 0 };
    int32_t least[STEPS] = { 0 }, most[STEPS] = { 0 };

    for (size_t edge = 0; edge < graph->starts[graph->size]; edge++) {
        int32_t weight = graph->weights[edge];
        size_t step = (size_t)(logf((float)weight) / log(WEIGHT_GAP));

        least[step] = counts[step]++ ? MIN(least[step], weight) : weight;
        most[step] = MAX(most[step], weight);
    }
    for (size_t step = STEPS; step-- && thresholds.count < MAX_THRESHOLDS;) {
        kept += counts[step];
        if (counts[step] && kept >= graph->size && kept <= graph->size * MAX_STENCIL_DEGREE &&
            (!step || most[step - 1] * WEIGHT_GAP <= least[step]))
            thresholds.weights[thresholds.count++] = least[step];
    }
    return thresholds;
}

static bool find_above(const struct graph *graph, int32_t threshold, bool has_diagonals,
                       struct lattice *lattice)
{
    struct arena scratch = { 0 };
    bool *keep = ARENA_ARRAY(&scratch, bool, graph->starts[graph->size]);

    for (size_t edge = 0; edge < graph->starts[graph->size]; edge++)
        keep[edge] = graph->weights[edge] >= threshold;

    struct graph heavy = graph_subset(&scratch, graph, keep);
    bool found = has_diagonals ? find_grid_under_diagonals(&scratch, &heavy, lattice)
                               : find_plain_grid(&scratch, &heavy, lattice);

    arena_release(&scratch);
    return found;
}

bool lattice_find(struct arena *arena, const struct graph *graph, struct lattice *lattice)
{
    struct thresholds thresholds = find_thresholds(graph);

    lattice->ranks = ARENA_ARRAY(arena, uint32_t, graph->size);
    for (int has_diagonals = 0; has_diagonals < 2; has_diagonals++)
        for (size_t i = thresholds.count; i--;)
            if (find_above(graph, thresholds.weights[i], has_diagonals, lattice))
                return true;
    return false;
}
