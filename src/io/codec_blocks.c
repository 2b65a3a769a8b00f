#include "io/codec_blocks.h"

static bool read_block(const struct block_format *format, struct codec_input *input,
                       struct block *block, struct error *err)
{
    if (!format->parse_header(input->pending, block, err))
        return false;
    if (MAX(block->payload_bytes, block->plain_bytes) > MAX_BLOCK_BYTES)
        return error_set(err, ERROR_BAD_INPUT,
                         "a block of %s data claims %zu bytes; the limit is %d", format->name,
                         MAX(block->payload_bytes, block->plain_bytes), MAX_BLOCK_BYTES);
    if (!codec_input_fill(input, block->header_bytes + block->payload_bytes, err))
        return false;
    return input->pending.size >= block->header_bytes + block->payload_bytes ||
           codec_error_cut(err, format->name);
}

bool blocks_decode(const struct block_format *format, struct block_state *state,
                   struct codec_input *input, char *buffer, size_t capacity, size_t *count,
                   struct error *err)
{
    while (!state->undelivered.size) {
        struct block block = { 0 };

        if (!codec_input_fill(input, format->max_header_bytes, err))
            return false;
        if (!input->pending.size)
            return true;
        if (!read_block(format, input, &block, err))
            return false;

        bool fits = block.plain_bytes <= capacity;
        char *plain = fits ? buffer : buf_reserve(&state->plain, block.plain_bytes);

        if (block.plain_bytes && !format->expand(input->pending.data, &block, plain))
            return error_set(err, ERROR_BAD_INPUT, "the %s data is damaged", format->name);
        input->pending = str_skip(input->pending, block.header_bytes + block.payload_bytes);
        if (fits && block.plain_bytes) {
            *count = block.plain_bytes;
            return true;
        }
        state->undelivered = (struct str){ plain, block.plain_bytes };
    }
    *count = MIN(capacity, state->undelivered.size);
    memcpy(buffer, state->undelivered.data, *count);
    state->undelivered = str_skip(state->undelivered, *count);
    return true;
}

void blocks_release(void *state)
{
    buf_release(&((struct block_state *)state)->plain);
}
