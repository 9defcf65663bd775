/* What a catalog is made of. Private to the catalog. */
#pragma once

#include "server/catalog/cache.h"
#include "server/catalog/sql.h"

typedef struct {
    GMutex mutex;
    GCond released;
    GQueue idle; /* of SkepSession, the last used first, so that few stay warm */
    SkepPoolUse use;
} SkepPool;

struct SkepCatalog {
    SkepCatalogOptions options; /* owns its strings */
    GStrv root_places;          /* where the warehouse and the other roots led at the start */
    SkepPool pool;
    SkepCache *tables; /* the newest version seen, by table id */
    SkepCache *descriptors;
    SkepCache *partition_lists; /* by the table's name */
    SkepCache *table_names;     /* by the database's name */
};

static inline gint64 skep_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

/* The first key of skep's advisory locks. */
#define SKEP_LOCK_CLASS "1936418160"

/* Brings the schema up to date, or refuses one from a newer skep. */
bool skep_migrate(const char *postgres, GError **error);
