/* Tables and their versions. A missing table or database is NOT_FOUND in every call but the lists. Tables that are
 * returned are shared: see skep_table_copy(). */
#pragma once

#include "server/catalog/catalog.h"

typedef struct SkepFilter SkepFilter;
typedef struct SkepConstraints SkepConstraints;
typedef struct SkepGrants SkepGrants;

SkepTable *skep_table_get(SkepCatalog *catalog, const SkepName *name, GError **error);

/* Fields that are NULL select everything. Regular expressions are PostgreSQL's, in any case. */
typedef struct {
    const char *catalog;
    const char *database;
    const char *database_regex; /* used when `database` is NULL; pages then make no sense */
    const char *regex;
    const SkepNames *names;
    const SkepNames *types;
    char *const *around;      /* locations: tables that lie at, above or below one of them */
    const SkepFilter *filter; /* over Hive's hive_filter_field_* keys */
    SkepPage page;
    bool needs_database; /* skep_tables_list() then fails with NOT_FOUND if `database` is missing */
} SkepTableQuery;

/* All three are sorted by database, then name. The names may be shared, and must not be changed. */
SkepNames *skep_table_names(SkepCatalog *catalog, const SkepTableQuery *query, GError **error);
SkepTables *skep_tables_list(SkepCatalog *catalog, const SkepTableQuery *query, GError **error);

typedef struct {
    const char *database;
    const char *name;
    const char *type;
    const char *comment; /* or NULL */
} SkepTableSummary;

typedef void (*SkepTableSummaryFunc)(const SkepTableSummary *summary, gpointer data);

bool skep_tables_summarise(SkepCatalog *catalog, const SkepTableQuery *query, SkepTableSummaryFunc visit, gpointer data,
                           GError **error);

typedef struct {
    bool skip_quick_statistics;
    const SkepConstraints *constraints; /* these two are stored in the same transaction, and may be NULL */
    const SkepGrants *grants;
} SkepTableCreate;

/* Returns what was stored. `how` may be NULL. A bad name or type is INVALID_OBJECT. */
SkepTable *skep_table_create(SkepCatalog *catalog, const SkepActor *actor, const SkepTable *table,
                             const SkepTableCreate *how, GError **error);

/* Fails with CONFLICT if the table is at another version. */
bool skep_table_check_version(const SkepTable *table, gint64 version, GError **error);

typedef struct {
    bool cascade;               /* give the new columns to every partition */
    bool any_type_change;       /* lift Hive's rules on changing a column's type */
    bool skip_quick_statistics; /* DO_NOT_UPDATE_STATS */
    bool statistics_from_task;  /* STATS_GENERATED=TASK: the caller's basic statistics are accurate */
    bool skip_archive;          /* leave the replaced version out of the history */

    /* Conditions, tested atomically with the write. Either fails with CONFLICT; the second in Iceberg's words.
     * With neither, an Iceberg commit fails likewise unless its previous_metadata_location is the stored pointer. */
    const SkepTable *expected; /* as it was read: the very table, at that version */
    const char *expected_key;
    const char *expected_value;
} SkepTableAlter;

/* Replaces the table at `name`, renaming it if `table` has another name or database; returns what was stored.
 * `how` may be NULL. A refused change is INVALID_OPERATION. */
SkepTable *skep_table_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepTable *table,
                            const SkepTableAlter *how, GError **error);

typedef struct {
    bool delete_data;
    const SkepTable *expected; /* as in SkepTableAlter */
} SkepTableDrop;

bool skep_table_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepTableDrop *how,
                     GError **error);

/* Empties a managed table, or the partitions named if `partitions` is not NULL, and zeroes their statistics. */
bool skep_table_truncate(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name,
                         const SkepNames *partitions, GError **error);

/* Newest first, the current one included: at most `limit` of those below version `before`. */
SkepTables *skep_table_versions(SkepCatalog *catalog, const SkepName *name, gint64 before, gint64 limit,
                                GError **error);
SkepTable *skep_table_version_get(SkepCatalog *catalog, const SkepName *name, gint64 version, GError **error);

/* Takes an old version out of the history. The current one is INVALID_INPUT. */
bool skep_table_version_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, gint64 version,
                             GError **error);
