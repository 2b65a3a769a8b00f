/* What the rules could not see, and how to collect it. */
#pragma once

#include "model/profile.h"

struct str_list caveats_of(struct arena *arena, const struct profile *profile);
