/* A connection to PostgreSQL and the statements in flight on it. Private to the catalog. */
#pragma once

#include "server/catalog/internal.h"

struct SkepSession {
    SkepCatalog *catalog;
    PGconn *connection;
    SkepWatched *watch;
    GHashTable *statements; /* SQL text to the name it is prepared under */
    unsigned statements_made;
    GArray *pending; /* what each result still to come belongs to */
    bool broken;

    bool in_transaction;
    bool transaction_failed;
    const SkepActor *actor;
    SkepNames *audit;     /* action, object, action, object */
    SkepTables *versions; /* written here, so cached only after the commit */
};

SkepSession *skep_session_open(SkepCatalog *catalog, GError **error);
void skep_session_close(SkepSession *session);

/* Sends a rollback if one is due, without waiting for its answer. */
void skep_session_reset(SkepSession *session);

/* Whether a session that was idle can still be used. Reads what skep_session_reset() left. */
bool skep_session_revive(SkepSession *session);
