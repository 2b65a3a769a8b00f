/* What a call of spark-submit will do, worked out as Spark does from its arguments and files. */
#pragma once

#include "base/str.h"

struct spark_setting {
    struct str key, value;
};

struct spark_submit {
    ARRAY(struct spark_setting) settings; /* a later one wins */
    size_t options_end;                   /* the index of the argument that follows the options */
    bool starts_nothing;                  /* --version, --kill, or a shell that will call again */
};

/* `arguments` are those after the main class. It also reads this process's environment. */
struct spark_submit spark_submit_parse(struct arena *arena, struct str_list arguments);
struct str spark_submit_get(const struct spark_submit *submit, const char *key); /* or null */
bool spark_submit_is_cluster_mode(const struct spark_submit *submit);
