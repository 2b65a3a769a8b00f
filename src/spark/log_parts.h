/* Which files of one folder belong to one log, and in what order. */
#pragma once

#include "spark/logs.h"

struct log_file {
    struct location location; /* for an entry of a zip, its path is `a.zip!/entry` */
    struct log_part part;
};

/*
 * Adds a log for each set of rolling or Databricks parts, and one for each other file. `files` are
 * those of `folder`, in order of name.
 */
void group_log_files(struct arena *arena, struct str folder, const struct log_file *files,
                     size_t count, struct spark_log_list *logs);
/* Adds the log of one file, whatever its name. */
void add_single_log(struct arena *arena, const struct log_file *file, struct spark_log_list *logs);
