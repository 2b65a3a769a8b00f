/* The framings and the text encodings: what comes out must not depend on how it is asked for. */
#include "base/buf.h"
#include "io/text.h"
#include "tests/fuzz/fuzz.h"

enum { ENOUGH_BYTES = 1 << 20 };

/* True when it reached a clean end. */
static bool decode(struct str input, size_t step_bytes, struct buf *out)
{
    struct error err;
    struct source *source = text_open(source_from_memory(input), &err);
    size_t count = 1;
    bool ok = source;

    for (; ok && count && out->size < ENOUGH_BYTES; out->size += count)
        ok = source_read(source, buf_reserve(out, step_bytes), step_bytes, &count, &err);
    source_close(source);
    return ok && !count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = { (const char *)data, size };
    struct buf at_once = { 0 }, by_bits = { 0 };

    if (decode(input, 100000, &at_once) && decode(input, 777, &by_bits) &&
        !str_equals(buf_str(&at_once), buf_str(&by_bits)))
        abort();
    buf_release(&at_once);
    buf_release(&by_bits);
    return 0;
}
