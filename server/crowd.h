/* The clients of one port, who share its connections and its memory for requests. When either runs short, the client
 * that has kept the port waiting longest is shut out, so that slow and silent ones starve nobody. */
#pragma once

#include "common/settings.h"

/* What each client may hold of a request without asking. */
#define SKEP_CROWD_FREE_BYTES (16 * 1024)

typedef struct {
    unsigned thrift;
    unsigned http;
} SkepConnectionLimits;

/* Raises the limit on open files as far as is allowed, and shares it out between the ports. */
SkepConnectionLimits skep_connection_limits(const SkepSettings *settings);

/* Any thread may use a crowd, and one at a time a seat. */
typedef struct SkepCrowd SkepCrowd;
typedef struct SkepSeat SkepSeat;

SkepCrowd *skep_crowd_new(unsigned most_clients, size_t most_bytes);
void skep_crowd_free(SkepCrowd *crowd);

/* NULL if there is no room. The port starts out waiting for the client. Leave before closing the socket. */
SkepSeat *skep_crowd_enter(SkepCrowd *crowd, int socket);
void skep_seat_leave(SkepSeat *seat);

/* Says that the port is waiting for the client, which has moved `progress` bytes of what it owes. */
void skep_seat_await(SkepSeat *seat, guint64 progress);

/* Says that the client owes nothing, and so keeps its seat. */
void skep_seat_rest(SkepSeat *seat);

/* Makes `size` the memory that the client's request takes. False if there is no room for it to grow. */
bool skep_seat_hold(SkepSeat *seat, size_t size);
