#include "chart/jpeg.h"

#if HAVE_JPEG
#include <stdio.h> /* jpeglib.h needs it first */

#include <jpeglib.h>

#include "base/memory.h"

enum { QUALITY = 95 };

/* Writing to memory fails only for want of memory, so libjpeg may keep its habit of exiting. */
void jpeg_encode(struct buf *out, const uint32_t *pixels, size_t width, size_t height)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = { .err = jpeg_std_error(&errors) };
    unsigned char *bytes = NULL, *row = xcalloc(width, 3);
    unsigned long size_bytes = 0;

    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &bytes, &size_bytes);
    encoder.image_width = (JDIMENSION)width;
    encoder.image_height = (JDIMENSION)height;
    encoder.input_components = 3;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, QUALITY, TRUE);
    /* Colour at full resolution, or a small cell would fade. */
    encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&encoder, TRUE);
    for (size_t y = 0; y < height; y++) {
        for (size_t i = 0; i < 3 * width; i++)
            row[i] = (unsigned char)(pixels[y * width + i / 3] >> (16 - 8 * (i % 3)));
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    buf_add(out, (struct str){ (const char *)bytes, size_bytes });
    free(bytes);
    free(row);
}
#endif
