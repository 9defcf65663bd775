/* .../tables/{table}/statistics */
#include "server/catalog/statistics.h"
#include "common/partition_name.h"
#include "server/catalog/partitions.h"
#include "server/rest/operations.h"
#include "server/rest/shapes.h"

/* Returns the parameters of the table, or of the partition that the call names, whose stored name it then adds to
 * `partitions`. */
static SkepParams *find_subject(SkepRestCall *call, SkepNames *partitions, GError **error)
{
    SkepPartitionId id = {.name = skep_rest_text(call, "partition")};
    g_autoptr(SkepTable) table = NULL;
    if (!id.name) {
        table = skep_table_get(call->catalog, &call->name, error);
        return table ? skep_params_copy(table->parameters) : NULL;
    }
    g_autoptr(SkepPartition) partition = skep_partition_get(call->catalog, &call->name, &id, &table, error);
    if (!partition)
        return NULL;
    g_ptr_array_add(partitions, skep_partition_name(table->partition_keys, partition->values, NULL));
    return skep_params_copy(partition->parameters);
}

/* Text, since JSON's numbers would round a bigint or a decimal. */
static void add_bound(json_t *json, const char *key, SkepStatisticsKind kind, const char *bound)
{
    bool is_date = kind == SKEP_STATISTICS_DATE;
    gint64 count = 0;
    g_autoptr(GDateTime) time = NULL;
    if (bound && (is_date || kind == SKEP_STATISTICS_TIMESTAMP) &&
        g_ascii_string_to_signed(bound, 10, -G_GINT64_CONSTANT(1000000000000), 1000000000000, &count, NULL))
        time = g_date_time_new_from_unix_utc(is_date ? count * 86400 : count);
    g_autofree char *text = time ? g_date_time_format(time, is_date ? "%F" : "%F %T") : g_strdup(bound);
    skep_json_set_text(json, key, text);
}

static json_t *column_to_json(const SkepColumnStatistics *column)
{
    SkepStatisticsKind kind = column->kind;
    json_t *json = json_pack("{s:s, s:s*, s:s, s:I, s:I}", "name", column->column, "type", column->type, "kind",
                             skep_statistics_kind_name(kind), "analyzed_time", (json_int_t)column->analyzed_time,
                             "nulls", (json_int_t)column->nulls);
    if (kind == SKEP_STATISTICS_BOOLEAN) {
        json_object_set_new(json, "trues", json_integer(column->trues));
        json_object_set_new(json, "falses", json_integer(column->falses));
    } else if (kind != SKEP_STATISTICS_BINARY) {
        json_object_set_new(json, "distinct", json_integer(column->distinct));
    }
    if (kind == SKEP_STATISTICS_STRING || kind == SKEP_STATISTICS_BINARY) {
        json_object_set_new(json, "max_length", json_integer(column->max_length));
        json_object_set_new(json, "average_length", json_real(column->average_length));
    }
    add_bound(json, "min", kind, column->low);
    add_bound(json, "max", kind, column->high);
    return json;
}

static bool rows_are_exact(const SkepParams *parameters)
{
    const char *text = skep_params_get(parameters, SKEP_STATS_ACCURATE);
    g_autoptr(json_t) marks = text ? json_loads(text, 0, NULL) : NULL;
    return skep_params_get(parameters, "numRows") && g_strcmp0(skep_json_text(marks, "BASIC_STATS"), "true") == 0;
}

static json_t *get_statistics(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepNames) partitions = skep_names_new();
    g_autoptr(SkepParams) parameters = find_subject(call, partitions, error);
    SkepStatisticsQuery query = {.partitions = partitions->len ? partitions : NULL};
    g_autoptr(SkepStatistics) statistics =
        parameters ? skep_statistics_get(call->catalog, &call->name, &query, error) : NULL;
    if (!statistics)
        return NULL;
    json_t *columns = json_array();
    for (unsigned i = 0; i < statistics->len; i++)
        json_array_append_new(columns, column_to_json(skep_statistics_at(statistics, i)));
    json_t *json = json_pack("{s:b, s:o}", "rows_exact", rows_are_exact(parameters), "columns", columns);
    skep_shape_add_totals(json, parameters);
    return json;
}

static json_t *drop_statistics(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepNames) partitions = skep_names_new();
    g_autoptr(SkepParams) parameters = find_subject(call, partitions, error);
    SkepStatisticsQuery query = {.partitions = partitions->len ? partitions : NULL};
    /* So that the columns also leave COLUMN_STATS_ACCURATE. */
    SkepActor actor = *call->actor;
    actor.hive_rules = true;
    return parameters && skep_statistics_delete(call->catalog, &actor, &call->name, &query, error) ? json_null() : NULL;
}

const SkepOperation skep_statistics_operations[] = {
    {"getStatistics", get_statistics},
    {"dropStatistics", drop_statistics},
    {NULL, NULL},
};
