/*
 * Improves the border between two sets of ranks and gives them exact sizes, by the moves of
 * Fiduccia and Mattheyses: take the best move even when it loses, and keep the best state seen.
 */
#pragma once

#include "placement/graph.h"

struct exchange;

/* `labels` says which set each rank is in. Exchanges change it. */
struct exchange *exchange_new(struct arena *arena, const struct graph *graph, uint32_t *labels);

/*
 * `ranks` are all that have one of the two labels. Afterwards its first `first_size` have the
 * first label, and the rest the second. Says whether any rank changed sides.
 */
bool exchange_run(struct exchange *exchange, uint32_t *ranks, size_t count, const uint32_t pair[2],
                  size_t first_size);
