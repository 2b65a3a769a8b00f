#pragma once

#include "model/matrix.h"

/* First minus second, as large as the larger one. Equal matrices give one without cells. */
struct matrix matrix_delta(struct arena *arena, const struct matrix *first,
                           const struct matrix *second);
