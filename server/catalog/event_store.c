#include "server/catalog/event_store.h"

#include "server/catalog/internal.h"

void skep_write_audit_table(SkepSession *session, const char *action, const SkepTable *table)
{
    g_autofree char *object = g_strjoin(".", table->database, table->name, NULL);
    skep_write_audit(session, action, object);
}

void skep_event_record(SkepSession *session, const SkepEventRecord *event)
{
    static const char insert[] =
        "INSERT INTO events (" SKEP_EVENT_COLUMNS ", detail) VALUES (" SKEP_EVENT_VALUES ", $10)";
    const SkepName name = event->table ? skep_table_name(event->table) : event->name;
    if (event->table) {
        skep_sql_queue(session, insert,
                       SKEP_ARGS(SKEP_EVENT_ARGS(session, event->type, event->table), skep_arg_json(event->detail)));
    } else {
        const SkepArg none = skep_arg_limit(false, 0);
        skep_sql_queue(session, insert,
                       SKEP_ARGS(none, none, skep_arg_text(event->type), SKEP_NAME_ARGS(&name),
                                 SKEP_EVENT_ORIGIN_ARGS(session), skep_arg_json(event->detail)));
    }

    g_autofree char *object = g_strjoin(".", name.database ? name.database : name.catalog, name.table, NULL);
    skep_write_audit(session, event->type, object);
}

static SkepRows *number_waiting(SkepSession *session, GError **error)
{
    /* The lock makes readers take turns, and the second statement sees what the reader before it numbered. */
    skep_sql_queue(session, "SELECT FROM catalog_state WHERE single FOR UPDATE", SKEP_NO_ARGS);
    return skep_sql_query(session,
                          "WITH numbered AS ("
                          " UPDATE events e SET id = n.id FROM ("
                          "  SELECT ctid, (SELECT last_event_id FROM catalog_state WHERE single)"
                          "               + row_number() OVER (ORDER BY arrival) AS id"
                          "  FROM events WHERE id IS NULL) n"
                          " WHERE e.ctid = n.ctid RETURNING e.id)"
                          " UPDATE catalog_state SET last_event_id = last_event_id + (SELECT count(*) FROM numbered)"
                          " WHERE single RETURNING last_event_id",
                          SKEP_NO_ARGS, error);
}

bool skep_events_number(SkepSession *session, gint64 *out_last_id, GError **error)
{
    g_autoptr(SkepRows) state = skep_sql_query(
        session,
        "SELECT last_event_id, (SELECT arrival FROM events WHERE id IS NULL ORDER BY arrival LIMIT 1) IS NOT NULL"
        " FROM catalog_state WHERE single",
        SKEP_NO_ARGS, error);
    if (state && skep_rows_bool(state, 0, 1)) {
        PQclear(state);
        state = number_waiting(session, error);
    }
    if (state && out_last_id)
        *out_last_id = skep_rows_integer(state, 0, 0);
    return state != NULL;
}
