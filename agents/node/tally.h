/* Counts samples by process and stack. Each frame and each stack is sent once. */
#pragma once

#include "spaces.h"

struct tally_frame {
    char *module, *symbol;
    bool in_kernel;
};

struct tally_count {
    int64_t pid, samples;
    uint32_t stack;
    char program[16];
};

struct tally {
    struct id_map frame_ids, stack_ids, count_positions;
    /* What the next tally_emit sends. */
    LIST(struct tally_frame) frames;
    LIST(struct native_stack) stacks;
    LIST(struct tally_count) counts;
};

uint32_t tally_frame(struct tally *tally, struct place place);
/* `frames` runs from the innermost outwards, and is not empty. */
void tally_add(struct tally *tally, const struct space *space, const uint32_t *frames,
               size_t frame_count);
void tally_emit(struct tally *tally, const struct probe *probe, int64_t sample_ns);
void tally_release(struct tally *tally);
