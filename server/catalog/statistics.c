#include "server/catalog/statistics.h"

#include "common/hash.h"
#include "common/partition_name.h"
#include "server/catalog/dependents.h"
#include "server/catalog/event_store.h"
#include "server/catalog/internal.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/table_store.h"

#define DEFAULT_ENGINE "hive"

/* The rows of table $1 for the partitions $2, the columns $3 and the engine $4: one index probe a partition. */
#define SELECTED                                                                                                       \
    "(SELECT s.* FROM unnest($2) wanted(name), LATERAL (SELECT ctid AS address, * FROM column_statistics"              \
    " WHERE table_id = $1 AND partition = wanted.name OFFSET 0) s"                                                     \
    " WHERE ($3 IS NULL OR s.column_name IN (SELECT unnest($3))) AND ($4 IS NULL OR s.engine = $4))"

#define DELETE_SELECTED "DELETE FROM column_statistics WHERE ctid = ANY (ARRAY(SELECT address FROM " SELECTED " s))"

#define INSERT_GIVEN                                                                                                   \
    "INSERT INTO column_statistics AS s SELECT $1, analyzed_time, nulls, distinct_count, trues, falses, max_length,"   \
    " average_length, partition, column_name, $2, type, kind, low, high, decode(bit_vectors, 'base64'),"               \
    " decode(histogram, 'base64')"                                                                                     \
    " FROM jsonb_to_recordset($3) AS given(analyzed_time bigint, nulls bigint, distinct_count bigint, trues bigint,"   \
    " falses bigint, max_length bigint, average_length float8, partition text, column_name text, type text,"           \
    " kind text, low numeric, high numeric, bit_vectors text, histogram text)"                                         \
    " ON CONFLICT (table_id, partition, column_name, engine) DO UPDATE SET analyzed_time = excluded.analyzed_time,"    \
    " column_type = excluded.column_type, (kind, null_count, distinct_count, true_count, false_count, max_length,"     \
    " average_length, low, high, bit_vectors, histogram) = "

#define REPLACE_STORED                                                                                                 \
    INSERT_GIVEN "(excluded.kind, excluded.null_count, excluded.distinct_count, excluded.true_count,"                  \
                 " excluded.false_count, excluded.max_length, excluded.average_length, excluded.low, excluded.high,"   \
                 " excluded.bit_vectors, excluded.histogram)"

/* Sketches cannot be combined here, and either one alone would mislead. */
#define MERGE_STORED                                                                                                   \
    INSERT_GIVEN "(s.kind, s.null_count + excluded.null_count, greatest(s.distinct_count, excluded.distinct_count),"   \
                 " s.true_count + excluded.true_count, s.false_count + excluded.false_count,"                          \
                 " greatest(s.max_length, excluded.max_length), greatest(s.average_length, excluded.average_length),"  \
                 " least(s.low, excluded.low), greatest(s.high, excluded.high), NULL, NULL)"                           \
                 " WHERE s.kind = excluded.kind"

static const char *engine_or_default(const char *engine)
{
    return engine && *engine ? engine : DEFAULT_ENGINE;
}

/* The name as the catalog spells it, whatever the order and case of its keys. */
static char *stored_name(const SkepTable *table, const char *name, GError **error)
{
    if (!name)
        return g_strdup("");
    g_auto(GStrv) values = skep_partition_name_values(table->partition_keys, name, error);
    return values ? skep_partition_name(table->partition_keys, values, error) : NULL;
}

/* Malformed and repeated names are left out. */
static SkepArg partitions_arg(const SkepTable *table, const SkepNames *names)
{
    if (!names)
        return skep_arg_strv((char *[]){"", NULL});
    g_autoptr(GHashTable) distinct = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < names->len; i++) {
        char *name = stored_name(table, names->pdata[i], NULL);
        if (name)
            g_hash_table_add(distinct, name);
    }
    g_autofree char **list = (char **)g_hash_table_get_keys_as_array(distinct, NULL);
    return skep_arg_strv(list);
}

#define QUERY_ARGS(table, query)                                                                                       \
    SKEP_ARGS(skep_arg_integer((table)->id), partitions_arg(table, (query)->partitions),                               \
              skep_arg_names((query)->columns), skep_arg_name(engine_or_default((query)->engine)))

static GBytes *bytes_from_row(const SkepRows *rows, int row, int column)
{
    const char *data = skep_rows_text(rows, row, column);
    return data ? g_bytes_new(data, PQgetlength(rows, row, column)) : NULL;
}

static SkepStatistics *from_rows(const SkepRows *rows)
{
    SkepStatistics *statistics = skep_statistics_new();
    for (int row = 0; row < skep_rows_count(rows); row++) {
        SkepColumnStatistics *entry = skep_statistics_add(statistics, skep_rows_text(rows, row, 0),
                                                          skep_rows_text(rows, row, 1), skep_rows_text(rows, row, 2));
        while (entry->kind < SKEP_STATISTICS_TIMESTAMP &&
               !g_str_equal(skep_statistics_kind_name(entry->kind), skep_rows_text(rows, row, 3)))
            entry->kind++;
        entry->analyzed_time = skep_rows_integer(rows, row, 4);
        entry->low = g_strdup(skep_rows_text(rows, row, 5));
        entry->high = g_strdup(skep_rows_text(rows, row, 6));
        entry->nulls = skep_rows_integer(rows, row, 7);
        entry->distinct = skep_rows_integer(rows, row, 8);
        entry->trues = skep_rows_integer(rows, row, 9);
        entry->falses = skep_rows_integer(rows, row, 10);
        entry->max_length = skep_rows_integer(rows, row, 11);
        entry->average_length = g_ascii_strtod(skep_rows_text(rows, row, 12), NULL);
        entry->bit_vectors = bytes_from_row(rows, row, 13);
        entry->histogram = bytes_from_row(rows, row, 14);
    }
    return statistics;
}

static SkepRows *read_rows(SkepCatalog *catalog, const SkepName *name, const char *sql,
                           const SkepStatisticsQuery *query, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    g_autoptr(SkepTable) table = session ? skep_table_find(session, name, error) : NULL;
    return table ? skep_sql_query(session, sql, QUERY_ARGS(table, query), error) : NULL;
}

SkepStatistics *skep_statistics_get(SkepCatalog *catalog, const SkepName *table, const SkepStatisticsQuery *query,
                                    GError **error)
{
    g_autoptr(SkepRows) rows =
        read_rows(catalog, table,
                  "SELECT nullif(partition, ''), column_name, column_type, kind, analyzed_time, low::text, high::text,"
                  " null_count, distinct_count, true_count, false_count, max_length, average_length::text,"
                  " bit_vectors, histogram FROM " SELECTED " s ORDER BY partition, column_name",
                  query, error);
    return rows ? from_rows(rows) : NULL;
}

/* Engines write -1 for a count that they do not know, and then the total is unknown too. */
#define TOTAL(column)                                                                                                  \
    "CASE WHEN min(" column ") < 0 THEN -1 ELSE least(sum(" column "), 9223372036854775807) END::bigint"

SkepStatistics *skep_statistics_aggregate(SkepCatalog *catalog, const SkepName *table, const SkepStatisticsQuery *query,
                                          gint64 *out_found, GError **error)
{
    /* After a change of type, partitions may hold statistics of two kinds. The newer kind wins. */
    g_autoptr(SkepRows) rows =
        read_rows(catalog, table,
                  "WITH chosen AS (SELECT * FROM (SELECT *, first_value(kind) OVER (PARTITION BY column_name"
                  "  ORDER BY analyzed_time DESC, kind) AS newest FROM " SELECTED " s) s WHERE kind = newest)"
                  " SELECT NULL::text, column_name, max(column_type), kind, max(analyzed_time), min(low)::text, "
                  "max(high)::text, "                                                                         //
                  TOTAL("null_count") ", max(distinct_count), " TOTAL("true_count") ", " TOTAL("false_count") //
                  ", max(max_length), max(average_length)::text, NULL::bytea, NULL::bytea,"
                  " (SELECT count(*) FROM (SELECT FROM chosen GROUP BY partition HAVING count(*) = coalesce("
                  "   (SELECT nullif(count(DISTINCT name), 0) FROM unnest($3) name),"
                  "   (SELECT count(DISTINCT column_name) FROM chosen))) complete)"
                  " FROM chosen GROUP BY column_name, kind ORDER BY column_name",
                  query, error);
    if (!rows)
        return NULL;
    *out_found = skep_rows_count(rows) ? skep_rows_integer(rows, 0, 15) : 0;
    return from_rows(rows);
}

/* Sets or clears the marks of the columns that are the keys of `columns`, and says whether anything changed. With
 * NULL it clears them all. */
static bool mark_accurate(SkepParams *parameters, json_t *columns, bool accurate)
{
    const char *stored = skep_params_get(parameters, SKEP_STATS_ACCURATE);
    g_autoptr(json_t) state = stored ? json_loads(stored, 0, NULL) : NULL;
    if (!json_is_object(state)) { /* Hive 1 wrote a plain "true" */
        json_decref(state);
        state = skep_params_is_true(parameters, SKEP_STATS_ACCURATE) ? json_pack("{s:s}", "BASIC_STATS", "true")
                                                                     : json_object();
    }
    json_t *before = json_object_get(state, "COLUMN_STATS");
    g_autoptr(json_t) marks = json_is_object(before) && columns ? json_copy(before) : json_object();
    const char *column;
    json_t *unused;
    json_object_foreach (columns, column, unused) {
        if (accurate)
            json_object_set_new(marks, column, json_string("true"));
        else
            json_object_del(marks, column);
    }
    if (before ? json_equal(before, marks) : json_object_size(marks) == 0)
        return false;

    if (json_object_size(marks))
        json_object_set(state, "COLUMN_STATS", marks);
    else
        json_object_del(state, "COLUMN_STATS");
    g_autofree char *text = json_object_size(state) ? skep_json_dump(state) : NULL;
    skep_params_set(parameters, SKEP_STATS_ACCURATE, text);
    return true;
}

static bool keeps_marks(const SkepActor *actor, const char *engine)
{
    return actor->hive_rules && g_ascii_strcasecmp(engine_or_default(engine), DEFAULT_ENGINE) == 0;
}

static void mark_table(SkepSession *session, const SkepTable *table, json_t *columns, bool accurate)
{
    g_autoptr(SkepTable) marked = skep_table_copy(table);
    if (mark_accurate(marked->parameters, columns, accurate))
        skep_table_update(session, table, marked);
}

static json_t *base64(GBytes *bytes)
{
    g_autofree char *text = bytes ? g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    return json_string(text);
}

static json_t *to_json(const SkepColumnStatistics *entry, const char *partition, const char *column)
{
    g_autofree char *average = skep_bound_from_double(entry->average_length);
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:s, s:s, s:s, s:s, s:s, s:s*, s:s*, s:o*, s:o*}", "analyzed_time",
                     (json_int_t)(entry->analyzed_time ? entry->analyzed_time : skep_now()), "nulls",
                     (json_int_t)entry->nulls, "distinct_count", (json_int_t)entry->distinct, "trues",
                     (json_int_t)entry->trues, "falses", (json_int_t)entry->falses, "max_length",
                     (json_int_t)entry->max_length, "average_length", average, "partition", partition, "column_name",
                     column, "type", entry->type ? entry->type : "", "kind", skep_statistics_kind_name(entry->kind),
                     "low", entry->low, "high", entry->high, "bit_vectors", base64(entry->bit_vectors), "histogram",
                     base64(entry->histogram));
}

/* {partition: {column: row}}, in which the last of any repeats stands. */
static json_t *group_entries(const SkepTable *table, const SkepStatistics *statistics, GError **error)
{
    g_autoptr(json_t) groups = json_object();
    for (unsigned i = 0; i < statistics->len; i++) {
        const SkepColumnStatistics *entry = skep_statistics_at(statistics, i);
        g_autofree char *partition = stored_name(table, entry->partition, error);
        g_autofree char *column = skep_name_fold(entry->column ? entry->column : "");
        if (!partition)
            return NULL;
        if (!json_object_get(groups, partition))
            json_object_set_new(groups, partition, json_object());
        if (json_object_set_new(json_object_get(groups, partition), column, to_json(entry, partition, column)) != 0)
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "Statistics hold text that is not UTF-8");
    }
    return g_steal_pointer(&groups);
}

/* Takes the partitions that the groups name, all of which must exist. */
static SkepPartitions *find_partitions(SkepSession *session, const SkepTable *table, json_t *groups, GError **error)
{
    g_autoptr(SkepNames) names = skep_names_new();
    const char *name;
    json_t *unused;
    json_object_foreach (groups, name, unused)
        if (*name)
            g_ptr_array_add(names, g_strdup(name));
    if (names->len == 0)
        return skep_partitions_new();
    g_autoptr(SkepPartitions) found =
        skep_partitions_find(session, table, &(SkepPartitionQuery){.names = names}, error);
    if (found && found->len < names->len)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "Table %s.%s has no partition %s", table->database,
                              table->name, names->len == 1 ? (char *)names->pdata[0] : "for some of the statistics");
    return g_steal_pointer(&found);
}

/* Moves one group's rows to `rows`. `known` has the table's columns as its keys. */
static bool take_rows(json_t *rows, json_t *group, GHashTable *known, const SkepDescriptor *own, GError **error)
{
    const char *column;
    json_t *row;
    json_object_foreach (group, column, row) {
        if (!g_hash_table_contains(known, column) && skep_columns_find(own->columns, column) < 0)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Column %s doesn't exist in the table", column);
        json_array_append(rows, row);
    }
    return true;
}

static void add_names(GHashTable *names, const SkepColumns *columns)
{
    for (unsigned i = 0; i < columns->len; i++)
        g_hash_table_add(names, skep_column_at(columns, i)->name);
}

bool skep_statistics_put(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name,
                         const SkepStatistics *statistics, const SkepStatisticsWrite *how, GError **error)
{
    const SkepStatisticsWrite write = how ? *how : (SkepStatisticsWrite){0};
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    g_autoptr(json_t) groups = table ? group_entries(table, statistics, error) : NULL;
    g_autoptr(SkepPartitions) partitions = groups ? find_partitions(session, table, groups, error) : NULL;
    if (!partitions)
        return false;

    g_autoptr(GHashTable) known = g_hash_table_new(skep_hash_text, g_str_equal);
    add_names(known, table->descriptor->columns);
    add_names(known, table->partition_keys);
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GPtrArray) marked = g_ptr_array_new();
    bool marks = keeps_marks(actor, write.engine);
    for (unsigned i = 0; i < partitions->len; i++) {
        SkepPartition *partition = partitions->pdata[i];
        g_autofree char *partition_name = skep_partition_name(table->partition_keys, partition->values, NULL);
        json_t *group = json_object_get(groups, partition_name);
        if (!take_rows(rows, group, known, partition->descriptor, error))
            return false;
        if (marks && mark_accurate(partition->parameters, group, true))
            g_ptr_array_add(marked, partition);
    }
    skep_partitions_update(session, table, NULL, marked);
    json_t *own = json_object_get(groups, "");
    if (!take_rows(rows, own, known, table->descriptor, error))
        return false;
    if (marks && own)
        mark_table(session, table, own, true);

    g_autoptr(SkepRows) written = skep_sql_query(
        session, write.merge ? MERGE_STORED : REPLACE_STORED,
        SKEP_ARGS(skep_arg_integer(table->id), skep_arg_name(engine_or_default(write.engine)), skep_arg_json(rows)),
        error);
    if (!written)
        return false;
    if ((size_t)skep_rows_affected(written) < json_array_size(rows))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Statistics cannot be merged with those of another type");
    skep_write_audit_table(session, "update_statistics", table);
    return skep_write_commit(session, error);
}

static bool unmark(SkepSession *session, const SkepTable *table, const SkepStatisticsQuery *query, GError **error)
{
    g_autoptr(json_t) columns = query->columns ? json_object() : NULL;
    for (unsigned i = 0; columns && i < query->columns->len; i++) {
        g_autofree char *column = skep_name_fold(query->columns->pdata[i]);
        json_object_set_new(columns, column, json_true());
    }
    if (!query->partitions) {
        mark_table(session, table, columns, false);
        return true;
    }
    g_autoptr(SkepPartitions) partitions =
        skep_partitions_find(session, table, &(SkepPartitionQuery){.names = query->partitions}, error);
    if (!partitions)
        return false;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (unsigned i = 0; i < partitions->len; i++)
        if (mark_accurate(((SkepPartition *)partitions->pdata[i])->parameters, columns, false))
            g_ptr_array_add(changed, partitions->pdata[i]);
    skep_partitions_update(session, table, NULL, changed);
    return true;
}

bool skep_statistics_delete(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name,
                            const SkepStatisticsQuery *query, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, name, error) : NULL;
    g_autoptr(SkepRows) deleted =
        table ? skep_sql_query(session, DELETE_SELECTED, QUERY_ARGS(table, query), error) : NULL;
    if (!deleted)
        return false;
    if (query->columns && query->columns->len && skep_rows_affected(deleted) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "Column stats doesn't exist for %s.%s, column %s",
                         table->database, table->name, (char *)query->columns->pdata[0]);
    if (keeps_marks(actor, query->engine) && !unmark(session, table, query, error))
        return false;
    skep_write_audit_table(session, "delete_statistics", table);
    return skep_write_commit(session, error);
}

void skep_statistics_forget(SkepSession *session, const SkepTable *table, const SkepNames *partitions)
{
    if (partitions)
        skep_sql_queue(session, DELETE_SELECTED " AND EXISTS (SELECT FROM column_statistics WHERE table_id = $1)",
                       SKEP_ARGS(skep_arg_integer(table->id), skep_arg_texts(partitions), skep_arg_texts(NULL),
                                 skep_arg_text(NULL)));
    else
        skep_sql_queue(session, "DELETE FROM column_statistics WHERE table_id = $1",
                       SKEP_ARGS(skep_arg_integer(table->id)));
}

void skep_statistics_move(SkepSession *session, const SkepTable *from, const char *from_partition, const SkepTable *to,
                          const char *to_partition)
{
    skep_sql_queue(session,
                   "UPDATE column_statistics SET table_id = $3, partition = $4 WHERE table_id = $1 AND partition = $2",
                   SKEP_ARGS(skep_arg_integer(from->id), skep_arg_take_text(g_strdup(from_partition)),
                             skep_arg_integer(to->id), skep_arg_take_text(g_strdup(to_partition))));
}

/* The columns that are gone or retyped. */
static SkepNames *stale_columns(const SkepTable *before, const SkepTable *after)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < after->descriptor->columns->len; i++) {
        SkepColumn *column = skep_column_at(after->descriptor->columns, i);
        g_hash_table_insert(kept, column->name, column);
    }
    SkepNames *stale = skep_names_new();
    for (unsigned i = 0; i < before->descriptor->columns->len; i++) {
        const SkepColumn *old = skep_column_at(before->descriptor->columns, i);
        const SkepColumn *now = g_hash_table_lookup(kept, old->name);
        if (!now || g_ascii_strcasecmp(old->type ? old->type : "", now->type ? now->type : "") != 0)
            g_ptr_array_add(stale, g_strdup(old->name));
    }
    return stale;
}

void skep_statistics_unmark_stale(const SkepTable *before, SkepTable *after)
{
    if (!skep_params_get(after->parameters, SKEP_STATS_ACCURATE))
        return;
    g_autoptr(SkepNames) stale = stale_columns(before, after);
    g_autoptr(json_t) columns = json_object();
    for (unsigned i = 0; i < stale->len; i++)
        json_object_set_new(columns, stale->pdata[i], json_null());
    mark_accurate(after->parameters, columns, false);
}

bool skep_statistics_follow_columns(SkepSession *session, const SkepTable *before, const SkepTable *after, bool cascade,
                                    GError **error)
{
    g_autoptr(SkepNames) stale = stale_columns(before, after);
    if (stale->len == 0)
        return true;
    g_autoptr(SkepRows) rows = skep_sql_query(
        session,
        "WITH gone AS (DELETE FROM column_statistics WHERE table_id = $1 AND column_name = ANY ($2)"
        " AND ($3 OR partition = '') RETURNING partition) SELECT DISTINCT partition FROM gone WHERE partition <> ''",
        SKEP_ARGS(skep_arg_integer(before->id), skep_arg_texts(stale), skep_arg_bool(cascade)), error);
    if (!rows || skep_rows_count(rows) == 0)
        return rows != NULL;
    g_autoptr(SkepNames) partitions = skep_rows_names(rows);
    return unmark(session, after, &(SkepStatisticsQuery){.partitions = partitions, .columns = stale}, error);
}
