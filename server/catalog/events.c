#include "server/catalog/events.h"

#include "common/partition_name.h"
#include "server/catalog/event_store.h"
#include "server/catalog/partition_scan.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/sql_binary.h"
#include "server/catalog/table_store.h"

#define SELECTED                                                                                                       \
    " FROM events WHERE id > $1 AND id < $2 AND ($3 IS NULL OR catalog = $3) AND ($4 IS NULL OR database = $4)"        \
    " AND ($5 IS NULL OR table_name = ANY ($5)) AND ($6 IS NULL OR type = ANY ($6))"                                   \
    " AND ($7 IS NULL OR type <> ALL ($7))"

/* pg_column_size() does not read the partitions, so a reader far behind pays only for those that it gets. */
#define READ_EVENTS(order)                                                                                             \
    "SELECT id, time, type, catalog, database, table_name, author, via, detail, table_version, table_id,"              \
    " cardinality(partitions), ARRAY(SELECT name FROM unnest(partitions[1:$9::int]))"                                  \
    " FROM (SELECT *, sum(pg_column_size(partitions))"                                                                 \
    "  OVER (ORDER BY " order " ROWS UNBOUNDED PRECEDING) - coalesce(pg_column_size(partitions), 0) AS earlier_bytes"  \
    " FROM (SELECT *" SELECTED " ORDER BY " order " LIMIT $8) e) e"                                                    \
    " WHERE coalesce(earlier_bytes < $10, true) ORDER BY " order

static void event_free(SkepEvent *event)
{
    g_free(event->type);
    g_free(event->catalog);
    g_free(event->database);
    g_free(event->table_name);
    g_free(event->author);
    g_free(event->via);
    json_decref(event->detail);
    g_ptr_array_unref(event->partition_names);
    g_clear_pointer(&event->table, skep_table_unref);
    g_clear_pointer(&event->table_before, skep_table_unref);
    g_clear_pointer(&event->partitions, g_ptr_array_unref);
    g_free(event);
}

static SkepEvent *from_row(const SkepRows *rows, int row)
{
    SkepEvent *event = g_new(SkepEvent, 1);
    *event = (SkepEvent){
        .id = skep_rows_integer(rows, row, 0),
        .time = skep_rows_integer(rows, row, 1),
        .type = g_strdup(skep_rows_text(rows, row, 2)),
        .catalog = g_strdup(skep_rows_text(rows, row, 3)),
        .database = g_strdup(skep_rows_text(rows, row, 4)),
        .table_name = g_strdup(skep_rows_text(rows, row, 5)),
        .author = g_strdup(skep_rows_text(rows, row, 6)),
        .via = g_strdup(skep_rows_text(rows, row, 7)),
        .detail = skep_rows_json(rows, row, 8),
        .table_version = skep_rows_integer(rows, row, 9),
        .partition_count = skep_rows_integer(rows, row, 11),
        .partition_names = skep_names_new(),
    };
    SkepPacked names = skep_rows_packed(rows, row, 12);
    const char *name;
    size_t length;
    while (skep_packed_next(&names, &name, &length))
        g_ptr_array_add(event->partition_names, g_strndup(name, length));
    if (g_str_equal(event->type, "ALTER_PARTITION") && event->partition_count == 2) {
        event->partition_count = 1;
        g_ptr_array_remove_index(event->partition_names, 0);
    }
    return event;
}

/* Each table version that the events name, once, in the order of compare_versions(). */
static SkepTables *load_versions(SkepSession *session, const SkepEvents *events, GError **error)
{
    GByteArray *ids = g_byte_array_new();
    skep_binary_array(ids, SKEP_OID_INT8, events->len);
    for (unsigned i = 0; i < events->len; i++)
        skep_binary_integer(ids, ((const SkepEvent *)events->pdata[i])->id);
    g_autoptr(SkepRows) keys =
        skep_sql_query(session,
                       "SELECT DISTINCT table_id, table_version - back FROM unnest($1) wanted (id),"
                       " LATERAL (SELECT table_id, table_version, type FROM events WHERE id = wanted.id OFFSET 0) e,"
                       " (VALUES (0), (1)) steps (back)"
                       " WHERE table_id IS NOT NULL AND (back = 0 OR type = 'ALTER_TABLE') ORDER BY 1, 2",
                       SKEP_ARGS(skep_arg_take_binary(SKEP_OID_INT8_ARRAY, ids)), error);
    return keys ? skep_tables_load(session, keys, error) : NULL;
}

static int compare_versions(const void *wanted, const void *element)
{
    const SkepTable *a = wanted;
    const SkepTable *b = *(const SkepTable *const *)element;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : (a->version > b->version) - (a->version < b->version);
}

static SkepTable *pick_version(const SkepTables *versions, gint64 id, gint64 version)
{
    SkepTable **found = bsearch(&(SkepTable){.id = id, .version = version}, versions->pdata, versions->len,
                                sizeof(gpointer), compare_versions);
    g_assert(found);
    return skep_table_ref(*found);
}

/* In a few round trips, however many events there are. `rows` are those that the events were made from. */
static bool load_objects(SkepSession *session, const SkepEvents *events, const SkepRows *rows, GError **error)
{
    g_autoptr(GPtrArray) partition_rows = g_ptr_array_new_with_free_func((GDestroyNotify)PQclear);
    g_ptr_array_set_size(partition_rows, (int)events->len);
    for (unsigned i = 0; i < events->len; i++) {
        const SkepEvent *event = events->pdata[i];
        if (event->partition_count > 0)
            skep_sql_queue_rows(session, (SkepRows **)&partition_rows->pdata[i],
                                "SELECT " SKEP_PARTITION_COLUMNS
                                " FROM events e, unnest(e.partitions) p WHERE e.id = $1",
                                SKEP_ARGS(skep_arg_integer(event->id)));
    }
    g_autoptr(SkepTables) versions = load_versions(session, events, error);
    for (unsigned i = 0; versions && i < events->len; i++) {
        SkepEvent *event = events->pdata[i];
        gint64 table_id = skep_rows_integer(rows, (int)i, 10);
        if (!table_id)
            continue;
        event->table = pick_version(versions, table_id, event->table_version);
        if (g_str_equal(event->type, "ALTER_TABLE"))
            event->table_before = pick_version(versions, table_id, event->table_version - 1);
        if (!partition_rows->pdata[i])
            continue;
        event->partitions = skep_partitions_new();
        if (!skep_partition_rows_visit(session, event->table, partition_rows->pdata[i], skep_partition_collect,
                                       event->partitions, error))
            return false;
    }
    return versions != NULL;
}

static const SkepNames *unless_empty(const SkepNames *names)
{
    return names && names->len ? names : NULL;
}

/* The arguments $1 to $8. */
static SkepSqlBuilder *select_events(const SkepEventQuery *query, gint64 limit)
{
    const SkepArg args[] = {
        skep_arg_integer(query->after),
        skep_arg_integer(query->before > 0 ? query->before : G_MAXINT64),
        skep_arg_name(query->catalog),
        skep_arg_name(query->database),
        skep_arg_names(unless_empty(query->tables)),
        skep_arg_texts(unless_empty(query->types)),
        skep_arg_texts(unless_empty(query->skipped_types)),
        skep_arg_limit(limit > 0, limit),
    };
    SkepSqlBuilder *sql = skep_builder_new("");
    g_array_append_vals(sql->args, args, G_N_ELEMENTS(args));
    return sql;
}

static SkepSession *borrow_numbered(SkepCatalog *catalog, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    return session && skep_events_number(session, NULL, error) ? g_steal_pointer(&session) : NULL;
}

SkepEvents *skep_events_read(SkepCatalog *catalog, const SkepEventQuery *query, GError **error)
{
    g_autoptr(SkepEvents) events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    gint64 last_id;
    if (!skep_events_last_id(catalog, &last_id, error))
        return NULL;
    if (query->after >= last_id) /* most polls end here */
        return g_steal_pointer(&events);

    /* With objects, one snapshot, so that nothing expires between an event and its objects. */
    g_autoptr(SkepSession) session = (query->with_objects ? skep_snapshot_begin : skep_session_borrow)(catalog, error);
    if (!session)
        return NULL;

    gint64 most = query->with_objects ? SKEP_EVENTS_MAX_BATCH_WITH_OBJECTS : SKEP_EVENTS_MAX_BATCH;
    g_autoptr(SkepSqlBuilder) sql = select_events(query, query->limit > 0 ? MIN(query->limit, most) : most);
    skep_builder_bind(sql, "", skep_arg_integer(SKEP_EVENT_SAMPLE_NAMES));
    skep_builder_bind(sql, "", skep_arg_limit(query->with_objects, SKEP_EVENTS_MAX_PARTITION_BYTES));
    g_autoptr(SkepRows) rows = skep_sql_query(session, query->newest_first ? READ_EVENTS("id DESC") : READ_EVENTS("id"),
                                              skep_builder_args(sql), error);
    if (!rows)
        return NULL;

    for (int row = 0; row < skep_rows_count(rows); row++)
        g_ptr_array_add(events, from_row(rows, row));
    if (query->with_objects && events->len > 0 && !load_objects(session, events, rows, error))
        return NULL;
    return g_steal_pointer(&events);
}

bool skep_events_count(SkepCatalog *catalog, const SkepEventQuery *query, gint64 *out_count, GError **error)
{
    g_autoptr(SkepSession) session = borrow_numbered(catalog, error);
    if (!session)
        return false;
    g_autoptr(SkepSqlBuilder) sql = select_events(query, query->limit);
    g_autoptr(SkepRows) rows = skep_sql_query(session, "SELECT count(*) FROM (SELECT" SELECTED " LIMIT $8) counted",
                                              skep_builder_args(sql), error);
    if (rows)
        *out_count = skep_rows_integer(rows, 0, 0);
    return rows != NULL;
}

bool skep_events_last_id(SkepCatalog *catalog, gint64 *out_id, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    return session && skep_events_number(session, out_id, error);
}

static bool record_change(SkepSession *session, const SkepTable *table, const char *type, const SkepDataChange *change,
                          gint64 *out_arrival, GError **error)
{
    g_autofree char *partition = NULL;
    if (change->partition_values && *change->partition_values) {
        partition = skep_partition_name(table->partition_keys, change->partition_values, error);
        if (!partition)
            return false;
    }
    g_autoptr(json_t) detail =
        json_pack("{s:o, s:b, s:s*}", "files", change->files ? skep_json_from_strv(change->files) : json_array(),
                  "replace", change->replace, "partition", partition);

    /* The partition is kept as it stands, since the message holds it. */
    g_autoptr(SkepRows) rows = skep_sql_query(
        session,
        "INSERT INTO events (" SKEP_EVENT_COLUMNS ", detail, partitions) SELECT " SKEP_EVENT_VALUES ", $10, entries"
        " FROM (SELECT array_agg((create_time, last_access_time, descriptor, name, key_values, location, place,"
        "  parameters, extra, sort_keys)::partition_entry) FROM partitions WHERE table_id = $1 AND name = $11) "
        "p(entries)"
        " WHERE $11 IS NULL OR entries IS NOT NULL RETURNING arrival",
        SKEP_ARGS(SKEP_EVENT_ARGS(session, type, table), skep_arg_json(detail), skep_arg_text(partition)), error);
    if (!rows)
        return false;
    if (skep_rows_count(rows) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "Table %s.%s has no partition %s", table->database, table->name,
                         partition);
    *out_arrival = skep_rows_integer(rows, 0, 0);
    return true;
}

static bool record_changes(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const char *type,
                           const SkepDataChange *changes, unsigned count, gint64 *out_arrivals, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    for (unsigned i = 0; table && i < count; i++)
        if (!record_change(session, table, type, &changes[i], &out_arrivals[i], error))
            return false;
    return table && skep_write_commit(session, error);
}

bool skep_events_announce(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table, const char *type,
                          const SkepDataChange *changes, unsigned count, gint64 *out_ids, GError **error)
{
    gint64 last_id;
    if (!skep_events_last_id(catalog, &last_id, error) ||
        !record_changes(catalog, actor, table, type, changes, count, out_ids, error))
        return false;
    if (count == 0)
        return true;

    /* The table was locked, so its events between the first arrival and the last are exactly these. */
    g_autoptr(SkepSession) session = borrow_numbered(catalog, error);
    g_autoptr(SkepRows) rows =
        session ? skep_sql_query(session,
                                 "SELECT id FROM events WHERE id > $1 AND arrival BETWEEN $2 AND $3"
                                 " AND (catalog, database, table_name) = ($4, $5, $6) ORDER BY arrival",
                                 SKEP_ARGS(skep_arg_integer(last_id), skep_arg_integer(out_ids[0]),
                                           skep_arg_integer(out_ids[count - 1]), SKEP_NAME_ARGS(table)),
                                 error)
                : NULL;
    for (unsigned i = 0; rows && i < count; i++)
        out_ids[i] = (int)i < skep_rows_count(rows) ? skep_rows_integer(rows, (int)i, 0) : 0;
    return rows != NULL;
}
