#include "placement/exchange.h"

#include "base/array.h"

enum { MAX_PASSES = 6, MIN_PATIENCE = 32, MAX_PATIENCE = 400, LOCKED = -1 };

/* A heap of the ranks of one side that may still move, with the best move on top. */
struct queue {
    uint32_t *ranks;
    size_t count;
};

struct exchange {
    const struct graph *graph;
    uint32_t *labels, pair[2];
    /* By rank: its gain above, and below that when it last changed, so that moves stay together. */
    int64_t *priorities;
    int32_t *places; /* by rank: where it is in its queue */
    struct queue queues[2];
    uint32_t *moves;
    uint32_t clock;
};

struct exchange *exchange_new(struct arena *arena, const struct graph *graph, uint32_t *labels)
{
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);

    exchange->graph = graph;
    exchange->labels = labels;
    exchange->priorities = ARENA_ARRAY(arena, int64_t, graph->size);
    exchange->places = ARENA_ARRAY(arena, int32_t, graph->size);
    exchange->moves = ARENA_ARRAY(arena, uint32_t, graph->size);
    for (int side = 0; side < 2; side++)
        exchange->queues[side].ranks = ARENA_ARRAY(arena, uint32_t, graph->size);
    return exchange;
}

static int64_t gain_of(const struct exchange *exchange, uint32_t rank)
{
    return exchange->priorities[rank] >> 32;
}

static void set_gain(struct exchange *exchange, uint32_t rank, int64_t gain)
{
    exchange->priorities[rank] = gain * (INT64_C(1) << 32) + exchange->clock++;
}

static void put(struct exchange *exchange, struct queue *queue, size_t place, uint32_t rank)
{
    queue->ranks[place] = rank;
    exchange->places[rank] = (int32_t)place;
}

static void sift_down(struct exchange *exchange, struct queue *queue, size_t place, uint32_t rank)
{
    const int64_t *priorities = exchange->priorities;

    for (size_t child; (child = 2 * place + 1) < queue->count; place = child) {
        child += child + 1 < queue->count &&
                 priorities[queue->ranks[child + 1]] > priorities[queue->ranks[child]];
        if (priorities[queue->ranks[child]] <= priorities[rank])
            break;
        put(exchange, queue, place, queue->ranks[child]);
    }
    put(exchange, queue, place, rank);
}

static void sift_up(struct exchange *exchange, struct queue *queue, size_t place, uint32_t rank)
{
    const int64_t *priorities = exchange->priorities;

    for (; place && priorities[queue->ranks[(place - 1) / 2]] < priorities[rank];
         place = (place - 1) / 2)
        put(exchange, queue, place, queue->ranks[(place - 1) / 2]);
    put(exchange, queue, place, rank);
}

static void fill_queues(struct exchange *exchange, const uint32_t *ranks, size_t count)
{
    const struct graph *graph = exchange->graph;

    exchange->clock = 0;
    exchange->queues[0].count = exchange->queues[1].count = 0;
    for (size_t i = 0; i < count; i++) {
        int side = exchange->labels[ranks[i]] == exchange->pair[1];
        uint32_t own = exchange->pair[side], other = exchange->pair[!side];
        struct queue *queue = &exchange->queues[side];
        int64_t gain = 0;

        GRAPH_EACH_EDGE(edge, graph, ranks[i]) {
            uint32_t label = exchange->labels[graph->neighbours[edge]];

            gain += ((label == other) - (label == own)) * graph->weights[edge];
        }
        set_gain(exchange, ranks[i], gain);
        sift_up(exchange, queue, queue->count++, ranks[i]);
    }
}

static uint32_t move_best(struct exchange *exchange, int side)
{
    const struct graph *graph = exchange->graph;
    struct queue *from = &exchange->queues[side], *to = &exchange->queues[!side];
    uint32_t rank = from->ranks[0];

    from->count--;
    sift_down(exchange, from, 0, from->ranks[from->count]);
    exchange->places[rank] = LOCKED;
    exchange->labels[rank] = exchange->pair[!side];
    GRAPH_EACH_EDGE(edge, graph, rank) {
        uint32_t neighbour = graph->neighbours[edge], label = exchange->labels[neighbour];
        int64_t change = 2 * (int64_t)graph->weights[edge];

        if (exchange->places[neighbour] == LOCKED)
            continue;
        if (label == exchange->pair[side]) {
            set_gain(exchange, neighbour, gain_of(exchange, neighbour) + change);
            sift_up(exchange, from, (size_t)exchange->places[neighbour], neighbour);
        } else if (label == exchange->pair[!side]) {
            set_gain(exchange, neighbour, gain_of(exchange, neighbour) - change);
            sift_down(exchange, to, (size_t)exchange->places[neighbour], neighbour);
        }
    }
    return rank;
}

/* `excess` is how many ranks the first side has too many. -1 when no move is left. */
static int choose_side(const struct exchange *exchange, int64_t excess)
{
    const struct queue *queues = exchange->queues;

    if (excess)
        return queues[excess < 0].count ? excess < 0 : -1;
    if (!queues[0].count || !queues[1].count)
        return -1;
    return exchange->priorities[queues[1].ranks[0]] > exchange->priorities[queues[0].ranks[0]];
}

static bool run_pass(struct exchange *exchange, const uint32_t *ranks, size_t count,
                     size_t first_size)
{
    fill_queues(exchange, ranks, count);

    int64_t excess = (int64_t)exchange->queues[0].count - (int64_t)first_size;
    int64_t gain = 0, best_gain = excess ? INT64_MIN : 0;
    size_t move_count = 0, best_count = 0;
    size_t patience = MIN(MAX(count / 4, MIN_PATIENCE), MAX_PATIENCE);

    for (int side; (side = choose_side(exchange, excess)) >= 0;) {
        uint32_t rank = move_best(exchange, side);

        exchange->moves[move_count++] = rank;
        gain += gain_of(exchange, rank);
        excess += side ? 1 : -1;
        if (!excess && gain > best_gain) {
            best_gain = gain;
            best_count = move_count;
        } else if (!excess && move_count - best_count > patience) {
            break;
        }
    }
    while (move_count > best_count)
        exchange->labels[exchange->moves[--move_count]] ^= exchange->pair[0] ^ exchange->pair[1];
    return best_count > 0;
}

bool exchange_run(struct exchange *exchange, uint32_t *ranks, size_t count, const uint32_t pair[2],
                  size_t first_size)
{
    size_t passes = 0, next[2] = { 0, first_size };

    memcpy(exchange->pair, pair, sizeof(exchange->pair));
    while (passes < MAX_PASSES && run_pass(exchange, ranks, count, first_size))
        passes++;
    for (size_t i = 0; i < count; i++)
        exchange->moves[next[exchange->labels[ranks[i]] == pair[1]]++] = ranks[i];
    memcpy(ranks, exchange->moves, count * sizeof(*ranks));
    return passes > 0;
}
