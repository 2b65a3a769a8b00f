/* Usage: zstd_floor FILE...   Decodes with libzstd and does nothing else: no reader costs less. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

static bool decode(ZSTD_DCtx *decoder, int file)
{
    static char packed[128 * 1024];
    static char plain[128 * 1024];
    ssize_t size;

    while ((size = read(file, packed, sizeof(packed))) > 0) {
        ZSTD_inBuffer in = { packed, (size_t)size, 0 };
        ZSTD_outBuffer out = { plain, sizeof(plain), 0 };

        while (in.pos < in.size || out.pos == out.size) {
            out.pos = 0;
            if (ZSTD_isError(ZSTD_decompressStream(decoder, &out, &in)))
                return false;
        }
    }
    return size == 0;
}

int main(int argc, char **argv)
{
    ZSTD_DCtx *decoder = ZSTD_createDCtx();

    for (int i = 1; i < argc; i++) {
        int file = open(argv[i], O_RDONLY);

        if (file < 0 || !decode(decoder, file)) {
            fprintf(stderr, "cannot decode %s\n", argv[i]);
            return 1;
        }
        close(file);
    }
    ZSTD_freeDCtx(decoder);
    return 0;
}
