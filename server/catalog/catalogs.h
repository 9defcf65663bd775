/* Hive's catalogs: the namespaces that hold databases. */
#pragma once

#include "server/catalog/catalog.h"

typedef struct {
    char *name;
    char *description;
    char *location;
    SkepParams *parameters; /* may be NULL */
    gint64 create_time;     /* set by the catalog */
} SkepCatalogEntry;

void skep_catalog_entry_free(SkepCatalogEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepCatalogEntry, skep_catalog_entry_free)

/* Reads the form that an event's detail holds under "catalog" and "before". */
SkepCatalogEntry *skep_catalog_entry_from_json(const json_t *json);

SkepNames *skep_catalogs_names(SkepCatalog *catalog, GError **error);
SkepCatalogEntry *skep_catalogs_get(SkepCatalog *catalog, const char *name, GError **error);

/* Also makes its database `default`, at the catalog's location. A bad name or no location is INVALID_OBJECT. */
bool skep_catalogs_create(SkepCatalog *catalog, const SkepActor *actor, const SkepCatalogEntry *entry, GError **error);

/* Replaces the description, location and parameters, each where given. Renaming is INVALID_OPERATION. */
bool skep_catalogs_alter(SkepCatalog *catalog, const SkepActor *actor, const char *name, const SkepCatalogEntry *entry,
                         GError **error);

/* Deletes no files. It must hold nothing but an empty `default`, else INVALID_OPERATION; the default catalog is
 * INVALID_INPUT. */
bool skep_catalogs_drop(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error);

/* A UUID for the PostgreSQL database that holds them all. Its servers agree on it, and it never changes. */
char *skep_catalogs_uuid(SkepCatalog *catalog, GError **error);
