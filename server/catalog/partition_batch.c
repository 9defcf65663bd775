#include "server/catalog/partition_batch.h"

#include <string.h>

#include "common/hash.h"
#include "common/partition_name.h"
#include "server/catalog/internal.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

bool skep_batch_begin(SkepPartitionBatch *batch, SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                      SkepPartitions *partitions, GError **error)
{
    return skep_batch_lock(batch, catalog, actor, table, error) && skep_batch_fill(batch, partitions, error);
}

bool skep_batch_lock(SkepPartitionBatch *batch, SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                     GError **error)
{
    batch->session = skep_write_begin(catalog, actor, error);
    batch->table = batch->session ? skep_table_lock(batch->session, table, error) : NULL;
    return batch->table != NULL;
}

bool skep_batch_fill(SkepPartitionBatch *batch, SkepPartitions *partitions, GError **error)
{
    batch->partitions = partitions;
    batch->names = skep_names_new();
    batch->now = skep_now();

    g_autoptr(GHashTable) seen = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < partitions->len; i++) {
        const SkepPartition *partition = partitions->pdata[i];
        char *name = skep_partition_name(batch->table->partition_keys, partition->values, error);
        if (!name)
            return false;
        g_ptr_array_add(batch->names, name);
        if (strlen(name) > SKEP_MAX_PARTITION_NAME_SIZE)
            return skep_fail(error, SKEP_ERROR_LIMIT, "a partition's name is longer than %d bytes",
                             SKEP_MAX_PARTITION_NAME_SIZE);
        if (!g_hash_table_add(seen, name))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Duplicate partitions in the list: %s", name);
    }
    return true;
}

static void forget_descriptors(SkepPartitionBatch *batch)
{
    g_clear_pointer(&batch->last_given, skep_descriptor_unref);
    g_clear_pointer(&batch->last_stored, skep_descriptor_unref);
    g_clear_pointer(&batch->last_settled, skep_descriptor_unref);
}

void skep_batch_clear(SkepPartitionBatch *batch)
{
    g_clear_pointer(&batch->session, skep_session_release);
    g_clear_pointer(&batch->table, skep_table_unref);
    g_clear_pointer(&batch->names, g_ptr_array_unref);
    forget_descriptors(batch);
}

static void swap(GPtrArray *array, unsigned i, unsigned j)
{
    gpointer held = array->pdata[i];
    array->pdata[i] = array->pdata[j];
    array->pdata[j] = held;
}

void skep_batch_keep(SkepPartitionBatch *batch, GHashTable *names, bool those_in)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < batch->names->len; i++) {
        if ((bool)g_hash_table_contains(names, batch->names->pdata[i]) != those_in)
            continue;
        swap(batch->partitions, kept, i);
        swap(batch->names, kept++, i);
    }
    g_ptr_array_set_size(batch->partitions, (int)kept);
    g_ptr_array_set_size(batch->names, (int)kept);
}

static void complete_descriptor(SkepPartitionBatch *batch, SkepPartition *partition, const SkepPartition *stored)
{
    const SkepDescriptor *replaced = stored ? stored->descriptor : NULL;
    const SkepDescriptor *given = partition->descriptor ? partition->descriptor : batch->table->descriptor;
    if (given != batch->last_given || replaced != batch->last_stored) {
        forget_descriptors(batch);
        batch->last_given = skep_descriptor_ref(given);
        batch->last_stored = replaced ? skep_descriptor_ref(replaced) : NULL;
        batch->last_settled = skep_descriptor_settle(given, replaced);
    }
    skep_descriptor_unref(partition->descriptor);
    partition->descriptor = skep_descriptor_ref(batch->last_settled);
}

bool skep_batch_complete(SkepPartitionBatch *batch, unsigned index, const SkepPartition *stored, GError **error)
{
    const SkepActor *actor = skep_session_actor(batch->session);
    SkepPartition *partition = batch->partitions->pdata[index];
    bool same_location = stored && stored->location && g_strcmp0(stored->location, partition->location) == 0;
    if (!same_location && !skep_location_settle(actor, &partition->location, error))
        return false;
    if (partition->location && actor->hive_rules && skep_table_is_view(batch->table))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Cannot specify location for a view partition");
    if (!partition->location)
        partition->location = stored ? g_strdup(stored->location)
                                     : skep_partition_default_location(batch->table, batch->names->pdata[index]);

    complete_descriptor(batch, partition, stored);
    skep_extra_inherit(&partition->extra, stored ? stored->extra : NULL);
    partition->create_time =
        skep_creation_time(actor, partition->create_time, stored ? stored->create_time : batch->now);
    if (actor->hive_rules)
        skep_stamp_ddl_time(partition->parameters, batch->now);
    return true;
}
