/* What the kernel knows of the other end of a TCP connection. */
#pragma once

#include <stdbool.h>

/* Its numeric address, or "" if it has gone. */
char *skep_socket_peer_address(int socket);

/* Whether it is an open socket of this machine that this process's user made. False if that cannot be learnt. */
bool skep_socket_peer_is_own_user(int socket);
