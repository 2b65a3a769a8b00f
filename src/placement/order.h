/* A layout as the file that a launcher takes. Each format is a row in order.c. */
#pragma once

#include "base/buf.h"
#include "comm/layout.h"

struct order_format {
    const char *name;
    /* How to launch with the file: its path goes between the two. */
    const char *usage_before, *usage_after;
    /* What to tell the user when the nodes have no names; NULL when the format needs none. */
    const char *without_hosts;
    void (*write)(struct buf *out, const struct layout *layout, size_t cores_per_rank);
};

extern const struct order_format order_formats[]; /* ends with a NULL name */

/* Whether the name can stand in a rankfile or host file as it is. */
bool order_accepts_host(struct str host);
