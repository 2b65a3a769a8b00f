#include "id_map.h"

#include "list.h"

static struct id_map_entry *find_entry(const struct id_map *map, uint64_t key)
{
    size_t position = (size_t)(key * 0x9e3779b97f4a7c15 >> 32);

    for (;; position++) {
        struct id_map_entry *entry = &map->entries[position & (map->capacity - 1)];

        if (!entry->key || entry->key == key)
            return entry;
    }
}

static void grow(struct id_map *map)
{
    struct id_map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : 256;
    map->entries = must_have(calloc(map->capacity, sizeof(*map->entries)));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_entry(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint32_t *id_map_slot(struct id_map *map, uint64_t key)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);

    struct id_map_entry *entry = find_entry(map, key);

    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->capacity ? find_entry(map, key)->value : 0;
}

void id_map_release(struct id_map *map)
{
    free(map->entries);
    *map = (struct id_map){ 0 };
}
