/* The names of a database's tables, kept for as long as their stamp stays. Private to the catalog. */
#pragma once

#include "server/catalog/sql.h"

typedef struct SkepTableNames SkepTableNames;
void skep_table_names_unref(SkepTableNames *kept);

/* A reference to a sorted list that is shared. It is empty if there is no such database. */
SkepNames *skep_table_names_of_database(SkepCatalog *catalog, const SkepName *database, GError **error);

/* Queues the removal of a dropped database's stamp. */
void skep_table_names_forget(SkepSession *session, const SkepName *database);
