#include "base/array.h"
#include "placement/exchange.h"
#include "placement/search.h"

enum { MAX_ROUNDS = 8, MAX_PARTNERS = 12 };

struct partner {
    uint32_t node;
    int64_t weight;
};

struct refinement {
    const struct search *search;
    struct arena arena;
    struct exchange *exchange;
    uint32_t *nodes;       /* by rank */
    uint32_t *ranks;       /* by slot */
    uint32_t *pair_ranks;  /* of the two nodes at hand */
    size_t *changed_round; /* by node */
    int64_t *weights_to;   /* by node; zero between uses */
    ARRAY(struct partner) partners;
};

static int compare_partners(const void *a, const void *b)
{
    return COMPARE(((const struct partner *)b)->weight, ((const struct partner *)a)->weight);
}

/* The later nodes that this one has most traffic with. */
static void find_partners(struct refinement *state, size_t node)
{
    const struct graph *graph = &state->search->graph;
    const size_t *slots = state->search->first_slots;

    state->partners.count = 0;
    for (size_t slot = slots[node]; slot < slots[node + 1]; slot++) {
        GRAPH_EACH_EDGE(edge, graph, state->ranks[slot]) {
            uint32_t other = state->nodes[graph->neighbours[edge]];

            if (other <= node)
                continue;
            if (!state->weights_to[other])
                ARRAY_PUSH(&state->arena, &state->partners)->node = other;
            state->weights_to[other] += graph->weights[edge];
        }
    }
    ARRAY_EACH(partner, &state->partners) {
        partner->weight = state->weights_to[partner->node];
        state->weights_to[partner->node] = 0;
    }
    ARRAY_SORT(&state->partners, compare_partners);
    state->partners.count = MIN(state->partners.count, MAX_PARTNERS);
}

static bool refine_pair(struct refinement *state, const uint32_t pair[2])
{
    const size_t *slots = state->search->first_slots;
    uint32_t *first = state->ranks + slots[pair[0]], *second = state->ranks + slots[pair[1]];
    size_t first_size = slots[pair[0] + 1] - slots[pair[0]];
    size_t second_size = slots[pair[1] + 1] - slots[pair[1]];
    uint32_t *both = state->pair_ranks;

    memcpy(both, first, first_size * sizeof(*both));
    memcpy(both + first_size, second, second_size * sizeof(*both));
    if (!exchange_run(state->exchange, both, first_size + second_size, pair, first_size))
        return false;
    memcpy(first, both, first_size * sizeof(*both));
    memcpy(second, both + first_size, second_size * sizeof(*both));
    return true;
}

/* Rounds count from 1. A pair is tried again only when one of its nodes has changed. */
static bool run_round(struct refinement *state, size_t round)
{
    size_t *changed = state->changed_round;
    bool improved = false;

    for (size_t node = 0; node < state->search->node_count; node++) {
        find_partners(state, node);
        ARRAY_EACH(partner, &state->partners) {
            uint32_t pair[2] = { (uint32_t)node, partner->node };

            if (MAX(changed[pair[0]], changed[pair[1]]) + 1 >= round && refine_pair(state, pair)) {
                changed[pair[0]] = changed[pair[1]] = round;
                improved = true;
            }
        }
    }
    return improved;
}

void search_refine(const struct search *search, uint32_t *nodes)
{
    struct refinement state = { .search = search, .nodes = nodes };
    size_t size = search->graph.size, node_count = search->node_count;
    size_t *next_slots = arena_copy(&state.arena, search->first_slots, node_count * sizeof(size_t));

    state.exchange = exchange_new(&state.arena, &search->graph, nodes);
    state.ranks = ARENA_ARRAY(&state.arena, uint32_t, size);
    state.pair_ranks = ARENA_ARRAY(&state.arena, uint32_t, size);
    state.changed_round = ARENA_ARRAY(&state.arena, size_t, node_count);
    state.weights_to = ARENA_ARRAY(&state.arena, int64_t, node_count);
    for (size_t rank = 0; rank < size; rank++)
        state.ranks[next_slots[nodes[rank]]++] = (uint32_t)rank;
    for (size_t round = 1; round <= MAX_ROUNDS && run_round(&state, round);)
        round++;
    arena_release(&state.arena);
}
