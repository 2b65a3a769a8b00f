/* Keeps a slip of the hand from replacing an input with what is made from it. */
#pragma once

#include "base/error.h"

/* A usage error when both paths lead to one ordinary file. */
bool check_not_same_file(const char *input, const char *output, struct error *err);
