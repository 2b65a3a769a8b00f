/* How many task slots an application had at each moment. */
#pragma once

#include "diagnose/replay/schedule.h"

/*
 * The slots of the executors while they lived. `spared` is NULL, or says by executor which to keep
 * alive until another was added in its place.
 */
struct capacity capacity_of(struct arena *arena, const struct schedule *schedule,
                            const bool *spared);
/* The same application with `peak` slots at most: capped below its own peak, scaled above it. */
struct capacity capacity_resize(struct arena *arena, const struct capacity *capacity, int64_t peak);

/* The position of the first change after `time_ms`. */
size_t capacity_next_change(const struct capacity *capacity, double time_ms);
int64_t capacity_at(const struct capacity *capacity, double time_ms);
int64_t capacity_most(const struct capacity *capacity, double start_ms, double end_ms);
double capacity_slot_ms(const struct capacity *capacity, double start_ms, double end_ms);
