/* Reading partitions in as few round trips as a fresh answer allows.
 *
 * Every read asks PostgreSQL for the table's version and the stamp of its partitions. With that question it sends
 * whatever else it would need if nothing had changed since the last read, and starts again if something has. */
#include "server/catalog/internal.h"
#include "server/catalog/partition_list.h"
#include "server/catalog/table_store.h"

typedef struct {
    SkepCatalog *catalog;
    const SkepName *name;
    SkepCacheKey key;
    SkepPartitionScan scan;
    SkepRows *state;         /* the answer to ask_state(), until catch_up() takes it */
    SkepPartitionList *list; /* the last known, or NULL */
    bool outdated;           /* what was sent may not fit the table as it is now; no error is set */
} Read;

static void end_session(Read *read)
{
    g_clear_pointer(&read->scan.session, skep_session_release);
    g_clear_pointer(&read->state, PQclear);
}

static void read_clear(Read *read)
{
    end_session(read);
    g_clear_pointer(&read->list, skep_partition_list_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Read, read_clear)

static void adopt(Read *read, SkepPartitionList *list)
{
    g_clear_pointer(&read->list, skep_partition_list_unref);
    read->list = list;
    skep_cache_put(read->catalog->partition_lists, read->key, list, skep_partition_list_cost(list));
}

static void ask_state(Read *read)
{
    skep_sql_queue_rows(read->scan.session, &read->state, "SELECT id, version, partitions_stamp" SKEP_TABLE_NAMED,
                        SKEP_ARGS(SKEP_NAME_ARGS(read->name)));
}

static bool begin_snapshot(Read *read, GError **error)
{
    read->scan.session = skep_snapshot_begin(read->catalog, error);
    if (read->scan.session)
        ask_state(read);
    return read->scan.session != NULL;
}

/* Makes `list` that of the state asked for. */
static bool catch_up(Read *read, GError **error)
{
    if (!read->state && !skep_sql_wait(read->scan.session, error))
        return false;
    g_autoptr(SkepRows) state = g_steal_pointer(&read->state);
    g_autoptr(SkepTable) table = skep_table_of_row(read->scan.session, state, read->name, error);
    if (!table)
        return false;
    const char *stamp = skep_rows_text(state, 0, 2);
    if (!read->list || !skep_partition_list_is_of(read->list, table, stamp))
        adopt(read, skep_partition_list_new(table, stamp));
    return true;
}

static bool note_batch(gpointer data, gint64 partitions, G_GNUC_UNUSED GError **error)
{
    Read *read = data;
    skep_partition_list_note(read->list, &read->scan, partitions);
    return true;
}

static bool check_guess(gpointer data, gint64 partitions, GError **error)
{
    Read *read = data;
    read->scan.may_visit = note_batch;
    if (!catch_up(read, error))
        return false;
    read->outdated = skep_partition_list_table(read->list) != read->scan.table;
    return !read->outdated && note_batch(read, partitions, error);
}

/* Needs no snapshot: a stamp never comes back, so if it is the list's after the filter has run, it was all along. */
static bool visit_kept(Read *read, GError **error)
{
    g_autoptr(SkepRows) matches = NULL;
    read->scan.table = skep_partition_list_table(read->list);
    read->scan.session = skep_session_borrow(read->catalog, error);
    if (!read->scan.session)
        return false;
    read->outdated = !skep_partition_list_ask(read->list, &read->scan, &matches, NULL);
    if (read->outdated)
        return false;
    ask_state(read);
    if (!catch_up(read, error))
        return false;
    end_session(read);
    read->outdated = !skep_partition_list_answers(read->list, &read->scan);
    return !read->outdated && skep_partition_list_visit(read->list, &read->scan, matches, error);
}

/* Needs no snapshot either: it is one statement, and a version never comes back. */
static bool scan_briefly(Read *read, GError **error)
{
    g_autoptr(SkepTable) guess = skep_table_ref(skep_partition_list_table(read->list));
    g_autoptr(SkepRows) rows = NULL;
    read->scan.table = guess;
    read->scan.may_visit = note_batch;
    read->scan.session = skep_session_borrow(read->catalog, error);
    if (!read->scan.session)
        return false;
    read->outdated = !skep_partition_scan_queue_short(&read->scan, &rows);
    if (read->outdated)
        return false;
    ask_state(read);
    if (!catch_up(read, error))
        return false;
    read->outdated =
        skep_partition_list_table(read->list) != guess || !skep_partition_scan_is_answered(&read->scan, rows);
    return !read->outdated && skep_partition_scan_deliver(&read->scan, rows, error);
}

static bool scan_on_a_guess(Read *read, GError **error)
{
    g_autoptr(SkepTable) guess = skep_table_ref(skep_partition_list_table(read->list));
    if (!begin_snapshot(read, error))
        return false;
    read->scan.table = guess;
    read->scan.may_visit = check_guess;
    g_autoptr(GError) failure = NULL;
    if (skep_partition_scan(&read->scan, &failure))
        return true;

    /* The query may be wrong only for the guess, as when a filter names a key that the table has gained. */
    if (read->scan.may_visit == check_guess && !skep_error_is(failure, SKEP_ERROR_UNAVAILABLE))
        read->outdated = true;
    if (!read->outdated)
        g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool scan_in_turn(Read *read, GError **error)
{
    if (!begin_snapshot(read, error) || !catch_up(read, error))
        return false;
    read->scan.table = skep_partition_list_table(read->list);
    read->scan.may_visit = note_batch;
    return skep_partition_scan(&read->scan, error);
}

static bool fill_list(Read *read, GError **error)
{
    SkepPartitionList *full = NULL;
    if (!begin_snapshot(read, error) || !catch_up(read, error) ||
        !skep_partition_list_fill(read->list, read->scan.session, &full, error))
        return false;
    if (full)
        adopt(read, full);
    end_session(read);
    return true;
}

static bool run(Read *read, GError **error)
{
    if (!read->list)
        return scan_in_turn(read, error);
    if (skep_partition_list_claim(read->list, &read->scan) && !fill_list(read, error))
        return false;

    const bool kept = skep_partition_list_answers(read->list, &read->scan);
    const bool done = kept                                        ? visit_kept(read, error)
                      : skep_partition_scan_is_short(&read->scan) ? scan_briefly(read, error)
                                                                  : scan_on_a_guess(read, error);
    if (!read->outdated)
        return done;
    end_session(read);
    return scan_in_turn(read, error);
}

static bool read_partitions(SkepCatalog *catalog, const SkepName *name, SkepPartitionScan scan, SkepTable **out_table,
                            GError **error)
{
    g_auto(Read) read = {.catalog = catalog, .name = name, .key = skep_cache_key_of(name), .scan = scan};
    read.scan.judge = &read;
    read.list = skep_cache_get(catalog->partition_lists, read.key);
    if (!run(&read, error))
        return false;
    if (out_table)
        *out_table = skep_table_ref(skep_partition_list_table(read.list));
    return true;
}

bool skep_partitions_each(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                          SkepPartitionRowFunc visit, gpointer data, SkepTable **out_table, GError **error)
{
    const SkepPartitionScan scan = {.query = query, .visit_row = visit, .data = data};
    return read_partitions(catalog, table, scan, out_table, error);
}

bool skep_partition_names_each(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                               SkepPackedFunc visit, gpointer data, SkepTable **out_table, GError **error)
{
    const SkepPartitionScan scan = {.query = query, .visit_names = visit, .data = data};
    return read_partitions(catalog, table, scan, out_table, error);
}

SkepPartition *skep_partition_get(SkepCatalog *catalog, const SkepName *table, const SkepPartitionId *id,
                                  SkepTable **out_table, GError **error)
{
    g_autoptr(SkepPartitions) found = skep_partitions_new();
    g_autoptr(SkepTable) owner = NULL;
    if (!skep_partitions_each(catalog, table, &(SkepPartitionQuery){.one = id}, skep_partition_collect, found, &owner,
                              error))
        return NULL;
    SkepPartition *partition = skep_partition_take_one(owner, id, found, error);
    if (partition && out_table)
        *out_table = g_steal_pointer(&owner);
    return partition;
}

bool skep_partitions_count(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                           gint64 *out_count, GError **error)
{
    g_autoptr(SkepSession) session = skep_snapshot_begin(catalog, error);
    g_autoptr(SkepTable) found = session ? skep_table_find(session, table, error) : NULL;
    const SkepPartitionScan scan = {.session = session, .table = found, .query = query};
    if (!found || !skep_partition_scan_count(&scan, out_count, error))
        return false;
    if (query->page.limited)
        *out_count = CLAMP(query->page.limit, 0, *out_count);
    return true;
}
