#include "base/buf.h"

#include <stdio.h>

#include "base/memory.h"

void buf_grow(struct buf *buf, size_t more_bytes)
{
    buf->capacity = MAX(MAX(buf->capacity * 2, 256), buf->size + more_bytes);
    buf->data = xrealloc(buf->data, buf->capacity);
}

void buf_add_repeated(struct buf *buf, char byte, size_t count)
{
    memset(buf_reserve(buf, count), byte, count);
    buf->size += count;
}

void buf_add_int(struct buf *buf, int64_t value)
{
    enum { MAX_BYTES = 20 };
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    char *first = buf_reserve(buf, MAX_BYTES), *end = first + (value < 0) + 1;

    for (uint64_t limit = 10; rest >= limit; limit *= 10)
        end++;
    buf->size += (size_t)(end - first);
    *first = '-';
    do {
        *--end = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
}

/* Most figures are whole or were rounded to a few decimals, and printf is slow. */
static bool add_short_decimal(struct buf *buf, double value)
{
    int64_t scale = 1;

    for (int decimals = 0; decimals <= 4 && fabs(value) < 1e11; decimals++, scale *= 10) {
        int64_t scaled = (int64_t)(fabs(value) * (double)scale + 0.5);

        if ((double)scaled / (double)scale != fabs(value))
            continue;
        if (value < 0)
            buf_add_char(buf, '-');
        buf_add_int(buf, scaled / scale);
        if (decimals) {
            size_t point = buf->size;

            buf_add_int(buf, scale + scaled % scale);
            buf->data[point] = '.';
        }
        return true;
    }
    return false;
}

void buf_add_real(struct buf *buf, double value)
{
    char digits[32];

    if (add_short_decimal(buf, value))
        return;
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof(digits), "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    buf_add_text(buf, digits);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    char *end = buf_reserve(buf, 128);
    va_list again;

    va_copy(again, arguments);

    int length = vsnprintf(end, buf->capacity - buf->size, format, arguments);
    size_t size = (size_t)MAX(length, 0);

    if (size >= buf->capacity - buf->size)
        vsnprintf(buf_reserve(buf, size + 1), size + 1, format, again);
    buf->size += size;
    va_end(again);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

const char *buf_c_string(struct buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->data;
}

struct str buf_finish(struct buf *buf, struct arena *arena)
{
    struct str text = str_copy(arena, buf_str(buf));

    buf_release(buf);
    return text;
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}
