/*
 * Memory that dies together. A function that takes an arena returns memory that lives in it.
 * A zeroed arena is ready for use, and belongs to one thread at a time.
 */
#pragma once

#include "base/common.h"

struct arena {
    struct arena_block *blocks;
    char *next, *end;
    size_t block_bytes;
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(struct arena *arena, size_t count, size_t size_bytes)
    __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *memory, size_t size_bytes);
/* Like realloc: `memory` may move, and the added part is not zeroed. */
void *arena_grow(struct arena *arena, void *memory, size_t old_bytes, size_t new_bytes)
    __attribute__((returns_nonnull));
/* Hands everything in `from` to `into`, which then frees it. */
void arena_adopt(struct arena *into, struct arena *from);
/* Frees everything; the arena can be used again. */
void arena_release(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
