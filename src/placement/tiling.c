/*
 * A tiling cuts every axis but one into strips, which leaves pencils along that one. Nodes are
 * filled by sweeping up one pencil and down the next. That gives boxes where the sizes divide, and
 * nearly boxes where they do not.
 */
#include "base/array.h"
#include "placement/lattice.h"
#include "placement/search.h"

/* The estimate only ranks tilings; this many of the best, of either kind, are tried. */
enum { TRIED_BOXES = 6, TRIED_OTHERS = 16 };

struct tiling {
    size_t sweep_axis;
    uint32_t strips[LATTICE_MAX_AXES]; /* 1 on the sweep axis */
    double estimated_cut;
};

struct shortlist {
    struct tiling tilings[TRIED_OTHERS]; /* best first */
    size_t count, capacity;
};

static void offer(struct shortlist *list, const struct tiling *tiling)
{
    size_t place = list->count;

    while (place && list->tilings[place - 1].estimated_cut > tiling->estimated_cut)
        place--;
    if (place == list->capacity)
        return;
    list->count = MIN(list->count + 1, list->capacity);
    memmove(&list->tilings[place + 1], &list->tilings[place],
            (list->count - place - 1) * sizeof(*tiling));
    list->tilings[place] = *tiling;
}

/* Sets the weight that is cut for each rank, and says whether every node is an exact box. */
static bool estimate(const struct lattice *lattice, size_t node_size, struct tiling *tiling)
{
    size_t sweep_length = lattice->axes[tiling->sweep_axis].length;
    double area = 1;
    bool is_even = true;

    for (size_t i = 0; i < lattice->axis_count; i++) {
        if (i != tiling->sweep_axis)
            area *= (double)lattice->axes[i].length / tiling->strips[i];
        is_even &= lattice->axes[i].length % tiling->strips[i] == 0;
    }

    double depth = (double)node_size / area;

    /* A node that outlasts a pencil, or fills less than one layer, is another tiling done badly. */
    tiling->estimated_cut = depth < 1 || depth > (double)sweep_length ? INFINITY : 0;
    for (size_t i = 0; i < lattice->axis_count; i++) {
        const struct lattice_axis *axis = &lattice->axes[i];
        double pieces = i == tiling->sweep_axis ? (double)sweep_length / depth : tiling->strips[i];
        double cuts = axis->is_ring && pieces > 1 ? pieces : MAX(pieces - 1, 0);

        tiling->estimated_cut += axis->weight * cuts / (double)axis->length;
    }
    return is_even && depth >= 1 && depth == floor(depth) && sweep_length % (size_t)depth == 0;
}

static bool next_strips(const struct lattice *lattice, struct tiling *tiling)
{
    for (size_t i = 0; i < lattice->axis_count; i++) {
        if (i != tiling->sweep_axis && tiling->strips[i]++ < lattice->axes[i].length)
            return true;
        tiling->strips[i] = 1;
    }
    return false;
}

/* lists[true] gets the exact boxes, which the estimate is fair to; it flatters the others. */
static void make_shortlists(const struct lattice *lattice, size_t node_size,
                            struct shortlist lists[2])
{
    for (size_t sweep_axis = 0; sweep_axis < lattice->axis_count; sweep_axis++) {
        struct tiling tiling = { .sweep_axis = sweep_axis };

        for (size_t i = 0; i < lattice->axis_count; i++)
            tiling.strips[i] = 1;
        do {
            bool is_boxes = estimate(lattice, node_size, &tiling);

            offer(&lists[is_boxes], &tiling);
        } while (next_strips(lattice, &tiling));
    }
}

/* Numbers the layers of all pencils along one path on which each layer touches the next. */
static uint32_t layer_of(const struct lattice *lattice, const struct tiling *tiling,
                         const uint32_t *coordinates)
{
    uint32_t pencil = 0;

    for (size_t i = 0; i < lattice->axis_count; i++) {
        uint32_t strips = tiling->strips[i];
        uint32_t strip = (uint32_t)((uint64_t)coordinates[i] * strips / lattice->axes[i].length);

        if (i != tiling->sweep_axis)
            pencil = pencil * strips + (pencil % 2 ? strips - 1 - strip : strip);
    }

    uint32_t length = (uint32_t)lattice->axes[tiling->sweep_axis].length;
    uint32_t along = coordinates[tiling->sweep_axis];

    return pencil * length + (pencil % 2 ? length - 1 - along : along);
}

static void fill_nodes(const struct search *search, const struct lattice *lattice,
                       const struct tiling *tiling, const uint32_t *node_of_slot, uint32_t *nodes)
{
    struct arena scratch = { 0 };
    size_t count = lattice->point_count;
    uint32_t *layers = ARENA_ARRAY(&scratch, uint32_t, count);
    uint32_t *next_slots = ARENA_ARRAY(&scratch, uint32_t, count + 1);
    uint32_t coordinates[LATTICE_MAX_AXES] = { 0 };

    for (size_t point = 0; point < count; point++) {
        layers[point] = layer_of(lattice, tiling, coordinates);
        next_slots[layers[point] + 1]++;
        for (size_t i = lattice->axis_count; i-- && ++coordinates[i] == lattice->axes[i].length;)
            coordinates[i] = 0;
    }
    for (size_t layer = 0; layer < count; layer++)
        next_slots[layer + 1] += next_slots[layer];
    for (size_t point = 0; point < search->graph.size; point++)
        nodes[lattice->ranks[point]] =
            node_of_slot[point < count ? next_slots[layers[point]]++ : point];
    arena_release(&scratch);
}

static uint32_t *try_tilings(struct arena *scratch, const struct search *search,
                             const struct lattice *lattice, const struct shortlist lists[2])
{
    size_t size = search->graph.size;
    uint32_t *node_of_slot = ARENA_ARRAY(scratch, uint32_t, size);
    uint32_t *nodes = ARENA_ARRAY(scratch, uint32_t, size);
    uint32_t *best = ARENA_ARRAY(search->arena, uint32_t, size);
    int64_t best_weight = -1;

    for (uint32_t node = 0; node < search->node_count; node++)
        for (size_t slot = search->first_slots[node]; slot < search->first_slots[node + 1]; slot++)
            node_of_slot[slot] = node;
    for (int kind = 2; kind--;) {
        for (size_t i = 0; i < lists[kind].count; i++) {
            fill_nodes(search, lattice, &lists[kind].tilings[i], node_of_slot, nodes);

            int64_t weight = graph_weight_within(&search->graph, nodes);

            if (weight > best_weight) {
                best_weight = weight;
                memcpy(best, nodes, size * sizeof(*best));
            }
        }
    }
    return best;
}

uint32_t *search_by_tiling(const struct search *search)
{
    struct arena scratch = { 0 };
    struct shortlist lists[2] = { { .capacity = TRIED_OTHERS }, { .capacity = TRIED_BOXES } };
    struct lattice lattice;
    uint32_t *nodes = NULL;

    if (lattice_find(&scratch, &search->graph, &lattice)) {
        make_shortlists(&lattice, search->first_slots[1], lists);
        nodes = try_tilings(&scratch, search, &lattice, lists);
    }
    arena_release(&scratch);
    return nodes;
}
