#pragma once

#include "base/buf.h"

/* Copies JSON text with U+FFFD for each invalid byte and each escaped half of a surrogate pair. */
void json_repair_text(struct buf *out, struct str text);
