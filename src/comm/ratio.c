#include "comm/ratio.h"

enum { LANES = 8, PAIRWISE_BLOCK = 128 };

/*
 * Adds in the order in which NumPy does. PATtools prints the deviation of equal ratios, which is
 * nothing but this sum's rounding error, so any other order would give other text.
 */
static double pairwise_sum(const double *values, size_t count)
{
    if (count > PAIRWISE_BLOCK) {
        size_t half = count / 2 / LANES * LANES;

        return pairwise_sum(values, half) + pairwise_sum(values + half, count - half);
    }

    double lane[LANES] = { 0 };
    size_t in_lanes = count / LANES * LANES;

    for (size_t i = 0; i < in_lanes; i++)
        lane[i % LANES] += values[i];

    double sum =
        ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]));

    for (size_t i = in_lanes; i < count; i++)
        sum += values[i];
    return sum;
}

/* Overwrites the ratios. */
static void write_node(struct buf *out, size_t node, double *ratios, size_t count)
{
    if (!count) {
        buf_printf(out, "Node %zu: sent nothing\n", node);
        return;
    }

    double least = ratios[0], most = ratios[0];
    double mean = pairwise_sum(ratios, count) / (double)count;

    for (size_t i = 0; i < count; i++) {
        least = MIN(least, ratios[i]);
        most = MAX(most, ratios[i]);
        ratios[i] = (ratios[i] - mean) * (ratios[i] - mean);
    }
    buf_printf(out, "Node %zu: %.6e, %.6e, %.6e, %.6e\n", node, least, most, mean,
               sqrt(pairwise_sum(ratios, count) / (double)count));
}

static double ratio_of(const struct matrix *matrix, const struct layout *layout, size_t source)
{
    double on_node = 0, total = 0;

    if (source >= matrix->size)
        return REAL_NULL;
    MATRIX_EACH_IN_ROW(cell, matrix, source) {
        total += matrix->values[cell];
        if (layout->nodes[matrix->destinations[cell]] == layout->nodes[source])
            on_node += matrix->values[cell];
    }
    return total > 0 ? on_node / total : REAL_NULL;
}

void ratio_write(struct buf *out, const struct matrix *matrix, const struct layout *layout)
{
    struct arena scratch = { 0 };
    const uint32_t *rank = layout_slot_order(&scratch, layout);
    const size_t *sizes = layout_node_sizes(&scratch, layout);
    double *ratios = ARENA_ARRAY(&scratch, double, layout->rank_count);

    buf_add_text(out, "On-node/total-node comms ratios:\n"
                      " min, max, mean, stddev\n"
                      "--------------------------------\n");
    for (size_t node = 0; node < layout->node_count; node++) {
        size_t count = 0;

        for (size_t slot = 0; slot < sizes[node]; slot++) {
            ratios[count] = ratio_of(matrix, layout, *rank++);
            count += !isnan(ratios[count]);
        }
        write_node(out, node, ratios, count);
    }
    arena_release(&scratch);
}
