#include "server/catalog/catalogs.h"

#include "server/catalog/database_store.h"
#include "server/catalog/databases.h"
#include "server/catalog/event_store.h"
#include "server/catalog/rules.h"

#define ONE_CATALOG "SELECT to_jsonb(c) FROM catalogs c WHERE name = $1"

void skep_catalog_entry_free(SkepCatalogEntry *entry)
{
    if (!entry)
        return;
    g_free(entry->name);
    g_free(entry->description);
    g_free(entry->location);
    g_clear_pointer(&entry->parameters, g_hash_table_unref);
    g_free(entry);
}

SkepCatalogEntry *skep_catalog_entry_from_json(const json_t *json)
{
    const json_t *parameters = json_object_get(json, "parameters");
    SkepCatalogEntry *entry = g_new(SkepCatalogEntry, 1);
    *entry = (SkepCatalogEntry){
        .name = g_strdup(skep_json_text(json, "name")),
        .description = g_strdup(skep_json_text(json, "description")),
        .location = g_strdup(skep_json_text(json, "location")),
        .parameters = json_is_object(parameters) ? skep_params_from_json(parameters) : NULL,
        .create_time = skep_json_integer(json, "create_time"),
    };
    return entry;
}

static json_t *only_row(const SkepRows *rows, const char *name, GError **error)
{
    if (rows && skep_rows_count(rows) == 0)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "No such catalog %s", name ? name : "");
    return rows ? skep_rows_json(rows, 0, 0) : NULL;
}

SkepNames *skep_catalogs_names(SkepCatalog *catalog, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(catalog, "SELECT name FROM catalogs ORDER BY name", SKEP_NO_ARGS, error);
    return rows ? skep_rows_names(rows) : NULL;
}

SkepCatalogEntry *skep_catalogs_get(SkepCatalog *catalog, const char *name, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(catalog, ONE_CATALOG, SKEP_ARGS(skep_arg_name(name)), error);
    g_autoptr(json_t) json = only_row(rows, name, error);
    return json ? skep_catalog_entry_from_json(json) : NULL;
}

static void record_event(SkepSession *session, const char *type, json_t *entry, json_t *before)
{
    g_autoptr(json_t) detail = json_pack("{s:O, s:O*}", "catalog", entry, "before", before);
    skep_event_record(session,
                      &(SkepEventRecord){.type = type, .name = {skep_json_text(entry, "name")}, .detail = detail});
}

/* Runs a statement over $1 name, $2 description, $3 location, $4 parameters and $5 a creation time or 0. */
static SkepRows *write_entry(SkepSession *session, const char *sql, const char *name, const SkepCatalogEntry *entry,
                             GError **error)
{
    g_autofree char *location = g_strdup(entry->location);
    if (!skep_location_settle(skep_session_actor(session), &location, error))
        return NULL;
    g_autoptr(json_t) parameters = entry->parameters ? skep_params_to_json(entry->parameters) : NULL;
    return skep_sql_query(
        session, sql,
        SKEP_ARGS(skep_arg_name(name), skep_arg_text(entry->description), skep_arg_text(location),
                  skep_arg_json(parameters),
                  skep_arg_integer(skep_creation_time(skep_session_actor(session), entry->create_time, 0))),
        error);
}

bool skep_catalogs_create(SkepCatalog *catalog, const SkepActor *actor, const SkepCatalogEntry *entry, GError **error)
{
    if (!skep_name_check(actor, SKEP_NAME_CATALOG, entry->name, error))
        return false;
    if (!entry->location || !*entry->location)
        return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Catalog %s needs a location", entry->name);
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return false;
    g_autoptr(SkepRows) rows = write_entry(session,
                                           "INSERT INTO catalogs AS c (name, description, location, parameters,"
                                           " create_time) VALUES ($1, $2, $3, $4,"
                                           " coalesce(nullif($5, 0), floor(extract(epoch FROM now()))))"
                                           " ON CONFLICT DO NOTHING RETURNING to_jsonb(c)",
                                           entry->name, entry, error);
    if (!rows)
        return false;
    if (skep_rows_count(rows) == 0)
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "Catalog %s already exists", entry->name);
    g_autoptr(json_t) created = skep_rows_json(rows, 0, 0);
    record_event(session, "CREATE_CATALOG", created, NULL);

    g_autoptr(SkepDatabase) database = skep_database_new();
    database->catalog = g_strdup(entry->name);
    database->name = g_strdup("default");
    database->description = g_strconcat("Default database for catalog ", skep_json_text(created, "name"), NULL);
    database->location = g_strdup(skep_json_text(created, "location"));
    return skep_database_insert(session, database, error) && skep_write_commit(session, error);
}

static json_t *lock_entry(SkepSession *session, const char *name, GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_sql_query(session, ONE_CATALOG " FOR UPDATE", SKEP_ARGS(skep_arg_name(name)), error);
    return only_row(rows, name, error);
}

bool skep_catalogs_alter(SkepCatalog *catalog, const SkepActor *actor, const char *name, const SkepCatalogEntry *entry,
                         GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(json_t) before = session ? lock_entry(session, name, error) : NULL;
    if (!before)
        return false;
    g_autofree char *new_name = skep_name_fold(entry->name);
    if (new_name && g_strcmp0(new_name, skep_json_text(before, "name")) != 0)
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "Catalog %s cannot be renamed", name);
    g_autoptr(SkepRows) rows = write_entry(session,
                                           "UPDATE catalogs c SET description = coalesce($2, description),"
                                           " location = coalesce($3, location), parameters = coalesce($4, parameters)"
                                           ", create_time = coalesce(nullif($5, 0), create_time)"
                                           " WHERE name = $1 RETURNING to_jsonb(c)",
                                           name, entry, error);
    g_autoptr(json_t) after = only_row(rows, name, error);
    if (!after)
        return false;
    record_event(session, "ALTER_CATALOG", after, before);
    return skep_write_commit(session, error);
}

bool skep_catalogs_drop(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error)
{
    if (name && g_ascii_strcasecmp(name, SKEP_DEFAULT_CATALOG) == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Can not drop the catalog " SKEP_DEFAULT_CATALOG);
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(json_t) entry = session ? lock_entry(session, name, error) : NULL;
    if (!entry)
        return false;

    /* Locking the databases waits for whoever is adding to them. */
    skep_sql_queue(session, "SELECT FROM databases WHERE catalog = $1 AND name = 'default' FOR UPDATE",
                   SKEP_ARGS(skep_arg_name(name)));
    g_autoptr(SkepRows) held = skep_sql_query(session,
                                              "SELECT FROM databases WHERE catalog = $1 AND name <> 'default'"
                                              " UNION ALL SELECT FROM tables WHERE catalog = $1"
                                              " UNION ALL SELECT FROM functions WHERE catalog = $1 LIMIT 1",
                                              SKEP_ARGS(skep_arg_name(name)), error);
    if (!held)
        return false;
    if (skep_rows_count(held))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "Catalog %s still holds databases, tables or functions",
                         name);

    g_autoptr(SkepRows) dropped =
        skep_sql_query(session, "DELETE FROM databases WHERE catalog = $1 RETURNING definition",
                       SKEP_ARGS(skep_arg_name(name)), error);
    if (!dropped)
        return false;
    if (skep_rows_count(dropped)) {
        g_autoptr(json_t) detail = json_pack("{s:o}", "database", skep_rows_json(dropped, 0, 0));
        skep_event_record(session,
                          &(SkepEventRecord){.type = "DROP_DATABASE", .name = {name, "default"}, .detail = detail});
    }
    skep_sql_queue(session, "DELETE FROM catalogs WHERE name = $1", SKEP_ARGS(skep_arg_name(name)));
    record_event(session, "DROP_CATALOG", entry, NULL);
    return skep_write_commit(session, error);
}

char *skep_catalogs_uuid(SkepCatalog *catalog, GError **error)
{
    /* From the microsecond at which the schema was made, which replication and pg_dump carry along. */
    g_autoptr(SkepRows) rows =
        skep_sql_read(catalog, "SELECT md5(timestamptz_send(applied_at))::uuid::text FROM migrations WHERE version = 1",
                      SKEP_NO_ARGS, error);
    return rows ? g_strdup(skep_rows_text(rows, 0, 0)) : NULL;
}
