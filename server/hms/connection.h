/* One client's socket: reads its messages, answers them and sends the replies, without ever waiting for the client.
 * One thread at a time may serve it. */
#pragma once

#include <stdatomic.h>

#include "server/crowd.h"
#include "server/hms/login.h"

/* Why serving stopped. */
typedef enum {
    SKEP_HMS_IDLE,      /* between calls */
    SKEP_HMS_RECEIVING, /* part of a message has come */
    SKEP_HMS_SENDING,   /* the socket is full */
    SKEP_HMS_CLOSED,
} SkepHmsWait;

/* What the connections of a server share. */
typedef struct {
    SkepHms *hms;
    SkepHmsPolicy policy;
    SkepCrowd *crowd;
    atomic_bool had_large_call; /* for the server to clear */
    atomic_bool stopping;       /* take no more messages */
} SkepHmsPort;

typedef struct SkepHmsConnection SkepHmsConnection;

/* Takes a non-blocking socket, and closes it when freed. NULL, with the socket left open, if the port is full. */
SkepHmsConnection *skep_hms_connection_new(SkepHmsPort *port, int socket);
void skep_hms_connection_free(SkepHmsConnection *connection);

/* Whether it has yet to finish a TLS handshake or to show credentials that the port demands. */
bool skep_hms_connection_is_stranger(const SkepHmsConnection *connection);

/* Does all that can be done now. Call it when the socket is ready for what it last waited for. */
SkepHmsWait skep_hms_connection_serve(SkepHmsConnection *connection);
