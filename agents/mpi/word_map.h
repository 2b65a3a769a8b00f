/* A hash table from words to pointers. A zeroed one is empty. */
#pragma once

#include "adapter.h"

struct word_map {
    struct word_map_entry {
        word key;
        void *value; /* NULL in an empty entry */
    } * entries;
    size_t count, capacity;
};

static inline size_t word_map_home(const struct word_map *map, word key)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it would go. The map must have entries. */
static inline struct word_map_entry *word_map_probe(const struct word_map *map, word key)
{
    size_t position = word_map_home(map, key);

    while (map->entries[position].value && map->entries[position].key != key)
        position = (position + 1) & (map->capacity - 1);
    return &map->entries[position];
}

static inline void *word_map_get(const struct word_map *map, word key)
{
    return map->count ? word_map_probe(map, key)->value : NULL;
}

/* The key must be new. False when memory has run out. */
bool word_map_add(struct word_map *map, word key, void *value);
/* Returns the key's value, or NULL. */
void *word_map_remove(struct word_map *map, word key);
