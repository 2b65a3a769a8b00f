/*
 * Writes JSON into a buffer, placing the commas. `key` is NULL for the elements of an array and
 * for the root. The result is safe inside an HTML script element.
 */
#pragma once

#include "base/buf.h"

void json_open_object(struct buf *out, const char *key);
void json_close_object(struct buf *out);
void json_open_array(struct buf *out, const char *key);
void json_close_array(struct buf *out);

/* INT_NULL, a real that is not finite and a null text are written as null. */
void json_put_int(struct buf *out, const char *key, int64_t value);
void json_put_real(struct buf *out, const char *key, double value);
void json_put_bool(struct buf *out, const char *key, bool value);
void json_put_str(struct buf *out, const char *key, struct str value);
