/* A batch is one write to the catalog. What that write leaves out comes back as an error for each item. */
#include "common/hash.h"
#include "common/partition_name.h"
#include "server/glue/inputs.h"
#include "server/glue/partitions.h"
#include "server/glue/storage.h"

typedef struct {
    SkepGlueCall *call;
    SkepTable *table;
    SkepPartitions *partitions;
    GHashTable *names; /* of `partitions`; after the write, of those written */

    /* The items of a batch nearly always differ in their location alone. */
    json_t *last_storage;
    SkepDescriptor *last_descriptor;
} Batch;

static void batch_clear(Batch *batch)
{
    skep_table_unref(batch->table);
    g_ptr_array_unref(batch->partitions);
    g_hash_table_unref(batch->names);
    json_decref(batch->last_storage);
    skep_descriptor_unref(batch->last_descriptor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* Its `table` is NULL on failure. */
static Batch batch_start(SkepGlueCall *call, GError **error)
{
    return (Batch){.call = call,
                   .table = skep_table_get(call->catalog, &call->name, error),
                   .partitions = skep_partitions_new(),
                   .names = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL)};
}

static SkepDescriptor *descriptor_of(Batch *batch, const json_t *storage)
{
    g_autoptr(json_t) shared = storage ? json_copy((json_t *)storage) : json_object();
    json_object_del(shared, "Location");
    if (!json_equal(shared, batch->last_storage)) {
        const SkepGlueSurroundings surroundings = {.parameters = batch->table->parameters,
                                                   .table = batch->table->descriptor};
        skep_descriptor_unref(batch->last_descriptor);
        batch->last_descriptor = skep_glue_descriptor_from_json(shared, &surroundings);
        json_decref(batch->last_storage);
        batch->last_storage = g_steal_pointer(&shared);
    }
    return skep_descriptor_ref(batch->last_descriptor);
}

static char *name_of(const Batch *batch, const json_t *values, GError **error)
{
    g_auto(GStrv) texts = skep_json_to_strv(values);
    return skep_partition_name(batch->table->partition_keys, texts, error);
}

SkepPartition *skep_glue_partition_from_json(const json_t *values, const json_t *input, SkepDescriptor *descriptor)
{
    const json_t *storage = json_object_get(input, "StorageDescriptor");
    json_t *own = json_object();
    skep_glue_copy(own, input, "LastAnalyzedTime");
    SkepPartition *partition = g_new(SkepPartition, 1);
    *partition = (SkepPartition){
        .values = skep_json_to_strv(values),
        .location = g_strdup(skep_json_text(storage, "Location")),
        .descriptor = descriptor,
        .parameters = skep_params_from_json(json_object_get(input, "Parameters")),
        .last_access_time = skep_glue_time(input, "LastAccessTime"),
        .extra = json_pack("{s:o}", "glue", own),
    };
    return partition;
}

/* Passes over a partition that the batch already has. */
static bool batch_add(Batch *batch, const json_t *values, const json_t *input, GError **error)
{
    char *name = name_of(batch, values, error);
    if (!name || !g_hash_table_add(batch->names, name))
        return name != NULL;

    SkepDescriptor *descriptor = descriptor_of(batch, json_object_get(input, "StorageDescriptor"));
    g_ptr_array_add(batch->partitions, skep_glue_partition_from_json(values, input, descriptor));
    return true;
}

/* Where each item of the request has its values, and what to say of one that was not written. */
typedef struct {
    const char *items;
    const char *values;
    const char *values_in_error;
    SkepErrorKind kind;
    const char *message;
} Leftovers;

static bool report(Batch *batch, const SkepPartitions *written, const Leftovers *leftovers, GError **error)
{
    g_hash_table_remove_all(batch->names);
    for (unsigned i = 0; i < written->len; i++) {
        const SkepPartition *partition = written->pdata[i];
        g_hash_table_add(batch->names, skep_partition_name(batch->table->partition_keys, partition->values, NULL));
    }
    skep_glue_output_add(batch->call, "Errors", NULL);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(batch->call->input, leftovers->items), i, item) {
        json_t *values = json_object_get(item, leftovers->values);
        g_autofree char *name = name_of(batch, values, error);
        if (!name)
            return false;
        if (g_hash_table_remove(batch->names, name))
            continue;
        g_set_error_literal(error, SKEP_ERROR, (int)leftovers->kind, leftovers->message);
        skep_glue_item_failed(batch->call, json_pack("{s:O}", leftovers->values_in_error, values), "ErrorDetail",
                              error);
    }
    return true;
}

static bool add(Batch *batch, bool if_not_exists, GError **error)
{
    SkepGlueCall *call = batch->call;
    return skep_partitions_add(call->catalog, &call->actor, &call->name, batch->partitions,
                               &(SkepPartitionsAdd){.if_not_exists = if_not_exists}, NULL, error);
}

static bool create_partition(SkepGlueCall *call, GError **error)
{
    g_auto(Batch) batch = batch_start(call, error);
    const json_t *input = json_object_get(call->input, "PartitionInput");
    return batch.table && batch_add(&batch, json_object_get(input, "Values"), input, error) &&
           add(&batch, false, error);
}

static bool batch_create_partition(SkepGlueCall *call, GError **error)
{
    static const Leftovers leftovers = {"PartitionInputList", "Values", "PartitionValues", SKEP_ERROR_ALREADY_EXISTS,
                                        "Partition already exists."};
    g_auto(Batch) batch = batch_start(call, error);
    if (!batch.table)
        return false;
    size_t i;
    json_t *input;
    json_array_foreach (json_object_get(call->input, leftovers.items), i, input) {
        if (!batch_add(&batch, json_object_get(input, "Values"), input, error))
            return false;
    }
    return add(&batch, true, error) && report(&batch, batch.partitions, &leftovers, error);
}

/* `entry` has a PartitionValueList and a PartitionInput. */
static bool batch_add_update(Batch *batch, const json_t *entry, GError **error)
{
    const json_t *values = json_object_get(entry, "PartitionValueList");
    const json_t *input = json_object_get(entry, "PartitionInput");
    const json_t *new_values = json_object_get(input, "Values");
    if (json_array_size(new_values) && !json_equal(values, new_values))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "an update cannot change a partition's values");

    unsigned before = batch->partitions->len;
    return batch_add(batch, values, input, error) &&
           (batch->partitions->len > before ||
            skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Entries repeats a partition"));
}

static bool alter(Batch *batch, bool if_exists, GError **error)
{
    SkepGlueCall *call = batch->call;
    return skep_partitions_alter(call->catalog, &call->actor, &call->name, batch->partitions,
                                 &(SkepPartitionsAlter){.if_exists = if_exists}, error);
}

static bool update_partition(SkepGlueCall *call, GError **error)
{
    g_auto(Batch) batch = batch_start(call, error);
    return batch.table && batch_add_update(&batch, call->input, error) && alter(&batch, false, error);
}

static bool batch_update_partition(SkepGlueCall *call, GError **error)
{
    static const Leftovers leftovers = {"Entries", "PartitionValueList", "PartitionValueList", SKEP_ERROR_NOT_FOUND,
                                        "Partition not found."};
    g_auto(Batch) batch = batch_start(call, error);
    if (!batch.table)
        return false;
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(call->input, leftovers.items), i, entry) {
        if (!batch_add_update(&batch, entry, error))
            return false;
    }
    return alter(&batch, true, error) && report(&batch, batch.partitions, &leftovers, error);
}

static SkepPartitions *drop(SkepGlueCall *call, const SkepValueLists *values, bool if_exists, GError **error)
{
    return skep_partitions_drop(call->catalog, &call->actor, &call->name, &(SkepPartitionQuery){.values = values},
                                &(SkepPartitionsDrop){.if_exists = if_exists}, NULL, error);
}

static bool delete_partition(SkepGlueCall *call, GError **error)
{
    g_autoptr(SkepValueLists) values = skep_glue_partition_values(call);
    g_autoptr(SkepPartitions) dropped = drop(call, values, false, error);
    return dropped != NULL;
}

static bool batch_delete_partition(SkepGlueCall *call, GError **error)
{
    static const Leftovers leftovers = {"PartitionsToDelete", "Values", "PartitionValues", SKEP_ERROR_NOT_FOUND,
                                        "Partition not found."};
    g_auto(Batch) batch = batch_start(call, error);
    g_autoptr(SkepValueLists) values = skep_glue_value_lists(json_object_get(call->input, leftovers.items));
    g_autoptr(SkepPartitions) dropped = batch.table ? drop(call, values, true, error) : NULL;
    return dropped && report(&batch, dropped, &leftovers, error);
}

const SkepGlueOperation skep_glue_partition_write_operations[] = {
    {"CreatePartition", SKEP_GLUE_WRITE, create_partition},
    {"BatchCreatePartition", SKEP_GLUE_WRITE, batch_create_partition},
    {"UpdatePartition", SKEP_GLUE_WRITE, update_partition},
    {"BatchUpdatePartition", SKEP_GLUE_WRITE, batch_update_partition},
    {"DeletePartition", SKEP_GLUE_WRITE, delete_partition},
    {"BatchDeletePartition", SKEP_GLUE_WRITE, batch_delete_partition},
    {0},
};
