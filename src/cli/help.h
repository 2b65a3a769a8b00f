/* Help texts, made from the command table, and guesses at what a mistyped word meant. */
#pragma once

#include "cli/command.h"

/* Both return the exit status. */
int help_print_overview(void);
int help_print_command(const struct command *command);

/* Set `typed`, offer every candidate, and read `best`, which is NULL when none is near. */
struct suggestion {
    struct str typed;
    const char *best;
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
