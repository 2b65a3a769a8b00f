/*
 * The two ways to read a task-end line. Parsing a line also teaches the scanner its shape, from the
 * same table of fields, so the two cannot come to disagree about where a figure is.
 */
#pragma once

#include "spark/events/builder.h"

struct task_lines;

struct task_lines *task_lines_new(struct builder *builder);
void task_lines_free(struct task_lines *lines);

/* Reads the first line of a line_reader's block if it has a known shape. Returns its length, or 0.
 */
size_t task_lines_scan(struct task_lines *lines, struct str block);
/* `line` is the event's text with its line feed; null when it is not to be learnt. */
void task_lines_parse(struct task_lines *lines, struct json event, struct str line);
