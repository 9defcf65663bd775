#include "server/catalog/table_store.h"

#include "common/model_json.h"
#include "server/catalog/descriptor_store.h"
#include "server/catalog/event_store.h"
#include "server/catalog/files.h"
#include "server/catalog/session.h"
#include "server/catalog/sql_binary.h"
#include "server/catalog/tables.h"

static SkepCacheKey cache_key(gint64 id)
{
    return (SkepCacheKey){.low = id};
}

/* Counts what a table can have much of, its encodings included. */
size_t skep_table_cost(const SkepTable *table)
{
    size_t text = 1000 + 100 * table->descriptor->columns->len;
    for (unsigned i = 0; i < table->descriptor->columns->len; i++) {
        const char *type = skep_column_at(table->descriptor->columns, i)->type;
        text += type ? strlen(type) : 0;
    }
    SKEP_PARAMS_FOREACH (table->parameters, entry)
        text += 100 + strlen(entry.value);
    return 3 * (text + (table->view_original_text ? 2 * strlen(table->view_original_text) : 0));
}

void skep_table_remember(SkepCatalog *catalog, const SkepTable *table)
{
    g_autoptr(SkepTable) known = skep_cache_get(catalog->tables, cache_key(table->id));
    if (!known || known->version < table->version)
        skep_cache_put(catalog->tables, cache_key(table->id), table, skep_table_cost(table));
}

static SkepTable *recall(SkepCatalog *catalog, gint64 id, gint64 version)
{
    g_autoptr(SkepTable) table = skep_cache_get(catalog->tables, cache_key(id));
    return table && table->version == version ? g_steal_pointer(&table) : NULL;
}

typedef struct {
    gint64 id;
    gint64 version;
} VersionKey;

static SkepTables *fetch(SkepSession *session, const VersionKey *keys, unsigned count, GError **error)
{
    GByteArray *ids = g_byte_array_new();
    GByteArray *versions = g_byte_array_new();
    skep_binary_array(ids, SKEP_OID_INT8, count);
    skep_binary_array(versions, SKEP_OID_INT8, count);
    for (unsigned i = 0; i < count; i++) {
        skep_binary_integer(ids, keys[i].id);
        skep_binary_integer(versions, keys[i].version);
    }
    g_autoptr(SkepRows) rows = skep_sql_query(
        session,
        "SELECT v.* FROM unnest($1, $2) WITH ORDINALITY wanted (id, version, n), LATERAL ("
        " SELECT definition, descriptor, update_time, author, via FROM table_versions"
        " WHERE table_id = wanted.id AND version = wanted.version OFFSET 0) v ORDER BY n",
        SKEP_ARGS(skep_arg_take_binary(SKEP_OID_INT8_ARRAY, ids), skep_arg_take_binary(SKEP_OID_INT8_ARRAY, versions)),
        error);
    g_auto(SkepRowDescriptors) descriptors = {0};
    if (!rows || !skep_descriptors_load(session, rows, 1, &descriptors, error))
        return NULL;
    if (skep_rows_count(rows) != (int)count)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "that version of the table is no longer kept");

    SkepTables *tables = skep_tables_new();
    for (int row = 0; row < (int)count; row++) {
        g_autoptr(json_t) definition = skep_rows_json(rows, row, 0);
        SkepTable *table = skep_table_from_json(definition, descriptors.of_row[row]);
        table->id = keys[row].id;
        table->version = keys[row].version;
        table->update_time = skep_rows_integer(rows, row, 2);
        table->author = g_strdup(skep_rows_text(rows, row, 3));
        table->via = g_strdup(skep_rows_text(rows, row, 4));
        g_ptr_array_add(tables, table);

        /* A transaction that has written a version may be reading its own, which could still roll back. */
        if (session->versions->len == 0)
            skep_table_remember(session->catalog, table);
    }
    return tables;
}

/* A version by its key. Those that an event names outlive the table. */
static SkepTable *load_version(SkepSession *session, gint64 id, gint64 version, GError **error)
{
    SkepTable *table = recall(session->catalog, id, version);
    if (table)
        return table;
    g_autoptr(SkepTables) fetched = fetch(session, &(VersionKey){id, version}, 1, error);
    return fetched ? skep_table_ref(fetched->pdata[0]) : NULL;
}

SkepTables *skep_tables_load(SkepSession *session, const SkepRows *keys, GError **error)
{
    g_autoptr(SkepTables) tables = skep_tables_new();
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(VersionKey));
    for (int row = 0; row < skep_rows_count(keys); row++) {
        VersionKey key = {skep_rows_integer(keys, row, 0), skep_rows_integer(keys, row, 1)};
        g_ptr_array_add(tables, recall(session->catalog, key.id, key.version));
        if (!tables->pdata[row])
            g_array_append_val(missing, key);
    }
    if (missing->len == 0)
        return g_steal_pointer(&tables);

    g_autoptr(SkepTables) fetched = fetch(session, &g_array_index(missing, VersionKey, 0), missing->len, error);
    if (!fetched)
        return NULL;
    for (unsigned i = 0, next = 0; i < tables->len; i++) {
        if (!tables->pdata[i])
            tables->pdata[i] = skep_table_ref(fetched->pdata[next++]);
    }
    return g_steal_pointer(&tables);
}

/* Sets NOT_FOUND, in the words that Hive's clients know, and is false. */
static bool fail_missing(const SkepName *name, GError **error)
{
    return skep_fail(error, SKEP_ERROR_NOT_FOUND, "%s.%s table not found", name->database ? name->database : "",
                     name->table ? name->table : "");
}

SkepTable *skep_table_of_row(SkepSession *session, const SkepRows *rows, const SkepName *name, GError **error)
{
    if (!rows || (skep_rows_count(rows) == 0 && !fail_missing(name, error)))
        return NULL;
    return load_version(session, skep_rows_integer(rows, 0, 0), skep_rows_integer(rows, 0, 1), error);
}

static SkepTable *look_up(SkepSession *session, const char *sql, const SkepName *name, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_query(session, sql, SKEP_ARGS(SKEP_NAME_ARGS(name)), error);
    return skep_table_of_row(session, rows, name, error);
}

SkepTable *skep_table_find(SkepSession *session, const SkepName *name, GError **error)
{
    return look_up(session, "SELECT id, version" SKEP_TABLE_NAMED, name, error);
}

SkepTable *skep_table_lock(SkepSession *session, const SkepName *name, GError **error)
{
    return look_up(session, "SELECT id, version" SKEP_TABLE_NAMED " FOR NO KEY UPDATE", name, error);
}

/* Queues `write_current`, which takes the columns of `tables` in order, then the version and its event. */
static void write_version(SkepSession *session, const char *write_current, SkepTable *table, const char *event)
{
    const SkepActor *actor = session->actor;
    table->update_time = skep_now();
    g_free(table->author);
    table->author = g_strdup(actor->name);
    g_free(table->via);
    table->via = g_strdup(actor->via);

    skep_sql_queue(session, write_current,
                   SKEP_ARGS(skep_arg_integer(table->id), skep_arg_integer(table->version),
                             skep_arg_text(table->catalog), skep_arg_text(table->database), skep_arg_text(table->name),
                             skep_arg_text(table->type), skep_arg_text(skep_params_get(table->parameters, "comment")),
                             skep_arg_take_text(skep_place_of(table->location))));
    g_autoptr(json_t) definition = skep_table_to_json(table);
    skep_sql_queue(session,
                   "INSERT INTO table_versions (table_id, version, update_time, descriptor, author, via, definition)"
                   " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                   SKEP_ARGS(skep_arg_integer(table->id), skep_arg_integer(table->version),
                             skep_arg_integer(table->update_time), skep_arg_hash(table->descriptor),
                             skep_arg_text(table->author), skep_arg_text(table->via), skep_arg_json(definition)));
    skep_event_record(session, &(SkepEventRecord){.type = event, .table = table});
    g_ptr_array_add(session->versions, skep_table_ref(table));
}

void skep_table_insert(SkepSession *session, SkepTable *table, gint64 id)
{
    table->id = id;
    table->version = 0;
    skep_descriptor_store(session, table->descriptor);
    write_version(session,
                  "INSERT INTO tables (id, version, catalog, database, name, type, comment, place)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  table, "CREATE_TABLE");
}

void skep_table_update(SkepSession *session, const SkepTable *before, SkepTable *after)
{
    after->id = before->id;
    after->version = before->version + 1;
    if (skep_descriptor_equal(before->descriptor, after->descriptor)) {
        /* Sharing it keeps the encodings already made. */
        skep_descriptor_unref(after->descriptor);
        after->descriptor = skep_descriptor_ref(before->descriptor);
    } else {
        skep_descriptor_store(session, after->descriptor);
    }
    write_version(session,
                  "UPDATE tables SET (version, catalog, database, name, type, comment, place)"
                  " = ($2, $3, $4, $5, $6, $7, $8) WHERE id = $1",
                  after, "ALTER_TABLE");
}

void skep_table_delete(SkepSession *session, const SkepTable *table)
{
    if (table->partition_keys->len)
        skep_sql_queue(session, "DELETE FROM partitions WHERE table_id = $1", SKEP_ARGS(skep_arg_integer(table->id)));
    skep_sql_queue(session, "DELETE FROM tables WHERE id = $1", SKEP_ARGS(skep_arg_integer(table->id)));
    skep_event_record(session, &(SkepEventRecord){.type = "DROP_TABLE", .table = table});
    skep_cache_remove(session->catalog->tables, cache_key(table->id));
}

bool skep_table_check_unchanged(const SkepTable *table, const SkepTable *expected, GError **error)
{
    if (expected && expected->id != table->id)
        return skep_fail(error, SKEP_ERROR_CONFLICT, "table %s.%s has changed since it was read: another has its name",
                         table->database, table->name);
    return !expected || skep_table_check_version(table, expected->version, error);
}

bool skep_table_check_version(const SkepTable *table, gint64 version, GError **error)
{
    return table->version == version ||
           skep_fail(error, SKEP_ERROR_CONFLICT,
                     "table %s.%s is at version %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT "; read it again",
                     table->database, table->name, table->version, version);
}
