/* /catalogs and /databases */
#include "server/catalog/databases.h"
#include "common/model_json.h"
#include "server/access/secrets.h"
#include "server/catalog/catalogs.h"
#include "server/rest/operations.h"
#include "server/rest/resource.h"
#include "server/rest/shapes.h"

static json_t *list_catalogs(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepNames) names = skep_catalogs_names(call->catalog, error);
    if (!names)
        return NULL;
    g_autoptr(json_t) items = json_array();
    for (unsigned i = 0; i < names->len; i++) {
        g_autoptr(SkepCatalogEntry) entry = skep_catalogs_get(call->catalog, names->pdata[i], error);
        if (!entry)
            return NULL;
        json_array_append_new(items,
                              json_pack("{s:s, s:s*, s:s, s:I}", "name", entry->name, "description", entry->description,
                                        "location", entry->location, "create_time", (json_int_t)entry->create_time));
    }
    return skep_rest_list_until(skep_secrets_mask(g_steal_pointer(&items)), NULL);
}

static gpointer load(SkepRestCall *call, GError **error)
{
    return skep_database_get(call->catalog, &call->name, error);
}

static json_t *to_json(gconstpointer object)
{
    const SkepDatabase *database = object;
    json_t *json = skep_database_to_json(database);
    json_object_del(json, "extra");
    json_object_set_new(json, "parameters", skep_params_to_json(database->parameters));
    json_object_set_new(json, "version", json_integer(database->version));
    return json;
}

static char *tag(gconstpointer database)
{
    return skep_resource_hash(to_json(database));
}

static SkepDatabase *read_database(const SkepRestCall *call, json_t *json, GError **error)
{
    if (!skep_shape_normalise_location(json, "location", error) ||
        !skep_shape_normalise_location(json, "managed_location", error))
        return NULL;
    SkepDatabase *database = skep_database_from_json(json);
    database->catalog = g_strdup(call->name.catalog);
    return database;
}

static gpointer replace(SkepRestCall *call, gconstpointer object, json_t *json, GError **error)
{
    const SkepDatabase *stored = object;
    g_autoptr(SkepDatabase) database = read_database(call, json, error);
    SkepDatabaseAlter how = {.expected = stored};
    if (!database || !skep_database_alter(call->catalog, call->actor, &call->name, database, &how, error))
        return NULL;
    return g_steal_pointer(&database);
}

static const SkepResource resource = {"Database", load, (GDestroyNotify)skep_database_free, to_json, tag, replace};

static json_t *list_databases(SkepRestCall *call, GError **error)
{
    g_autofree char *regex = skep_rest_name_regex(call);
    SkepDatabaseQuery query = {.catalog = call->name.catalog, .regex = regex, .page = skep_rest_page(call)};
    g_autoptr(SkepDatabases) databases = skep_databases_list(call->catalog, &query, error);
    if (!databases)
        return NULL;
    json_t *items = json_array();
    for (unsigned i = 0; i < databases->len; i++)
        json_array_append_new(items, to_json(databases->pdata[i]));
    return skep_rest_list(call, skep_secrets_mask(items), "name");
}

static json_t *create_database(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepDatabase) database =
        skep_secrets_restore(call->body, NULL, error) ? read_database(call, call->body, error) : NULL;
    if (!database || !skep_database_create(call->catalog, call->actor, database, error))
        return NULL;
    const char *name = database->name;
    return skep_resource_created(call, &resource, g_steal_pointer(&database), name);
}

static json_t *get_database(SkepRestCall *call, GError **error)
{
    return skep_resource_get(call, &resource, error);
}

static json_t *edit_database(SkepRestCall *call, GError **error)
{
    return skep_resource_edit(call, &resource, error);
}

static json_t *drop_stored(SkepRestCall *call, const SkepResource *kind G_GNUC_UNUSED, gconstpointer stored,
                           GError **error)
{
    SkepActor actor = skep_rest_dropper(call);
    SkepDatabaseDrop how = {
        .cascade = skep_rest_flag(call, "cascade"), .delete_data = actor.hive_rules, .expected = stored};
    return skep_database_drop(call->catalog, &actor, &call->name, &how, error) ? json_null() : NULL;
}

static json_t *drop_database(SkepRestCall *call, GError **error)
{
    return skep_resource_change(call, &resource, drop_stored, error);
}

const SkepOperation skep_database_operations[] = {
    {"listCatalogs", list_catalogs},     {"listDatabases", list_databases},
    {"createDatabase", create_database}, {"getDatabase", get_database},
    {"replaceDatabase", edit_database},  {"patchDatabase", edit_database},
    {"dropDatabase", drop_database},     {NULL, NULL},
};
