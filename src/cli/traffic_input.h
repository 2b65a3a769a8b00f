/* Loading the input of a command that is about MPI traffic alone. */
#pragma once

#include "base/error.h"
#include "model/profile.h"

/*
 * Reads a mosaic or a recording, and prints its notes. Any text is taken for a mosaic, whose
 * reader can say on which line it stops being one. The error names the input.
 */
bool load_traffic(struct profile *profile, const char *path, struct error *err);
