/* Generated structs into the model. */
#include "thrift/model.h"

static char *take_required(char **text)
{
    return *text ? g_steal_pointer(text) : g_strdup("");
}

/* Copies, since generated finalizers empty a map even if someone else holds it. */
static void copy_params(SkepParams *params, GHashTable *map)
{
    SKEP_PARAMS_FOREACH (map, entry)
        skep_params_set(params, entry.key, entry.value);
}

static void move_columns(SkepColumns *columns, GPtrArray *fields)
{
    for (unsigned i = 0; i < fields->len; i++) {
        HmsFieldSchema *field = fields->pdata[i];
        SkepColumn column = {.name = take_required(&field->name),
                             .type = take_required(&field->type),
                             .comment = g_steal_pointer(&field->comment)};
        g_array_append_val(columns, column);
    }
}

SkepColumns *skep_thrift_take_columns(GPtrArray *fields)
{
    SkepColumns *columns = skep_columns_new();
    move_columns(columns, fields);
    return columns;
}

static json_t *sort_to_json(const GPtrArray *orders)
{
    json_t *sort = orders->len ? json_array() : NULL;
    for (unsigned i = 0; i < orders->len; i++) {
        const HmsOrder *order = orders->pdata[i];
        json_array_append_new(sort, json_pack("{ss si}", "name", order->col ? order->col : "", "order", order->order));
    }
    return sort;
}

static int compare_value_lists(gconstpointer a, gconstpointer b)
{
    const GPtrArray *left = a;
    const GPtrArray *right = b;
    for (unsigned i = 0; i < MIN(left->len, right->len); i++) {
        int order = strcmp(left->pdata[i], right->pdata[i]);
        if (order)
            return order;
    }
    return (int)left->len - (int)right->len;
}

static json_t *skew_to_json(const HmsSkewedInfo *skew)
{
    GHashTable *map = skew->skewedColValueLocationMaps;
    if (!skew->skewedColNames->len && !skew->skewedColValues->len && !g_hash_table_size(map))
        return NULL;

    json_t *values = json_array();
    for (unsigned i = 0; i < skew->skewedColValues->len; i++)
        json_array_append_new(values, skep_json_from_strings(skew->skewedColValues->pdata[i]));

    /* Sorted, so that equal descriptors come out equal. */
    json_t *locations = json_array();
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(map), compare_value_lists);
    for (const GList *key = keys; key; key = key->next)
        json_array_append_new(locations, json_pack("{so ss}", "values", skep_json_from_strings(key->data), "location",
                                                   g_hash_table_lookup(map, key->data)));
    return json_pack("{so so so}", "columns", skep_json_from_strings(skew->skewedColNames), "values", values,
                     "locations", locations);
}

static json_t *serde_extra(const HmsSerDeInfo *serde)
{
    if (!serde->description && !serde->serializerClass && !serde->deserializerClass && !serde->__isset_serdeType)
        return NULL;
    return json_pack("{s{ss* ss* ss* so*}}", "hive", "serde_description", serde->description, "serializer_class",
                     serde->serializerClass, "deserializer_class", serde->deserializerClass, "serde_type",
                     serde->__isset_serdeType ? json_integer(serde->serdeType) : NULL);
}

static void move_descriptor(SkepDescriptor *descriptor, HmsStorageDescriptor *sd, char **out_location)
{
    move_columns(descriptor->columns, sd->cols);
    descriptor->input_format = g_steal_pointer(&sd->inputFormat);
    descriptor->output_format = g_steal_pointer(&sd->outputFormat);
    descriptor->serde_name = g_steal_pointer(&sd->serdeInfo->name);
    descriptor->serde_library = g_steal_pointer(&sd->serdeInfo->serializationLib);
    copy_params(descriptor->serde_parameters, sd->serdeInfo->parameters);
    copy_params(descriptor->parameters, sd->parameters);
    descriptor->compressed = sd->compressed;
    descriptor->stored_as_subdirectories = sd->storedAsSubDirectories;
    descriptor->bucket_count = sd->numBuckets;
    if (sd->bucketCols->len) {
        g_ptr_array_add(sd->bucketCols, NULL);
        descriptor->bucket_columns = (GStrv)g_ptr_array_steal(sd->bucketCols, NULL);
    }
    descriptor->sort_columns = sort_to_json(sd->sortCols);
    descriptor->skew = skew_to_json(sd->skewedInfo);
    descriptor->extra = serde_extra(sd->serdeInfo);
    *out_location = g_steal_pointer(&sd->location);
}

SkepDescriptor *skep_thrift_take_descriptor(HmsStorageDescriptor *sd, char **out_location)
{
    SkepDescriptor *descriptor = skep_descriptor_new();
    move_descriptor(descriptor, sd, out_location);
    return descriptor;
}

SkepDatabase *skep_thrift_take_database(HmsDatabase *source)
{
    SkepDatabase *database = skep_database_new();
    database->catalog = g_steal_pointer(&source->catalogName);
    database->name = take_required(&source->name);
    database->description = g_steal_pointer(&source->description);
    database->location = g_steal_pointer(&source->locationUri);
    database->managed_location = g_steal_pointer(&source->managedLocationUri);
    database->owner = g_steal_pointer(&source->ownerName);
    database->owner_type = g_strdup(skep_thrift_principal_name(source->ownerType));
    database->create_time = source->createTime;
    copy_params(database->parameters, source->parameters);
    return database;
}

static json_t *creation_to_json(const HmsCreationMetadata *creation)
{
    json_t *used = json_array();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(creation->tablesUsed), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        json_array_append_new(used, json_string(name->data));
    return json_pack("{so ss* sI}", "tables_used", used, "valid_transactions", creation->validTxnList,
                     "materialization_time", (json_int_t)creation->materializationTime);
}

static json_t *table_extra(const HmsTable *table)
{
    if (!table->rewriteEnabled && !table->__isset_creationMetadata &&
        g_strcmp0(table->tableType, SKEP_THRIFT_MATERIALIZED_VIEW) != 0)
        return NULL;
    return json_pack("{s{sb so*}}", "hive", "rewrite_enabled", table->rewriteEnabled, "creation",
                     table->__isset_creationMetadata ? creation_to_json(table->creationMetadata) : NULL);
}

SkepTable *skep_thrift_take_table(HmsTable *source)
{
    SkepTable *table = skep_table_new();
    table->extra = table_extra(source);
    table->catalog = g_steal_pointer(&source->catName);
    table->database = take_required(&source->dbName);
    table->name = take_required(&source->tableName);
    table->type = g_steal_pointer(&source->tableType);
    table->owner = g_steal_pointer(&source->owner);
    table->owner_type = g_strdup(skep_thrift_principal_name(source->ownerType));
    move_descriptor(table->descriptor, source->sd, &table->location);
    move_columns(table->partition_keys, source->partitionKeys);
    copy_params(table->parameters, source->parameters);
    table->view_original_text = g_steal_pointer(&source->viewOriginalText);
    table->view_expanded_text = g_steal_pointer(&source->viewExpandedText);
    table->create_time = source->createTime;
    table->last_access_time = source->lastAccessTime;
    table->retention = source->retention;
    return table;
}

void skep_thrift_take_shared_partitions(HmsPartitionSpecWithSharedSD *shared, SkepPartitions *partitions)
{
    g_autofree char *root = NULL;
    g_autoptr(SkepDescriptor) descriptor = shared->__isset_sd ? skep_thrift_take_descriptor(shared->sd, &root) : NULL;
    for (unsigned i = 0; i < shared->partitions->len; i++) {
        SkepPartition *partition = skep_thrift_take_partition(shared->partitions->pdata[i]);
        g_autofree char *path = partition->location;
        partition->location = path ? g_strconcat(root ? root : "", path, NULL) : NULL;
        partition->descriptor = descriptor ? skep_descriptor_ref(descriptor) : NULL;
        g_ptr_array_add(partitions, partition);
    }
}
