#include "server/catalog/partition_scan.h"

#include <string.h>

#include "common/hash.h"
#include "common/partition_name.h"
#include "server/catalog/descriptor_store.h"
#include "server/catalog/filter_sql.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/rules.h"

#define ROWS_AT_ONCE 20000
#define NAMES_AT_ONCE 200000

/* A filter's matches come unsorted from a key's index. Past this many, reading the table in name order and testing
 * each row needs less memory, and for a page less time. */
#define MOST_SORTED 50000
#define MOST_SORTED_FOR_A_PAGE 5000

/* A filter that turns out to match this many is run again, so it is kept small. */
#define FEW_MATCHES 1000

enum {
    NAME,
    VALUES,
    LOCATION,
    DESCRIPTOR,
    PARAMETERS,
    CREATE_TIME,
    LAST_ACCESS_TIME,
    EXTRA
};

bool skep_partition_rows_visit(SkepSession *session, const SkepTable *table, const SkepRows *rows,
                               SkepPartitionRowFunc visit, gpointer data, GError **error)
{
    g_auto(SkepRowDescriptors) descriptors = {0};
    if (!skep_descriptors_load(session, rows, DESCRIPTOR, &descriptors, error))
        return false;

    g_autofree char *prefix = skep_partition_default_prefix(table);
    g_autoptr(GString) default_location = g_string_new(prefix);
    const size_t prefix_length = default_location->len;
    for (int i = 0; i < skep_rows_count(rows); i++) {
        SkepPartitionRow row = {
            .table = table,
            .name = skep_rows_text(rows, i, NAME),
            .values = skep_rows_packed(rows, i, VALUES),
            .location = skep_rows_text(rows, i, LOCATION),
            .descriptor = descriptors.of_row[i],
            .parameters = skep_rows_packed(rows, i, PARAMETERS),
            .create_time = skep_rows_integer(rows, i, CREATE_TIME),
            .last_access_time = skep_rows_integer(rows, i, LAST_ACCESS_TIME),
            .extra = skep_rows_text(rows, i, EXTRA),
        };
        if (!row.location && prefix)
            row.location = g_string_append(g_string_truncate(default_location, prefix_length), row.name)->str;
        visit(&row, data);
    }
    return true;
}

SkepPartition *skep_partition_from_row(const SkepPartitionRow *row)
{
    SkepPartition *partition = skep_partition_new();
    partition->values = skep_packed_to_strv(row->values);
    partition->location = g_strdup(row->location);
    partition->descriptor = skep_descriptor_ref(row->descriptor);
    partition->create_time = row->create_time;
    partition->last_access_time = row->last_access_time;
    partition->extra = row->extra ? json_loads(row->extra, 0, NULL) : NULL;

    g_autofree char **texts = skep_packed_to_strv(row->parameters);
    for (size_t i = 0; texts[i]; i += 2)
        g_hash_table_insert(partition->parameters, texts[i], texts[i + 1]);
    return partition;
}

typedef enum {
    BY_NAMES,
    BY_KEY_INDEX,
    IN_NAME_ORDER,
} Access;

/* Which rows one statement reads. */
typedef struct {
    Access access;
    const char *after;
    gint64 most_matches; /* of BY_KEY_INDEX, taken before sorting */
} Source;

bool skep_partition_query_lists(const SkepPartitionQuery *query)
{
    return query->one || query->names || query->values;
}

bool skep_partition_query_filters(const SkepPartitionQuery *query)
{
    return query->partial || (query->filter && !skep_filter_is_empty(query->filter));
}

static Access first_choice(const SkepPartitionQuery *query)
{
    if (skep_partition_query_lists(query))
        return BY_NAMES;
    return skep_partition_query_filters(query) ? BY_KEY_INDEX : IN_NAME_ORDER;
}

char *skep_partition_name_fold(const char *name)
{
    char *folded = g_strdup(name);
    bool in_key = true;
    for (char *c = folded; *c; c++) {
        in_key = *c == '/' || (in_key && *c != '=');
        if (in_key && *c == '%' && c[1] && c[2])
            c += 2;
        else if (in_key)
            *c = g_ascii_tolower(*c);
    }
    return folded;
}

static char *name_of(const SkepTable *table, const SkepPartitionId *id, GError **error)
{
    if (id->values)
        return skep_partition_name(table->partition_keys, id->values, error);
    g_auto(GStrv) values = skep_partition_name_values(table->partition_keys, id->name ? id->name : "", error);
    return values ? skep_partition_name(table->partition_keys, values, error) : NULL;
}

SkepNames *skep_partition_query_names(const SkepTable *table, const SkepPartitionQuery *query, GError **error)
{
    g_autoptr(SkepNames) names = skep_names_new();
    if (query->one) {
        g_ptr_array_add(names, name_of(table, query->one, error));
        return names->pdata[0] ? g_steal_pointer(&names) : NULL;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(skep_hash_text, g_str_equal);
    const GPtrArray *given = query->names ? query->names : query->values;
    for (unsigned i = 0; i < given->len; i++) {
        g_autofree char *name = query->names ? skep_partition_name_fold(given->pdata[i])
                                             : skep_partition_name(table->partition_keys, given->pdata[i], error);
        if (!name)
            return NULL;
        if (!g_hash_table_contains(seen, name)) {
            g_hash_table_add(seen, name);
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    return g_steal_pointer(&names);
}

static bool add_condition(SkepSqlBuilder *sql, const SkepPartitionScan *scan, SkepFilterUse use, GError **error)
{
    const SkepPartitionQuery *query = scan->query;
    if (!skep_partition_query_filters(query))
        skep_builder_add(sql, "true");
    else if (!(query->partial ? skep_partial_spec_sql(sql, scan->table, query->partial, use, error)
                              : skep_partition_filter_sql(sql, scan->table, query->filter, use, error)))
        return false;

    if (query->segments > 1) {
        skep_builder_bind(sql, " AND (hashtext(p.name) & 2147483647) % ", skep_arg_integer(query->segments));
        skep_builder_bind(sql, " = ", skep_arg_integer(query->segment));
    }
    return true;
}

/* Appends FROM and WHERE, giving `p`. Each subquery is fenced off so that it has just one index to use. */
static bool add_source(SkepSqlBuilder *sql, const SkepPartitionScan *scan, const Source *source, GError **error)
{
    const SkepArg after = skep_arg_text(source->after ? source->after : "");
    if (source->access == BY_KEY_INDEX) {
        skep_builder_bind(sql, " FROM (SELECT * FROM partitions p WHERE p.name || '' > ", after);
        skep_builder_add(sql, " AND ");
        if (!add_condition(sql, scan, SKEP_FILTER_SEARCH, error))
            return false;
        skep_builder_bind(sql, " LIMIT ", skep_arg_limit(source->most_matches > 0, source->most_matches));
        skep_builder_add(sql, ") p");
        return true;
    }

    /* These are the statement's first parameters. */
    skep_builder_take(sql, skep_arg_integer(scan->table->id));
    skep_builder_take(sql, after);
    if (source->access == BY_NAMES) {
        g_autoptr(SkepNames) names = skep_partition_query_names(scan->table, scan->query, error);
        if (!names)
            return false;
        skep_builder_take(sql, skep_arg_texts(names));
        skep_builder_add(sql, " FROM " SKEP_PARTITIONS_NAMED("$1", "$3") " WHERE p.name > $2 AND ");
    } else {
        skep_builder_add(sql, " FROM (SELECT * FROM partitions WHERE table_id = $1 AND name > $2"
                              " ORDER BY name OFFSET 0) p WHERE ");
    }
    return add_condition(sql, scan, SKEP_FILTER_SIFT, error);
}

static bool count(const SkepPartitionScan *scan, const Source *source, gint64 *out_count, GError **error)
{
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new("SELECT count(*)");
    if (!add_source(sql, scan, source, error))
        return false;
    g_autoptr(SkepRows) rows = skep_sql_query(scan->session, sql->text->str, skep_builder_args(sql), error);
    if (rows)
        *out_count = skep_rows_integer(rows, 0, 0);
    return rows != NULL;
}

/* Asks for partition rows, or one row that holds an array of names. */
static bool queue_fetch(const SkepPartitionScan *scan, const Source *source, gint64 limit, SkepRows **out_rows,
                        GError **error)
{
    g_autoptr(SkepSqlBuilder) sql =
        skep_builder_new(scan->visit_names ? "SELECT ARRAY(SELECT p.name" : "SELECT " SKEP_PARTITION_COLUMNS);
    if (!add_source(sql, scan, source, error))
        return false;
    skep_builder_bind(sql, " ORDER BY p.name LIMIT ", skep_arg_limit(true, limit));
    skep_builder_add(sql, scan->visit_names ? ")" : "");
    skep_sql_queue_rows(scan->session, out_rows, sql->text->str, skep_builder_args(sql));
    return true;
}

static SkepRows *fetch(const SkepPartitionScan *scan, const Source *source, gint64 limit, GError **error)
{
    g_autoptr(SkepRows) rows = NULL;
    return queue_fetch(scan, source, limit, &rows, error) && skep_sql_wait(scan->session, error)
               ? g_steal_pointer(&rows)
               : NULL;
}

static gint64 size_of(const SkepPartitionScan *scan, const SkepRows *rows)
{
    return scan->visit_names ? (gint64)skep_rows_packed(rows, 0, 0).count : skep_rows_count(rows);
}

static char *last_name(const SkepPartitionScan *scan, const SkepRows *rows)
{
    if (!scan->visit_names)
        return g_strdup(skep_rows_text(rows, skep_rows_count(rows) - 1, NAME));
    SkepPacked names = skep_rows_packed(rows, 0, 0);
    const char *text = "";
    size_t length = 0;
    while (skep_packed_next(&names, &text, &length))
        continue;
    return g_strndup(text, length);
}

bool skep_partition_scan_deliver(const SkepPartitionScan *scan, const SkepRows *rows, GError **error)
{
    if (scan->may_visit && !scan->may_visit(scan->judge, size_of(scan, rows), error))
        return false;
    if (scan->visit_row)
        return skep_partition_rows_visit(scan->session, scan->table, rows, scan->visit_row, scan->data, error);
    g_assert(scan->visit_names);
    scan->visit_names(skep_rows_packed(rows, 0, 0), scan->data);
    return true;
}

static bool read_in_batches(const SkepPartitionScan *scan, Access access, gint64 wanted, GError **error)
{
    const gint64 batch = scan->visit_names ? NAMES_AT_ONCE : ROWS_AT_ONCE;
    g_autofree char *after = g_strdup(scan->query->page.after);
    for (;;) {
        g_autoptr(SkepRows) rows = fetch(scan, &(Source){.access = access, .after = after}, MIN(batch, wanted), error);
        if (!rows || !skep_partition_scan_deliver(scan, rows, error))
            return false;
        wanted -= size_of(scan, rows);
        if (size_of(scan, rows) < batch || wanted == 0)
            return true;
        g_free(after);
        after = last_name(scan, rows);
    }
}

static gint64 wanted_by(const SkepPage *page)
{
    return page->limited ? MAX(page->limit, 0) : G_MAXINT64;
}

bool skep_partition_scan(const SkepPartitionScan *scan, GError **error)
{
    const SkepPage *page = &scan->query->page;
    const gint64 wanted = wanted_by(page);
    Access access = first_choice(scan->query);
    if (access != BY_KEY_INDEX)
        return read_in_batches(scan, access, wanted, error);

    if (wanted <= MOST_SORTED) {
        const Source probe = {BY_KEY_INDEX, page->after, MAX(MOST_SORTED_FOR_A_PAGE, 5 * wanted)};
        gint64 matches = 0;
        return count(scan, &probe, &matches, error) &&
               read_in_batches(scan, matches < probe.most_matches ? BY_KEY_INDEX : IN_NAME_ORDER, wanted, error);
    }
    g_autoptr(SkepRows) rows = fetch(scan, &(Source){BY_KEY_INDEX, page->after, MOST_SORTED}, MOST_SORTED, error);
    if (!rows)
        return false;
    if (size_of(scan, rows) < MOST_SORTED)
        return skep_partition_scan_deliver(scan, rows, error);
    g_clear_pointer(&rows, PQclear);
    return read_in_batches(scan, IN_NAME_ORDER, wanted, error);
}

static bool queue_one(const SkepPartitionScan *scan, SkepRows **out_rows)
{
    char *name = name_of(scan->table, scan->query->one, NULL);
    if (name)
        skep_sql_queue_rows(scan->session, out_rows,
                            "SELECT " SKEP_PARTITION_COLUMNS " FROM partitions p WHERE table_id = $1 AND name = $2",
                            SKEP_ARGS(skep_arg_integer(scan->table->id), skep_arg_take_text(name)));
    return name != NULL;
}

bool skep_partition_scan_is_short(const SkepPartitionScan *scan)
{
    const SkepPartitionQuery *query = scan->query;
    const GPtrArray *given = query->names ? query->names : query->values;
    if (skep_partition_query_lists(query))
        return !given || given->len <= ROWS_AT_ONCE;
    return skep_partition_query_filters(query) ? wanted_by(&query->page) >= FEW_MATCHES
                                               : wanted_by(&query->page) <= ROWS_AT_ONCE;
}

bool skep_partition_scan_queue_short(const SkepPartitionScan *scan, SkepRows **out_rows)
{
    if (scan->query->one)
        return queue_one(scan, out_rows);
    const SkepPage *page = &scan->query->page;
    const Source source = {first_choice(scan->query), page->after, FEW_MATCHES};
    return queue_fetch(scan, &source, wanted_by(page), out_rows, NULL);
}

bool skep_partition_scan_is_answered(const SkepPartitionScan *scan, const SkepRows *rows)
{
    return first_choice(scan->query) != BY_KEY_INDEX || size_of(scan, rows) < FEW_MATCHES;
}

bool skep_partition_scan_queue_matches(const SkepPartitionScan *scan, gint64 most, SkepRows **out_rows, GError **error)
{
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new("SELECT ARRAY(SELECT p.name FROM partitions p WHERE ");
    if (!add_condition(sql, scan, SKEP_FILTER_SEARCH, error))
        return false;
    skep_builder_bind(sql, " LIMIT ", skep_arg_limit(true, most));
    skep_builder_add(sql, ")");
    skep_sql_queue_rows(scan->session, out_rows, sql->text->str, skep_builder_args(sql));
    return true;
}

bool skep_partition_scan_count(const SkepPartitionScan *scan, gint64 *out_count, GError **error)
{
    return count(scan, &(Source){.access = first_choice(scan->query), .after = scan->query->page.after}, out_count,
                 error);
}

void skep_partition_collect(const SkepPartitionRow *row, gpointer partitions)
{
    g_ptr_array_add(partitions, skep_partition_from_row(row));
}

SkepPartitions *skep_partitions_find(SkepSession *session, const SkepTable *table, const SkepPartitionQuery *query,
                                     GError **error)
{
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    const SkepPartitionScan scan = {
        .session = session, .table = table, .query = query, .visit_row = skep_partition_collect, .data = partitions};
    return skep_partition_scan(&scan, error) ? g_steal_pointer(&partitions) : NULL;
}

bool skep_partition_missing(const SkepTable *table, const char *name, GError **error)
{
    return skep_fail(error, SKEP_ERROR_NOT_FOUND, "table %s.%s has no partition %s", table->database, table->name,
                     name);
}

SkepPartition *skep_partition_take_one(const SkepTable *table, const SkepPartitionId *id, SkepPartitions *found,
                                       GError **error)
{
    if (found->len)
        return g_ptr_array_steal_index(found, 0);
    g_autofree char *name = name_of(table, id, NULL);
    skep_partition_missing(table, name, error);
    return NULL;
}

SkepPartition *skep_partition_find(SkepSession *session, const SkepTable *table, char *const *values, GError **error)
{
    const SkepPartitionId id = {.values = values ? values : (char *[]){NULL}};
    g_autoptr(SkepPartitions) found = skep_partitions_find(session, table, &(SkepPartitionQuery){.one = &id}, error);
    return found ? skep_partition_take_one(table, &id, found, error) : NULL;
}
