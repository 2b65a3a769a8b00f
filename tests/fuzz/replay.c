/* Stands in for libFuzzer, so that any compiler can replay the files that it is given. */
#include <stdio.h>

#include "base/memory.h"
#include "io/location.h"
#include "tests/fuzz/fuzz.h"

static bool replay(const char *path, struct error *err)
{
    enum { MAX_SEED_BYTES = 1 << 20 };
    struct source *source = location_open(path, err);
    char *bytes = xmalloc(MAX_SEED_BYTES);
    size_t size = 0;
    bool ok = source;

    for (size_t count = 1; ok && count; size += count)
        ok = source_read(source, bytes + size, MAX_SEED_BYTES - size, &count, err);
    source_close(source);
    bytes = xrealloc(bytes, size); /* so that a sanitizer sees a read past the end */
    if (ok)
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    free(bytes);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err;

    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        if (!replay(argv[i], &err)) {
            puts(err.message);
            return 1;
        }
    }
    return argc < 2;
}
