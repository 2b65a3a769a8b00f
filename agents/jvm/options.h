/* The text after `-agentpath:LIBRARY=`. It needs no JVM, so it can be tested alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { OPTION_TEXT_BYTES = 1024 };

struct options {
    bool sampling, monitors, safepoint_walker;
    bool save;                /* write a file, in `dir` or else in ~/Snapshots */
    int64_t interval_ns;      /* of CPU samples */
    int64_t wall_interval_ns; /* 0 for none */
    int64_t allocation_bytes; /* between allocation samples; 0 for none */
    bool listens;
    int first_port, last_port; /* 0 for any */
    char address[OPTION_TEXT_BYTES], token_file[OPTION_TEXT_BYTES];
    char dir[OPTION_TEXT_BYTES], collector[OPTION_TEXT_BYTES], session[OPTION_TEXT_BYTES];
};

extern const struct options default_options;

/*
 * Applies the good options in `text`, which may be NULL, over `options`. All complaints go to
 * `warning` as one line, which is empty when there are none.
 */
void options_parse(struct options *options, const char *text, char warning[OPTION_TEXT_BYTES]);
