#include "server/catalog/connect.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#define OLDEST_POSTGRES 140000

static void ignore_notice(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *message)
{
}

/* libpq gives a line for each host that it tried, and indents its advice. */
static char *causes_in(const char *message)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    GString *causes = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (**line && **line != '\t' && !strstr(causes->str, *line))
            g_string_append_printf(causes, "%s%s", causes->len ? "; " : "", *line);
    }
    return g_string_free(causes, false);
}

static SkepErrorKind kind_of_state(const char *state)
{
    /* Callers try again after a CONFLICT, so that is only for what was surely rolled back: not 40003. */
    static const struct {
        const char *prefix;
        SkepErrorKind kind;
    } kinds[] = {
        {"23505", SKEP_ERROR_ALREADY_EXISTS}, {"23503", SKEP_ERROR_NOT_FOUND},   {"23502", SKEP_ERROR_INVALID_INPUT},
        {"22", SKEP_ERROR_INVALID_INPUT},     {"40001", SKEP_ERROR_CONFLICT},    {"40P01", SKEP_ERROR_CONFLICT},
        {"40", SKEP_ERROR_UNAVAILABLE},       {"54", SKEP_ERROR_LIMIT},          {"08", SKEP_ERROR_UNAVAILABLE},
        {"53", SKEP_ERROR_UNAVAILABLE},       {"57", SKEP_ERROR_UNAVAILABLE},    {"25006", SKEP_ERROR_UNAVAILABLE},
        {"25P03", SKEP_ERROR_UNAVAILABLE},    {"55P03", SKEP_ERROR_UNAVAILABLE}, {"58", SKEP_ERROR_UNAVAILABLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_has_prefix(state, kinds[i].prefix))
            return kinds[i].kind;
    }
    return SKEP_ERROR_INTERNAL;
}

bool skep_sql_fail(PGconn *connection, const PGresult *result, GError **error)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!state) {
        g_autofree char *cause = causes_in(PQerrorMessage(connection));
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "lost the connection to PostgreSQL: %s",
                         *cause ? cause : "it did not answer");
    }
    if (kind_of_state(state) == SKEP_ERROR_CONFLICT)
        return skep_fail(error, SKEP_ERROR_CONFLICT, "another call changed the same objects at once; try again");
    /* These two are the caller's doing, and PostgreSQL is the first to find out. */
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (g_str_equal(state, "2201B"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the pattern cannot be used: %s", message);
    if (g_str_equal(state, "54000"))
        return skep_fail(error, SKEP_ERROR_LIMIT, "a name or value is too long to be stored: %s", message);
    return skep_fail(error, kind_of_state(state), "PostgreSQL: %s", message);
}

/* False if time runs out. A failed connection counts as ready: its result is the failure. */
static bool await_result(PGconn *connection, gint64 deadline)
{
    while (PQisBusy(connection)) {
        struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
        int ready = poll(&socket, 1, (int)(MAX(deadline - g_get_monotonic_time(), 0) / G_TIME_SPAN_MILLISECOND));
        if (ready == 0 || (ready < 0 && errno != EINTR))
            return false;
        if (!PQconsumeInput(connection))
            break;
    }
    return true;
}

SkepRows *skep_exec_within(PGconn *connection, const char *sql, GTimeSpan timeout, GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + timeout;
    g_autoptr(SkepRows) last = NULL;
    for (bool more = PQsendQuery(connection, sql); more;) {
        if (!await_result(connection, deadline))
            return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "PostgreSQL did not answer within --postgres-timeout");
        g_autoptr(SkepRows) result = PQgetResult(connection);
        more = result && PQstatus(connection) == CONNECTION_OK;
        if (result && !(last && PQresultStatus(last) == PGRES_FATAL_ERROR)) {
            PQclear(last);
            last = g_steal_pointer(&result);
        }
    }
    if (PQresultStatus(last) == PGRES_TUPLES_OK || PQresultStatus(last) == PGRES_COMMAND_OK)
        return g_steal_pointer(&last);
    skep_sql_fail(connection, last, error);
    return NULL;
}

static PGconn *dial(const char *postgres, GTimeSpan timeout, GError **error)
{
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, timeout / G_TIME_SPAN_SECOND);
    /* What the connection string says overrides the defaults before it. */
    const char *const keys[] = {
        "connect_timeout",           "tcp_user_timeout", "keepalives_idle", "target_session_attrs",
        "fallback_application_name", "dbname",           "client_encoding", NULL};
    const char *const values[] = {seconds, "30000", "30", "primary", "skep", postgres, "UTF8", NULL};
    g_autoptr(PGconn) connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(connection) == CONNECTION_OK)
        return g_steal_pointer(&connection);

    /* libpq quotes a string that it cannot parse, password and all. */
    PQconninfoOption *parsed = PQconninfoParse(postgres, NULL);
    g_autofree char *cause = causes_in(parsed ? PQerrorMessage(connection) : "its URI does not parse");
    PQconninfoFree(parsed);
    return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "cannot connect to PostgreSQL: %s", cause);
}

static gint64 number_in(const SkepRows *rows, int column)
{
    return g_ascii_strtoll(PQgetvalue(rows, 0, column), NULL, 10);
}

/* Plans must not depend on statistics, which a bulk load outruns. A commit must reach the disk. A skep whose machine
 * dies must not keep its locks for the two hours that the kernel would take to notice. */
static const char settings[] =
    "SET search_path = skep; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
    "SET enable_bitmapscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0;"
    "SET default_transaction_isolation = 'read committed';"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;"
    "SET tcp_user_timeout = 30000;"
    "SELECT pg_backend_pid(), (extract(epoch FROM now()) * 1000000)::bigint, pg_is_in_recovery()::int";

PGconn *skep_connect_within(const char *postgres, GTimeSpan timeout, SkepBackend *out_backend, GError **error)
{
    g_autoptr(PGconn) connection = dial(postgres, timeout, error);
    if (!connection)
        return NULL;
    if (PQserverVersion(connection) < OLDEST_POSTGRES)
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED, "PostgreSQL is version %s; skep needs 14 or later",
                              PQparameterStatus(connection, "server_version"));
    if (g_strcmp0(PQparameterStatus(connection, "server_encoding"), "UTF8") != 0)
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED,
                              "the PostgreSQL database '%s' is encoded as %s; create it with ENCODING 'UTF8'",
                              PQdb(connection), PQparameterStatus(connection, "server_encoding"));
    PQsetNoticeProcessor(connection, ignore_notice, NULL);

    g_autoptr(SkepRows) facts = skep_exec_within(connection, settings, timeout, error);
    if (!facts)
        return NULL;
    if (number_in(facts, 2))
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE,
                              "this PostgreSQL is a standby, whose answers may be stale; skep needs the primary");
    if (out_backend)
        *out_backend = (SkepBackend){number_in(facts, 0), number_in(facts, 1)};
    return g_steal_pointer(&connection);
}

PGconn *skep_connect(const char *postgres, GError **error)
{
    return skep_connect_within(postgres, SKEP_POSTGRES_TIMEOUT, NULL, error);
}

static bool refuse_pooler(GError **error)
{
    return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                     "a pooler in front of PostgreSQL shares its sessions between clients, and skep keeps settings and "
                     "prepared statements in them; in PgBouncer, set pool_mode = session for this database");
}

bool skep_check_pooler(const char *postgres, GTimeSpan timeout, GError **error)
{
    SkepBackend first;
    g_autoptr(PGconn) connection = skep_connect_within(postgres, timeout, &first, error);
    if (!connection || first.pid == PQbackendPID(connection))
        return connection != NULL;

    /* One that shares gives two connections the same backend, or one connection several in turn. */
    SkepBackend second;
    g_autoptr(PGconn) other = skep_connect_within(postgres, timeout, &second, error);
    if (!other) {
        g_prefix_error(error, "the pooler must allow more connections than --sessions, and a second one failed: ");
        return false;
    }
    for (int i = 0; i < 2 && first.pid != second.pid; i++) {
        g_autoptr(SkepRows) now = skep_exec_within(connection, "SELECT pg_backend_pid()", timeout, error);
        if (!now || number_in(now, 0) != first.pid)
            return now && refuse_pooler(error);
    }
    return first.pid != second.pid || refuse_pooler(error);
}
