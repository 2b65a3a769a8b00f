/* Reads PAT's perfout: for each window of time, the share of samples in each function. */
#pragma once

#include "base/error.h"
#include "host/hot.h"
#include "model/stacks.h"

struct perfout;

/* The host that a file is from, if it begins like a perfout; otherwise null. */
struct str perfout_recognise(struct str head);
struct perfout *perfout_open(const char *path, struct profile *profile, struct str node,
                             struct error *err);
/* Moves to the next window, and gives the time that it stands for. False after the last. */
bool perfout_next(struct perfout *perfout, struct period *window);
/* Shares out the CPU time that was used in the window, among the hot spots and the stacks. */
void perfout_count(struct perfout *perfout, struct hot_spots *hot, double cpu_seconds);
/* Fails when the file could not be read whole, or held rows that made no sense. Accepts NULL. */
bool perfout_close(struct perfout *perfout, struct error *err);
