/* /databases/{database}/tables */
#include "server/rest/tables.h"

#include "common/ddl.h"
#include "common/location.h"
#include "common/model_json.h"
#include "common/partition_name.h"
#include "common/spark_schema.h"
#include "server/access/secrets.h"
#include "server/catalog/databases.h"
#include "server/rest/operations.h"
#include "server/rest/shapes.h"

enum {
    PRECONDITION_REQUIRED = 428
};

static gpointer load(SkepRestCall *call, GError **error)
{
    return skep_table_get(call->catalog, &call->name, error);
}

static json_t *to_json(gconstpointer table)
{
    return skep_shape_table(table);
}

static char *tag(gconstpointer object)
{
    const SkepTable *table = object;
    return g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, table->id, table->version);
}

SkepTable *skep_rest_table_replace(SkepRestCall *call, const SkepTable *stored, const SkepTable *table, GError **error)
{
    SkepTableAlter how = {.cascade = skep_rest_flag(call, "cascade"), .expected = stored};
    return skep_table_alter(call->catalog, call->actor, &call->name, table, &how, error);
}

/* A table that was read, committed to by an engine and then sent back would lose that commit. */
static bool check_iceberg_pointer(SkepRestCall *call, const SkepTable *stored, const SkepTable *table, GError **error)
{
    const char *pointer = skep_params_get(stored->parameters, SKEP_ICEBERG_POINTER);
    if (!pointer || g_strcmp0(pointer, skep_params_get(table->parameters, SKEP_ICEBERG_POINTER)) == 0 ||
        skep_request_header(call->request, "If-Match"))
        return true;
    return skep_request_fail(call->request, PRECONDITION_REQUIRED, error,
                             "changing metadata_location could discard an Iceberg commit; send If-Match with the ETag "
                             "that you read");
}

/* Hive's clients go by the parameter, and without it would take the table for one whose files a drop deletes. */
static void mark_external(SkepTable *table)
{
    if (g_strcmp0(table->type, SKEP_EXTERNAL_TABLE) == 0 && !skep_params_is_true(table->parameters, "EXTERNAL"))
        skep_params_set(table->parameters, "EXTERNAL", "TRUE");
}

static gpointer replace(SkepRestCall *call, gconstpointer object, json_t *json, GError **error)
{
    const SkepTable *stored = object;
    /* Leaving these out of a PUT must not cut a table off from its files. */
    if (!json_object_get(json, "location"))
        skep_json_set_text(json, "location", stored->location);
    if (!json_object_get(json, "type"))
        skep_json_set_text(json, "type", stored->type);
    g_autoptr(SkepTable) table = skep_shape_read_table(json, &call->name, stored, error);
    if (!table || !check_iceberg_pointer(call, stored, table, error))
        return NULL;
    mark_external(table);
    skep_spark_schema_follow(stored, table);
    return skep_rest_table_replace(call, stored, table, error);
}

const SkepResource skep_table_resource = {"Table", load, (GDestroyNotify)skep_table_unref, to_json, tag, replace};

static json_t *list_tables(SkepRestCall *call, GError **error)
{
    g_autofree char *regex = skep_rest_name_regex(call);
    SkepTableQuery query = {.catalog = call->name.catalog,
                            .database = call->name.database,
                            .regex = regex,
                            .page = skep_rest_page(call),
                            .needs_database = true};
    g_autoptr(SkepTables) tables = skep_tables_list(call->catalog, &query, error);
    if (!tables)
        return NULL;
    json_t *items = json_array();
    for (unsigned i = 0; i < tables->len; i++)
        json_array_append_new(items, skep_shape_table_summary(tables->pdata[i]));
    return skep_rest_list(call, skep_secrets_mask(items), "name");
}

/* A table that says nothing else is external, so that no drop through an engine deletes its files. */
static bool complete_new_table(SkepRestCall *call, SkepTable *table, GError **error)
{
    g_autoptr(SkepDatabase) database = skep_database_get(call->catalog, &call->name, error);
    if (!database)
        return false;
    g_autofree char *stated = g_utf8_strdown(table->database, -1);
    if (!g_str_equal(stated, database->name))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the body names the database '%s', but the path names '%s'",
                         table->database, database->name);
    if (!table->type)
        table->type = g_strdup(SKEP_EXTERNAL_TABLE);
    mark_external(table);
    if (table->location || skep_table_is_view(table))
        return true;
    g_autofree char *name = g_utf8_strdown(table->name, -1);
    g_autoptr(GString) folder = g_string_new(NULL);
    skep_partition_escape(folder, name);
    if (g_str_equal(name, ".") || g_str_equal(name, ".."))
        return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "'%s' cannot name a folder; give a location", name);
    table->location = skep_location_join(database->location, folder->str);
    return true;
}

static json_t *create_table(SkepRestCall *call, GError **error)
{
    if (!skep_secrets_restore(call->body, NULL, error))
        return NULL;
    g_autoptr(SkepTable) table = skep_shape_read_table(call->body, &call->name, NULL, error);
    if (!table || !complete_new_table(call, table, error))
        return NULL;
    SkepTable *stored = skep_table_create(call->catalog, call->actor, table, NULL, error);
    return stored ? skep_resource_created(call, &skep_table_resource, stored, stored->name) : NULL;
}

static json_t *get_table(SkepRestCall *call, GError **error)
{
    return skep_resource_get(call, &skep_table_resource, error);
}

static json_t *edit_table(SkepRestCall *call, GError **error)
{
    return skep_resource_edit(call, &skep_table_resource, error);
}

static json_t *drop_stored(SkepRestCall *call, const SkepResource *kind G_GNUC_UNUSED, gconstpointer object,
                           GError **error)
{
    const SkepTable *stored = object;
    SkepActor actor = skep_rest_dropper(call);
    SkepTableDrop how = {.delete_data = actor.hive_rules, .expected = stored};
    return skep_table_drop(call->catalog, &actor, &call->name, &how, error) ? json_null() : NULL;
}

static json_t *drop_table(SkepRestCall *call, GError **error)
{
    return skep_resource_change(call, &skep_table_resource, drop_stored, error);
}

static SkepTable *without_secrets(const SkepTable *table)
{
    g_autoptr(json_t) storage = skep_secrets_mask(skep_descriptor_to_json(table->descriptor));
    g_autoptr(json_t) rest = skep_secrets_mask(skep_table_to_json(table));
    g_autoptr(SkepDescriptor) descriptor = skep_descriptor_from_json(storage);
    return skep_table_from_json(rest, descriptor);
}

static json_t *get_ddl(SkepRestCall *call, GError **error)
{
    const char *name = skep_rest_text(call, "dialect");
    SkepDialect dialect = SKEP_DIALECT_HIVE;
    g_autoptr(SkepTable) stored = skep_dialect_parse(name, &dialect, error) ? load(call, error) : NULL;
    if (!stored)
        return NULL;
    g_autoptr(SkepTable) table = without_secrets(stored);
    g_autofree char *ddl = skep_ddl_create(table, dialect);
    g_autofree char *query = skep_ddl_select(table, dialect);
    return json_pack("{s:s, s:s, s:s}", "dialect", name, "ddl", ddl, "query", query);
}

const SkepOperation skep_table_operations[] = {
    {"listTables", list_tables}, {"createTable", create_table}, {"getTable", get_table}, {"replaceTable", edit_table},
    {"patchTable", edit_table},  {"dropTable", drop_table},     {"getDdl", get_ddl},     {NULL, NULL},
};
