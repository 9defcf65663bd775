/* Databases. One that is missing is NOT_FOUND in every call but the lists. */
#pragma once

#include "server/catalog/catalog.h"

SkepDatabase *skep_database_get(SkepCatalog *catalog, const SkepName *name, GError **error);

typedef struct {
    const char *catalog;
    const char *regex; /* PostgreSQL's dialect, in any case; NULL for all */
    SkepPage page;
} SkepDatabaseQuery;

SkepNames *skep_database_names(SkepCatalog *catalog, const SkepDatabaseQuery *query, GError **error);

/* Owns SkepDatabase pointers. */
typedef GPtrArray SkepDatabases;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepDatabases, g_ptr_array_unref)

SkepDatabases *skep_databases_list(SkepCatalog *catalog, const SkepDatabaseQuery *query, GError **error);

/* Completes `database` in place to what was stored. An absent location becomes `<warehouse>/<name>.db`, under any
 * rules, since Hive's clients need one. */
bool skep_database_create(SkepCatalog *catalog, const SkepActor *actor, SkepDatabase *database, GError **error);

typedef struct {
    const SkepDatabase *expected; /* fail with CONFLICT unless the stored version and definition are these */
} SkepDatabaseAlter;

/* Replaces the description and parameters, and the owner and locations where given. A database cannot be renamed.
 * Completes `database` in place. `how` may be NULL. */
bool skep_database_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, SkepDatabase *database,
                         const SkepDatabaseAlter *how, GError **error);

typedef struct {
    bool cascade; /* without it, a database that holds tables or functions is INVALID_OPERATION */
    bool delete_data;
    const SkepDatabase *expected; /* as in SkepDatabaseAlter */
} SkepDatabaseDrop;

/* Dropping `default` is INVALID_INPUT. */
bool skep_database_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepDatabaseDrop *how,
                        GError **error);
