/* Finding tables: by name, by query and in the history. */
#include "common/location.h"
#include "server/catalog/databases.h"
#include "server/catalog/event_store.h"
#include "server/catalog/files.h"
#include "server/catalog/filter_sql.h"
#include "server/catalog/table_names.h"
#include "server/catalog/table_store.h"
#include "server/catalog/tables.h"

SkepTable *skep_table_get(SkepCatalog *catalog, const SkepName *name, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    return session ? skep_table_find(session, name, error) : NULL;
}

static void add_surroundings(SkepSqlBuilder *sql, char *const *locations)
{
    g_autoptr(SkepNames) places = skep_names_new();
    g_autoptr(SkepNames) lineage = skep_names_new();
    for (; *locations; locations++) {
        char *place = skep_place_of(*locations);
        if (place)
            g_ptr_array_add(places, g_strdup(place));
        for (; place; place = skep_location_parent(place))
            g_ptr_array_add(lineage, place);
    }
    skep_builder_bind(sql, " AND id = ANY (ARRAY(SELECT id FROM tables WHERE place = ANY (", skep_arg_texts(lineage));
    skep_builder_bind(sql, ") UNION SELECT below.id FROM unnest(", skep_arg_texts(places));
    skep_builder_add(sql, ") folder, LATERAL (SELECT id FROM tables"
                          " WHERE place > folder || '/' AND place < folder || '0' OFFSET 0) below))");
}

static bool add_selection(SkepSqlBuilder *sql, const SkepTableQuery *query, GError **error)
{
    skep_builder_add(sql, " FROM ");
    if (query->names) {
        skep_builder_bind(sql, "(SELECT DISTINCT unnest(", skep_arg_names(query->names));
        skep_builder_add(sql, ")) wanted (wanted_name), LATERAL ");
    }
    skep_builder_bind(sql, "(SELECT * FROM tables WHERE catalog = ", skep_arg_catalog(query->catalog));
    if (query->database)
        skep_builder_bind(sql, " AND database = ", skep_arg_name(query->database));
    else if (query->database_regex)
        skep_builder_bind(sql, " AND database ~* ", skep_arg_text(query->database_regex));
    if (query->around)
        add_surroundings(sql, query->around);
    if (query->page.after)
        skep_builder_bind(sql, " AND name > ", skep_arg_text(query->page.after));
    if (query->names) /* fenced off, or the planner would walk the whole database to save itself the sort */
        skep_builder_add(sql, " AND name = wanted_name OFFSET 0");
    skep_builder_add(sql, ") t WHERE true");

    if (query->regex)
        skep_builder_bind(sql, " AND name ~* ", skep_arg_text(query->regex));
    if (query->types && query->types->len) {
        skep_builder_bind(sql, " AND coalesce(type, '" SKEP_EXTERNAL_TABLE "') = ANY (", skep_arg_texts(query->types));
        skep_builder_add(sql, ")");
    }
    if (query->filter && !skep_filter_is_empty(query->filter)) {
        skep_builder_add(sql, " AND (SELECT ");
        if (!skep_table_filter_sql(sql, query->filter, error))
            return false;
        skep_builder_add(sql, " FROM table_versions v WHERE v.table_id = t.id AND v.version = t.version)");
    }
    skep_builder_add(sql, " ORDER BY database, name");
    if (query->page.limited)
        skep_builder_bind(sql, " LIMIT ", skep_arg_limit(true, query->page.limit));
    return true;
}

static SkepRows *select_tables(SkepSession *session, const char *head, const SkepTableQuery *query, const char *tail,
                               GError **error)
{
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new(head);
    if (!session || !add_selection(sql, query, error))
        return NULL;
    skep_builder_add(sql, tail);
    return skep_sql_query(session, sql->text->str, skep_builder_args(sql), error);
}

static bool selects_whole_database(const SkepTableQuery *query)
{
    return query->database && !query->names && !query->regex && !query->types && !query->around && !query->filter &&
           !query->page.after && !query->page.limited;
}

SkepNames *skep_table_names(SkepCatalog *catalog, const SkepTableQuery *query, GError **error)
{
    if (selects_whole_database(query))
        return skep_table_names_of_database(catalog, &(SkepName){query->catalog, query->database, NULL}, error);
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    g_autoptr(SkepRows) rows = select_tables(session, "SELECT ARRAY(SELECT name", query, ")", error);
    return rows ? skep_packed_to_names(skep_rows_packed(rows, 0, 0)) : NULL;
}

static SkepTables *load_selected(SkepCatalog *catalog, const SkepTableQuery *query, GError **error)
{
    g_autoptr(SkepSession) session = skep_snapshot_begin(catalog, error);
    g_autoptr(SkepRows) keys = select_tables(session, "SELECT id, version", query, "", error);
    return keys ? skep_tables_load(session, keys, error) : NULL;
}

SkepTables *skep_tables_list(SkepCatalog *catalog, const SkepTableQuery *query, GError **error)
{
    g_autoptr(SkepTables) tables = load_selected(catalog, query, error);
    if (!tables || tables->len || !query->needs_database)
        return g_steal_pointer(&tables);
    /* In this order: a database that is dropped in between must not be shown as empty. */
    g_autoptr(SkepDatabase) database =
        skep_database_get(catalog, &(SkepName){query->catalog, query->database, NULL}, error);
    return database ? g_steal_pointer(&tables) : NULL;
}

bool skep_tables_summarise(SkepCatalog *catalog, const SkepTableQuery *query, SkepTableSummaryFunc visit, gpointer data,
                           GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    g_autoptr(SkepRows) rows = select_tables(
        session, "SELECT database, name, coalesce(type, '" SKEP_EXTERNAL_TABLE "'), comment", query, "", error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        const SkepTableSummary summary = {skep_rows_text(rows, row, 0), skep_rows_text(rows, row, 1),
                                          skep_rows_text(rows, row, 2), skep_rows_text(rows, row, 3)};
        visit(&summary, data);
    }
    return rows != NULL;
}

/* Newest first, from `newest` down to `oldest`. */
static SkepTables *find_versions(SkepCatalog *catalog, const SkepName *name, gint64 newest, gint64 oldest, gint64 limit,
                                 GError **error)
{
    g_autoptr(SkepSession) session = skep_snapshot_begin(catalog, error);
    g_autoptr(SkepTable) table = session ? skep_table_find(session, name, error) : NULL;
    if (!table)
        return NULL;
    g_autoptr(SkepRows) keys =
        skep_sql_query(session,
                       "SELECT table_id, version FROM table_versions WHERE table_id = $1 AND version BETWEEN $2 AND $3"
                       " AND listed ORDER BY version DESC LIMIT $4",
                       SKEP_ARGS(skep_arg_integer(table->id), skep_arg_integer(oldest), skep_arg_integer(newest),
                                 skep_arg_limit(true, limit)),
                       error);
    return keys ? skep_tables_load(session, keys, error) : NULL;
}

SkepTables *skep_table_versions(SkepCatalog *catalog, const SkepName *name, gint64 before, gint64 limit, GError **error)
{
    return find_versions(catalog, name, MAX(before, 0) - 1, 0, limit, error);
}

static bool version_missing(const SkepName *name, gint64 version, GError **error)
{
    return skep_fail(error, SKEP_ERROR_NOT_FOUND, "table %s.%s has no version %" G_GINT64_FORMAT, name->database,
                     name->table, version);
}

SkepTable *skep_table_version_get(SkepCatalog *catalog, const SkepName *name, gint64 version, GError **error)
{
    g_autoptr(SkepTables) found = find_versions(catalog, name, version, version, 1, error);
    if (!found || (found->len == 0 && !version_missing(name, version, error)))
        return NULL;
    return skep_table_ref(found->pdata[0]);
}

bool skep_table_version_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, gint64 version,
                             GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    if (!table)
        return false;
    if (version == table->version)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the current version of a table cannot be deleted");

    g_autoptr(SkepRows) unlisted = skep_sql_query(
        session, SKEP_UNLIST_VERSION, SKEP_ARGS(skep_arg_integer(table->id), skep_arg_integer(version)), error);
    if (!unlisted || (skep_rows_affected(unlisted) == 0 && !version_missing(name, version, error)))
        return false;
    g_autofree char *object = g_strjoin(".", table->database, table->name, NULL);
    skep_write_audit(session, "drop_table_version", object);
    return skep_write_commit(session, error);
}
