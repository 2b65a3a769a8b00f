#include "uplink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wire/hello.h"

enum { USUAL_BYTES = 64 * 1024 };

static bool resize(struct uplink *uplink, size_t capacity)
{
    char *data = realloc(uplink->queue.data, capacity);

    if (data) {
        uplink->queue.data = data;
        uplink->queue.capacity = capacity;
    } else {
        uplink->broken = true;
    }
    return data;
}

void uplink_send_hello(struct uplink *uplink)
{
    if (resize(uplink, USUAL_BYTES))
        wire_append_hello(&uplink->queue, "node");
}

void uplink_send(struct uplink *uplink, const struct wire_type *type, const void *record)
{
    struct wire_buffer *queue = &uplink->queue;

    while (!wire_append(queue, type, record)) {
        if (queue->capacity - queue->size > WIRE_MAX_FRAME_BYTES ||
            !resize(uplink, queue->capacity * 2 + USUAL_BYTES))
            return;
    }
}

void uplink_flush(struct uplink *uplink)
{
    struct wire_buffer *queue = &uplink->queue;

    if (!uplink_backlog_bytes(uplink))
        return;

    ssize_t written =
        write(STDOUT_FILENO, queue->data + uplink->sent_bytes, uplink_backlog_bytes(uplink));

    if (written < 0) {
        uplink->broken |= errno != EAGAIN && errno != EINTR;
        return;
    }
    uplink->sent_bytes += (size_t)written;
    if (uplink->sent_bytes < uplink_backlog_bytes(uplink))
        return;
    queue->size -= uplink->sent_bytes;
    memmove(queue->data, queue->data + uplink->sent_bytes, queue->size);
    uplink->sent_bytes = 0;
    if (!queue->size && queue->capacity > WIRE_MAX_FRAME_BYTES)
        resize(uplink, USUAL_BYTES);
}
