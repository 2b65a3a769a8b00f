/* A hash table from numbers other than 0 to 32-bit numbers. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct id_map {
    struct id_map_entry {
        uint64_t key;
        uint32_t value;
    } * entries;
    size_t count, capacity;
};

/* The key's value, which is 0 when the key is new. Valid until another key is added. */
uint32_t *id_map_slot(struct id_map *map, uint64_t key);
uint32_t id_map_get(const struct id_map *map, uint64_t key); /* 0 when absent */
void id_map_release(struct id_map *map);                     /* leaves it empty */
