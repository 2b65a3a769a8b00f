/* A Spark task and its stage in one word, so that a signal never sees half of a change. */
#pragma once

#include <stddef.h>

#include "wire/frame.h"

enum { TAG_TASK_BITS = 38 };

#define TAG_NONE UINT64_C(0)

/* Both are WIRE_NULL when unknown. */
static inline int64_t tag_stage(uint64_t tag)
{
    return tag >> TAG_TASK_BITS ? (int64_t)(tag >> TAG_TASK_BITS) - 1 : WIRE_NULL;
}

static inline int64_t tag_task(uint64_t tag)
{
    return tag ? (int64_t)(tag & ((UINT64_C(1) << TAG_TASK_BITS) - 1)) - 1 : WIRE_NULL;
}

/* Reads the tag from a task thread's name, and cuts it off. Other names stay whole. */
uint64_t tag_take_from_name(char *name);
