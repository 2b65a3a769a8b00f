#define ZLIB_CONST
#include <limits.h>
#include <zlib.h>

#include "base/memory.h"
#include "io/codec.h"

enum { GZIP_FRAMING = 16 };

struct gzip_state {
    z_stream stream;
    bool started, inside_member;
};

static bool recognises(struct str head)
{
    return str_starts_with(head, "\x1f\x8b");
}

static bool decode(void *opaque, struct codec_input *input, char *buffer, size_t capacity,
                   size_t *count, struct error *err)
{
    struct gzip_state *state = opaque;
    z_stream *stream = &state->stream;

    if (!state->started && inflateInit2(stream, GZIP_FRAMING + MAX_WBITS) != Z_OK)
        out_of_memory();
    state->started = true;
    while (!*count) {
        if (!codec_input_fill(input, 1, err))
            return false;
        if (!state->inside_member && !input->pending.size)
            break;
        if (!state->inside_member && !input->pending.data[0]) {
            input->pending = str_skip(input->pending, 1); /* padding after a member */
            continue;
        }
        stream->next_in = (const Bytef *)input->pending.data;
        stream->avail_in = (uInt)input->pending.size;
        stream->next_out = (Bytef *)buffer;
        stream->avail_out = (uInt)MIN(capacity, UINT_MAX);

        int status = inflate(stream, Z_NO_FLUSH);

        *count = (size_t)((char *)stream->next_out - buffer);
        input->pending = str_skip(input->pending, input->pending.size - stream->avail_in);
        state->inside_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status == Z_BUF_ERROR)
            return codec_error_cut(err, "gzip");
        else if (status != Z_OK)
            return error_set(err, ERROR_BAD_INPUT, "the gzip data is damaged (%s)",
                             stream->msg ? stream->msg : zError(status));
    }
    return true;
}

static void release(void *opaque)
{
    struct gzip_state *state = opaque;

    if (state->started)
        inflateEnd(&state->stream);
}

const struct codec gzip_codec = { recognises, sizeof(struct gzip_state), decode, release };
