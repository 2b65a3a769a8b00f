/* Text under construction, on the heap. A zeroed buffer is empty; buf_release frees it. */
#pragma once

#include <stdarg.h>

#include "base/str.h"

struct buf {
    char *data;
    size_t size, capacity;
};

void buf_grow(struct buf *buf, size_t more_bytes);

/* Room for `more_bytes` at the end. The caller adds to `size` what it writes there. */
static inline char *buf_reserve(struct buf *buf, size_t more_bytes)
{
    if (!buf->data || more_bytes > buf->capacity - buf->size)
        buf_grow(buf, more_bytes);
    return buf->data + buf->size;
}

static inline void buf_add(struct buf *buf, struct str text)
{
    if (text.size)
        memcpy(buf_reserve(buf, text.size), text.data, text.size);
    buf->size += text.size;
}

static inline void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

static inline void buf_add_char(struct buf *buf, char byte)
{
    *buf_reserve(buf, 1) = byte;
    buf->size++;
}

/* Valid until the buffer next changes. */
static inline struct str buf_str(const struct buf *buf)
{
    return (struct str){ buf->data ? buf->data : "", buf->size };
}

void buf_add_repeated(struct buf *buf, char byte, size_t count);
void buf_add_int(struct buf *buf, int64_t value);
/* The fewest digits that read back as the same double. */
void buf_add_real(struct buf *buf, double value);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The text as a C string, valid until the buffer next changes. */
const char *buf_c_string(struct buf *buf);
/* Moves the text into the arena, as a C string, and releases the buffer. */
struct str buf_finish(struct buf *buf, struct arena *arena);
void buf_release(struct buf *buf);
