#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool peer_is_loopback(const struct sockaddr_in *address)
{
    return ntohl(address->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/*
 * Finds the peer's own end among the kernel's sockets. It must be established: one that was closed
 * is listed as root's. A dual-stack client is in the IPv6 table, after `prefix`.
 */
static long find_user(const char *table, const char *prefix, const struct sockaddr_in *peer,
                      const struct sockaddr_in *self)
{
    char wanted[128], line[512];
    FILE *file = fopen(table, "re");
    long user = -1;

    snprintf(wanted, sizeof(wanted), ": %s%08X:%04X %s%08X:%04X 01 ", prefix, peer->sin_addr.s_addr,
             ntohs(peer->sin_port), prefix, self->sin_addr.s_addr, ntohs(self->sin_port));
    while (file && user < 0 && fgets(line, sizeof(line), file)) {
        const char *field = strstr(line, wanted);

        if (!field)
            continue;
        field += strlen(wanted);
        for (int skipped = 0; skipped < 3; skipped++) { /* queues, timer, retransmissions */
            field += strspn(field, " ");
            field += strcspn(field, " ");
        }
        user = strtol(field, NULL, 10);
    }
    if (file)
        fclose(file);
    return user;
}

bool peer_is_owner(int descriptor)
{
    struct sockaddr_in peer = { 0 }, self = { 0 };
    socklen_t peer_size = sizeof(peer), self_size = sizeof(self);

    if (getpeername(descriptor, (struct sockaddr *)&peer, &peer_size) != 0 ||
        getsockname(descriptor, (struct sockaddr *)&self, &self_size) != 0 ||
        !peer_is_loopback(&peer))
        return false;

    long user = find_user("/proc/self/net/tcp", "", &peer, &self);

    if (user < 0)
        user = find_user("/proc/self/net/tcp6", "0000000000000000FFFF0000", &peer, &self);
    return user == 0 || user == (long)geteuid();
}
