#include "common/partition_name.h"
#include "hms_partition_writes_types.h"
#include "server/hms/partition_reply.h"

/* The fields of AddPartitionsResult and DropPartitionsResult. */
enum {
    RESULT_PARTITIONS = 1,
    RESULT_COLUMNS = 3,
};

/* Partitions on their way into one table. */
typedef struct {
    SkepName table; /* that of the first partition, unless the request names one */
    SkepPartitions *partitions;
    SkepTable *stored_in;
} Batch;

static Batch batch_for(SkepName table)
{
    return (Batch){.table = table, .partitions = skep_partitions_new()};
}

static void batch_clear(Batch *batch)
{
    g_ptr_array_unref(batch->partitions);
    g_clear_pointer(&batch->stored_in, skep_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static bool same_name(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool check_table(SkepHmsCall *call, Batch *batch, SkepName claimed, GError **error)
{
    const SkepName *table = &batch->table;
    if (!claimed.database || !claimed.table)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "a partition must name its database and table");
    SkepName name = skep_hms_name(call, claimed.catalog, claimed.database, claimed.table);
    if (!table->table)
        batch->table = name;
    if (same_name(name.database, table->database) && same_name(name.table, table->table) &&
        (!name.catalog || same_name(name.catalog, table->catalog ? table->catalog : SKEP_DEFAULT_CATALOG)))
        return true;

    /* If the batch's table is missing, that is the mistake to report. */
    g_autoptr(SkepTable) existing = skep_table_get(call->catalog, table, error);
    return existing && skep_fail(error, SKEP_ERROR_INVALID_INPUT, "a partition of %s.%s is in a batch for %s.%s",
                                 name.database, name.table, table->database, table->table);
}

static bool take_one(SkepHmsCall *call, Batch *batch, HmsPartition *partition, GError **error)
{
    g_ptr_array_add(batch->partitions, skep_thrift_take_partition(partition));
    return check_table(call, batch, skep_thrift_partition_table(partition), error);
}

static bool take_all(SkepHmsCall *call, Batch *batch, const GPtrArray *partitions, GError **error)
{
    for (unsigned i = 0; i < partitions->len; i++)
        if (!take_one(call, batch, partitions->pdata[i], error))
            return false;
    return true;
}

static bool take_spec(SkepHmsCall *call, Batch *batch, const HmsPartitionSpec *spec, GError **error)
{
    if (!check_table(call, batch, (SkepName){spec->catName, spec->dbName, spec->tableName}, error))
        return false;
    skep_thrift_take_shared_partitions(spec->sharedSDPartitionSpec, batch->partitions);
    return take_all(call, batch, spec->partitionList->partitions, error);
}

/* Hive 4 may send the columns once for the whole batch. */
static void restore_columns(const Batch *batch, GPtrArray *fields)
{
    if (!fields->len)
        return;
    g_autoptr(SkepColumns) columns = skep_thrift_take_columns(fields);
    g_autoptr(SkepDescriptor) bare = NULL;
    g_autoptr(SkepDescriptor) restored = NULL;
    for (unsigned i = 0; i < batch->partitions->len; i++) {
        SkepPartition *partition = batch->partitions->pdata[i];
        if (!partition->descriptor || partition->descriptor->columns->len)
            continue;
        if (partition->descriptor != bare) {
            g_clear_pointer(&bare, skep_descriptor_unref);
            g_clear_pointer(&restored, skep_descriptor_unref);
            bare = skep_descriptor_ref(partition->descriptor);
            restored = skep_descriptor_copy(bare);
            g_array_unref(restored->columns);
            restored->columns = skep_columns_copy(columns);
        }
        skep_descriptor_unref(partition->descriptor);
        partition->descriptor = skep_descriptor_ref(restored);
    }
}

static bool add(SkepHmsCall *call, Batch *batch, const HmsEnvironmentContext *context, bool if_not_exists,
                GError **error)
{
    SkepPartitionsAdd how = {.if_not_exists = if_not_exists,
                             .skip_quick_statistics = skep_hms_skips_statistics(context)};
    return !batch->partitions->len || skep_partitions_add(call->catalog, &call->actor, &batch->table, batch->partitions,
                                                          &how, &batch->stored_in, error);
}

static bool add_partition_with_environment_context(SkepHmsCall *call,
                                                   HmsRpcAddPartitionWithEnvironmentContextArgs *args, GError **error)
{
    g_auto(Batch) batch = batch_for((SkepName){0});
    return take_one(call, &batch, args->new_part, error) &&
           add(call, &batch, args->environment_context, false, error) &&
           skep_hms_field_partition(call, SKEP_HMS_RESULT, batch.stored_in, batch.partitions->pdata[0]);
}

static bool add_partitions(SkepHmsCall *call, HmsRpcAddPartitionsArgs *args, GError **error)
{
    g_auto(Batch) batch = batch_for((SkepName){0});
    return take_all(call, &batch, args->new_parts, error) && add(call, &batch, NULL, false, error) &&
           skep_hms_reply_i32(call, batch.partitions->len);
}

static bool add_partitions_pspec(SkepHmsCall *call, HmsRpcAddPartitionsPspecArgs *args, GError **error)
{
    g_auto(Batch) batch = batch_for((SkepName){0});
    for (unsigned i = 0; i < args->new_parts->len; i++)
        if (!take_spec(call, &batch, args->new_parts->pdata[i], error))
            return false;
    return add(call, &batch, NULL, false, error) && skep_hms_reply_i32(call, batch.partitions->len);
}

static bool add_partitions_req(SkepHmsCall *call, HmsRpcAddPartitionsReqArgs *args, GError **error)
{
    const HmsAddPartitionsRequest *request = args->request;
    g_auto(Batch) batch = batch_for(skep_hms_name(call, request->catName, request->dbName, request->tblName));
    if (!take_all(call, &batch, request->parts, error))
        return false;
    restore_columns(&batch, request->partitionColSchema);
    if (!add(call, &batch, request->environmentContext, request->ifNotExists, error))
        return false;

    skep_hms_begin_struct(call);
    if (request->needResult)
        skep_hms_field_partition_list(call, RESULT_PARTITIONS, batch.stored_in, batch.partitions);
    /* A client that left the columns out overwrites each partition's with these. */
    const SkepPartition *first = batch.partitions->len ? batch.partitions->pdata[0] : NULL;
    if (request->needResult && request->skipColumnSchemaForPartition && first)
        skep_thrift_field_columns(call->out, RESULT_COLUMNS, first->descriptor->columns);
    return skep_hms_end_struct(call);
}

/* A request's values, or else its partition name. `values` may be NULL. */
static bool identify(SkepHmsCall *call, const GPtrArray *values, const char *partition_name, GType wrong_keys,
                     SkepPartitionId *out_id, GError **error)
{
    const bool by_values = values && (values->len || !partition_name);
    *out_id = by_values ? (SkepPartitionId){.values = skep_hms_strv(call, values)}
                        : (SkepPartitionId){.name = partition_name};
    return by_values || skep_hms_check_partition_name(call, partition_name, wrong_keys, error);
}

static bool append(SkepHmsCall *call, SkepName name, const GPtrArray *values, const char *partition_name,
                   const HmsEnvironmentContext *context, GError **error)
{
    SkepPartitionId id;
    if (!identify(call, values, partition_name, HMS_TYPE_INVALID_OBJECT_EXCEPTION, &id, error))
        return false;
    g_autoptr(SkepTable) table = NULL;
    g_autoptr(SkepPartition) partition = skep_partition_append(call->catalog, &call->actor, &name, &id,
                                                               skep_hms_skips_statistics(context), &table, error);
    return partition && skep_hms_field_partition(call, SKEP_HMS_RESULT, table, partition);
}

static bool append_partition_with_environment_context(SkepHmsCall *call,
                                                      HmsRpcAppendPartitionWithEnvironmentContextArgs *args,
                                                      GError **error)
{
    return append(call, skep_hms_name(call, NULL, args->db_name, args->tbl_name), args->part_vals, NULL,
                  args->environment_context, error);
}

static bool append_partition_by_name_with_environment_context(
    SkepHmsCall *call, HmsRpcAppendPartitionByNameWithEnvironmentContextArgs *args, GError **error)
{
    return append(call, skep_hms_name(call, NULL, args->db_name, args->tbl_name), NULL, args->part_name,
                  args->environment_context, error);
}

static bool append_partition_req(SkepHmsCall *call, HmsRpcAppendPartitionReqArgs *args, GError **error)
{
    const HmsAppendPartitionsRequest *request = args->request;
    return append(call, skep_hms_name(call, request->catalogName, request->dbName, request->tableName),
                  request->partVals, request->name, request->environmentContext, error);
}

static bool alter(SkepHmsCall *call, const Batch *batch, const HmsEnvironmentContext *context, GError **error)
{
    SkepPartitionsAlter how = {.skip_quick_statistics = skep_hms_skips_statistics(context),
                               .statistics_from_task = skep_hms_has_task_statistics(context)};
    return skep_partitions_alter(call->catalog, &call->actor, &batch->table, batch->partitions, &how, error);
}

static bool alter_partition_with_environment_context(SkepHmsCall *call,
                                                     HmsRpcAlterPartitionWithEnvironmentContextArgs *args,
                                                     GError **error)
{
    g_auto(Batch) batch = batch_for(skep_hms_name(call, NULL, args->db_name, args->tbl_name));
    return take_one(call, &batch, args->new_part, error) && alter(call, &batch, args->environment_context, error);
}

static bool alter_partitions_with_environment_context(SkepHmsCall *call,
                                                      HmsRpcAlterPartitionsWithEnvironmentContextArgs *args,
                                                      GError **error)
{
    g_auto(Batch) batch = batch_for(skep_hms_name(call, NULL, args->db_name, args->tbl_name));
    return take_all(call, &batch, args->new_parts, error) && alter(call, &batch, args->environment_context, error);
}

static bool alter_partitions_req(SkepHmsCall *call, HmsRpcAlterPartitionsReqArgs *args, GError **error)
{
    const HmsAlterPartitionsRequest *request = args->request;
    g_auto(Batch) batch = batch_for(skep_hms_name(call, request->catName, request->dbName, request->tableName));
    if (!skep_hms_refuse_acid(request->writeId > 0, error) || !take_all(call, &batch, request->partitions, error))
        return false;
    restore_columns(&batch, request->partitionColSchema);
    return alter(call, &batch, request->environmentContext, error) && skep_hms_reply_empty_struct(call);
}

static bool rename_one(SkepHmsCall *call, SkepName table, const GPtrArray *old_values, HmsPartition *replacement,
                       GError **error)
{
    g_auto(Batch) batch = batch_for(table);
    if (!take_one(call, &batch, replacement, error))
        return false;
    /* To Hive, a rename from nothing is an alter. */
    return old_values->len ? skep_partition_rename(call->catalog, &call->actor, &table, skep_hms_strv(call, old_values),
                                                   batch.partitions->pdata[0], error)
                           : alter(call, &batch, NULL, error);
}

static bool rename_partition(SkepHmsCall *call, HmsRpcRenamePartitionArgs *args, GError **error)
{
    return rename_one(call, skep_hms_name(call, NULL, args->db_name, args->tbl_name), args->part_vals, args->new_part,
                      error);
}

static bool rename_partition_req(SkepHmsCall *call, HmsRpcRenamePartitionReqArgs *args, GError **error)
{
    const HmsRenamePartitionRequest *request = args->request;
    return skep_hms_refuse_acid(request->clonePart, error) &&
           rename_one(call, skep_hms_name(call, request->catName, request->dbName, request->tableName),
                      request->partVals, request->newPart, error) &&
           skep_hms_reply_empty_struct(call);
}

static gboolean has_empty_value(G_GNUC_UNUSED gpointer key, gpointer value, G_GNUC_UNUSED gpointer data)
{
    return !*(const char *)value;
}

static SkepPartitions *exchange(SkepHmsCall *call, const HmsRpcExchangePartitionsArgs *args, SkepTable **out_table,
                                GError **error)
{
    skep_hms_raise_as(call, SKEP_ERROR_NOT_FOUND, HMS_TYPE_META_EXCEPTION);
    /* To Hive, a key with an empty value is not given. */
    g_hash_table_foreach_remove(args->partitionSpecs, has_empty_value, NULL);
    SkepName source = skep_hms_name(call, NULL, args->source_db, args->source_table_name);
    SkepName target = skep_hms_name(call, NULL, args->dest_db, args->dest_table_name);
    return skep_partitions_exchange(call->catalog, &call->actor, &source, &target, args->partitionSpecs, out_table,
                                    error);
}

static bool exchange_partition(SkepHmsCall *call, HmsRpcExchangePartitionsArgs *args, GError **error)
{
    g_autoptr(SkepTable) table = NULL;
    g_autoptr(SkepPartitions) moved = exchange(call, args, &table, error);
    return moved && skep_hms_field_partition(call, SKEP_HMS_RESULT, table, moved->pdata[0]);
}

static bool exchange_partitions(SkepHmsCall *call, HmsRpcExchangePartitionsArgs *args, GError **error)
{
    g_autoptr(SkepTable) table = NULL;
    g_autoptr(SkepPartitions) moved = exchange(call, args, &table, error);
    return moved && skep_hms_field_partition_list(call, SKEP_HMS_RESULT, table, moved);
}

static GStrv values_of(SkepHmsCall *call, const SkepName *name, const SkepPartitionId *id, GError **error)
{
    if (id->values)
        return g_strdupv((GStrv)id->values);
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, name, error);
    return table ? skep_partition_name_values(table->partition_keys, id->name, error) : NULL;
}

static bool drop_one(SkepHmsCall *call, SkepName table, const GPtrArray *values, const char *partition_name,
                     bool delete_data, GError **error)
{
    SkepPartitionId id;
    if (!identify(call, values, partition_name, HMS_TYPE_NO_SUCH_OBJECT_EXCEPTION, &id, error))
        return false;
    GStrv which = values_of(call, &table, &id, error);
    if (!which)
        return false;
    g_autoptr(SkepValueLists) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(lists, which);
    g_autoptr(SkepPartitions) dropped =
        skep_partitions_drop(call->catalog, &call->actor, &table, &(SkepPartitionQuery){.values = lists},
                             &(SkepPartitionsDrop){.delete_data = delete_data}, NULL, error);
    return dropped && skep_hms_reply_bool(call, true);
}

static bool drop_partition(SkepHmsCall *call, HmsRpcDropPartitionArgs *args, GError **error)
{
    return drop_one(call, skep_hms_name(call, NULL, args->db_name, args->tbl_name), args->part_vals, NULL,
                    args->deleteData, error);
}

static bool drop_partition_by_name(SkepHmsCall *call, HmsRpcDropPartitionByNameArgs *args, GError **error)
{
    return drop_one(call, skep_hms_name(call, NULL, args->db_name, args->tbl_name), NULL, args->part_name,
                    args->deleteData, error);
}

static bool drop_partition_req(SkepHmsCall *call, HmsRpcDropPartitionReqArgs *args, GError **error)
{
    const HmsDropPartitionRequest *request = args->request;
    return drop_one(call, skep_hms_name(call, request->catName, request->dbName, request->tblName), request->partVals,
                    request->partName, request->deleteData, error);
}

static bool drop_partitions_req(SkepHmsCall *call, HmsRpcDropPartitionsReqArgs *args, GError **error)
{
    const HmsDropPartitionsRequest *request = args->request;
    if (request->parts->exprs->len)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                         "skep does not support dropping partitions by Hive's serialised expressions; name them");
    SkepName name = skep_hms_name(call, request->catName, request->dbName, request->tblName);
    SkepPartitionsDrop how = {.if_exists = request->ifExists, .delete_data = request->deleteData};
    g_autoptr(SkepTable) table = NULL;
    g_autoptr(SkepPartitions) dropped = skep_partitions_drop(
        call->catalog, &call->actor, &name, &(SkepPartitionQuery){.names = request->parts->names}, &how, &table, error);
    if (!dropped)
        return false;
    skep_hms_begin_struct(call);
    if (request->needResult)
        skep_hms_field_partition_list(call, RESULT_PARTITIONS, table, dropped);
    return skep_hms_end_struct(call);
}

const SkepHmsArea skep_hms_partition_writes = {
    "Changing partitions",
    (const SkepHmsMethod[]){
        SKEP_HMS_ALIAS(add_partition, add_partition_with_environment_context),
        SKEP_HMS_METHOD(add_partition_with_environment_context),
        SKEP_HMS_METHOD(add_partitions),
        SKEP_HMS_METHOD(add_partitions_pspec),
        SKEP_HMS_METHOD(add_partitions_req),
        SKEP_HMS_ALIAS(append_partition, append_partition_with_environment_context),
        SKEP_HMS_METHOD(append_partition_with_environment_context),
        SKEP_HMS_ALIAS(append_partition_by_name, append_partition_by_name_with_environment_context),
        SKEP_HMS_METHOD(append_partition_by_name_with_environment_context),
        SKEP_HMS_METHOD(append_partition_req),
        SKEP_HMS_ALIAS(alter_partition, alter_partition_with_environment_context),
        SKEP_HMS_METHOD(alter_partition_with_environment_context),
        SKEP_HMS_ALIAS(alter_partitions, alter_partitions_with_environment_context),
        SKEP_HMS_METHOD(alter_partitions_with_environment_context),
        SKEP_HMS_METHOD(alter_partitions_req),
        SKEP_HMS_METHOD(rename_partition),
        SKEP_HMS_METHOD(rename_partition_req),
        SKEP_HMS_METHOD_AS("exchange_partition", exchange_partitions, exchange_partition,
                           .note = "Returns the first partition moved."),
        SKEP_HMS_METHOD(exchange_partitions),
        SKEP_HMS_METHOD(drop_partition),
        SKEP_HMS_ALIAS(drop_partition_with_environment_context, drop_partition),
        SKEP_HMS_METHOD(drop_partition_by_name),
        SKEP_HMS_ALIAS(drop_partition_by_name_with_environment_context, drop_partition_by_name),
        SKEP_HMS_METHOD(drop_partition_req),
        SKEP_HMS_METHOD(drop_partitions_req, .note = "By name. Serialised expressions are refused."),
        {0},
    },
};
