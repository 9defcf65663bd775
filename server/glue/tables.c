#include "server/glue/tables.h"

#include "common/spark_schema.h"
#include "crawler/marks.h"
#include "server/catalog/conflict.h"
#include "server/catalog/databases.h"
#include "server/glue/table_json.h"

static SkepName named(const SkepGlueCall *call)
{
    const char *name = skep_json_text(call->input, "Name");
    const char *in_input = skep_json_text(json_object_get(call->input, "TableInput"), "Name");
    return (SkepName){call->name.catalog, call->name.database, name ? name : in_input};
}

static bool check_one_name(const SkepGlueCall *call, GError **error)
{
    const char *in_input = skep_json_text(json_object_get(call->input, "TableInput"), "Name");
    return g_ascii_strcasecmp(named(call).table, in_input) == 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Name and TableInput.Name differ; Glue cannot rename a table");
}

static bool create_table(SkepGlueCall *call, GError **error)
{
    g_autoptr(SkepTable) table = skep_glue_table_from_input(call, NULL);
    if (!check_one_name(call, error))
        return false;
    size_t i;
    json_t *index;
    json_array_foreach (json_object_get(call->input, "PartitionIndexes"), i, index) {
        if (!skep_glue_index_add(table, index, call, error))
            return false;
    }
    g_autoptr(SkepTable) created = skep_table_create(call->catalog, &call->actor, table, NULL, error);
    return created != NULL;
}

static bool get_table(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &name, error);
    if (!table)
        return false;
    call->text = g_string_append(g_string_sized_new(4095), "{\"Table\":");
    skep_glue_append_table(call->text, table);
    g_string_append_c(call->text, '}');
    return true;
}

static bool get_tables(SkepGlueCall *call, GError **error)
{
    g_auto(SkepGluePage) page = {0};
    if (!skep_glue_page_read(call, 100, &page, error))
        return false;
    g_autofree char *regex = skep_glue_pattern_to_regex(skep_json_text(call->input, "Expression"));
    const SkepTableQuery query = {.catalog = call->name.catalog,
                                  .database = call->name.database,
                                  .regex = regex,
                                  .page = page.query,
                                  .needs_database = true};
    g_autoptr(SkepTables) tables = skep_tables_list(call->catalog, &query, error);
    if (!tables)
        return false;

    skep_glue_reply_tables(call, tables, 0, page.size);
    if (tables->len > page.size)
        skep_glue_page_continue(call, ((SkepTable *)tables->pdata[page.size - 1])->name);
    g_string_append_c(call->text, '}');
    return true;
}

bool skep_glue_version_parse(const char *id, gint64 *out_version, GError **error)
{
    return g_ascii_string_to_signed(id, 10, 0, G_MAXINT64, out_version, NULL) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the VersionId '%s' is not a number", id);
}

bool skep_glue_table_edit(SkepGlueCall *call, const SkepName *name, SkepGlueEditFunc edit, bool skip_archive,
                          GError **error)
{
    /* The write is conditional on the table read here, which guards what `edit` carries over and the caller's own
     * condition alike. */
    const char *wanted = skep_json_text(call->input, "VersionId");
    for (int attempt = 1;; attempt++) {
        g_autoptr(SkepTable) stored = skep_table_get(call->catalog, name, error);
        g_autoptr(SkepTable) table = stored ? edit(call, stored, error) : NULL;
        if (!table)
            return false;
        gint64 version = stored->version;
        if ((wanted && !skep_glue_version_parse(wanted, &version, error)) ||
            !skep_table_check_version(stored, version, error))
            return false;

        const SkepTableAlter how = {.skip_archive = skip_archive, .expected = stored};
        g_autoptr(SkepTable) written = skep_table_alter(call->catalog, &call->actor, name, table, &how, error);
        if (written || !skep_conflict_try_again(attempt, error))
            return written != NULL;
    }
}

static SkepTable *replace_from_input(SkepGlueCall *call, const SkepTable *stored, GError **error)
{
    g_autoptr(SkepTable) table = skep_glue_table_from_input(call, stored);
    /* Glue stores parameters as given. But AWS's crawler makes no copy for Spark, so ours must not outvote an edit. */
    if (skep_table_is_crawled(stored))
        skep_spark_schema_follow(stored, table);
    return skep_glue_indexes_check(stored, table, error) ? g_steal_pointer(&table) : NULL;
}

static bool update_table(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    return check_one_name(call, error) &&
           skep_glue_table_edit(call, &name, replace_from_input,
                                json_is_true(json_object_get(call->input, "SkipArchive")), error);
}

static bool drop(const SkepGlueCall *call, const char *table, GError **error)
{
    const SkepName name = {call->name.catalog, call->name.database, table};
    return skep_table_drop(call->catalog, &call->actor, &name, &(SkepTableDrop){0}, error);
}

static bool delete_table(SkepGlueCall *call, GError **error)
{
    return drop(call, named(call).table, error);
}

static bool batch_delete_table(SkepGlueCall *call, GError **error)
{
    g_autoptr(SkepDatabase) database = skep_database_get(call->catalog, &call->name, error);
    if (!database)
        return false;
    skep_glue_output_add(call, "Errors", NULL);
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(call->input, "TablesToDelete"), i, name) {
        if (!drop(call, json_string_value(name), error) &&
            !skep_glue_item_failed(call, json_pack("{s:O}", "TableName", name), "ErrorDetail", error))
            return false;
    }
    return true;
}

const SkepGlueOperation skep_glue_table_operations[] = {
    {"CreateTable", SKEP_GLUE_WRITE, create_table},
    {"GetTable", SKEP_GLUE_READ, get_table},
    {"GetTables", SKEP_GLUE_READ, get_tables},
    {"UpdateTable", SKEP_GLUE_WRITE, update_table},
    {"DeleteTable", SKEP_GLUE_WRITE, delete_table},
    {"BatchDeleteTable", SKEP_GLUE_WRITE, batch_delete_table},
    {0},
};
