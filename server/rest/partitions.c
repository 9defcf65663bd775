/* .../tables/{table}/partitions */
#include "server/catalog/partitions.h"
#include "common/model_json.h"
#include "common/partition_name.h"
#include "server/access/secrets.h"
#include "server/catalog/filter.h"
#include "server/catalog/totals.h"
#include "server/rest/operations.h"
#include "server/rest/resource.h"
#include "server/rest/shapes.h"

/* A partition can be described only beside its table. */
typedef struct {
    SkepTable *table;
    SkepPartition *partition;
} Found;

static void found_free(gpointer data)
{
    Found *found = data;
    skep_table_unref(found->table);
    skep_partition_free(found->partition);
    g_free(found);
}

static Found *found_new(const SkepTable *table, SkepPartition *partition)
{
    Found found = {skep_table_ref(table), partition};
    return g_memdup2(&found, sizeof found);
}

static gpointer load(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepTable) table = NULL;
    SkepPartitionId id = {.name = skep_rest_text(call, "partition")};
    SkepPartition *partition = skep_partition_get(call->catalog, &call->name, &id, &table, error);
    return partition ? found_new(table, partition) : NULL;
}

static json_t *to_json(gconstpointer object)
{
    const Found *found = object;
    return skep_shape_partition(found->table, found->partition);
}

static char *tag(gconstpointer found)
{
    return skep_resource_hash(to_json(found));
}

static gpointer replace(SkepRestCall *call, gconstpointer object, json_t *json, GError **error)
{
    const Found *stored = object;
    SkepPartition *partition = skep_shape_read_partition(json, stored->table, error);
    if (!partition)
        return NULL;
    g_autoptr(SkepPartitions) batch = skep_partitions_new();
    g_ptr_array_add(batch, partition);
    if (!g_strv_equal((const char *const *)partition->values, (const char *const *)stored->partition->values))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "a partition's values cannot change; add the new one and drop this one");
    partition->create_time = stored->partition->create_time;
    partition->last_access_time = stored->partition->last_access_time;
    SkepPartitionsAlter how = {.expected = stored->partition};
    if (!skep_partitions_alter(call->catalog, call->actor, &call->name, batch, &how, error))
        return NULL;
    return found_new(stored->table, g_ptr_array_steal_index(batch, 0));
}

static const SkepResource resource = {"Partition", load, found_free, to_json, tag, replace};

static SkepFilter *read_filter(const SkepRestCall *call, GError **error)
{
    return skep_filter_parse(skep_rest_text(call, "filter"), SKEP_FILTER_GLUE, error);
}

static void add_item(const SkepPartitionRow *row, gpointer items)
{
    g_autoptr(SkepPartition) partition = skep_partition_from_row(row);
    json_array_append_new(items, skep_shape_partition_summary(row->table, partition));
}

static json_t *list_partitions(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepFilter) filter = read_filter(call, error);
    g_autoptr(json_t) items = json_array();
    SkepPartitionQuery query = {.filter = skep_filter_is_empty(filter) ? NULL : filter, .page = skep_rest_page(call)};
    if (!filter || !skep_partitions_each(call->catalog, &call->name, &query, add_item, items, NULL, error))
        return NULL;
    return skep_rest_list(call, skep_secrets_mask(g_steal_pointer(&items)), "name");
}

static json_t *count_partitions(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepFilter) filter = read_filter(call, error);
    SkepPartitionQuery query = {.filter = skep_filter_is_empty(filter) ? NULL : filter};
    gint64 count = 0;
    if (!filter || !skep_partitions_count(call->catalog, &call->name, &query, &count, error))
        return NULL;
    return json_pack("{s:I}", "count", (json_int_t)count);
}

static json_t *total_to_json(const SkepTotal *total)
{
    json_t *json =
        json_pack("{s:o, s:I, s:I, s:I}", "values", skep_json_from_strv(total->values), "partitions",
                  (json_int_t)total->partitions, "partitions_with_rows", (json_int_t)total->known[SKEP_FIGURE_ROWS],
                  "partitions_with_bytes", (json_int_t)total->known[SKEP_FIGURE_BYTES]);
    for (size_t i = 0; i < SKEP_FIGURE_COUNT; i++)
        if (total->known[i] > 0)
            json_object_set_new(json, skep_figures[i].name, json_integer(total->sums[i]));
    return json;
}

static json_t *total_partitions(SkepRestCall *call, GError **error)
{
    SkepTotalsQuery query = {skep_rest_integer(call, "keys"), skep_rest_integer(call, "limit"),
                             skep_rest_text(call, "cursor")};
    g_autofree char *next = NULL;
    g_autoptr(GArray) totals = skep_partition_totals(call->catalog, &call->name, &query, &next, error);
    if (!totals)
        return NULL;
    json_t *items = json_array();
    for (unsigned i = 0; i < totals->len; i++)
        json_array_append_new(items, total_to_json(&g_array_index(totals, SkepTotal, i)));
    return skep_rest_list_until(items, next);
}

/* Returns those that were added. */
static SkepPartitions *add_all(SkepRestCall *call, const SkepTable *table, json_t *array, GError **error)
{
    if (!skep_secrets_restore(array, NULL, error))
        return NULL;
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    for (size_t i = 0; i < json_array_size(array); i++) {
        SkepPartition *partition = skep_shape_read_partition(json_array_get(array, i), table, error);
        if (!partition)
            return NULL;
        g_ptr_array_add(partitions, partition);
    }
    SkepPartitionsAdd how = {.if_not_exists = json_is_true(json_object_get(call->body, "if_not_exists"))};
    if (!skep_partitions_add(call->catalog, call->actor, &call->name, partitions, &how, NULL, error))
        return NULL;
    return g_steal_pointer(&partitions);
}

static json_t *create_partition(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &call->name, error);
    g_autoptr(json_t) one = json_pack("[O]", call->body);
    g_autoptr(SkepPartitions) added = table ? add_all(call, table, one, error) : NULL;
    if (!added)
        return NULL;
    Found *found = found_new(table, g_ptr_array_steal_index(added, 0));
    g_autofree char *name = skep_partition_name(table->partition_keys, found->partition->values, NULL);
    return skep_resource_created(call, &resource, found, name);
}

static json_t *create_partitions(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &call->name, error);
    g_autoptr(SkepPartitions) added =
        table ? add_all(call, table, json_object_get(call->body, "partitions"), error) : NULL;
    return added ? json_pack("{s:i}", "added", (int)added->len) : NULL;
}

static json_t *get_partition(SkepRestCall *call, GError **error)
{
    return skep_resource_get(call, &resource, error);
}

static json_t *edit_partition(SkepRestCall *call, GError **error)
{
    return skep_resource_edit(call, &resource, error);
}

static SkepPartitions *drop_selected(SkepRestCall *call, const SkepPartitionQuery *query, const SkepPartition *expected,
                                     GError **error)
{
    SkepActor actor = skep_rest_dropper(call);
    SkepPartitionsDrop how = {.delete_data = actor.hive_rules, .expected = expected};
    return skep_partitions_drop(call->catalog, &actor, &call->name, query, &how, NULL, error);
}

static json_t *drop_stored(SkepRestCall *call, const SkepResource *kind G_GNUC_UNUSED, gconstpointer object,
                           GError **error)
{
    const Found *found = object;
    g_autoptr(SkepValueLists) values = g_ptr_array_new();
    g_ptr_array_add(values, found->partition->values);
    g_autoptr(SkepPartitions) dropped =
        drop_selected(call, &(SkepPartitionQuery){.values = values}, found->partition, error);
    return dropped ? json_null() : NULL;
}

static json_t *drop_partition(SkepRestCall *call, GError **error)
{
    return skep_resource_change(call, &resource, drop_stored, error);
}

static json_t *drop_partitions(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepFilter) filter = read_filter(call, error);
    if (!filter)
        return NULL;
    if (skep_filter_is_empty(filter))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "filter must not be blank");
    g_autoptr(SkepPartitions) dropped = drop_selected(call, &(SkepPartitionQuery){.filter = filter}, NULL, error);
    return dropped ? json_pack("{s:i}", "dropped", (int)dropped->len) : NULL;
}

/* The fixed paths come before {partition}. No partition's name is a bare word, so they hide none. */
const SkepOperation skep_partition_operations[] = {
    {"listPartitions", list_partitions},
    {"createPartition", create_partition},
    {"dropPartitions", drop_partitions},
    {"createPartitions", create_partitions},
    {"countPartitions", count_partitions},
    {"totalPartitions", total_partitions},
    {"getPartition", get_partition},
    {"replacePartition", edit_partition},
    {"patchPartition", edit_partition},
    {"dropPartition", drop_partition},
    {NULL, NULL},
};
