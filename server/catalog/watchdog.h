/* A thread that tells a PostgreSQL that is busy from one that is gone. Private to the catalog.
 *
 * A deadline on each statement could not: a large drop or a wait for a lock may rightly take minutes. So sessions
 * simply block, while this asks on a connection of its own. If that gets no answer, or the answer that a waiting
 * session's backend has nothing to do, it shuts the session's socket, which fails the call. It then ends the backends
 * of lost sessions, which may never learn of the loss and would keep their locks. */
#pragma once

#include "server/catalog/connect.h"

typedef struct SkepWatchdog SkepWatchdog;

/* Borrows `postgres`. */
SkepWatchdog *skep_watchdog_start(const char *postgres, GTimeSpan timeout);
void skep_watchdog_stop(SkepWatchdog *dog);

/* Fails at once while PostgreSQL is known to be silent, so that calls do not each wait to find out. */
bool skep_watchdog_admit(SkepWatchdog *dog, GError **error);

/* Asks PostgreSQL now, and waits a few seconds at most. */
bool skep_watchdog_ping(SkepWatchdog *dog, GError **error);

/* Says that a write found no room or a read-only database. Pings fail until a trial write succeeds. */
void skep_watchdog_doubt_writes(SkepWatchdog *dog);

/* One connection under watch. */
typedef struct SkepWatched SkepWatched;

SkepWatched *skep_watch_start(SkepWatchdog *dog, PGconn *connection, SkepBackend backend, GError **error);

/* `lost` says that the backend may be left in a transaction. */
void skep_watch_stop(SkepWatched *watch, bool lost);

/* Brackets whatever may block on the connection. */
void skep_watch_enter(SkepWatched *watch);
void skep_watch_leave(SkepWatched *watch);

/* Why the watchdog has cut the connection; NULL if it has not. */
const char *skep_watch_verdict(const SkepWatched *watch);
