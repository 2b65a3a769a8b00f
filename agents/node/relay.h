/* Passes the streams of the agents inside the job on to the controller: see wire/relay.h. */
#pragma once

#include "uplink.h"

struct relay {
    int events; /* readable when relay_serve has work; -1 when there is no relay */
    int listener;
    uint32_t last_channel;
};

/* False with errno set. */
bool relay_open(struct relay *relay, const char *socket_name);
/* Accepts and reads what is waiting. False when nothing was. */
bool relay_serve(struct relay *relay, struct uplink *uplink);
