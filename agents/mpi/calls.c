#include "calls.h"

#define DESCRIBE(name, arity, kind, shape, flags) { #name, MPI_CALL_##kind, SHAPE_##shape, flags },

const struct call calls[CALL_COUNT] = { EACH_CALL(DESCRIBE) };
