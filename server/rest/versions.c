/* .../tables/{table}/versions */
#include "server/access/secrets.h"
#include "server/catalog/totals.h"
#include "server/rest/diff.h"
#include "server/rest/operations.h"
#include "server/rest/shapes.h"
#include "server/rest/tables.h"

static json_t *changed_members(const SkepTable *before, const SkepTable *after)
{
    g_autoptr(json_t) changes = skep_diff_tables(before, after);
    json_t *members = json_array();
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *top = json_array_get(json_object_get(json_array_get(changes, i), "path"), 0);
        if (!json_equal(top, json_array_get(members, json_array_size(members) - 1)))
            json_array_append(members, top);
    }
    return members;
}

static json_t *list_versions(SkepRestCall *call, GError **error)
{
    gint64 before = G_MAXINT64;
    if (!skep_rest_cursor_number(call, &before, error))
        return NULL;
    g_autoptr(SkepTables) versions =
        skep_table_versions(call->catalog, &call->name, before, skep_rest_page(call).limit, error);
    if (!versions)
        return NULL;
    json_t *items = json_array();
    for (unsigned i = 0; i < versions->len; i++) {
        const SkepTable *table = versions->pdata[i];
        json_t *changed = i + 1 < versions->len ? changed_members(versions->pdata[i + 1], table) : NULL;
        json_array_append_new(items, json_pack("{s:I, s:I, s:s*, s:s, s:o*}", "version", (json_int_t)table->version,
                                               "update_time", (json_int_t)table->update_time, "author", table->author,
                                               "via", table->via, "changed", changed));
    }
    return skep_rest_list(call, items, "version");
}

static SkepTable *load_version(SkepRestCall *call, const char *argument, GError **error)
{
    return skep_table_version_get(call->catalog, &call->name, skep_rest_integer(call, argument), error);
}

static json_t *get_version(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepTable) table = load_version(call, "version", error);
    return table ? skep_secrets_mask(skep_shape_table(table)) : NULL;
}

static json_t *drop_version(SkepRestCall *call, GError **error)
{
    gint64 version = skep_rest_integer(call, "version");
    return skep_table_version_drop(call->catalog, call->actor, &call->name, version, error) ? json_null() : NULL;
}

static SkepTable *load_previous(SkepRestCall *call, gint64 version, GError **error)
{
    g_autoptr(SkepTables) earlier = skep_table_versions(call->catalog, &call->name, version, 1, error);
    if (earlier && earlier->len == 0)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "no version before %" G_GINT64_FORMAT " is kept", version);
    return earlier ? skep_table_ref(earlier->pdata[0]) : NULL;
}

static json_t *diff_versions(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepTable) after = load_version(call, "version", error);
    if (!after)
        return NULL;
    g_autoptr(SkepTable) before = json_object_get(call->arguments, "from") ? load_version(call, "from", error)
                                                                           : load_previous(call, after->version, error);
    if (!before)
        return NULL;
    return json_pack("{s:I, s:I, s:o}", "from", (json_int_t)before->version, "to", (json_int_t)after->version,
                     "changes", skep_diff_tables(before, after));
}

static void replace_text(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

/* These describe the files, which a restore does not turn back. Engines answer queries from them. */
static bool describes_files(const char *key)
{
    for (size_t i = 0; i < SKEP_FIGURE_COUNT; i++)
        if (g_str_equal(key, skep_figures[i].hive_key) || g_str_equal(key, skep_figures[i].glue_key))
            return true;
    return g_str_equal(key, SKEP_STATS_ACCURATE) || g_str_equal(key, "rawDataSize") ||
           g_str_has_prefix(key, "spark.sql.statistics.");
}

static SkepTable *old_definition(const SkepTable *old, const SkepTable *current)
{
    SkepTable *table = skep_table_copy(old);
    replace_text(&table->database, current->database);
    replace_text(&table->name, current->name);
    SKEP_PARAMS_FOREACH (old->parameters, entry)
        if (describes_files(entry.key))
            skep_params_set(table->parameters, entry.key, NULL);
    if (skep_table_is_managed(old) || skep_table_is_managed(current)) {
        /* Its files went along with each rename. Whether a drop deletes them is not for a restore to change. */
        replace_text(&table->location, current->location);
        replace_text(&table->type, current->type);
        skep_params_set(table->parameters, "EXTERNAL", skep_params_get(current->parameters, "EXTERNAL"));
        skep_params_set(table->descriptor->serde_parameters, "path",
                        skep_params_get(current->descriptor->serde_parameters, "path"));
    }
    SKEP_PARAMS_FOREACH (current->parameters, entry)
        if (describes_files(entry.key) && g_strcmp0(table->location, current->location) == 0)
            skep_params_set(table->parameters, entry.key, entry.value);
    return table;
}

static json_t *restore_over(SkepRestCall *call, const SkepResource *kind, gconstpointer stored, GError **error)
{
    const SkepTable *current = stored;
    g_autoptr(SkepTable) old = load_version(call, "version", error);
    if (!old)
        return NULL;
    const char *pointer = skep_params_get(current->parameters, SKEP_ICEBERG_POINTER);
    if (pointer && g_strcmp0(pointer, skep_params_get(old->parameters, SKEP_ICEBERG_POINTER)) != 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_OPERATION,
                              "restoring this version would discard later Iceberg commits; roll back to a snapshot "
                              "with an engine instead");
    g_autoptr(SkepTable) table = old_definition(old, current);
    return skep_resource_reply(call, kind, skep_rest_table_replace(call, current, table, error));
}

static json_t *restore_version(SkepRestCall *call, GError **error)
{
    return skep_resource_change(call, &skep_table_resource, restore_over, error);
}

const SkepOperation skep_version_operations[] = {
    {"listVersions", list_versions}, {"getVersion", get_version},         {"dropVersion", drop_version},
    {"diffVersions", diff_versions}, {"restoreVersion", restore_version}, {NULL, NULL},
};
