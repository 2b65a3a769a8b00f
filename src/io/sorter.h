/* Sorts more records than fit in memory, through a scratch file. Equal keys keep their order. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct sorter;

struct sorter *sorter_new(size_t memory_bytes);
void sorter_free(struct sorter *sorter);

bool sorter_add(struct sorter *sorter, int64_t key, struct str record, struct error *err);
/* Hands every record to `take`, least key first, and stops when that fails. Call it once. */
bool sorter_drain(struct sorter *sorter,
                  bool (*take)(void *context, struct str record, struct error *err), void *context,
                  struct error *err);
