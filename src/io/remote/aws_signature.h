/*
 * AWS Signature Version 4, for S3 requests without a body. libcurl can sign too, but before 7.86
 * it leaves out the headers that S3 insists on.
 */
#pragma once

#include <time.h>

#include "io/remote/aws_settings.h"
#include "io/remote/url.h"

/* Adds the headers that sign the request. The URL must be encoded, and its query sorted. */
void aws_sign(struct arena *arena, const struct aws_settings *settings, const char *method,
              struct url url, time_t now, struct str_list *headers);
