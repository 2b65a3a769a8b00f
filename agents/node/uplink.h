/* The queue of frames on their way to the controller. Nothing here blocks. */
#pragma once

#include "wire/frame.h"

/* Zeroed, it is empty and writes to standard output. */
struct uplink {
    struct wire_buffer queue;
    size_t sent_bytes; /* of the queue */
    bool broken;       /* the controller is gone, or memory ran out: the agent should leave */
};

void uplink_send_hello(struct uplink *uplink);
/* A record too large for a frame is dropped. */
void uplink_send(struct uplink *uplink, const struct wire_type *type, const void *record);
/* Writes as much as the link takes now. */
void uplink_flush(struct uplink *uplink);

static inline size_t uplink_backlog_bytes(const struct uplink *uplink)
{
    return uplink->queue.size - uplink->sent_bytes;
}
