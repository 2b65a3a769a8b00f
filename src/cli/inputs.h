/* Loading the inputs that a command was given. */
#pragma once

#include "model/profile.h"

/*
 * Names each bad input and prints the notes. NULL when none was usable. `*all_usable` is false
 * when some were not, which `--strict` turns into a failure.
 */
struct profile *load_inputs(const struct str *paths, size_t path_count, bool *all_usable);
/* The same, but of many Spark applications only `whole_count` stay whole: see diagnose/fleet.h. */
struct profile *load_fleet(const struct str *paths, size_t path_count, size_t whole_count,
                           bool *all_usable);
