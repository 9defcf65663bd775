/* Reading and writing table rows inside a session. Private to the catalog. */
#pragma once

#include "server/catalog/sql.h"

/* The current version, or NOT_FOUND. */
SkepTable *skep_table_find(SkepSession *session, const SkepName *name, GError **error);

/* The same, and no other write touches the table or its partitions until this transaction ends. */
SkepTable *skep_table_lock(SkepSession *session, const SkepName *name, GError **error);

/* For a caller that asks for more: `rows` answer "SELECT id, version, ..." SKEP_TABLE_NAMED, or are NULL if it failed.
 */
#define SKEP_TABLE_NAMED " FROM tables WHERE catalog = $1 AND database = $2 AND name = $3"
SkepTable *skep_table_of_row(SkepSession *session, const SkepRows *rows, const SkepName *name, GError **error);

/* The versions whose (id, version) are the first two columns of each row, with one statement for all not cached. */
SkepTables *skep_tables_load(SkepSession *session, const SkepRows *keys, GError **error);

/* Roughly the bytes that keeping it takes. */
size_t skep_table_cost(const SkepTable *table);

/* Caches a version that is committed. */
void skep_table_remember(SkepCatalog *catalog, const SkepTable *table);

/* Queues version 0 and its event under an id from SKEP_NEXT_TABLE_ID, and fills in the fields that the catalog sets. */
#define SKEP_NEXT_TABLE_ID "nextval('tables_id_seq')"
void skep_table_insert(SkepSession *session, SkepTable *table, gint64 id);

/* Queues `after` as the version that follows the locked `before`, with its ALTER_TABLE event, and fills in the fields
 * that the catalog sets. It is shared from then on. */
void skep_table_update(SkepSession *session, const SkepTable *before, SkepTable *after);

/* Queues the removal of a locked table and its partitions, with its event. */
void skep_table_delete(SkepSession *session, const SkepTable *table);

/* Takes version $2 of table $1 out of the history. The row stays for the events that name it. */
#define SKEP_UNLIST_VERSION "UPDATE table_versions SET listed = false WHERE table_id = $1 AND version = $2 AND listed"

/* Fails with CONFLICT if `expected` is given, and is another table or version. */
bool skep_table_check_unchanged(const SkepTable *table, const SkepTable *expected, GError **error);
