/* The pipeline of one session: preparing, sending and collecting statements, and transactions over them. */
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "common/hash.h"
#include "common/log.h"
#include "server/catalog/event_store.h"
#include "server/catalog/session.h"
#include "server/catalog/table_store.h"

/* Filters come in endless shapes. Past these bounds a statement is planned each time instead of being kept. */
#define MOST_STATEMENTS 512
#define LONGEST_KEPT_STATEMENT 8192

#define INLINE_ARGS 24

/* SQLSTATEs */
#define DISK_FULL "53100"
#define READ_ONLY "25006"

typedef struct {
    enum {
        PENDING_PREPARE,
        PENDING_QUERY,
        PENDING_SYNC
    } kind;
    const char *sql; /* of a prepare: its key in `statements` */
    SkepRows **out_rows;
} Pending;

SkepSession *skep_session_open(SkepCatalog *catalog, GError **error)
{
    SkepBackend backend;
    PGconn *connection = skep_connect_within(catalog->options.postgres, catalog->options.timeout, &backend, error);
    SkepWatched *watch = connection ? skep_watch_start(catalog->watchdog, connection, backend, error) : NULL;
    if (!watch) {
        PQfinish(connection);
        return NULL;
    }
    SkepSession *session = g_new(SkepSession, 1);
    *session = (SkepSession){
        .catalog = catalog,
        .connection = connection,
        .watch = watch,
        .statements = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free),
        .pending = g_array_new(FALSE, FALSE, sizeof(Pending)),
        .broken = !PQenterPipelineMode(connection),
        .audit = skep_names_new(),
        .versions = skep_tables_new(),
    };
    return session;
}

void skep_session_close(SkepSession *session)
{
    PQfinish(session->connection);
    skep_watch_stop(session->watch, session->broken);
    g_hash_table_unref(session->statements);
    g_array_unref(session->pending);
    g_ptr_array_unref(session->audit);
    g_ptr_array_unref(session->versions);
    g_free(session);
}

SkepCatalog *skep_session_catalog(const SkepSession *session)
{
    return session->catalog;
}

const SkepActor *skep_session_actor(const SkepSession *session)
{
    return session->actor;
}

/* libpq may block in any call that sends. The watch is entered before, and left here. */
static void expect(SkepSession *session, int sent, Pending pending)
{
    skep_watch_leave(session->watch);
    if (sent)
        g_array_append_val(session->pending, pending);
    else
        session->broken = true;
}

/* The name that `sql` is prepared under, or NULL if it is not worth keeping. */
static const char *prepare(SkepSession *session, const char *sql, unsigned count, const Oid *types)
{
    char *name = g_hash_table_lookup(session->statements, sql);
    if (name || g_hash_table_size(session->statements) >= MOST_STATEMENTS || strlen(sql) > LONGEST_KEPT_STATEMENT)
        return name;

    name = g_strdup_printf("s%u", session->statements_made++);
    char *key = g_strdup(sql);
    g_hash_table_insert(session->statements, key, name);
    skep_watch_enter(session->watch);
    expect(session, PQsendPrepare(session->connection, name, sql, (int)count, types),
           (Pending){.kind = PENDING_PREPARE, .sql = key});
    return name;
}

void skep_sql_queue_rows(SkepSession *session, SkepRows **out_rows, const char *sql, SkepArgs args)
{
    const size_t each = sizeof(char *) + sizeof(Oid) + 2 * sizeof(int);
    const char *inline_space[INLINE_ARGS * 3];
    g_autofree const char **heap_space = args.count > INLINE_ARGS ? g_malloc_n(args.count, each) : NULL;
    const char **values = heap_space ? heap_space : inline_space;
    Oid *types = (Oid *)(values + args.count);
    int *lengths = (int *)(types + args.count);
    int *formats = lengths + args.count;
    for (unsigned i = 0; i < args.count; i++) {
        const SkepArg *arg = &args.items[i];
        values[i] = !arg->data && arg->length ? (const char *)&arg->number : arg->data;
        types[i] = arg->type;
        lengths[i] = arg->length;
        formats[i] = !arg->is_text_format;
    }

    const int count = (int)args.count;
    const char *name = prepare(session, sql, args.count, types);
    skep_watch_enter(session->watch);
    int sent = name ? PQsendQueryPrepared(session->connection, name, count, values, lengths, formats, true)
                    : PQsendQueryParams(session->connection, sql, count, types, values, lengths, formats, true);
    expect(session, sent, (Pending){.kind = PENDING_QUERY, .out_rows = out_rows});
    skep_args_clear(args);
}

void skep_sql_queue(SkepSession *session, const char *sql, SkepArgs args)
{
    skep_sql_queue_rows(session, NULL, sql, args);
}

void skep_sql_send(SkepSession *session)
{
    skep_watch_enter(session->watch);
    if (PQflush(session->connection) < 0)
        session->broken = true;
    skep_watch_leave(session->watch);
}

static void send_sync(SkepSession *session)
{
    skep_watch_enter(session->watch);
    expect(session, PQpipelineSync(session->connection), (Pending){.kind = PENDING_SYNC});
}

/* Once the connection has failed, the session is broken and this is NULL. */
static PGresult *next_result(SkepSession *session)
{
    if (session->broken)
        return NULL;
    skep_watch_enter(session->watch);
    PGresult *result = PQgetResult(session->connection);
    skep_watch_leave(session->watch);
    session->broken = PQstatus(session->connection) != CONNECTION_OK;
    return result;
}

static bool report(SkepSession *session, const SkepRows *failure, GError **error)
{
    const char *state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
    if (g_strcmp0(state, DISK_FULL) == 0 || g_strcmp0(state, READ_ONLY) == 0)
        skep_watchdog_doubt_writes(session->catalog->watchdog);
    const char *verdict = skep_watch_verdict(session->watch);
    if (verdict && !state)
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "lost the connection to PostgreSQL: %s", verdict);
    return skep_sql_fail(session->connection, failure, error);
}

/* Reads every result still to come. The first failure is the cause; PostgreSQL skips what follows it. */
static bool collect(SkepSession *session, GError **error)
{
    g_autoptr(SkepRows) failure = NULL;
    bool succeeded = true;
    for (unsigned i = 0; i < session->pending->len && !session->broken; i++) {
        const Pending *pending = &g_array_index(session->pending, Pending, i);
        g_autoptr(SkepRows) result = next_result(session);
        ExecStatusType status = PQresultStatus(result);
        if (pending->kind == PENDING_SYNC) {
            session->broken |= status != PGRES_PIPELINE_SYNC;
            continue;
        }
        PQclear(next_result(session)); /* the NULL that ends each statement's results */

        if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
            if (pending->out_rows)
                *pending->out_rows = g_steal_pointer(&result);
            continue;
        }
        if (pending->kind == PENDING_PREPARE)
            g_hash_table_remove(session->statements, pending->sql);
        if (succeeded)
            failure = g_steal_pointer(&result);
        succeeded = false;
    }
    g_array_set_size(session->pending, 0);
    if (succeeded && !session->broken)
        return true;
    session->transaction_failed = session->in_transaction;
    return report(session, failure, error);
}

bool skep_sql_wait(SkepSession *session, GError **error)
{
    send_sync(session);
    return collect(session, error);
}

SkepRows *skep_sql_query(SkepSession *session, const char *sql, SkepArgs args, GError **error)
{
    g_autoptr(SkepRows) rows = NULL;
    skep_sql_queue_rows(session, &rows, sql, args);
    return skep_sql_wait(session, error) ? g_steal_pointer(&rows) : NULL;
}

SkepRows *skep_sql_read(SkepCatalog *catalog, const char *sql, SkepArgs args, GError **error)
{
    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    if (session)
        return skep_sql_query(session, sql, args, error);
    skep_args_clear(args);
    return NULL;
}

void skep_session_begin(SkepSession *session)
{
    skep_sql_queue(session, "BEGIN", SKEP_NO_ARGS);
    session->in_transaction = true;
}

SkepSession *skep_snapshot_begin(SkepCatalog *catalog, GError **error)
{
    SkepSession *session = skep_session_borrow(catalog, error);
    if (session) {
        skep_sql_queue(session, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", SKEP_NO_ARGS);
        session->in_transaction = true;
    }
    return session;
}

SkepSession *skep_write_begin(SkepCatalog *catalog, const SkepActor *actor, GError **error)
{
    if (actor->read_only)
        return skep_fail_null(error, SKEP_ERROR_DENIED, "these credentials are read-only; writing takes admin rights");
    SkepSession *session = skep_session_borrow(catalog, error);
    if (session) {
        skep_session_begin(session);
        session->actor = actor;
    }
    return session;
}

void skep_write_audit(SkepSession *session, const char *action, const char *object)
{
    g_ptr_array_add(session->audit, g_ascii_strdown(action, -1));
    g_ptr_array_add(session->audit, g_strdup(object));
}

static void end_transaction(SkepSession *session)
{
    session->in_transaction = false;
    session->transaction_failed = false;
    g_ptr_array_set_size(session->audit, 0);
    g_ptr_array_set_size(session->versions, 0);
}

bool skep_write_commit(SkepSession *session, GError **error)
{
    /* PostgreSQL would answer this COMMIT with a rollback, and no error. */
    if (session->transaction_failed)
        return skep_fail(error, SKEP_ERROR_INTERNAL, "an earlier statement of this write failed");

    skep_sql_queue(session, "COMMIT", SKEP_NO_ARGS);
    if (!skep_sql_wait(session, error)) {
        if (session->broken)
            g_prefix_error(error, "the change may or may not have been made: ");
        return false;
    }

    for (unsigned i = 0; i < session->versions->len; i++)
        skep_table_remember(session->catalog, session->versions->pdata[i]);
    for (unsigned i = 0; session->actor && i < session->audit->len; i += 2)
        skep_log_audit(session->audit->pdata[i], session->audit->pdata[i + 1], session->actor->name,
                       session->actor->via);
    end_transaction(session);
    return true;
}

void skep_session_reset(SkepSession *session)
{
    for (unsigned i = 0; i < session->pending->len; i++)
        g_array_index(session->pending, Pending, i).out_rows = NULL;
    if (session->pending->len)
        send_sync(session); /* or a failure among them would make PostgreSQL skip the rollback */
    if (session->in_transaction) {
        skep_sql_queue(session, "ROLLBACK", SKEP_NO_ARGS);
        send_sync(session);
    }
    end_transaction(session);
    session->actor = NULL;
}

void skep_write_abandon(SkepSession *session)
{
    skep_session_reset(session);
    if (session->broken) /* PostgreSQL may not know yet, and would keep the transaction's locks */
        shutdown(PQsocket(session->connection), SHUT_RDWR);
}

bool skep_session_revive(SkepSession *session)
{
    if (session->pending->len)
        (void)collect(session, NULL);

    /* An idle connection has nothing to say, except that the server is going away. */
    return !session->broken && PQtransactionStatus(session->connection) == PQTRANS_IDLE &&
           poll(&(struct pollfd){.fd = PQsocket(session->connection), .events = POLLIN}, 1, 0) == 0;
}
