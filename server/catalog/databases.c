#include "server/catalog/databases.h"

#include "common/location.h"
#include "common/model_json.h"
#include "server/catalog/conflict.h"
#include "server/catalog/database_store.h"
#include "server/catalog/event_store.h"
#include "server/catalog/file_guard.h"
#include "server/catalog/internal.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_names.h"
#include "server/catalog/table_store.h"

#define ONE_DATABASE "SELECT definition, version FROM databases WHERE catalog = $1 AND name = $2"
#define DATABASE_ARGS(name) skep_arg_catalog((name)->catalog), skep_arg_name((name)->database)

bool skep_database_missing(const SkepName *name, GError **error)
{
    return skep_fail(error, SKEP_ERROR_NOT_FOUND, "There is no database named %s",
                     name->database ? name->database : "");
}

static SkepDatabase *from_row(const SkepRows *rows, int row)
{
    g_autoptr(json_t) definition = skep_rows_json(rows, row, 0);
    SkepDatabase *database = skep_database_from_json(definition);
    database->version = skep_rows_integer(rows, row, 1);
    return database;
}

static SkepDatabase *look_up(SkepSession *session, const char *sql, const SkepName *name, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_query(session, sql, SKEP_ARGS(DATABASE_ARGS(name)), error);
    if (!rows || (skep_rows_count(rows) == 0 && !skep_database_missing(name, error)))
        return NULL;
    return from_row(rows, 0);
}

SkepDatabase *skep_database_hold(SkepSession *session, const SkepName *name, GError **error)
{
    return look_up(session, ONE_DATABASE " FOR KEY SHARE", name, error);
}

SkepDatabase *skep_database_get(SkepCatalog *catalog, const SkepName *name, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    return session ? look_up(session, ONE_DATABASE, name, error) : NULL;
}

#define SOME_DATABASES                                                                                                 \
    " FROM databases WHERE catalog = $1 AND name > $2 AND ($3 IS NULL OR name ~* $3) ORDER BY name LIMIT $4"

static SkepRows *select_some(SkepCatalog *catalog, const char *sql, const SkepDatabaseQuery *query, GError **error)
{
    return skep_sql_read(catalog, sql,
                         SKEP_ARGS(skep_arg_catalog(query->catalog),
                                   skep_arg_text(query->page.after ? query->page.after : ""),
                                   skep_arg_text(query->regex), skep_arg_limit(query->page.limited, query->page.limit)),
                         error);
}

SkepNames *skep_database_names(SkepCatalog *catalog, const SkepDatabaseQuery *query, GError **error)
{
    g_autoptr(SkepRows) rows = select_some(catalog, "SELECT name" SOME_DATABASES, query, error);
    return rows ? skep_rows_names(rows) : NULL;
}

SkepDatabases *skep_databases_list(SkepCatalog *catalog, const SkepDatabaseQuery *query, GError **error)
{
    g_autoptr(SkepRows) rows = select_some(catalog, "SELECT definition, version" SOME_DATABASES, query, error);
    if (!rows)
        return NULL;
    SkepDatabases *databases = g_ptr_array_new_with_free_func((GDestroyNotify)skep_database_free);
    for (int row = 0; row < skep_rows_count(rows); row++)
        g_ptr_array_add(databases, from_row(rows, row));
    return databases;
}

static void record_event(SkepSession *session, const char *type, const SkepDatabase *database,
                         const SkepDatabase *before)
{
    g_autoptr(json_t) detail = json_pack("{s:o, s:o*}", "database", skep_database_to_json(database), "before",
                                         before ? skep_database_to_json(before) : NULL);
    skep_event_record(
        session, &(SkepEventRecord){.type = type, .name = {database->catalog, database->name, NULL}, .detail = detail});
}

/* Checks that the name is free, and fills in the default location. */
static bool reserve_name(SkepSession *session, SkepDatabase *database, GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_sql_query(session,
                       "SELECT location, EXISTS (SELECT FROM databases WHERE catalog = $1 AND name = $2)"
                       " FROM catalogs WHERE name = $1 FOR KEY SHARE",
                       SKEP_ARGS(skep_arg_text(database->catalog), skep_arg_text(database->name)), error);
    if (!rows)
        return false;
    if (skep_rows_count(rows) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "No such catalog %s", database->catalog);
    if (skep_rows_bool(rows, 0, 1))
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "Database %s already exists", database->name);

    if (!database->location) {
        const char *parent = g_str_equal(database->catalog, SKEP_DEFAULT_CATALOG)
                                 ? skep_session_catalog(session)->options.warehouse
                                 : skep_rows_text(rows, 0, 0);
        database->location = skep_default_location(parent, database->name, ".db");
    }
    return true;
}

/* Makes the directory. `out_own` says whether it held nothing, so that all that comes into it is the database's. */
static bool make_directory(SkepSession *session, const char *location, bool *out_own, GError **error)
{
    SkepCatalog *catalog = skep_session_catalog(session);
    if (!skep_storage_supports(location))
        return true;

    if (!skep_files_settle_one(session, location, error))
        return false;

    g_autoptr(GError) failure = NULL;
    bool present = true;
    bool looked = skep_files_present(catalog, location, &present, &failure);
    *out_own = looked && !present;
    if (looked && skep_storage_make_directory(catalog->options.storage, location, NULL, &failure))
        return true;

    /* A bucket needs no marker to hold external tables, and read-only keys must serve those. */
    if (!skep_location_local_path(location) &&
        (skep_error_is(failure, SKEP_ERROR_DENIED) || skep_error_is(failure, SKEP_ERROR_CREDENTIALS)))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool skep_database_insert(SkepSession *session, SkepDatabase *database, GError **error)
{
    const SkepActor *actor = skep_session_actor(session);
    skep_name_settle(&database->catalog, SKEP_DEFAULT_CATALOG);
    skep_name_settle(&database->name, NULL);
    bool owns_directory = false;
    if (!skep_name_check(actor, SKEP_NAME_DATABASE, database->name, error) ||
        !skep_location_settle(actor, &database->location, error) ||
        !skep_location_settle(actor, &database->managed_location, error) || !reserve_name(session, database, error) ||
        (actor->hive_rules && !make_directory(session, database->location, &owns_directory, error)))
        return false;

    skep_extra_inherit(&database->extra, NULL);
    database->create_time = skep_creation_time(actor, database->create_time, skep_now());
    database->version = 0;
    g_autoptr(json_t) definition = skep_database_to_json(database);
    g_autofree char *place = skep_place_of(database->location);
    skep_sql_queue(
        session, "INSERT INTO databases (catalog, name, definition, place, own_directory) VALUES ($1, $2, $3, $4, $5)",
        SKEP_ARGS(skep_arg_text(database->catalog), skep_arg_text(database->name), skep_arg_json(definition),
                  skep_arg_text(place), skep_arg_text(owns_directory ? place : NULL)));
    record_event(session, "CREATE_DATABASE", database, NULL);
    return true;
}

bool skep_database_create(SkepCatalog *catalog, const SkepActor *actor, SkepDatabase *database, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    return session && skep_database_insert(session, database, error) && skep_write_commit(session, error);
}

static void keep_if_absent(char **field, const char *stored)
{
    if (!*field)
        *field = g_strdup(stored);
}

/* The version alone would not do, since one that is dropped and made again starts from 0. */
static bool check_unchanged(const SkepDatabase *stored, const SkepDatabase *expected, GError **error)
{
    if (!expected)
        return true;
    g_autoptr(json_t) now = skep_database_to_json(stored);
    g_autoptr(json_t) then = skep_database_to_json(expected);
    return (stored->version == expected->version && json_equal(now, then)) ||
           skep_fail(error, SKEP_ERROR_CONFLICT, "database %s has changed since it was read", stored->name);
}

bool skep_database_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, SkepDatabase *database,
                         const SkepDatabaseAlter *how, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepDatabase) stored = session ? look_up(session, ONE_DATABASE " FOR NO KEY UPDATE", name, error) : NULL;
    if (!stored || !skep_location_settle(actor, &database->location, error) ||
        !skep_location_settle(actor, &database->managed_location, error))
        return false;
    if (how && !check_unchanged(stored, how->expected, error))
        return false;

    skep_name_settle(&database->catalog, stored->catalog);
    skep_name_settle(&database->name, stored->name);
    if (!g_str_equal(database->catalog, stored->catalog) || !g_str_equal(database->name, stored->name))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "database %s cannot be renamed", stored->name);

    keep_if_absent(&database->location, stored->location);
    keep_if_absent(&database->managed_location, stored->managed_location);
    keep_if_absent(&database->owner, stored->owner);
    keep_if_absent(&database->owner_type, stored->owner_type);
    skep_extra_inherit(&database->extra, stored->extra);
    database->create_time = skep_creation_time(actor, database->create_time, stored->create_time);
    database->version = stored->version + 1;

    g_autoptr(json_t) definition = skep_database_to_json(database);
    skep_sql_queue(session,
                   "UPDATE databases SET version = $3, definition = $4, place = $5 WHERE catalog = $1 AND name = $2",
                   SKEP_ARGS(DATABASE_ARGS(name), skep_arg_integer(database->version), skep_arg_json(definition),
                             skep_arg_take_text(skep_place_of(database->location))));
    record_event(session, "ALTER_DATABASE", database, stored);
    return skep_write_commit(session, error);
}

static bool check_empty(SkepSession *session, const SkepName *name, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_query(session,
                                              "SELECT EXISTS (SELECT FROM tables WHERE catalog = $1 AND database = $2),"
                                              " EXISTS (SELECT FROM functions WHERE catalog = $1 AND database = $2)",
                                              SKEP_ARGS(DATABASE_ARGS(name)), error);
    if (rows && (skep_rows_bool(rows, 0, 0) || skep_rows_bool(rows, 0, 1)))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "Database %s is not empty. One or more %s exist.",
                         name->database, skep_rows_bool(rows, 0, 0) ? "tables" : "functions");
    return rows != NULL;
}

/* `deletion` is NULL if the files stay. */
static bool drop_tables(SkepSession *session, const SkepName *name, SkepDeletion *deletion, GError **error)
{
    skep_sql_queue(session,
                   "SELECT count(*) FROM (SELECT FROM tables WHERE catalog = $1 AND database = $2"
                   " ORDER BY id + 0 FOR UPDATE) locked",
                   SKEP_ARGS(DATABASE_ARGS(name)));
    for (;;) {
        g_autoptr(SkepRows) keys = skep_sql_query(
            session, "SELECT id, version FROM tables WHERE catalog = $1 AND database = $2 ORDER BY name LIMIT 500",
            SKEP_ARGS(DATABASE_ARGS(name)), error);
        g_autoptr(SkepTables) tables = keys ? skep_tables_load(session, keys, error) : NULL;
        if (!tables || tables->len == 0)
            return tables != NULL;
        for (unsigned i = 0; i < tables->len; i++) {
            if (deletion && !skep_deletion_add_table(session, deletion, tables->pdata[i], error))
                return false;
            skep_table_delete(session, tables->pdata[i]);
        }
    }
}

/* Engines drop the tables first, so whatever is left in the directory is an external table's, and stays. */
static bool plan_directory_removal(SkepSession *session, const SkepDatabase *database, SkepDeletion *deletion,
                                   GError **error)
{
    g_autofree char *place = skep_place_of(database->location);
    g_autoptr(SkepRows) own = skep_sql_query(
        session, "SELECT FROM databases WHERE catalog = $1 AND name = $2 AND own_directory = $3",
        SKEP_ARGS(skep_arg_text(database->catalog), skep_arg_text(database->name), skep_arg_text(place)), error);
    bool within = false;
    if (!own || !skep_guard_within_roots(session, database->location, &within, error))
        return false;
    if (within || (skep_rows_count(own) && !skep_guard_holds_root(skep_session_catalog(session), place)))
        deletion->remove_if_empty = g_steal_pointer(&place);
    return true;
}

static bool try_to_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepDatabaseDrop *how,
                        GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepDatabase) database = session ? look_up(session, ONE_DATABASE " FOR UPDATE", name, error) : NULL;
    if (!database || !check_unchanged(database, how->expected, error))
        return false;
    if (g_str_equal(database->catalog, SKEP_DEFAULT_CATALOG) && g_str_equal(database->name, "default"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Can not drop default database");

    g_auto(SkepDeletion) deletion = {0};
    bool deletes = how->delete_data && actor->hive_rules;
    bool emptied = how->cascade ? drop_tables(session, name, deletes ? &deletion : NULL, error)
                                : check_empty(session, name, error);
    if (!emptied || (deletes && !plan_directory_removal(session, database, &deletion, error)))
        return false;

    skep_sql_queue(session, "DELETE FROM databases WHERE catalog = $1 AND name = $2", SKEP_ARGS(DATABASE_ARGS(name)));
    skep_table_names_forget(session, name);
    record_event(session, "DROP_DATABASE", database, NULL);
    return skep_deletion_commit(session, &deletion, error);
}

bool skep_database_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepDatabaseDrop *how,
                        GError **error)
{
    /* With no condition, a conflict is a deadlock that PostgreSQL has ended by rolling this write back. */
    g_autoptr(GError) failure = NULL;
    for (int attempt = 1; !try_to_drop(catalog, actor, name, how, &failure); attempt++) {
        if (how->expected || !skep_conflict_try_again(attempt, &failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}
