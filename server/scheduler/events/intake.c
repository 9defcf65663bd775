#include "server/scheduler/events/intake.h"

#include "common/hash.h"
#include "common/log.h"
#include "server/crawl_roots.h"
#include "server/scheduler/events/notification.h"
#include "server/scheduler/events/sqs.h"
#include "server/scheduler/events/watcher.h"

enum {
    FOLLOW_MS = 250, /* between looks at the list of crawlers, and between tries after a failure */
    GATHER_MS = 20,  /* a job's files come together, and are then crawled together */
    MAX_WAITING_CHANGES = 100000,
};

struct SkepIntake {
    const SkepServices *services;
    SkepRouter *router;
    GCancellable *stop;
    GThread *thread;

    /* The rest belongs to the thread. */
    SkepEventSources sources;
    GHashTable *readers;  /* a queue's URL to its SkepQueueReader */
    SkepStorage *storage; /* confined to the crawl roots */
    SkepWatcher *watcher; /* NULL until there is something to watch */
    SkepChanges *waiting; /* seen by the watcher, and not yet queued */
    gint64 follow_us;     /* when to follow the crawlers next */
    gint64 deliver_us;    /* when to deliver what is waiting */
    gint64 complained_us;
};

json_t *skep_intake_receive(SkepIntake *intake, const json_t *notification, GError **error)
{
    g_autoptr(SkepChanges) changes = skep_changes_new();
    if (!skep_notification_read(notification, changes, error))
        return NULL;
    return skep_router_deliver(intake->router, NULL, changes, error);
}

static void free_reader(gpointer reader)
{
    skep_queue_reader_free(reader);
}

SkepIntake *skep_intake_new(const SkepServices *services)
{
    SkepIntake *intake = g_new(SkepIntake, 1);
    *intake = (SkepIntake){
        .services = services,
        .router = skep_router_new(services),
        .stop = g_cancellable_new(),
        .readers = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, free_reader),
        .waiting = skep_changes_new(),
    };
    return intake;
}

/* Once a minute at most, since a failure is tried again several times a second. */
static void complain(SkepIntake *intake, const GError *error)
{
    const gint64 now_us = g_get_monotonic_time();
    if (intake->complained_us && now_us < intake->complained_us + G_TIME_SPAN_MINUTE)
        return;
    intake->complained_us = now_us;
    skep_log_warning("file events are delayed", "error", error->message);
}

static void follow_queues(SkepIntake *intake)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, intake->readers);
    for (gpointer url; g_hash_table_iter_next(&each, &url, NULL);) {
        if (!g_hash_table_contains(intake->sources.queues, url))
            g_hash_table_iter_remove(&each);
    }
    g_hash_table_iter_init(&each, intake->sources.queues);
    for (gpointer url; g_hash_table_iter_next(&each, &url, NULL);) {
        if (!g_hash_table_contains(intake->readers, url))
            g_hash_table_insert(intake->readers, g_strdup(url), skep_queue_reader_start(intake->router, url));
    }
}

static bool start_watcher(SkepIntake *intake, GError **error)
{
    if (!intake->storage && !(intake->storage = skep_crawl_roots_storage(intake->services, error)))
        return false;
    const gint64 limit = skep_settings_number(intake->services->settings, "max-watches");
    intake->watcher = skep_watcher_new(intake->storage, limit, intake->stop, error);
    return intake->watcher != NULL;
}

static bool follow_crawlers(SkepIntake *intake, GError **error)
{
    if (!skep_router_sources(intake->router, &intake->sources, error))
        return false;
    follow_queues(intake);
    if (!intake->watcher && g_hash_table_size(intake->sources.roots) == 0)
        return true;
    if (!intake->watcher && !start_watcher(intake, error))
        return false;
    skep_watcher_set_roots(intake->watcher, intake->sources.roots, intake->waiting);
    return true;
}

/* What cannot be queued waits, but within bounds: in the end a change of everything stands for it. */
static bool deliver_waiting(SkepIntake *intake, GError **error)
{
    g_autoptr(json_t) crawlers = skep_router_deliver(intake->router, NULL, intake->waiting, error);
    if (!crawlers && g_hash_table_size(intake->waiting) <= MAX_WAITING_CHANGES)
        return false;
    g_hash_table_remove_all(intake->waiting);
    if (!crawlers)
        skep_changes_add(intake->waiting, "file:/", SKEP_CHANGE_FOLDER);
    return crawlers != NULL;
}

static gint64 in_ms(int milliseconds)
{
    return g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

static void do_what_is_due(SkepIntake *intake)
{
    g_autoptr(GError) error = NULL;
    if (g_get_monotonic_time() >= intake->follow_us) {
        if (!follow_crawlers(intake, &error))
            complain(intake, error);
        intake->follow_us = in_ms(FOLLOW_MS);
    }
    g_clear_error(&error);
    if (g_hash_table_size(intake->waiting) == 0) {
        intake->deliver_us = G_MAXINT64;
    } else if (intake->deliver_us == G_MAXINT64) {
        intake->deliver_us = in_ms(GATHER_MS);
    } else if (g_get_monotonic_time() >= intake->deliver_us) {
        intake->deliver_us = deliver_waiting(intake, &error) ? G_MAXINT64 : in_ms(FOLLOW_MS);
        if (error)
            complain(intake, error);
    }
}

static gpointer run(gpointer data)
{
    SkepIntake *intake = data;
    const int stopped = g_cancellable_get_fd(intake->stop);
    while (!g_cancellable_is_cancelled(intake->stop)) {
        do_what_is_due(intake);
        GPollFD ready[] = {
            {.fd = intake->watcher ? skep_watcher_descriptor(intake->watcher) : -1, .events = G_IO_IN},
            {.fd = stopped, .events = G_IO_IN},
        };
        const gint64 left_us = MIN(intake->follow_us, intake->deliver_us) - g_get_monotonic_time();
        g_poll(ready, G_N_ELEMENTS(ready), (int)(MAX(left_us, 0) / G_TIME_SPAN_MILLISECOND + 1));
        if (ready[0].revents)
            skep_watcher_read(intake->watcher, intake->waiting);
    }
    g_cancellable_release_fd(intake->stop);
    return NULL;
}

void skep_intake_start(SkepIntake *intake)
{
    intake->thread = g_thread_new("intake", run, intake);
}

static void cancel_reader(gpointer url G_GNUC_UNUSED, gpointer reader, gpointer data G_GNUC_UNUSED)
{
    skep_queue_reader_cancel(reader);
}

/* Changes still waiting are dropped: the next start begins with a full pass of all that is watched. */
void skep_intake_free(SkepIntake *intake)
{
    g_cancellable_cancel(intake->stop);
    g_clear_pointer(&intake->thread, g_thread_join);
    g_hash_table_foreach(intake->readers, cancel_reader, NULL);
    g_hash_table_unref(intake->readers);
    g_clear_pointer(&intake->watcher, skep_watcher_free);
    g_clear_pointer(&intake->storage, skep_storage_free);
    g_hash_table_unref(intake->waiting);
    skep_event_sources_clear(&intake->sources);
    skep_router_free(intake->router);
    g_object_unref(intake->stop);
    g_free(intake);
}
