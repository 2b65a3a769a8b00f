#include <zstd.h>

#include "base/memory.h"
#include "io/codec.h"

enum { MAX_WINDOW_LOG = 31 }; /* what `zstd --long=31` writes; pages are touched only as used */

struct zstd_state {
    ZSTD_DCtx *context;
    bool inside_frame;
};

static bool recognises(struct str head)
{
    bool skippable = head.size >= 4 && (head.data[0] & 0xf0) == 0x50 &&
                     str_starts_with(str_skip(head, 1), "\x2a\x4d\x18");

    return skippable || str_starts_with(head, "\x28\xb5\x2f\xfd");
}

static bool decode(void *opaque, struct codec_input *input, char *buffer, size_t capacity,
                   size_t *count, struct error *err)
{
    struct zstd_state *state = opaque;
    ZSTD_outBuffer out = { buffer, capacity, 0 };

    if (!state->context) {
        if (!(state->context = ZSTD_createDCtx()))
            out_of_memory();
        ZSTD_DCtx_setParameter(state->context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    }
    while (!out.pos) {
        if (!codec_input_fill(input, 1, err))
            return false;
        if (!input->pending.size && !state->inside_frame)
            break;

        /* The library may still hold output when the input has run out. */
        ZSTD_inBuffer in = { input->pending.data, input->pending.size, 0 };
        size_t hint = ZSTD_decompressStream(state->context, &out, &in);

        *count = out.pos;
        if (ZSTD_isError(hint))
            return error_set(err, ERROR_BAD_INPUT, "the zstd data is damaged (%s)",
                             ZSTD_getErrorName(hint));
        input->pending = str_skip(input->pending, in.pos);
        state->inside_frame = hint != 0;
        if (!in.size && !out.pos && state->inside_frame)
            return codec_error_cut(err, "zstd");
    }
    return true;
}

static void release(void *opaque)
{
    ZSTD_freeDCtx(((struct zstd_state *)opaque)->context);
}

const struct codec zstd_codec = { recognises, sizeof(struct zstd_state), decode, release };
