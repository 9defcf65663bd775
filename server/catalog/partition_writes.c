/* Adding, altering and dropping partitions. */
#include "common/hash.h"
#include "common/model_json.h"
#include "common/partition_name.h"
#include "server/catalog/files.h"
#include "server/catalog/internal.h"
#include "server/catalog/partition_batch.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/quick_statistics.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

/* Each slice of a larger batch has an event of its own. */
#define ADDED_AT_ONCE 1000

static GHashTable *set_of(const SkepNames *names)
{
    GHashTable *set = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < names->len; i++)
        g_hash_table_add(set, names->pdata[i]);
    return set;
}

/* Leaves out of the batch the partitions that exist, or refuses the first of them. */
static bool leave_out_existing(SkepPartitionBatch *batch, bool if_not_exists, bool *out_unsettled, GError **error)
{
    /* New names mostly sort after all the old ones, and then need no lookup. */
    static const char sql[] = "SELECT ARRAY(SELECT p.name FROM " SKEP_PARTITIONS_NAMED(
        "$1", "$2") " WHERE wanted.name"
                    " <= (SELECT name FROM partitions WHERE table_id = $1 ORDER BY name DESC LIMIT "
                    "1)), " SKEP_UNSETTLED_FILES;
    g_autoptr(SkepRows) rows = skep_sql_query(
        batch->session, sql, SKEP_ARGS(skep_arg_integer(batch->table->id), skep_arg_texts(batch->names)), error);
    if (!rows)
        return false;
    *out_unsettled = skep_rows_bool(rows, 0, 1);

    g_autoptr(SkepNames) existing = skep_packed_to_names(skep_rows_packed(rows, 0, 0));
    if (existing->len && !if_not_exists)
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "Partition already exists: %s.%s/%s", batch->table->database,
                         batch->table->name, (const char *)existing->pdata[0]);
    g_autoptr(GHashTable) set = set_of(existing);
    skep_batch_keep(batch, set, false);
    return true;
}

static bool settle_locations(const SkepPartitionBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    for (unsigned i = 0; i < batch->partitions->len; i++)
        g_ptr_array_add(locations, ((SkepPartition *)batch->partitions->pdata[i])->location);
    return skep_files_settle(batch->session, locations, error);
}

/* PostgreSQL inserts these while the next are prepared, or the directories made. */
static bool send_slice(const SkepPartitionBatch *batch, unsigned first, const SkepPartitionsAdd *how,
                       SkepDirectories *directories, GError **error)
{
    g_autoptr(GPtrArray) slice = g_ptr_array_new();
    for (unsigned i = first; i < MIN(first + ADDED_AT_ONCE, batch->partitions->len); i++) {
        SkepPartition *partition = batch->partitions->pdata[i];
        SkepParams *statistics = how->skip_quick_statistics ? NULL : partition->parameters;
        if (skep_session_actor(batch->session)->hive_rules &&
            !skep_directories_need(directories, partition->location, statistics, error))
            return false;
        g_ptr_array_add(slice, partition);
    }
    skep_partitions_insert(batch->session, batch->table, slice);
    skep_sql_send(batch->session);
    return true;
}

static bool add_batch(SkepPartitionBatch *batch, const SkepPartitionsAdd *how, SkepTable **out_table, GError **error)
{
    const SkepPartitions *partitions = batch->partitions;
    bool unsettled = false;
    if (!leave_out_existing(batch, how->if_not_exists, &unsettled, error))
        return false;
    for (unsigned i = 0; i < partitions->len; i++) {
        if (!skep_batch_complete(batch, i, NULL, error))
            return false;
    }
    if (unsettled && !settle_locations(batch, error))
        return false;

    g_auto(SkepDirectories) directories = skep_directories_for(skep_session_catalog(batch->session), batch->table);
    if (partitions->len > ADDED_AT_ONCE)
        skep_partitions_store_descriptors(batch->session, batch->table, partitions);
    for (unsigned first = 0; first < partitions->len; first += ADDED_AT_ONCE) {
        if (!send_slice(batch, first, how, &directories, error))
            return false;
    }
    if (!skep_directories_make(&directories, error) || !skep_write_commit(batch->session, error))
        return false;
    if (out_table)
        *out_table = skep_table_ref(batch->table);
    return true;
}

bool skep_partitions_add(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                         SkepPartitions *partitions, const SkepPartitionsAdd *how, SkepTable **out_table,
                         GError **error)
{
    g_auto(SkepPartitionBatch) batch = {0};
    return skep_batch_begin(&batch, catalog, actor, table, partitions, error) &&
           add_batch(&batch, how, out_table, error);
}

SkepPartition *skep_partition_append(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                                     const SkepPartitionId *id, bool skip_quick_statistics, SkepTable **out_table,
                                     GError **error)
{
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    g_auto(SkepPartitionBatch) batch = {0};
    if (!skep_batch_lock(&batch, catalog, actor, table, error))
        return NULL;
    if (skep_table_is_view(batch.table))
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED, "Cannot append a partition to a view");

    SkepPartition *partition = skep_partition_new();
    g_ptr_array_add(partitions, partition);
    partition->values = id->values ? g_strdupv((GStrv)id->values)
                                   : skep_partition_name_values(batch.table->partition_keys, id->name, error);
    const SkepPartitionsAdd how = {.skip_quick_statistics = skip_quick_statistics};
    if (!partition->values || !skep_batch_fill(&batch, partitions, error) || !add_batch(&batch, &how, out_table, error))
        return NULL;
    return g_ptr_array_steal_index(partitions, 0);
}

static void count_files(const SkepPartitionBatch *batch, SkepPartition *partition, const SkepPartition *stored,
                        const SkepPartitionsAlter *how)
{
    bool unchanged = skep_quick_statistics_current(partition->parameters, stored->parameters);
    if (skep_session_actor(batch->session)->hive_rules && !how->skip_quick_statistics &&
        (how->statistics_from_task || !unchanged))
        skep_quick_statistics_count(skep_session_catalog(batch->session)->options.storage, partition->location,
                                    partition->parameters, how->statistics_from_task);
}

static bool check_expected(const SkepPartition *expected, const SkepPartition *stored, GError **error)
{
    if (!expected || (g_strcmp0(expected->location, stored->location) == 0 &&
                      skep_params_equal(expected->parameters, stored->parameters) &&
                      skep_descriptor_equal(expected->descriptor, stored->descriptor)))
        return true;
    return skep_fail(error, SKEP_ERROR_CONFLICT, "the partition has changed since it was read");
}

/* Refuses the first of `wanted` that `found` lacks. */
static bool check_all_found(const SkepTable *table, const SkepNames *wanted, GHashTable *found, GError **error)
{
    for (unsigned i = 0; i < wanted->len; i++) {
        if (!g_hash_table_contains(found, wanted->pdata[i]))
            return skep_partition_missing(table, wanted->pdata[i], error);
    }
    return true;
}

bool skep_partitions_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                           SkepPartitions *partitions, const SkepPartitionsAlter *how, GError **error)
{
    g_auto(SkepPartitionBatch) batch = {0};
    if (!skep_batch_begin(&batch, catalog, actor, table, partitions, error))
        return false;
    g_autoptr(SkepPartitions) stored =
        skep_partitions_find(batch.session, batch.table, &(SkepPartitionQuery){.names = batch.names}, error);
    if (!stored)
        return false;

    g_autoptr(SkepNames) stored_names = skep_partitions_names(batch.table, stored);
    g_autoptr(GHashTable) by_name = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < stored->len; i++)
        g_hash_table_insert(by_name, stored_names->pdata[i], stored->pdata[i]);
    if (!how->if_exists && !check_all_found(batch.table, batch.names, by_name, error))
        return false;
    skep_batch_keep(&batch, by_name, true);

    g_autoptr(GPtrArray) before = g_ptr_array_new();
    bool relocated = false;
    for (unsigned i = 0; i < partitions->len; i++) {
        SkepPartition *partition = partitions->pdata[i];
        SkepPartition *old = g_hash_table_lookup(by_name, batch.names->pdata[i]);
        if (!check_expected(how->expected, old, error) || !skep_batch_complete(&batch, i, old, error))
            return false;
        count_files(&batch, partition, old, how);
        relocated = relocated || g_strcmp0(old->location, partition->location) != 0;
        g_ptr_array_add(before, old);
    }
    if (relocated && !settle_locations(&batch, error))
        return false;
    skep_partitions_update(batch.session, batch.table, before, partitions);
    return skep_write_commit(batch.session, error);
}

static bool check_none_missing(const SkepTable *table, const SkepPartitionQuery *query, const SkepPartitions *found,
                               GError **error)
{
    if (!skep_partition_query_lists(query))
        return true;
    g_autoptr(SkepNames) wanted = skep_partition_query_names(table, query, error);
    g_autoptr(SkepNames) names = skep_partitions_names(table, found);
    g_autoptr(GHashTable) set = set_of(names);
    return wanted && check_all_found(table, wanted, set, error);
}

SkepPartitions *skep_partitions_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                                     const SkepPartitionQuery *query, const SkepPartitionsDrop *how,
                                     SkepTable **out_table, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) locked = session ? skep_table_lock(session, table, error) : NULL;
    g_autoptr(SkepPartitions) dropped = locked ? skep_partitions_find(session, locked, query, error) : NULL;
    if (!dropped || (!how->if_exists && !check_none_missing(locked, query, dropped, error)))
        return NULL;
    if (dropped->len > 0 && !check_expected(how->expected, dropped->pdata[0], error))
        return NULL;

    g_auto(SkepDeletion) deletion = {.table_id = locked->id};
    bool deletes = how->delete_data && actor->hive_rules && skep_table_is_managed(locked);
    for (unsigned i = 0; deletes && i < dropped->len; i++) {
        if (!skep_deletion_add(session, &deletion, ((SkepPartition *)dropped->pdata[i])->location, error))
            return NULL;
    }
    skep_partitions_delete(session, locked, dropped);
    if (!skep_deletion_commit(session, &deletion, error))
        return NULL;
    if (out_table)
        *out_table = g_steal_pointer(&locked);
    return g_steal_pointer(&dropped);
}
