/* Writes one node's records as the files that PAT's instruments would have left. */
#pragma once

#include "base/error.h"
#include "host/pat/instrument.h"
#include "wire/frame.h"

struct pat_writer;

/* Copies `wanted`, which is by instrument. The folder is created, and must not hold the files. */
struct pat_writer *pat_writer_new(const char *folder, const bool wanted[INSTRUMENT_COUNT]);
void pat_writer_add(struct pat_writer *writer, const struct wire_type *type, const void *record);
/* Reports the first failure since the writer was made, and frees it. */
bool pat_writer_finish(struct pat_writer *writer, struct error *err);
