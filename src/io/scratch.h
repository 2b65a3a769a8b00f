/* For readers that must seek in a stream, or read it twice. */
#pragma once

#include "io/source.h"

struct scratch_copy {
    int descriptor; /* closing it removes the copy */
    struct str path;
};

/* Copies the rest of `source` to a scratch file, and closes the source. Accepts NULL. */
bool scratch_copy(struct arena *arena, struct source *source, struct scratch_copy *copy,
                  struct error *err);
