/* The settings of the AWS tools: variables first, then the profile in ~/.aws. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* C strings. Without a `key_id`, requests go unsigned, which public buckets accept. */
struct aws_settings {
    const char *key_id, *secret, *session_token;
    const char *region;
    const char *endpoint; /* NULL for Amazon's own */
};

/* Safe from any thread. Settings are looked up anew every few minutes, since keys expire. */
bool aws_settings_get(struct arena *arena, struct aws_settings *settings, struct error *err);
