/* Network interfaces and InfiniBand ports, and which of them count towards the node's total. */
#pragma once

#include "roster.h"

enum { PORT_RECEIVED, PORT_RECEIVED_PACKETS, PORT_SENT, PORT_SENT_PACKETS, PORT_COUNTER_COUNT };

struct port {
    char name[DEVICE_NAME_BYTES];
    int counters[PORT_COUNTER_COUNT];
    int64_t unit_bytes, speed_mbit;
    int64_t received, sent; /* as last emitted */
};

struct links {
    int net_dev;
    struct roster interfaces;
    LIST(struct port) ports;
};

void links_open(struct links *links, struct probe *probe);
void links_sample(struct links *links, struct probe *probe);
void links_close(struct links *links);
