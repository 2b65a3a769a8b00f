/* Arrays that grow on the heap. A zeroed list is empty. Running out of memory ends the agent. */
#pragma once

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Adds `more` items, not zeroed, and gives the address of the first. Items may move. */
#define LIST_EXTEND(list, more)                                                                    \
    __extension__({                                                                                \
        size_t added = (more);                                                                     \
        (list)->items = list_reserve((list)->items, &(list)->capacity, (list)->count + added,      \
                                     sizeof(*(list)->items));                                      \
        (list)->count += added;                                                                    \
        &(list)->items[(list)->count - added];                                                     \
    })

/* Adds one zeroed item. */
#define LIST_PUSH(list)                                                                            \
    ((__typeof__((list)->items))memset(LIST_EXTEND(list, 1), 0, sizeof(*(list)->items)))

#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list)->items) *item = (list)->items;                                         \
         item && item < (list)->items + (list)->count; item++)

/* Drops the items for which `condition` holds, and keeps the others in order. */
#define LIST_DROP_IF(item, list, condition)                                                        \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        LIST_EACH(item, list)                                                                      \
            if (!(condition) && item != &(list)->items[kept++])                                    \
                (list)->items[kept - 1] = *item;                                                   \
        (list)->count = kept;                                                                      \
    } while (0)

#define LIST_SORT(list, compare)                                                                   \
    ((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) : (void)0)

static inline void *must_have(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

#define NEW(type) ((type *)must_have(calloc(1, sizeof(type))))

static inline void *list_reserve(void *items, size_t *capacity, size_t count, size_t item_bytes)
{
    if (items && count <= *capacity)
        return items;
    *capacity = count + count / 2 + 4;
    return must_have(reallocarray(items, *capacity, item_bytes));
}
