#include "server/catalog/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/log.h"

#define ROUND G_TIME_SPAN_SECOND
#define LONGEST_PING (3 * G_TIME_SPAN_SECOND)
#define LONGEST_STATEMENT (5 * G_TIME_SPAN_MINUTE)

#define SILENT "it did not answer within --postgres-timeout"
#define THE_BACKEND                                                                                                    \
    " FROM pg_stat_activity WHERE pid = %" G_GINT64_FORMAT " AND usename = session_user"                               \
    " AND extract(epoch FROM backend_start) * 1000000 <= %" G_GINT64_FORMAT

struct SkepWatchdog {
    const char *postgres;
    GTimeSpan timeout;
    GThread *thread;
    PGconn *connection; /* the thread's own */
    atomic_bool silent;
    atomic_bool writes_in_doubt;

    GMutex mutex; /* guards the rest */
    GCond changed;
    GPtrArray *watches;
    GArray *orphans;
    guint64 rounds_wanted;
    guint64 rounds_begun;
    guint64 rounds_ended;
    GError *failure; /* of the last round */
    bool stopping;
};

struct SkepWatched {
    SkepWatchdog *dog;
    int socket; /* a duplicate, since libpq closes its own whenever it likes */
    SkepBackend backend;
    _Atomic gint64 waiting_since; /* 0 while it does not wait */
    _Atomic(const char *) verdict;
    gint64 suspected_wait; /* the `waiting_since` at which the last round found its backend idle */
};

typedef struct {
    SkepBackend backend;
    gint64 lost_at;
} Orphan;

static void close_socket(gpointer watch)
{
    close(((SkepWatched *)watch)->socket);
}

static void watch_unref(gpointer watch)
{
    g_atomic_rc_box_release_full(watch, close_socket);
}

SkepWatched *skep_watch_start(SkepWatchdog *dog, PGconn *connection, SkepBackend backend, GError **error)
{
    int socket = fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0);
    if (socket < 0)
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "cannot connect to PostgreSQL: %s", g_strerror(errno));
    SkepWatched *watch = g_atomic_rc_box_new(SkepWatched);
    *watch = (SkepWatched){.dog = dog, .socket = socket, .backend = backend};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    g_ptr_array_add(dog->watches, watch);
    return watch;
}

void skep_watch_stop(SkepWatched *watch, bool lost)
{
    SkepWatchdog *dog = watch->dog;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    if (lost) {
        const Orphan orphan = {watch->backend, g_get_monotonic_time()};
        g_array_append_val(dog->orphans, orphan);
    }
    g_ptr_array_remove_fast(dog->watches, watch);
}

void skep_watch_enter(SkepWatched *watch)
{
    atomic_store_explicit(&watch->waiting_since, g_get_monotonic_time(), memory_order_relaxed);
}

void skep_watch_leave(SkepWatched *watch)
{
    atomic_store_explicit(&watch->waiting_since, 0, memory_order_relaxed);
}

const char *skep_watch_verdict(const SkepWatched *watch)
{
    return watch->verdict;
}

static void cut(SkepWatched *watch, const char *verdict)
{
    watch->verdict = verdict;
    shutdown(watch->socket, SHUT_RDWR);
}

static SkepRows *ask(SkepWatchdog *dog, const char *sql, GError **error)
{
    SkepRows *rows = skep_exec_within(dog->connection, sql, dog->timeout, error);
    if (PQtransactionStatus(dog->connection) != PQTRANS_IDLE)
        g_clear_pointer(&dog->connection, PQfinish);
    return rows;
}

static bool tell(SkepWatchdog *dog, const char *sql, GError **error)
{
    g_autoptr(SkepRows) rows = ask(dog, sql, error);
    return rows != NULL;
}

/* libpq counts its timeout in whole seconds, so it may give up early. */
static bool timed_out(const SkepWatchdog *dog, gint64 began)
{
    return g_get_monotonic_time() - began >= dog->timeout / 2;
}

/* A kept connection that fails at once says only that PostgreSQL was restarted. */
static bool reach(SkepWatchdog *dog, gint64 began, GError **error)
{
    if (dog->connection && tell(dog, "SELECT", NULL))
        return true;
    if (timed_out(dog, began))
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "lost the connection to PostgreSQL: " SILENT);
    g_clear_pointer(&dog->connection, PQfinish);
    dog->connection = skep_connect_within(dog->postgres, dog->timeout, NULL, error);
    return dog->connection != NULL;
}

/* A large message on a slow link leaves the backend waiting for its client, too. */
static bool bytes_flow(const SkepWatched *watch)
{
    struct tcp_info info;
    socklen_t size = sizeof info;
    return getsockopt(watch->socket, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
           MIN(info.tcpi_last_data_sent, info.tcpi_last_data_recv) * G_TIME_SPAN_MILLISECOND < ROUND;
}

static bool examine(SkepWatchdog *dog, SkepWatched *watch, GError **error)
{
    const gint64 since = watch->waiting_since;
    const GTimeSpan waited = since ? g_get_monotonic_time() - since : 0;
    if (waited < dog->timeout || bytes_flow(watch))
        return true;
    if (waited > LONGEST_STATEMENT) {
        cut(watch, "a statement took more than five minutes");
        return true;
    }
    g_autofree char *sql = g_strdup_printf("SELECT" THE_BACKEND " AND wait_event IS DISTINCT FROM 'ClientRead'",
                                           watch->backend.pid, watch->backend.reached_at);
    g_autoptr(SkepRows) working = ask(dog, sql, error);
    if (!working)
        return false;

    /* Twice, since the answer may have been on its way the first time. */
    const bool idle = skep_rows_count(working) == 0;
    if (idle && watch->suspected_wait == since && watch->waiting_since == since)
        cut(watch, SILENT);
    watch->suspected_wait = idle ? since : 0;
    return true;
}

static gpointer watch_ref(gconstpointer watch, G_GNUC_UNUSED gpointer data)
{
    return g_atomic_rc_box_acquire((gpointer)watch);
}

static GPtrArray *copy_watches(SkepWatchdog *dog)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    return g_ptr_array_copy(dog->watches, watch_ref, NULL);
}

static bool examine_all(SkepWatchdog *dog, GError **error)
{
    g_autoptr(GPtrArray) watches = copy_watches(dog);
    for (unsigned i = 0; i < watches->len; i++) {
        if (!examine(dog, watches->pdata[i], error))
            return false;
    }
    return true;
}

/* A pooler may have passed the backend on, so only a transaction from before the loss counts. */
static bool end_orphans(SkepWatchdog *dog, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_mutex_lock(&dog->mutex);
    const unsigned count = dog->orphans->len;
    for (unsigned i = 0; i < count; i++) {
        const Orphan *orphan = &g_array_index(dog->orphans, Orphan, i);
        g_string_append_printf(sql,
                               "SELECT pg_terminate_backend(pid)" THE_BACKEND
                               " AND xact_start < now() - interval '%" G_GINT64_FORMAT " microseconds';",
                               orphan->backend.pid, orphan->backend.reached_at,
                               g_get_monotonic_time() - orphan->lost_at);
    }
    g_mutex_unlock(&dog->mutex);
    if (count == 0)
        return true;

    /* What PostgreSQL itself refuses is not tried again. */
    const bool ended = tell(dog, sql->str, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    if (dog->connection)
        g_array_remove_range(dog->orphans, 0, count);
    return ended;
}

/* It needs new blocks on the disk, and leaves nothing. */
static bool try_writing(SkepWatchdog *dog, GError **error)
{
    if (!dog->writes_in_doubt)
        return true;
    if (!tell(dog, "CREATE TABLE trial_write AS SELECT generate_series(1, 10000); DROP TABLE trial_write", error))
        return false;
    dog->writes_in_doubt = false;
    return true;
}

static void declare_silent(SkepWatchdog *dog)
{
    dog->silent = true;
    g_autoptr(GPtrArray) watches = copy_watches(dog);
    for (unsigned i = 0; i < watches->len; i++)
        cut(watches->pdata[i], SILENT);
}

/* A refusal to connect condemns no session: those that are open may well work. */
static bool run_round(SkepWatchdog *dog, GError **error)
{
    const gint64 began = g_get_monotonic_time();
    if (!reach(dog, began, error)) {
        if (timed_out(dog, began))
            declare_silent(dog);
        else
            dog->silent = false;
        return false;
    }
    dog->silent = false;
    return examine_all(dog, error) && end_orphans(dog, error) && try_writing(dog, error);
}

/* False once it is to stop. */
static bool await_round(SkepWatchdog *dog)
{
    const gint64 due = g_get_monotonic_time() + (dog->silent ? 0 : ROUND);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    while (!dog->stopping && dog->rounds_wanted <= dog->rounds_begun &&
           g_cond_wait_until(&dog->changed, &dog->mutex, due))
        continue;
    dog->rounds_begun++;
    return !dog->stopping;
}

static void publish(SkepWatchdog *dog, GError *failure)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    if (failure && !dog->failure)
        skep_log_error("PostgreSQL is failing", "error", failure->message);
    else if (!failure && dog->failure)
        skep_log_info("PostgreSQL works again");
    g_clear_error(&dog->failure);
    dog->failure = failure;
    dog->rounds_ended++;
    g_cond_broadcast(&dog->changed);
}

static gpointer keep_watch(gpointer data)
{
    SkepWatchdog *dog = data;
    while (await_round(dog)) {
        GError *failure = NULL;
        run_round(dog, &failure);
        publish(dog, failure);
    }
    return NULL;
}

SkepWatchdog *skep_watchdog_start(const char *postgres, GTimeSpan timeout)
{
    SkepWatchdog *dog = g_new(SkepWatchdog, 1);
    *dog = (SkepWatchdog){
        .postgres = postgres,
        .timeout = timeout,
        .watches = g_ptr_array_new_with_free_func(watch_unref),
        .orphans = g_array_new(false, false, sizeof(Orphan)),
        .rounds_wanted = 1, /* takes its connection before sessions take them all */
    };
    g_mutex_init(&dog->mutex);
    g_cond_init(&dog->changed);
    dog->thread = g_thread_new("watchdog", keep_watch, dog);
    return dog;
}

void skep_watchdog_stop(SkepWatchdog *dog)
{
    g_mutex_lock(&dog->mutex);
    dog->stopping = true;
    g_cond_broadcast(&dog->changed);
    g_mutex_unlock(&dog->mutex);
    g_thread_join(dog->thread);

    PQfinish(dog->connection);
    g_ptr_array_unref(dog->watches);
    g_array_unref(dog->orphans);
    g_clear_error(&dog->failure);
    g_cond_clear(&dog->changed);
    g_mutex_clear(&dog->mutex);
    g_free(dog);
}

bool skep_watchdog_admit(SkepWatchdog *dog, GError **error)
{
    return !dog->silent || skep_fail(error, SKEP_ERROR_UNAVAILABLE, "cannot connect to PostgreSQL: " SILENT);
}

bool skep_watchdog_ping(SkepWatchdog *dog, GError **error)
{
    if (!skep_watchdog_admit(dog, error))
        return false;
    const gint64 deadline = g_get_monotonic_time() + MIN(LONGEST_PING, dog->timeout);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dog->mutex);
    const guint64 round = dog->rounds_wanted = dog->rounds_begun + 1;
    g_cond_broadcast(&dog->changed);
    while (dog->rounds_ended < round && g_cond_wait_until(&dog->changed, &dog->mutex, deadline))
        continue;
    if (dog->rounds_ended < round)
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "PostgreSQL is slow to answer");
    return !dog->failure || skep_fail(error, SKEP_ERROR_UNAVAILABLE, "%s", dog->failure->message);
}

void skep_watchdog_doubt_writes(SkepWatchdog *dog)
{
    dog->writes_in_doubt = true;
}
