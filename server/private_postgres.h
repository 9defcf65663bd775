/* The PostgreSQL that skep runs for itself under its data directory:
 *
 *     DATA-DIR/lock           held by the skep that runs it
 *     DATA-DIR/postgres/      the cluster and its socket, closed to all but the cluster's owner
 *     DATA-DIR/postgres.log
 *
 * It is told to stop when the thread that started it ends, however that happens, so use it from the main thread. */
#pragma once

#include "common/settings.h"

typedef struct SkepPrivatePostgres SkepPrivatePostgres;

/* That of the cluster, which exists only once it is complete. */
char *skep_private_postgres_cluster(const SkepSettings *settings);

/* Creates the cluster if need be, starts it and waits until it answers. CONFLICT if another skep runs it. */
SkepPrivatePostgres *skep_private_postgres_start(const SkepSettings *settings, GError **error);

/* For a short command: shares the cluster of a running server, or else starts it. */
SkepPrivatePostgres *skep_private_postgres_visit(const SkepSettings *settings, GError **error);

/* Stops the cluster if this process started it, and waits for that. */
void skep_private_postgres_free(SkepPrivatePostgres *postgres);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPrivatePostgres, skep_private_postgres_free)

/* A libpq connection string, good in this process alone. */
const char *skep_private_postgres_address(const SkepPrivatePostgres *postgres);

/* Starts the cluster again if it has died. */
bool skep_private_postgres_revive(SkepPrivatePostgres *postgres, GError **error);
