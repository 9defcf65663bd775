#include "server/catalog/partition_list.h"

#include <stdatomic.h>
#include <string.h>

#include "common/hash.h"
#include "server/catalog/descriptor_store.h"
#include "server/catalog/sql_binary.h"
#include "server/catalog/table_store.h"

#define MOST_PARTITIONS 150000
#define MOST_BYTES (SKEP_PARTITION_LISTS_BYTES / 2)
#define COST_OF_A_ROW (sizeof(SkepPartitionRow) + 32) /* with its share of the index */

/* What PostgreSQL takes for each of these, roughly, in tenths of a microsecond. */
enum {
    PRICE_OF_A_NAME = 2,
    PRICE_OF_A_ROW = 12,
    PRICE_OF_A_LOOKUP = 30,
    PRICE_OF_A_STATEMENT = 500,
};

struct SkepPartitionList {
    SkepTable *table;
    char *stamp;
    size_t cost;
    _Atomic gint64 spent;
    _Atomic gint64 next_try; /* what must be spent before the partitions are counted again */

    /* NULL until it is filled. */
    GArray *rows;            /* of SkepPartitionRow, sorted by name */
    GHashTable *by_name;     /* into `rows` */
    GByteArray *names;       /* packed */
    GStringChunk *bytes;     /* all that the rows point to, but descriptors */
    GHashTable *descriptors; /* a reference to each */
};

SkepPartitionList *skep_partition_list_new(const SkepTable *table, const char *stamp)
{
    SkepPartitionList *list = g_atomic_rc_box_new0(SkepPartitionList);
    list->table = skep_table_ref(table);
    list->stamp = g_strdup(stamp);
    list->cost = skep_table_cost(table);
    list->next_try = 4 * (gint64)PRICE_OF_A_STATEMENT;
    return list;
}

static void clear(gpointer data)
{
    SkepPartitionList *list = data;
    skep_table_unref(list->table);
    g_free(list->stamp);
    g_clear_pointer(&list->rows, g_array_unref);
    g_clear_pointer(&list->by_name, g_hash_table_unref);
    g_clear_pointer(&list->names, g_byte_array_unref);
    g_clear_pointer(&list->bytes, g_string_chunk_free);
    g_clear_pointer(&list->descriptors, g_hash_table_unref);
}

void skep_partition_list_unref(SkepPartitionList *list)
{
    g_atomic_rc_box_release_full(list, clear);
}

const SkepTable *skep_partition_list_table(const SkepPartitionList *list)
{
    return list->table;
}

size_t skep_partition_list_cost(const SkepPartitionList *list)
{
    return list->cost;
}

bool skep_partition_list_is_of(const SkepPartitionList *list, const SkepTable *table, const char *stamp)
{
    return list->table == table && g_str_equal(list->stamp, stamp);
}

static bool could_answer(const SkepPartitionScan *scan)
{
    const SkepPartitionQuery *query = scan->query;
    const bool selects = skep_partition_query_lists(query) || skep_partition_query_filters(query);
    return !query->page.limited && !query->page.after && query->segments <= 1 && (scan->visit_row || !selects);
}

void skep_partition_list_note(SkepPartitionList *list, const SkepPartitionScan *scan, gint64 partitions)
{
    const gint64 each = skep_partition_query_lists(scan->query) ? PRICE_OF_A_LOOKUP
                        : scan->visit_row                       ? PRICE_OF_A_ROW
                                                                : PRICE_OF_A_NAME;
    if (could_answer(scan))
        list->spent += PRICE_OF_A_STATEMENT + each * partitions;
}

static gint64 affordable(gint64 spent)
{
    return MIN(spent / PRICE_OF_A_ROW, MOST_PARTITIONS);
}

bool skep_partition_list_claim(SkepPartitionList *list, const SkepPartitionScan *scan)
{
    const gint64 spent = list->spent;
    gint64 due = list->next_try;
    const gint64 next = affordable(spent) < MOST_PARTITIONS ? 2 * spent : G_MAXINT64;
    return could_answer(scan) && spent >= due && atomic_compare_exchange_strong(&list->next_try, &due, next);
}

static const void *keep_bytes(SkepPartitionList *list, const void *data, size_t size)
{
    list->cost += size + 1;
    return size ? g_string_chunk_insert_len(list->bytes, data, (gssize)size) : "";
}

static const char *keep_text(SkepPartitionList *list, const char *text)
{
    return text ? keep_bytes(list, text, strlen(text)) : NULL;
}

static void keep_row(const SkepPartitionRow *row, gpointer data)
{
    SkepPartitionList *list = data;
    SkepPartitionRow kept = *row;
    kept.name = keep_text(list, row->name);
    kept.values.data = keep_bytes(list, row->values.data, row->values.size);
    kept.location = keep_text(list, row->location);
    kept.parameters.data = keep_bytes(list, row->parameters.data, row->parameters.size);
    kept.extra = keep_text(list, row->extra);
    g_array_append_val(list->rows, kept);
    skep_binary_text(list->names, row->name);
    list->cost += COST_OF_A_ROW + strlen(row->name);

    if (!g_hash_table_contains(list->descriptors, row->descriptor)) {
        g_hash_table_add(list->descriptors, skep_descriptor_ref(row->descriptor));
        list->cost += skep_descriptor_cost(row->descriptor);
    }
}

static bool check_room(gpointer data, G_GNUC_UNUSED gint64 partitions, GError **error)
{
    const SkepPartitionList *list = data;
    return list->cost <= MOST_BYTES || skep_fail(error, SKEP_ERROR_LIMIT, "the partitions are too many to keep");
}

bool skep_partition_list_fill(const SkepPartitionList *list, SkepSession *session, SkepPartitionList **out_full,
                              GError **error)
{
    const gint64 most = affordable(list->spent);
    g_autoptr(SkepRows) counted = skep_sql_query(
        session, "SELECT count(*) FROM (SELECT FROM partitions WHERE table_id = $1 ORDER BY name LIMIT $2) p",
        SKEP_ARGS(skep_arg_integer(list->table->id), skep_arg_integer(most + 1)), error);
    if (!counted || skep_rows_integer(counted, 0, 0) > most)
        return counted != NULL;

    g_autoptr(SkepPartitionList) full = skep_partition_list_new(list->table, list->stamp);
    full->rows = g_array_sized_new(FALSE, FALSE, sizeof(SkepPartitionRow), (guint)skep_rows_integer(counted, 0, 0));
    full->names = g_byte_array_new();
    full->bytes = g_string_chunk_new(4096);
    full->descriptors = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)skep_descriptor_unref, NULL);
    const SkepPartitionScan all = {session,
                                   list->table,
                                   &(SkepPartitionQuery){0},
                                   .visit_row = keep_row,
                                   .data = full,
                                   .may_visit = check_room,
                                   .judge = full};
    g_autoptr(GError) failure = NULL;
    if (!skep_partition_scan(&all, &failure) || !check_room(full, 0, &failure)) {
        if (skep_error_is(failure, SKEP_ERROR_LIMIT))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }

    full->by_name = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < full->rows->len; i++) {
        SkepPartitionRow *row = &g_array_index(full->rows, SkepPartitionRow, i);
        g_hash_table_insert(full->by_name, (char *)row->name, row);
    }
    *out_full = g_steal_pointer(&full);
    return true;
}

bool skep_partition_list_answers(const SkepPartitionList *list, const SkepPartitionScan *scan)
{
    return list->rows && could_answer(scan);
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const SkepPartitionRow *first = *(gpointer const *)a;
    const SkepPartitionRow *second = *(gpointer const *)b;
    return (first > second) - (first < second);
}

static void find(const SkepPartitionList *list, const char *name, GPtrArray *found)
{
    SkepPartitionRow *row = g_hash_table_lookup(list->by_name, name);
    g_autofree char *folded = row ? NULL : skep_partition_name_fold(name);
    if (row || (row = g_hash_table_lookup(list->by_name, folded)))
        g_ptr_array_add(found, row);
}

/* In the order of their names, and each once. */
static void visit_found(GPtrArray *found, const SkepPartitionScan *scan)
{
    g_ptr_array_sort(found, compare_rows);
    for (unsigned i = 0; i < found->len; i++) {
        if (i == 0 || found->pdata[i] != found->pdata[i - 1])
            scan->visit_row(found->pdata[i], scan->data);
    }
}

static bool visit_named(const SkepPartitionList *list, const SkepPartitionScan *scan, GError **error)
{
    const SkepNames *names = scan->query->names;
    g_autoptr(SkepNames) of_values = names ? NULL : skep_partition_query_names(list->table, scan->query, error);
    if (!names && !(names = of_values))
        return false;
    g_autoptr(GPtrArray) found = g_ptr_array_sized_new(names->len);
    for (unsigned i = 0; i < names->len; i++)
        find(list, names->pdata[i], found);
    visit_found(found, scan);
    return true;
}

static void visit_matches(const SkepPartitionList *list, const SkepPartitionScan *scan, SkepPacked matches)
{
    g_autoptr(GPtrArray) found = g_ptr_array_sized_new(matches.count);
    g_autoptr(GString) name = g_string_new(NULL);
    const char *text;
    size_t length;
    while (skep_packed_next(&matches, &text, &length))
        find(list, g_string_append_len(g_string_truncate(name, 0), text, (gssize)length)->str, found);
    visit_found(found, scan);
}

bool skep_partition_list_ask(const SkepPartitionList *list, const SkepPartitionScan *scan, SkepRows **out_matches,
                             GError **error)
{
    return !skep_partition_query_filters(scan->query) ||
           skep_partition_scan_queue_matches(scan, list->rows->len, out_matches, error);
}

bool skep_partition_list_visit(const SkepPartitionList *list, const SkepPartitionScan *scan, const SkepRows *matches,
                               GError **error)
{
    if (skep_partition_query_lists(scan->query))
        return visit_named(list, scan, error);
    if (matches) {
        visit_matches(list, scan, skep_rows_packed(matches, 0, 0));
    } else if (scan->visit_names) {
        scan->visit_names((SkepPacked){list->names->data, list->names->len, list->rows->len}, scan->data);
    } else {
        for (unsigned i = 0; i < list->rows->len; i++)
            scan->visit_row(&g_array_index(list->rows, SkepPartitionRow, i), scan->data);
    }
    return true;
}
