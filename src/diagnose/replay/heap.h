/* A priority queue of positions: the least key first, and of equal keys the least position. */
#pragma once

#include "base/array.h"

struct heap_entry {
    double key;
    size_t position;
};

struct heap {
    ARRAY_FIELDS(struct heap_entry); /* the first is the least */
};

void heap_push(struct arena *arena, struct heap *heap, double key, size_t position);
/* The heap must not be empty. */
struct heap_entry heap_pop(struct heap *heap);

/* Infinite for an empty heap. */
static inline double heap_least_key(const struct heap *heap)
{
    return heap->count ? heap->items[0].key : INFINITY;
}
