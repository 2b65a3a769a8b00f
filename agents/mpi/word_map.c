#include "word_map.h"

#include <stdlib.h>

static bool grow(struct word_map *map)
{
    struct word_map grown = { .count = map->count,
                              .capacity = map->capacity ? map->capacity * 2 : 16 };

    grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *word_map_probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool word_map_add(struct word_map *map, word key, void *value)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return false;
    *word_map_probe(map, key) = (struct word_map_entry){ key, value };
    map->count++;
    return true;
}

void *word_map_remove(struct word_map *map, word key)
{
    void *value = word_map_get(map, key);

    if (!value)
        return NULL;

    size_t mask = map->capacity - 1, hole = (size_t)(word_map_probe(map, key) - map->entries);

    /* Later entries move into the hole when their search would otherwise stop at it. */
    for (size_t next = (hole + 1) & mask; map->entries[next].value; next = (next + 1) & mask) {
        if (((next - word_map_home(map, map->entries[next].key)) & mask) >=
            ((next - hole) & mask)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
    return value;
}
