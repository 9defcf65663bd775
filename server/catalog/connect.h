/* Reaching PostgreSQL, and putting its errors into skep's terms. Private to the catalog. */
#pragma once

#include "server/catalog/sql.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)

#define SKEP_POSTGRES_TIMEOUT (10 * G_TIME_SPAN_SECOND)

/* The process that serves a connection. A pooler hides it from libpq. */
typedef struct {
    gint64 pid;
    gint64 reached_at; /* by PostgreSQL's clock, in microseconds; a later process may get the same id */
} SkepBackend;

/* A plain connection to the primary, with the catalog's schema on its search path. It gives each host `timeout` to
 * answer. `out_backend` may be NULL. */
PGconn *skep_connect_within(const char *postgres, GTimeSpan timeout, SkepBackend *out_backend, GError **error);

/* The same with the default timeout. */
PGconn *skep_connect(const char *postgres, GError **error);

/* Fails, saying what is needed, if a pooler on the way lends one backend to several connections. */
bool skep_check_pooler(const char *postgres, GTimeSpan timeout, GError **error);

/* Runs statements outside any pipeline, and returns the last one's rows as text. After a timeout the connection is
 * good only for closing. */
SkepRows *skep_exec_within(PGconn *connection, const char *sql, GTimeSpan timeout, GError **error);

/* Sets `error` from a failed result, or from the connection if there is none, and is false. */
bool skep_sql_fail(PGconn *connection, const PGresult *result, GError **error);
