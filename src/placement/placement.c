#include "placement/placement.h"

#include "placement/search.h"

/* Refining gains a few per cent, so a start that is further behind the best is not worth it. */
#define WORTH_REFINING 0.97
/* A gain below this is rounding, and no reason to move ranks. */
#define LEAST_GAIN 1e-9

static uint32_t *find_best(const struct search *search, const uint32_t *present)
{
    uint32_t *starts[] = {
        arena_copy(search->arena, present, search->graph.size * sizeof(*present)),
        search_by_tiling(search),
        search_by_bisection(search),
    };
    int64_t weights[COUNT_OF(starts)], best_start = 0, best_weight = -1;
    uint32_t *best = starts[0];

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        weights[i] = starts[i] ? graph_weight_within(&search->graph, starts[i]) : -1;
        best_start = MAX(best_start, weights[i]);
    }
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (!starts[i] || (double)weights[i] < WORTH_REFINING * (double)best_start)
            continue;
        search_refine(search, starts[i]);
        weights[i] = graph_weight_within(&search->graph, starts[i]);
        if (weights[i] > best_weight) {
            best_weight = weights[i];
            best = starts[i];
        }
    }
    return best;
}

/* Rank 0 often does the input and output, so it keeps its node where the sizes allow. */
static void keep_first_rank(uint32_t *nodes, const struct layout *present, const size_t *sizes)
{
    uint32_t home = present->nodes[0], away = nodes[0];

    for (size_t rank = 0; sizes[home] == sizes[away] && rank < present->rank_count; rank++)
        if (nodes[rank] == home || nodes[rank] == away)
            nodes[rank] ^= home ^ away;
}

struct placement placement_improve(struct arena *arena, const struct matrix *matrix,
                                   const struct layout *present)
{
    double share = layout_on_node_share(present, matrix);
    struct placement placement = { *present, share, share };

    if (isnan(share) || share == 1 || present->node_count == present->rank_count)
        return placement;

    struct arena scratch = { 0 };
    const size_t *sizes = layout_node_sizes(&scratch, present);
    size_t *first_slots = ARENA_ARRAY(&scratch, size_t, present->node_count + 1);

    for (size_t node = 0; node < present->node_count; node++)
        first_slots[node + 1] = first_slots[node] + sizes[node];

    struct search search = { &scratch, graph_of_matrix(&scratch, matrix, present->rank_count),
                             present->node_count, first_slots };
    uint32_t *nodes = find_best(&search, present->nodes);
    struct layout found = *present;

    keep_first_rank(nodes, present, sizes);
    found.nodes = arena_copy(arena, nodes, present->rank_count * sizeof(*nodes));
    share = layout_on_node_share(&found, matrix);
    if (share > placement.share_before + LEAST_GAIN) {
        placement.layout = found;
        placement.share_after = share;
    }
    arena_release(&scratch);
    return placement;
}
