#include "server/rest/shapes.h"

#include <string.h>

#include "common/hive_type.h"
#include "common/location.h"
#include "common/model_json.h"
#include "common/partition_name.h"
#include "common/serdes.h"
#include "server/catalog/totals.h"

const char *skep_shape_format(const SkepTable *table)
{
    if (skep_table_is_view(table))
        return "view";
    if (skep_table_is_iceberg(table))
        return "iceberg";
    const char *stated = skep_params_get(table->parameters, "classification");
    stated = stated ? stated : skep_params_get(table->parameters, SKEP_SPARK_PROVIDER);
    const SkepSerde *serde = skep_serde_by_library(table->descriptor->serde_library);
    return stated || !serde ? stated : serde->format;
}

void skep_shape_add_totals(json_t *json, const SkepParams *parameters)
{
    for (const SkepFigure *figure = skep_figures; figure < skep_figures + SKEP_FIGURE_COUNT; figure++) {
        gint64 value = skep_figure_read(skep_params_get(parameters, figure->hive_key),
                                        skep_params_get(parameters, figure->glue_key));
        if (value >= 0)
            json_object_set_new(json, figure->name, json_integer(value));
    }
}

/* Sets "columns" and "storage". */
static void add_descriptor(json_t *json, const SkepDescriptor *descriptor)
{
    json_t *storage = skep_descriptor_to_json(descriptor);
    json_t *columns = json_object_get(storage, "columns");
    json_object_set_new(json, "columns", columns ? json_incref(columns) : json_array());
    json_object_del(storage, "columns");
    json_object_del(storage, "extra");
    json_object_set_new(json, "storage", storage);
}

json_t *skep_shape_table(const SkepTable *table)
{
    json_t *json = skep_table_to_json(table);
    json_object_del(json, "extra");
    json_object_del(json, "last_access_time");
    skep_json_set_text(json, "comment", skep_params_get(table->parameters, "comment"));
    skep_json_set_text(json, "format", skep_shape_format(table));
    add_descriptor(json, table->descriptor);
    g_autoptr(json_t) always =
        json_pack("{s:[], s:{}, s:b, s:I, s:I, s:I, s:s*, s:s*}", "partition_keys", "parameters", "managed",
                  skep_table_is_managed(table), "create_time", (json_int_t)table->create_time, "update_time",
                  (json_int_t)table->update_time, "version", (json_int_t)table->version, "author", table->author, "via",
                  table->via);
    json_object_update_missing(json, always);
    json_object_del(json_object_get(json, "parameters"), "comment");
    return json;
}

json_t *skep_shape_table_summary(const SkepTable *table)
{
    json_t *keys = json_array();
    for (unsigned i = 0; i < table->partition_keys->len; i++)
        json_array_append_new(keys, json_string(skep_column_at(table->partition_keys, i)->name));
    json_t *json = json_pack("{s:s, s:s, s:s*, s:s*, s:s*, s:s*, s:i, s:o, s:I}", "database", table->database, "name",
                             table->name, "type", table->type, "format", skep_shape_format(table), "comment",
                             skep_params_get(table->parameters, "comment"), "location", table->location, "column_count",
                             (int)table->descriptor->columns->len, "partition_keys", keys, "update_time",
                             (json_int_t)table->update_time);
    skep_shape_add_totals(json, table->parameters);
    return json;
}

bool skep_shape_normalise_location(json_t *json, const char *key, GError **error)
{
    const char *given = skep_json_text(json, key);
    if (!given || !*given)
        return true;
    g_autofree char *location = skep_location_normalise(given, error);
    skep_json_set_text(json, key, location);
    return location != NULL;
}

static SkepDescriptor *read_descriptor(const json_t *storage, const json_t *columns)
{
    SkepDescriptor *descriptor = skep_descriptor_from_json(storage);
    g_array_unref(descriptor->columns);
    descriptor->columns = skep_columns_from_json(columns);
    return descriptor;
}

/* Each column of a table, folded name to type, for telling what an edit has changed. */
static void index_types(SkepParams *types, const SkepColumns *columns)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        g_autofree char *name = g_utf8_strdown(column->name, -1);
        skep_params_set(types, name, column->type ? column->type : "");
    }
}

/* Other doors store types that Hive cannot parse, and an edit elsewhere in such a table must not fail for that. */
static bool check_columns(const SkepColumns *columns, const SkepParams *stored, SkepParams *seen, GError **error)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        g_autofree char *name = g_utf8_strdown(column->name, -1);
        bool repeated = skep_params_get(seen, name) != NULL;
        skep_params_set(seen, name, "");
        if (g_strcmp0(skep_params_get(stored, name), column->type ? column->type : "") == 0 && !repeated)
            continue;
        if (repeated || !column->type)
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "the column '%s' %s", column->name,
                             repeated ? "is given twice" : "needs a type");
        g_autoptr(SkepType) type = skep_type_parse(column->type, error);
        if (!type) {
            g_prefix_error(error, "the column '%s': ", column->name);
            return false;
        }
    }
    return true;
}

static bool check_schema(const SkepColumns *columns, const SkepColumns *keys, const SkepTable *stored, GError **error)
{
    g_autoptr(SkepParams) types = skep_params_new();
    g_autoptr(SkepParams) seen = skep_params_new();
    if (stored) {
        index_types(types, stored->descriptor->columns);
        index_types(types, stored->partition_keys);
    }
    return check_columns(columns, types, seen, error) && check_columns(keys, types, seen, error);
}

/* `format` is derived, so it may come back as it was read. Otherwise it must stand in for a missing `storage`. */
static bool apply_format(SkepTable *table, SkepDescriptor *descriptor, const char *name, const SkepTable *stored,
                         GError **error)
{
    /* Only for these three are the classes the whole definition. */
    const SkepSerde *serde = skep_serde_by_format(name);
    if (serde && serde <= &skep_serdes[SKEP_SERDE_AVRO] && !descriptor->serde_library && !descriptor->input_format &&
        !descriptor->output_format && !stored) {
        descriptor->serde_library = g_strdup(serde->library);
        descriptor->input_format = g_strdup(serde->input_format);
        descriptor->output_format = g_strdup(serde->output_format);
    }
    if (!name || g_strcmp0(name, skep_shape_format(table)) == 0 ||
        (stored && g_strcmp0(name, skep_shape_format(stored)) == 0))
        return true;
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "format '%s' does not follow from storage and parameters; only a new table's parquet, orc or "
                     "avro can stand in for storage",
                     name);
}

SkepTable *skep_shape_read_table(json_t *json, const SkepName *place, const SkepTable *stored, GError **error)
{
    bool moved = !stored || g_strcmp0(skep_json_text(json, "location"), stored->location) != 0;
    if (moved && !skep_shape_normalise_location(json, "location", error))
        return NULL;
    g_autoptr(SkepDescriptor) descriptor =
        read_descriptor(json_object_get(json, "storage"), json_object_get(json, "columns"));
    g_autoptr(SkepTable) table = skep_table_from_json(json, descriptor);
    table->catalog = g_strdup(place->catalog);
    if (!table->database)
        table->database = g_strdup(place->database);
    if (skep_json_text(json, "comment"))
        skep_params_set(table->parameters, "comment", skep_json_text(json, "comment"));
    if (stored) {
        table->create_time = stored->create_time;
        table->last_access_time = stored->last_access_time;
    }
    if (!apply_format(table, descriptor, skep_json_text(json, "format"), stored, error) ||
        !check_schema(descriptor->columns, table->partition_keys, stored, error))
        return NULL;
    return g_steal_pointer(&table);
}

static json_t *bare_partition(const SkepTable *table, const SkepPartition *partition)
{
    g_autofree char *name = skep_partition_name(table->partition_keys, partition->values, NULL);
    json_t *json =
        json_pack("{s:s*, s:o, s:s*, s:I, s:o}", "name", name, "values", skep_json_from_strv(partition->values),
                  "location", partition->location, "create_time", (json_int_t)partition->create_time, "parameters",
                  skep_params_to_json(partition->parameters));
    skep_shape_add_totals(json, partition->parameters);
    return json;
}

json_t *skep_shape_partition(const SkepTable *table, const SkepPartition *partition)
{
    json_t *json = bare_partition(table, partition);
    add_descriptor(json, partition->descriptor ? partition->descriptor : table->descriptor);
    return json;
}

json_t *skep_shape_partition_summary(const SkepTable *table, const SkepPartition *partition)
{
    json_t *json = bare_partition(table, partition);
    const SkepDescriptor *own = partition->descriptor;
    if (own != table->descriptor && !skep_columns_agree(own->columns, table->descriptor->columns))
        json_object_set_new(json, "columns_differ", json_true());
    return json;
}

SkepPartition *skep_shape_read_partition(const json_t *json, const SkepTable *table, GError **error)
{
    g_autoptr(SkepPartition) partition = skep_partition_new();
    partition->values = skep_json_to_strv(json_object_get(json, "values"));
    g_hash_table_unref(partition->parameters);
    partition->parameters = skep_params_from_json(json_object_get(json, "parameters"));
    const char *location = skep_json_text(json, "location");
    if (location && !(partition->location = skep_location_normalise(location, error)))
        return NULL;

    const json_t *storage = json_object_get(json, "storage");
    const json_t *columns = json_object_get(json, "columns");
    if (!storage && !columns)
        return g_steal_pointer(&partition);
    g_autoptr(json_t) usual = json_object();
    add_descriptor(usual, table->descriptor);
    partition->descriptor = read_descriptor(storage ? storage : json_object_get(usual, "storage"),
                                            columns ? columns : json_object_get(usual, "columns"));
    if (!check_schema(partition->descriptor->columns, table->partition_keys, table, error))
        return NULL;
    return g_steal_pointer(&partition);
}
