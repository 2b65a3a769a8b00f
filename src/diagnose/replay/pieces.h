/* Turns a stage's task attempts into pieces of work, and tells warm-up from the work itself. */
#pragma once

#include "diagnose/replay/schedule.h"

/* Fills in every step's `pieces`. */
void pieces_build(struct arena *arena, struct schedule *schedule);
