#pragma once

#include "table/table.h"

/* The same rows with only the named columns, in that order. `names` ends with NULL. */
struct table table_with_columns(struct arena *arena, struct table table, const char *const *names);
