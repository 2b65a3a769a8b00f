/* The instruments of Intel PAT. Each leaves one text file in a node's folder. */
#pragma once

#include "base/str.h"

enum instrument {
    INSTRUMENT_CPUSTAT,
    INSTRUMENT_MEMSTAT,
    INSTRUMENT_NETSTAT,
    INSTRUMENT_IOSTAT,
    INSTRUMENT_VMSTAT,
    INSTRUMENT_JVMS,
    INSTRUMENT_JAVA_STAT,
    INSTRUMENT_PERF,
    INSTRUMENT_COUNT
};

/* How long one window of perfout was sampled for. */
#define PERF_WINDOW_NS (5 * NS_PER_SECOND)
/* What `flockprof pat run` calls the recording that it leaves in the results folder. */
#define PAT_RECORDING_NAME "recording.db"

const char *instrument_name(enum instrument instrument); /* as in the config */
const char *instrument_file(enum instrument instrument);
/* INSTRUMENT_COUNT when the file is none of PAT's. It may have been compressed since. */
enum instrument instrument_of_file(struct str name);

/* Whether its first sample holds the means since boot. */
static inline bool instrument_begins_since_boot(enum instrument instrument)
{
    return instrument == INSTRUMENT_IOSTAT || instrument == INSTRUMENT_VMSTAT;
}

/* A figure as any locale writes it. NaN for all else, and for what only a wrapped counter gives. */
double pat_number(struct str word);
/* Epoch seconds, or INT_NULL. */
int64_t pat_stamp(struct str word);
