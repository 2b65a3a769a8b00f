#include "diagnose/replay/heap.h"

static bool precedes(struct heap_entry a, struct heap_entry b)
{
    return a.key < b.key || (a.key == b.key && a.position < b.position);
}

void heap_push(struct arena *arena, struct heap *heap, double key, size_t position)
{
    struct heap_entry entry = { key, position };
    size_t hole = heap->count;

    (void)ARRAY_PUSH(arena, heap);
    for (; hole && precedes(entry, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = entry;
}

struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry least = heap->items[0], last = heap->items[--heap->count];
    size_t hole = 0;

    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        if (child + 1 < heap->count && precedes(heap->items[child + 1], heap->items[child]))
            child++;
        if (!precedes(heap->items[child], last))
            break;
        heap->items[hole] = heap->items[child];
        hole = child;
    }
    heap->items[hole] = last;
    return least;
}
