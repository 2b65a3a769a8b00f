#include "base/largest.h"

bool *keep_largest(struct arena *arena, const struct int_list *weights, size_t budget)
{
    size_t count = weights->count, ties = 0;
    bool *kept = ARENA_ARRAY(arena, bool, count);

    if (count <= budget)
        return memset(kept, true, count);

    int64_t *sorted = arena_copy(arena, weights->items, count * sizeof(*sorted));

    array_sort(sorted, count, sizeof(*sorted), compare_int64);

    int64_t least = sorted[count - budget];

    while (ties < budget && sorted[count - budget + ties] == least)
        ties++;
    for (size_t i = 0; i < count; i++) {
        bool takes_tie = weights->items[i] == least && ties;

        kept[i] = weights->items[i] > least || takes_tie;
        ties -= takes_tie;
    }
    return kept;
}
