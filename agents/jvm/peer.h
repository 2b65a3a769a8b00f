/* Who is at the other end of a TCP connection. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

bool peer_is_loopback(const struct sockaddr_in *address);
/* Whether it is a process of this machine that belongs to the JVM's user or to root. */
bool peer_is_owner(int descriptor);
