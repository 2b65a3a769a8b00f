#include "comm/layout.h"

#include "base/map.h"

struct layout layout_in_order(struct arena *arena, size_t rank_count, size_t ranks_per_node)
{
    uint32_t *nodes = ARENA_ARRAY(arena, uint32_t, rank_count);

    for (size_t rank = 0; rank < rank_count; rank++)
        nodes[rank] = (uint32_t)(rank / ranks_per_node);
    return (struct layout){ rank_count, rank_count ? nodes[rank_count - 1] + 1 : 0, nodes, NULL };
}

struct layout layout_recorded(struct arena *arena, const struct traffic *traffic)
{
    uint32_t *nodes = ARENA_ARRAY(arena, uint32_t, traffic->ranks.count);
    struct interner hosts = { 0 };

    for (size_t rank = 0; rank < traffic->ranks.count; rank++) {
        if (!traffic->ranks.items[rank].host.data)
            return (struct layout){ 0 };
        nodes[rank] = (uint32_t)intern(&hosts, arena, traffic->ranks.items[rank].host);
    }
    return (struct layout){ traffic->ranks.count, hosts.texts.count, nodes, hosts.texts.items };
}

size_t *layout_node_sizes(struct arena *arena, const struct layout *layout)
{
    size_t *sizes = ARENA_ARRAY(arena, size_t, layout->node_count);

    for (size_t rank = 0; rank < layout->rank_count; rank++)
        sizes[layout->nodes[rank]]++;
    return sizes;
}

uint32_t *layout_slot_order(struct arena *arena, const struct layout *layout)
{
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, layout->rank_count);
    size_t *ends = layout_node_sizes(arena, layout);

    for (size_t node = 1; node < layout->node_count; node++)
        ends[node] += ends[node - 1];
    for (size_t rank = layout->rank_count; rank--;)
        order[--ends[layout->nodes[rank]]] = (uint32_t)rank;
    return order;
}

double layout_on_node_share(const struct layout *layout, const struct matrix *matrix)
{
    double on_node = 0, total = 0;

    for (size_t source = 0; source < matrix->size; source++) {
        MATRIX_EACH_IN_ROW(cell, matrix, source) {
            total += matrix->values[cell];
            if (layout->nodes[source] == layout->nodes[matrix->destinations[cell]])
                on_node += matrix->values[cell];
        }
    }
    return total > 0 ? on_node / total : REAL_NULL;
}

/* Sums one node's row at a time, so that the builder never holds more cells than the result. */
struct matrix layout_coarsen(struct arena *arena, const struct layout *layout,
                             const struct matrix *matrix, bool keep_diagonal)
{
    struct arena scratch = { 0 };
    struct matrix_builder coarse = { .size = layout->node_count };
    const uint32_t *order = layout_slot_order(&scratch, layout);
    double *sums = ARENA_ARRAY(&scratch, double, layout->node_count);
    struct int_list reached = { 0 };

    for (size_t slot = 0; slot < layout->rank_count; slot++) {
        size_t source = order[slot], node = layout->nodes[source];

        if (source < matrix->size) {
            MATRIX_EACH_IN_ROW(cell, matrix, source) {
                uint32_t other = layout->nodes[matrix->destinations[cell]];

                if (sums[other] == 0)
                    *ARRAY_PUSH(&scratch, &reached) = other;
                sums[other] += matrix->values[cell];
            }
        }
        if (slot + 1 < layout->rank_count && layout->nodes[order[slot + 1]] == node)
            continue;
        ARRAY_EACH(other, &reached) {
            if (keep_diagonal || (size_t)*other != node)
                matrix_add(&coarse, arena, node, (size_t)*other, sums[*other]);
            sums[*other] = 0;
        }
        reached.count = 0;
    }
    arena_release(&scratch);
    return matrix_finish(&coarse, arena);
}
