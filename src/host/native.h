/* Makes sense of one node's records from --perf. */
#pragma once

#include "model/stacks.h"
#include "wire/host_records.h"

struct native_entry {
    uint32_t stack; /* in the stacks */
    uint32_t frame; /* its innermost */
};

/* Set `stacks` and zero the rest. */
struct native_reader {
    struct stacks *stacks;
    struct arena arena;
    ARRAY(uint32_t) frames;             /* by the agent's id, less one */
    ARRAY(struct native_entry) entries; /* likewise */
};

/* Takes in frames and stacks, and passes over other records. */
void native_add(struct native_reader *reader, const struct wire_type *type, const void *record);
/* NULL when the sample makes no sense. */
const struct native_entry *native_find(const struct native_reader *reader,
                                       const struct native_sample *sample);
struct str native_program(const struct native_sample *sample);
void native_release(struct native_reader *reader);

/* Demangles the symbol. Code without one is named after its module. */
uint32_t native_frame(struct stacks *stacks, struct str symbol, struct str module, bool in_kernel);
