/* A whole server: its PostgreSQL, the catalog, the doors and the work it does by the clock. */
#pragma once

#include "common/settings.h"
#include "server/catalog/catalog.h"

typedef struct SkepServer SkepServer;

/* Returns once both ports answer. `settings` must outlive the server. From here on SIGTERM and SIGINT are held for
 * skep_server_run(). */
SkepServer *skep_server_start(const SkepSettings *settings, GError **error);

/* What a person needs next: the addresses, and the settings to paste into engines. */
char *skep_server_banner(const SkepServer *server);

/* Returns at SIGTERM or SIGINT. A second such signal ends the process at once. */
void skep_server_run(SkepServer *server);

/* Closes the ports, finishes the calls in flight and stops the private PostgreSQL. */
void skep_server_free(SkepServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepServer, skep_server_free)

typedef bool (*SkepCatalogTask)(SkepCatalog *catalog, gconstpointer data, GError **error);

/* Runs a task on the catalog that a server with these settings uses, whether or not that server is running. */
bool skep_server_visit(const SkepSettings *settings, SkepCatalogTask task, gconstpointer data, GError **error);
