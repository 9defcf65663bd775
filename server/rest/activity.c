/* /locks and /events */
#include "server/catalog/events.h"
#include "server/catalog/locks.h"
#include "server/rest/operations.h"

enum {
    MOST_TARGETS_SHOWN = 100
};

typedef struct {
    json_t *items;
    gint64 after;
    size_t limit;
} LockPage;

static json_t *lock_to_json(const SkepLockEntry *entry)
{
    json_t *lock = json_pack(
        "{s:I, s:s, s:s*, s:s*, s:s*, s:I, s:I, s:I, s:[]}", "id", (json_int_t)entry->state.id, "state",
        entry->state.acquired ? "acquired" : "waiting", "user", entry->holder.user, "host", entry->holder.host, "agent",
        entry->holder.agent, "create_time", (json_int_t)(entry->requested_ms / 1000), "heartbeat_time",
        (json_int_t)(entry->heartbeat_ms / 1000), "expire_time", (json_int_t)(entry->expires_ms / 1000), "targets");
    if (entry->state.acquired)
        json_object_set_new(lock, "acquire_time", json_integer(entry->acquired_ms / 1000));
    return lock;
}

static void add_lock_part(const SkepLockEntry *entry, gpointer data)
{
    LockPage *page = data;
    json_t *lock = json_array_get(page->items, json_array_size(page->items) - 1);
    if (!lock || skep_json_integer(lock, "id") != entry->state.id) {
        if (entry->state.id <= page->after || json_array_size(page->items) == page->limit)
            return;
        lock = lock_to_json(entry);
        json_array_append_new(page->items, lock);
    }
    if (entry->blocked_by && !json_object_get(lock, "blocked_by"))
        json_object_set_new(lock, "blocked_by", json_integer(entry->blocked_by));
    json_object_set_new(lock, "target_count", json_integer(skep_json_integer(lock, "target_count") + 1));
    json_t *targets = json_object_get(lock, "targets");
    const SkepLockTarget *target = &entry->part.target;
    if (json_array_size(targets) < MOST_TARGETS_SHOWN)
        json_array_append_new(targets, json_pack("{s:s, s:s, s:s*, s:s*}", "mode",
                                                 skep_lock_mode_name(entry->part.mode), "database", target->database,
                                                 "table", target->table, "partition", target->partition));
}

static json_t *list_locks(SkepRestCall *call, GError **error)
{
    g_autoptr(json_t) items = json_array();
    LockPage page = {.items = items, .limit = skep_rest_page(call).limit};
    SkepLockTarget only = {.database = call->name.database, .table = call->name.table};
    if (!skep_rest_cursor_number(call, &page.after, error) ||
        !skep_locks_each(call->catalog, &only, add_lock_part, &page, error))
        return NULL;
    return skep_rest_list(call, g_steal_pointer(&items), "id");
}

static json_t *release_lock(SkepRestCall *call, GError **error)
{
    return skep_lock_release(call->catalog, call->actor, skep_rest_integer(call, "lock"), error) ? json_null() : NULL;
}

/* Never the objects themselves, so no parameter can leak here. A table's version leads to its difference. */
static json_t *event_to_json(const SkepEvent *event)
{
    json_t *json = json_pack("{s:I, s:I, s:s, s:s, s:s*, s:s*, s:s*, s:s}", "id", (json_int_t)event->id, "time",
                             (json_int_t)event->time, "type", event->type, "catalog", event->catalog, "database",
                             event->database, "table", event->table_name, "author", event->author, "via", event->via);
    if (event->table_name)
        json_object_set_new(json, "version", json_integer(event->table_version));
    if (event->partition_count > 0) {
        json_object_set_new(json, "partition_count", json_integer(event->partition_count));
        json_object_set_new(json, "partitions", skep_json_from_strings(event->partition_names));
    }
    return json;
}

static json_t *list_events(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepNames) tables = skep_names_new();
    g_ptr_array_add(tables, call->name.table ? g_utf8_strdown(call->name.table, -1) : NULL);
    SkepEventQuery query = {
        .after = skep_rest_integer(call, "after"),
        .limit = skep_rest_page(call).limit,
        .newest_first = g_str_equal(skep_rest_text(call, "order"), "newest"),
        .database = call->name.database,
        .tables = call->name.table ? tables : NULL,
    };
    if (!skep_rest_cursor_number(call, query.newest_first ? &query.before : &query.after, error))
        return NULL;
    g_autoptr(SkepEvents) events = skep_events_read(call->catalog, &query, error);
    if (!events)
        return NULL;
    json_t *items = json_array();
    for (unsigned i = 0; i < events->len; i++)
        json_array_append_new(items, event_to_json(events->pdata[i]));
    return skep_rest_list(call, items, "id");
}

const SkepOperation skep_activity_operations[] = {
    {"listLocks", list_locks},
    {"releaseLock", release_lock},
    {"listEvents", list_events},
    {NULL, NULL},
};
