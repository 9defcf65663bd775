/* Creating, dropping and truncating tables. */
#include "server/catalog/tables.h"

#include "server/catalog/conflict.h"
#include "server/catalog/database_store.h"
#include "server/catalog/dependents.h"
#include "server/catalog/files.h"
#include "server/catalog/internal.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/quick_statistics.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

/* Checks that the name is free, fills in the default location and takes an id. */
static bool reserve_name(SkepSession *session, SkepTable *table, gint64 *out_id, GError **error)
{
    const SkepName name = skep_table_name(table);
    g_autoptr(SkepRows) rows =
        skep_sql_query(session,
                       "SELECT definition ->> 'location', " SKEP_NEXT_TABLE_ID ", " SKEP_UNSETTLED_FILES ","
                       " EXISTS (SELECT FROM tables WHERE catalog = $1 AND database = $2 AND name = $3)"
                       " FROM databases WHERE catalog = $1 AND name = $2 FOR KEY SHARE",
                       SKEP_ARGS(SKEP_NAME_ARGS(&name)), error);
    if (!rows || (skep_rows_count(rows) == 0 && !skep_database_missing(&name, error)))
        return false;
    if (skep_rows_bool(rows, 0, 3))
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "Table %s already exists", table->name);

    if (!table->location && skep_session_actor(session)->hive_rules && !skep_table_is_view(table)) {
        table->location = skep_default_location(skep_rows_text(rows, 0, 0), table->name, "");
        if (!skep_location_settle(skep_session_actor(session), &table->location, error))
            return false;
    }
    *out_id = skep_rows_integer(rows, 0, 1);
    return !skep_rows_bool(rows, 0, 2) || skep_files_settle_one(session, table->location, error);
}

static bool find_directory(SkepDirectories *directories, SkepTable *table, const SkepTableCreate *how, GError **error)
{
    bool counts = !how->skip_quick_statistics && table->partition_keys->len == 0 &&
                  !skep_params_is_true(table->parameters, "DO_NOT_UPDATE_STATS");
    skep_params_set(table->parameters, "DO_NOT_UPDATE_STATS", NULL);
    return skep_table_is_view(table) ||
           skep_directories_need(directories, table->location, counts ? table->parameters : NULL, error);
}

SkepTable *skep_table_create(SkepCatalog *catalog, const SkepActor *actor, const SkepTable *table,
                             const SkepTableCreate *how, GError **error)
{
    static const SkepTableCreate plainly = {0};
    how = how ? how : &plainly;

    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) created = skep_table_copy(table);
    gint64 id = 0;
    if (!session || !skep_table_settle(actor, created, NULL, error) || !reserve_name(session, created, &id, error))
        return NULL;

    g_auto(SkepDirectories) directories = skep_directories_for(catalog, created);
    if (actor->hive_rules && !find_directory(&directories, created, how, error))
        return NULL;

    skep_table_insert(session, created, id);
    if (directories.absent->len) /* PostgreSQL inserts while the directory is made */
        skep_sql_send(session);
    if ((how->constraints && !skep_constraints_insert(session, created, how->constraints, error)) ||
        (how->grants && !skep_grants_insert(session, created, how->grants, error)) ||
        !skep_directories_make(&directories, error) || !skep_write_commit(session, error))
        return NULL;
    return g_steal_pointer(&created);
}

static bool try_to_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepTableDrop *how,
                        GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    if (!table || !skep_table_check_unchanged(table, how->expected, error))
        return false;

    g_auto(SkepDeletion) deletion = {0};
    bool deletes = how->delete_data && actor->hive_rules && skep_table_is_managed(table);
    if (deletes && !skep_deletion_add_table(session, &deletion, table, error))
        return false;
    skep_table_delete(session, table);
    return skep_deletion_commit(session, &deletion, error);
}

bool skep_table_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepTableDrop *how,
                     GError **error)
{
    /* With no condition, a conflict is a deadlock that PostgreSQL has ended by rolling this write back. */
    g_autoptr(GError) failure = NULL;
    for (int attempt = 1; !try_to_drop(catalog, actor, name, how, &failure); attempt++) {
        if (how->expected || !skep_conflict_try_again(attempt, &failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}

static bool truncate_partitions(SkepSession *session, const SkepTable *table, const SkepNames *wanted, GError **error)
{
    g_autoptr(SkepPartitions) before =
        skep_partitions_find(session, table, &(SkepPartitionQuery){.names = wanted}, error);
    if (!before)
        return false;

    g_autoptr(SkepPartitions) after = skep_partitions_new();
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    for (unsigned i = 0; i < before->len; i++) {
        SkepPartition *partition = skep_partition_copy(before->pdata[i]);
        skep_quick_statistics_zero(partition->parameters);
        g_ptr_array_add(after, partition);
        g_ptr_array_add(locations, partition->location);
    }
    g_autoptr(SkepNames) names = skep_partitions_names(table, before);
    if (!skep_files_empty(session, &(SkepFileOwner){table, wanted ? names : NULL, NULL}, locations, error))
        return false;
    skep_partitions_update(session, table, before, after);
    skep_statistics_forget(session, table, wanted ? names : NULL);
    return true;
}

static bool truncate_unpartitioned(SkepSession *session, const SkepTable *table, GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    g_ptr_array_add(locations, table->location);
    if (!skep_files_empty(session, &(SkepFileOwner){.table = table}, locations, error))
        return false;

    g_autoptr(SkepTable) emptied = skep_table_copy(table);
    skep_quick_statistics_zero(emptied->parameters);
    skep_table_update(session, table, emptied);
    skep_statistics_forget(session, table, NULL);
    return true;
}

bool skep_table_truncate(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name,
                         const SkepNames *partitions, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    if (!table)
        return false;
    if (!skep_table_is_managed(table) || skep_table_is_iceberg(table))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Cannot truncate non-managed table %s.%s", table->database,
                         table->name);
    if (partitions && partitions->len && table->partition_keys->len == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "table %s.%s has no partitions", table->database,
                         table->name);

    bool emptied = table->partition_keys->len ? truncate_partitions(session, table, partitions, error)
                                              : truncate_unpartitioned(session, table, error);
    return emptied && skep_write_commit(session, error);
}
