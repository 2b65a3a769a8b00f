/* Sends each line of a log to the code for its event. */
#pragma once

#include "base/buf.h"
#include "spark/events/task_lines.h"

struct dispatcher {
    struct builder *builder;
    struct json_parser *parser;
    struct task_lines *task_lines;
    struct buf spread_event; /* one that a pretty-printer spread over many lines */

    int64_t line_number; /* in the current part */
    int64_t events, bad_lines;
    int64_t first_bad_line;
    struct error first_problem;
    bool ends_mid_line;
};

/* `block` comes from line_reader_next_block. */
void dispatch_block(struct dispatcher *dispatcher, struct str block);
