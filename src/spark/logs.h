/* Finds event logs in files, folders, zips and URLs, and puts the parts of each in order. */
#pragma once

#include "io/location.h"

struct log_part {
    struct str path, name;
    int64_t zip_index; /* INT_NULL unless `path` is a zip that holds the part */
};

struct spark_log {
    struct str path; /* names this log alone, so it can be found again; `a.zip!/entry` in a zip */
    struct str uri;  /* for reports */
    ARRAY(struct log_part) parts;
    int64_t size_bytes, modified_ms;
    bool is_compacted;
    struct str warning; /* such as a missing part; null for none */
    struct str failure; /* why there is nothing to read; null for none */
};

struct spark_log_list {
    ARRAY_FIELDS(struct spark_log);
    struct int_list scratch_files; /* copies of zips that came as streams */
};

struct spark_find_options {
    bool no_recursion;
    bool keep_streams; /* copy pipes to scratch files, so that they can be read twice */
};

/* Adds the logs at `path`, which may hold `*`. A path that gives none adds one with a failure. */
void spark_find_logs(struct arena *arena, const char *path, struct spark_find_options options,
                     struct spark_log_list *logs);
/* The same for a zip that is being read already, as `name`. It closes the source. */
void spark_find_logs_in_zip(struct arena *arena, struct source *zip, struct str name,
                            struct spark_log_list *logs);
/* Drops each log that an earlier one names too. */
void spark_logs_drop_repeats(struct spark_log_list *logs);
void spark_logs_release(struct spark_log_list *logs);

struct source *spark_open_part(const struct log_part *part, struct error *err);
