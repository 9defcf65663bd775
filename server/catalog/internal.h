/* What a catalog is made of. Private to the catalog. */
#pragma once

#include <stdatomic.h>

#include "common/clock.h"
#include "server/catalog/cache.h"
#include "server/catalog/watchdog.h"

typedef struct {
    GMutex mutex;
    GCond released; /* a call has ended */
    GCond returned; /* a session is idle, or gone */
    GQueue idle;    /* of SkepSession, the last used first, so that few stay warm */
    SkepPoolUse use;

    /* Lost sessions are counted, since PostgreSQL may have gone in the middle of somebody's rename. */
    atomic_uint losses;
    atomic_uint losses_settled;
    GMutex settling;
} SkepPool;

struct SkepCatalog {
    SkepCatalogOptions options; /* owns its strings */
    GStrv root_places;          /* where the warehouse and the other roots led at the start */
    SkepPool pool;
    SkepWatchdog *watchdog;
    SkepCache *tables; /* the newest version seen, by table id */
    SkepCache *descriptors;
    SkepCache *partition_lists; /* by the table's name */
    SkepCache *table_names;     /* by the database's name */
};

/* The first key of skep's advisory locks. */
#define SKEP_LOCK_CLASS "1936418160"

/* Brings the schema up to date, or refuses one from a newer skep. */
bool skep_migrate(const char *postgres, GError **error);
