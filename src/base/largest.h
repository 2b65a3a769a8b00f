#pragma once

#include "base/array.h"

/* Marks the `budget` largest weights, where `budget` is at least 1. Of equal ones, the first. */
bool *keep_largest(struct arena *arena, const struct int_list *weights, size_t budget);
