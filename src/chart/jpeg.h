#pragma once

#include "base/buf.h"

/* Encodes rows of 0xRRGGBB pixels. Call it only where HAVE_JPEG is set. */
void jpeg_encode(struct buf *out, const uint32_t *pixels, size_t width, size_t height);
