#include "placement/graph.h"

enum { TOTAL_WEIGHT = 1 << 29 };

static struct matrix make_symmetric(struct arena *arena, const struct matrix *matrix, size_t size)
{
    struct matrix_builder both_ways = { .size = size };

    for (size_t source = 0; source < matrix->size; source++) {
        MATRIX_EACH_IN_ROW(cell, matrix, source) {
            size_t destination = matrix->destinations[cell];
            double half = matrix->values[cell] / 2; /* so that the total stays finite */

            if (destination != source) {
                matrix_add(&both_ways, arena, source, destination, half);
                matrix_add(&both_ways, arena, destination, source, half);
            }
        }
    }
    return matrix_finish(&both_ways, arena);
}

struct graph graph_of_matrix(struct arena *arena, const struct matrix *matrix, size_t size)
{
    struct arena scratch = { 0 };
    struct matrix symmetric = make_symmetric(&scratch, matrix, size);
    size_t cell_count = matrix_cell_count(&symmetric);
    int32_t *weights = ARENA_ARRAY(&scratch, int32_t, cell_count);
    bool *keep = ARENA_ARRAY(&scratch, bool, cell_count);
    double total = matrix_total(&symmetric);

    for (size_t cell = 0; cell < cell_count; cell++) {
        weights[cell] = (int32_t)lround(symmetric.values[cell] / total * TOTAL_WEIGHT);
        keep[cell] = weights[cell] > 0;
    }

    struct graph all = { size, symmetric.row_starts, symmetric.destinations, weights };
    struct graph graph = graph_subset(arena, &all, keep);

    arena_release(&scratch);
    return graph;
}

struct graph graph_subset(struct arena *arena, const struct graph *graph, const bool *keep)
{
    size_t count = 0;

    for (size_t edge = 0; edge < graph->starts[graph->size]; edge++)
        count += keep[edge];

    size_t *starts = ARENA_ARRAY(arena, size_t, graph->size + 1);
    uint32_t *neighbours = ARENA_ARRAY(arena, uint32_t, count);
    int32_t *weights = ARENA_ARRAY(arena, int32_t, count);

    count = 0;
    for (size_t vertex = 0; vertex < graph->size; vertex++) {
        GRAPH_EACH_EDGE(edge, graph, vertex) {
            if (keep[edge]) {
                neighbours[count] = graph->neighbours[edge];
                weights[count++] = graph->weights[edge];
            }
        }
        starts[vertex + 1] = count;
    }
    return (struct graph){ graph->size, starts, neighbours, weights };
}

int64_t graph_weight_within(const struct graph *graph, const uint32_t *nodes)
{
    int64_t weight = 0;

    for (size_t vertex = 0; vertex < graph->size; vertex++)
        GRAPH_EACH_EDGE(edge, graph, vertex)
            weight += nodes[vertex] == nodes[graph->neighbours[edge]] ? graph->weights[edge] : 0;
    return weight;
}
