#include "relay.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "wire/link.h"
#include "wire/relay.h"

enum {
    LISTENER_CHANNEL = 0,
    EVENTS_AT_ONCE = 64,
    /* Clients are never made to wait, so past this much they are cut off. */
    MAX_BACKLOG_BYTES = 64 << 20,
};

static bool watch(struct relay *relay, int descriptor, uint32_t channel, uint32_t events)
{
    struct epoll_event event = { events,
                                 { .u64 = (uint64_t)channel << 32 | (uint32_t)descriptor } };

    return epoll_ctl(relay->events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

bool relay_open(struct relay *relay, const char *socket_name)
{
    struct sockaddr_un address;
    socklen_t length = relay_address(&address, socket_name);

    relay->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* The listener is edge-triggered, so that running out of descriptors cannot make us spin. */
    return relay->listener >= 0 && bind(relay->listener, (void *)&address, length) == 0 &&
           listen(relay->listener, SOMAXCONN) == 0 &&
           (relay->events = epoll_create1(EPOLL_CLOEXEC)) >= 0 &&
           watch(relay, relay->listener, LISTENER_CHANNEL, EPOLLIN | EPOLLET);
}

static void accept_clients(struct relay *relay)
{
    for (int client; (client = accept4(relay->listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;)
        if (!watch(relay, client, ++relay->last_channel, EPOLLIN))
            close(client);
}

static void read_client(struct relay *relay, int client, uint32_t channel, struct uplink *uplink)
{
    char bytes[LINK_CHUNK_BYTES];
    ssize_t count =
        uplink_backlog_bytes(uplink) < MAX_BACKLOG_BYTES ? read(client, bytes, sizeof(bytes)) : 0;

    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    uplink_send(uplink, &link_relay_type,
                &(struct link_relay){ channel, { bytes, count > 0 ? (size_t)count : 0 } });
    if (count <= 0) {
        close(client);
        accept_clients(relay);
    }
}

bool relay_serve(struct relay *relay, struct uplink *uplink)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(relay->events, events, EVENTS_AT_ONCE, 0);

    for (int i = 0; i < count; i++) {
        uint32_t channel = (uint32_t)(events[i].data.u64 >> 32);

        if (channel == LISTENER_CHANNEL)
            accept_clients(relay);
        else
            read_client(relay, (int)(uint32_t)events[i].data.u64, channel, uplink);
    }
    return count > 0;
}
