/* What Spark's lz4, snappy and lzf framings share: independent blocks, each behind a header. */
#pragma once

#include "base/buf.h"
#include "io/codec.h"

enum { MAX_BLOCK_BYTES = 64 << 20 };

struct block {
    size_t header_bytes, payload_bytes, plain_bytes;
};

struct block_format {
    const char *name;
    /* Enough bytes for any header. `parse_header` sees fewer only at the end of the input. */
    size_t max_header_bytes;
    bool (*parse_header)(struct str bytes, struct block *block, struct error *err);
    /* `bytes` starts at the header. False when the block is damaged. */
    bool (*expand)(const char *bytes, const struct block *block, char *plain);
};

/* The state of a block codec: what is left of a block that did not fit the caller's buffer. */
struct block_state {
    struct buf plain;
    struct str undelivered;
};

bool blocks_decode(const struct block_format *format, struct block_state *state,
                   struct codec_input *input, char *buffer, size_t capacity, size_t *count,
                   struct error *err);
void blocks_release(void *state);

static inline size_t read_big_endian(const char *bytes, size_t width)
{
    size_t value = 0;

    for (size_t i = 0; i < width; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}
