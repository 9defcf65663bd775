/* Lends sessions to calls, opening them as they are needed. */
#include "server/catalog/files.h"
#include "server/catalog/session.h"

#define WAIT_SECONDS 30

static void give_back(SkepPool *pool, SkepSession *session)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    pool->use.busy--;
    if (session)
        g_queue_push_head(&pool->idle, session);
    g_cond_signal(&pool->released);
    g_cond_signal(&pool->returned);
}

static void discard(SkepSession *session)
{
    /* The next connection may reach a restored or promoted database, where ids, versions and stamps mean other things.
     */
    SkepCatalog *catalog = session->catalog;
    skep_cache_clear(catalog->tables);
    skep_cache_clear(catalog->partition_lists);
    skep_cache_clear(catalog->table_names);
    skep_session_close(session);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->pool.mutex);
    catalog->pool.losses++;
    catalog->pool.use.open--;
    g_cond_broadcast(&catalog->pool.returned);
}

/* Waits until `deadline` for one, as long as any is open. */
static SkepSession *pop_idle(SkepPool *pool, gint64 deadline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    while (deadline && pool->idle.length == 0 && pool->use.open > 0 &&
           g_cond_wait_until(&pool->returned, &pool->mutex, deadline))
        continue;
    return g_queue_pop_head(&pool->idle);
}

static SkepSession *take_idle(SkepPool *pool, gint64 deadline)
{
    SkepSession *session;
    while ((session = pop_idle(pool, deadline)) && !skep_session_revive(session))
        discard(session);
    return session;
}

static SkepSession *open_another(SkepCatalog *catalog, GError **error)
{
    SkepSession *session = skep_session_open(catalog, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->pool.mutex);
    catalog->pool.use.open += session != NULL;
    return session;
}

/* For a caller already counted as busy. If PostgreSQL will take no more connections, one that is open may come free
 * within `patience`. */
static SkepSession *take(SkepCatalog *catalog, GTimeSpan patience, GError **error)
{
    SkepPool *pool = &catalog->pool;
    g_autoptr(GError) refusal = NULL;
    SkepSession *session = NULL;
    if (skep_watchdog_admit(catalog->watchdog, &refusal) && !(session = take_idle(pool, 0)) &&
        !(session = open_another(catalog, &refusal)))
        session = take_idle(pool, g_get_monotonic_time() + patience);
    if (!session) {
        give_back(pool, NULL);
        g_propagate_error(error, g_steal_pointer(&refusal));
    }
    return session;
}

/* No call is served after a loss until the directories of unfinished renames are back, or a table would look empty. */
static bool settle_losses(SkepSession *session, GError **error)
{
    SkepPool *pool = &session->catalog->pool;
    if (pool->losses == pool->losses_settled || session->catalog->options.only_reads)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->settling);
    const unsigned losses = pool->losses;
    if (losses != pool->losses_settled && !skep_files_move_back(session, error))
        return false;
    pool->losses_settled = losses;
    return true;
}

static bool reserve(SkepPool *pool, unsigned limit)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    if (pool->use.busy >= limit) {
        gint64 deadline = g_get_monotonic_time() + WAIT_SECONDS * G_USEC_PER_SEC;
        pool->use.waiting++;
        while (pool->use.busy >= limit && g_cond_wait_until(&pool->released, &pool->mutex, deadline))
            continue;
        pool->use.waiting--;
        if (pool->use.busy >= limit)
            return false;
    }
    pool->use.busy++;
    return true;
}

SkepSession *skep_session_borrow(SkepCatalog *catalog, GError **error)
{
    if (!reserve(&catalog->pool, catalog->pool.use.limit))
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "all %u database sessions stayed busy for %d seconds",
                              catalog->pool.use.limit, WAIT_SECONDS);
    g_autoptr(SkepSession) session = take(catalog, catalog->options.timeout, error);
    return session && settle_losses(session, error) ? g_steal_pointer(&session) : NULL;
}

SkepSession *skep_session_borrow_spare(SkepCatalog *catalog, GError **error)
{
    reserve(&catalog->pool, G_MAXUINT);
    return take(catalog, G_TIME_SPAN_SECOND, error); /* the caller's own is among those open */
}

void skep_session_release(SkepSession *session)
{
    SkepPool *pool = &session->catalog->pool;
    skep_session_reset(session);
    if (session->broken)
        discard(g_steal_pointer(&session));
    give_back(pool, session);
}

SkepPoolUse skep_catalog_pool_use(SkepCatalog *catalog)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->pool.mutex);
    SkepPoolUse use = catalog->pool.use;
    use.busy = use.open - catalog->pool.idle.length; /* without the calls that are still connecting */
    return use;
}
