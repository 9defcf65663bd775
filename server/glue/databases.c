#include "server/catalog/databases.h"
#include "server/glue/call.h"
#include "server/glue/inputs.h"
#include "server/glue/tags.h"

#define LONGEST_DESCRIPTION 2048

static json_t *database_to_json(const SkepDatabase *database)
{
    const json_t *own = json_object_get(database->extra, "glue");
    g_autofree char *description = skep_glue_fit(database->description, LONGEST_DESCRIPTION, false);
    json_t *json =
        json_pack("{s:s, s:s*, s:o, s:s}", "Name", database->name, "Description", description, "Parameters",
                  skep_params_to_json(database->parameters), "CatalogId", skep_glue_catalog_id(database->catalog));
    skep_glue_set_text(json, "LocationUri", database->location);
    skep_glue_set_time(json, "CreateTime", database->create_time);
    skep_glue_copy(json, own, "CreateTableDefaultPermissions");
    return json;
}

SkepDatabase *skep_glue_database_from_json(const char *catalog, const json_t *input)
{
    SkepDatabase *database = skep_database_new();
    database->catalog = g_strdup(catalog);
    database->name = g_strdup(skep_json_text(input, "Name"));
    database->description = g_strdup(skep_json_text(input, "Description"));
    database->location = g_strdup(skep_json_text(input, "LocationUri"));
    g_hash_table_unref(database->parameters);
    database->parameters = skep_params_from_json(json_object_get(input, "Parameters"));

    json_t *own = json_object();
    skep_glue_copy(own, input, "CreateTableDefaultPermissions");
    database->extra = json_pack("{s:o}", "glue", own);
    return database;
}

static SkepDatabase *database_from_input(const SkepGlueCall *call)
{
    SkepDatabase *database =
        skep_glue_database_from_json(call->name.catalog, json_object_get(call->input, "DatabaseInput"));
    json_object_set_new(database->extra, SKEP_GLUE_TAGS, json_deep_copy(json_object_get(call->input, "Tags")));
    return database;
}

static SkepName named(const SkepGlueCall *call)
{
    return (SkepName){call->name.catalog, skep_json_text(call->input, "Name"), NULL};
}

static bool create_database(SkepGlueCall *call, GError **error)
{
    g_autoptr(SkepDatabase) database = database_from_input(call);
    return skep_database_create(call->catalog, &call->actor, database, error);
}

static bool get_database(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    g_autoptr(SkepDatabase) database = skep_database_get(call->catalog, &name, error);
    if (database)
        json_object_set_new(call->output, "Database", database_to_json(database));
    return database != NULL;
}

static bool get_databases(SkepGlueCall *call, GError **error)
{
    g_auto(SkepGluePage) page = {0};
    if (!skep_glue_page_read(call, 100, &page, error))
        return false;
    const SkepDatabaseQuery query = {.catalog = call->name.catalog, .page = page.query};
    g_autoptr(SkepDatabases) databases = skep_databases_list(call->catalog, &query, error);
    if (!databases)
        return false;

    skep_glue_output_add(call, "DatabaseList", NULL);
    for (unsigned i = 0; i < MIN(databases->len, page.size); i++)
        skep_glue_output_add(call, "DatabaseList", database_to_json(databases->pdata[i]));
    if (databases->len > page.size)
        skep_glue_page_continue(call, ((SkepDatabase *)databases->pdata[page.size - 1])->name);
    return true;
}

static bool update_database(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    g_autoptr(SkepDatabase) stored = skep_database_get(call->catalog, &name, error);
    if (!stored)
        return false;

    /* A description that was shown cut short, and comes back so, is kept whole. */
    g_autoptr(SkepDatabase) database = database_from_input(call);
    g_autofree char *shown = skep_glue_fit(stored->description, LONGEST_DESCRIPTION, false);
    if (g_strcmp0(shown, database->description) == 0) {
        g_free(database->description);
        database->description = g_steal_pointer(&stored->description);
    }
    return skep_database_alter(call->catalog, &call->actor, &name, database, NULL, error);
}

static bool delete_database(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    return skep_database_drop(call->catalog, &call->actor, &name, &(SkepDatabaseDrop){.cascade = true}, error);
}

const SkepGlueOperation skep_glue_database_operations[] = {
    {"CreateDatabase", SKEP_GLUE_WRITE, create_database}, {"GetDatabase", SKEP_GLUE_READ, get_database},
    {"GetDatabases", SKEP_GLUE_READ, get_databases},      {"UpdateDatabase", SKEP_GLUE_WRITE, update_database},
    {"DeleteDatabase", SKEP_GLUE_WRITE, delete_database}, {0},
};
