#include "comm/mosaic.h"
#include "table/table.h"

enum { CHUNK_BYTES = 64 << 10 };

static void add_line(struct buf *text, size_t source, size_t destination, double value)
{
    buf_add_int(text, (int64_t)source);
    buf_add_char(text, ',');
    buf_add_int(text, (int64_t)destination);
    buf_add_char(text, ',');
    if (fabs(value) < 0x1p63 && value == trunc(value))
        buf_add_int(text, (int64_t)value);
    else
        buf_add_real(text, value);
    buf_add_char(text, '\n');
}

static bool names_last_rank(const struct matrix *matrix)
{
    size_t last = matrix->size - 1;

    for (size_t source = 0; source < last; source++)
        if (matrix_get(matrix, source, last) != 0)
            return true;
    return matrix->row_starts[last] < matrix->row_starts[last + 1];
}

bool mosaic_write(struct output *output, const struct matrix *matrix, struct str metric,
                  struct error *err)
{
    struct buf text = { 0 };
    bool ok = true;

    buf_add_text(&text, "source,destination,");
    csv_add_text(&text, metric, false);
    buf_add_char(&text, '\n');
    for (size_t source = 0; ok && source < matrix->size; source++) {
        MATRIX_EACH_IN_ROW(cell, matrix, source)
            add_line(&text, source, matrix->destinations[cell], matrix->values[cell]);
        if (text.size >= CHUNK_BYTES) {
            ok = output_write(output, buf_str(&text), err);
            text.size = 0;
        }
    }
    /* A reader knows the number of ranks only from the highest one that is named. */
    if (matrix->size && !names_last_rank(matrix))
        add_line(&text, matrix->size - 1, matrix->size - 1, 0);
    ok = ok && output_write(output, buf_str(&text), err);
    buf_release(&text);
    return ok;
}
