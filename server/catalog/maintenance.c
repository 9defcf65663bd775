/* Removing what has expired. */
#include "server/catalog/event_store.h"
#include "server/catalog/files.h"
#include "server/catalog/internal.h"

#define EVENTS_AT_ONCE 5000

/* File work older than this that nobody holds has lost its server. */
#define ABANDONED_SECONDS 30

/* Deletes the oldest events, and with each the versions that only it kept: all of a dropped table's, and otherwise
 * those older than both the event and the newest $3. */
static const char expire_events[] =
    "WITH oldest AS (SELECT id, time FROM events WHERE id IS NOT NULL ORDER BY id LIMIT $2),"
    " expired AS ("
    "  DELETE FROM events WHERE id <= coalesce((SELECT min(id) - 1 FROM oldest WHERE time >= $1),"
    "                                          (SELECT max(id) FROM oldest))"
    "  RETURNING table_id, table_version, type),"
    " touched AS ("
    "  SELECT table_id, max(table_version) AS version, bool_or(type = 'DROP_TABLE') AS dropped"
    "  FROM expired WHERE table_id IS NOT NULL GROUP BY table_id),"
    " pruned AS ("
    "  DELETE FROM table_versions WHERE ctid = ANY (ARRAY("
    "   SELECT v.ctid FROM touched e, LATERAL ("
    "    SELECT ctid FROM table_versions WHERE table_id = e.table_id AND version <"
    "     CASE WHEN e.dropped THEN e.version + 1"
    "          ELSE least(e.version, coalesce((SELECT version + 1 - $3 FROM tables WHERE id = e.table_id), 0)) END"
    "    OFFSET 0) v)))"
    " SELECT count(*) FROM expired";

static bool expire(SkepSession *session, const SkepCatalogOptions *options, GError **error)
{
    gint64 expired;
    do {
        skep_sql_queue(session, "SELECT pg_advisory_xact_lock(" SKEP_LOCK_CLASS ", 1)", SKEP_NO_ARGS);
        g_autoptr(SkepRows) rows =
            skep_sql_query(session, expire_events,
                           SKEP_ARGS(skep_arg_integer(skep_now() - options->event_seconds),
                                     skep_arg_integer(EVENTS_AT_ONCE), skep_arg_integer(options->versions_kept)),
                           error);
        if (!rows)
            return false;
        expired = skep_rows_integer(rows, 0, 0);
    } while (expired == EVENTS_AT_ONCE);
    return true;
}

/* Reads every partition, so one server does it once a week. */
static bool collect_descriptors(SkepSession *session, GError **error)
{
    g_autoptr(SkepRows) turn = skep_sql_query(session,
                                              "UPDATE catalog_state SET descriptors_collected_at = now()"
                                              " WHERE descriptors_collected_at < now() - interval '7 days'",
                                              SKEP_NO_ARGS, error);
    if (!turn || skep_rows_affected(turn) == 0)
        return turn != NULL;

    skep_session_begin(session);
    skep_sql_queue(session, "SET LOCAL enable_seqscan = on", SKEP_NO_ARGS);
    skep_sql_queue(session,
                   "DELETE FROM descriptors WHERE used_at < now() - interval '7 days' AND hash IN ("
                   " SELECT hash FROM descriptors EXCEPT SELECT descriptor FROM table_versions"
                   " EXCEPT SELECT descriptor FROM partitions"
                   " EXCEPT SELECT p.descriptor FROM events e, unnest(e.partitions) p)",
                   SKEP_NO_ARGS);
    return skep_write_commit(session, error);
}

bool skep_catalog_maintain(SkepCatalog *catalog, GError **error)
{
    if (!skep_files_recover(catalog, ABANDONED_SECONDS, error))
        return false;
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    return session && skep_events_number(session, NULL, error) && expire(session, &catalog->options, error) &&
           collect_descriptors(session, error);
}
