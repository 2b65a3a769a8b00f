#include "io/lines.h"

#include <pthread.h>

#include "base/buf.h"
#include "base/memory.h"
#include "io/location.h"
#include "io/text.h"

/* A block fits a core's own cache beside the decompressor's window. */
enum { BLOCK_BYTES = 128 << 10, RING_BLOCKS = 16, BLOCKS_BEFORE_READ_AHEAD = 8 };

struct line_reader {
    struct source *source;
    struct line_reader_options options;
    struct buf partial_line;
    bool seen_line_feed, ended;
    struct error failure;

    /* Block n is ring[n % RING_BLOCKS] when reading ahead, and ring[0] otherwise. */
    struct buf ring[RING_BLOCKS];
    size_t filled, taken;
    bool has_thread, stopping, exhausted;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    struct str rest;
    size_t line_number;
};

struct line_reader *line_reader_new(struct source *source, struct line_reader_options options)
{
    if (!source)
        return NULL;

    struct line_reader *reader = xcalloc(1, sizeof(*reader));

    reader->source = source;
    reader->options = options;
    if (!options.max_line_bytes)
        reader->options.max_line_bytes = LINE_MAX_BYTES;
    pthread_mutex_init(&reader->lock, NULL);
    pthread_cond_init(&reader->changed, NULL);
    return reader;
}

struct line_reader *line_reader_open(const char *path, struct line_reader_options options,
                                     struct error *err)
{
    return line_reader_new(text_open(location_open(path, err), err), options);
}

static void read_more(struct line_reader *reader, struct buf *block)
{
    size_t goal = block->size + BLOCK_BYTES;

    buf_reserve(block, BLOCK_BYTES + LINE_PADDING_BYTES);
    for (size_t count; block->size < goal && !reader->ended; block->size += count) {
        struct error err;

        if (!source_read(reader->source, block->data + block->size, goal - block->size, &count,
                         &err)) {
            reader->failure = err;
            count = 0;
        }
        reader->ended = count == 0;
    }
}

/* Old Macs, and spreadsheets on new ones, end lines with CR alone. */
static void convert_carriage_returns(struct line_reader *reader, char *fresh, size_t size)
{
    if (reader->seen_line_feed || (reader->seen_line_feed = memchr(fresh, '\n', size)))
        return;
    /* A last CR may be half of a CRLF. */
    for (char *end = fresh; size && (end = memchr(end, '\r', size - 1 - (size_t)(end - fresh)));)
        *end = '\n';
}

/* Leaves the block empty at the end of the input. */
static void fill_block(struct line_reader *reader, struct buf *block)
{
    const char *last_end = NULL;

    block->size = 0;
    buf_add(block, buf_str(&reader->partial_line));
    reader->partial_line.size = 0;
    while (!last_end && !reader->ended) {
        size_t old_size = block->size, overlap = MIN(old_size, 1);

        read_more(reader, block);
        convert_carriage_returns(reader, block->data + old_size - overlap,
                                 block->size - old_size + overlap);
        last_end =
            memrchr(block->data + old_size - overlap, '\n', block->size - old_size + overlap);
        if (!last_end && block->size > reader->options.max_line_bytes) {
            error_set(&reader->failure, ERROR_BAD_INPUT,
                      "a line is longer than the limit of %zu KiB",
                      reader->options.max_line_bytes >> 10);
            reader->ended = true;
            block->size = 0;
        }
    }
    if (last_end && !reader->ended) {
        size_t whole_bytes = (size_t)(last_end + 1 - block->data);

        buf_add(&reader->partial_line, str_skip(buf_str(block), whole_bytes));
        block->size = whole_bytes;
    }
    memset(buf_reserve(block, LINE_PADDING_BYTES), 0, LINE_PADDING_BYTES);
}

/* Each side sleeps until half the ring is ready for it, which keeps wake-ups rare. */
static void *fill_ring(void *argument)
{
    struct line_reader *reader = argument;

    pthread_mutex_lock(&reader->lock);
    while (!reader->stopping && !reader->exhausted) {
        /* The block before `taken` is still in the caller's hands. */
        if (reader->filled - reader->taken == RING_BLOCKS - 1) {
            pthread_cond_wait(&reader->changed, &reader->lock);
            continue;
        }

        struct buf *block = &reader->ring[reader->filled % RING_BLOCKS];

        pthread_mutex_unlock(&reader->lock);
        fill_block(reader, block);
        pthread_mutex_lock(&reader->lock);
        reader->exhausted = block->size == 0;
        reader->filled += !reader->exhausted;
        if (reader->exhausted || reader->filled - reader->taken == RING_BLOCKS / 2)
            pthread_cond_signal(&reader->changed);
    }
    pthread_mutex_unlock(&reader->lock);
    return NULL;
}

static struct str take_from_ring(struct line_reader *reader)
{
    struct str block = STR_NULL;

    pthread_mutex_lock(&reader->lock);
    while (reader->taken == reader->filled && !reader->exhausted)
        pthread_cond_wait(&reader->changed, &reader->lock);
    if (reader->taken < reader->filled)
        block = buf_str(&reader->ring[reader->taken++ % RING_BLOCKS]);
    if (reader->filled - reader->taken == RING_BLOCKS / 2 - 1)
        pthread_cond_signal(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
    return block;
}

enum line_status line_reader_next_block(struct line_reader *reader, struct str *block,
                                        struct error *err)
{
    if (reader->options.read_ahead && !reader->has_thread &&
        reader->taken == BLOCKS_BEFORE_READ_AHEAD)
        reader->has_thread = pthread_create(&reader->thread, NULL, fill_ring, reader) == 0;
    if (reader->has_thread) {
        *block = take_from_ring(reader);
    } else {
        fill_block(reader, &reader->ring[0]);
        *block = buf_str(&reader->ring[0]);
        reader->filled = ++reader->taken;
    }
    if (block->size)
        return LINE_READY;
    if (!reader->failure.kind)
        return LINE_END;
    *err = reader->failure;
    return LINE_FAILED;
}

enum line_status line_reader_next(struct line_reader *reader, struct str *line, struct error *err)
{
    if (!reader->rest.size) {
        enum line_status status = line_reader_next_block(reader, &reader->rest, err);

        if (status != LINE_READY)
            return status;
    }
    str_next_field(&reader->rest, '\n', line);
    str_strip_suffix(line, "\r");
    reader->line_number++;
    return LINE_READY;
}

size_t line_reader_line_number(const struct line_reader *reader)
{
    return reader->line_number;
}

void line_reader_free(struct line_reader *reader)
{
    if (!reader)
        return;
    if (reader->has_thread) {
        pthread_mutex_lock(&reader->lock);
        reader->stopping = true;
        pthread_cond_signal(&reader->changed);
        pthread_mutex_unlock(&reader->lock);
        pthread_join(reader->thread, NULL);
    }
    for (size_t i = 0; i < RING_BLOCKS; i++)
        buf_release(&reader->ring[i]);
    buf_release(&reader->partial_line);
    pthread_mutex_destroy(&reader->lock);
    pthread_cond_destroy(&reader->changed);
    source_close(reader->source);
    free(reader);
}
