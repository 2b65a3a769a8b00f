/* Fills a results folder, after a recorded run, with what Intel PAT would have fetched. */
#pragma once

#include "host/pat/instrument.h"
#include "launch/run.h"

/* Writes instruments/NODE/ for every node, from the run's recording. */
bool pat_write_instruments(const struct run_options *run, const bool wanted[INSTRUMENT_COUNT],
                           const char *folder, struct error *err);
/* Copies one word of CONF_DIRS, `host:[port]/path` or a local path, into conf/. */
bool pat_fetch_conf(const struct run_options *run, struct str word, const char *folder,
                    struct error *err);
