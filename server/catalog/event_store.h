/* Recording events, in the transaction that makes the change. Private to the catalog. */
#pragma once

#include "common/clock.h"
#include "server/catalog/sql.h"

typedef struct {
    const char *type;       /* as Hive names it: CREATE_DATABASE, DROP_FUNCTION */
    SkepName name;          /* used when `table` is NULL */
    const SkepTable *table; /* as it stands after the change, or before a drop */
    const json_t *detail;   /* whatever else the message needs; may be NULL */
} SkepEventRecord;

void skep_event_record(SkepSession *session, const SkepEventRecord *event);

/* For a statement that inserts its own events: the columns, their placeholders and the arguments that fill them. */
#define SKEP_EVENT_COLUMNS "table_id, table_version, type, catalog, database, table_name, author, via, time"
#define SKEP_EVENT_VALUES "$1, $2, $3, $4, $5, $6, $7, $8, $9"
#define SKEP_EVENT_ARGS(session, type, table)                                                                          \
    skep_arg_integer((table)->id), skep_arg_integer((table)->version), skep_arg_text(type),                            \
        skep_arg_text((table)->catalog), skep_arg_text((table)->database), skep_arg_text((table)->name),               \
        SKEP_EVENT_ORIGIN_ARGS(session)
#define SKEP_EVENT_ORIGIN_ARGS(session)                                                                                \
    skep_arg_text(skep_session_actor(session)->name), skep_arg_text(skep_session_actor(session)->via),                 \
        skep_arg_integer(skep_now())

/* Notes a change for the audit log, to be written if the transaction commits. skep_event_record() does this itself. */
void skep_write_audit(SkepSession *session, const char *action, const char *object);
void skep_write_audit_table(SkepSession *session, const char *action, const SkepTable *table);

/* Numbers the committed events that have no id yet. Readers call it first, on a session outside any transaction.
 * `out_last_id` may be NULL. */
bool skep_events_number(SkepSession *session, gint64 *out_last_id, GError **error);
