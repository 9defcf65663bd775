#include "server/scheduler/events/routes.h"

#include "common/hash.h"
#include "common/location.h"
#include "common/log.h"
#include "crawler/glob.h"
#include "server/catalog/metastore.h"
#include "server/scheduler/scheduler.h"

/* A crawler may name registered tables, which can come or move while it stays the same. */
#define TABLES_RECHECK_US (10 * G_TIME_SPAN_SECOND)

typedef struct {
    char *crawler;
    bool watches;
    char *queue;
    GPtrArray *places; /* its targets, and its tables' locations */
    SkepGlobs *globs;
} Route;

struct SkepRouter {
    const SkepServices *services;

    GMutex lock;       /* for the rest */
    GPtrArray *routes; /* never changed, only replaced; NULL until first needed */
    unsigned generation;
    gint64 expires_us;
};

SkepRouter *skep_router_new(const SkepServices *services)
{
    SkepRouter *router = g_new0(SkepRouter, 1);
    router->services = services;
    g_mutex_init(&router->lock);
    return router;
}

void skep_router_free(SkepRouter *router)
{
    g_clear_pointer(&router->routes, g_ptr_array_unref);
    g_mutex_clear(&router->lock);
    g_free(router);
}

static void route_free(gpointer data)
{
    Route *route = data;
    g_free(route->crawler);
    g_free(route->queue);
    g_ptr_array_unref(route->places);
    g_clear_pointer(&route->globs, skep_globs_free);
    g_free(route);
}

/* A table that is missing is left out; the crawler's runs report it. */
static bool add_table(Route *route, SkepCatalog *catalog, const char *database, const char *name, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    const bool qualified = g_strv_length(parts) == 2;
    g_autoptr(SkepMetastore) metastore = skep_catalog_metastore_new(catalog, route->crawler);
    g_autoptr(GError) problem = NULL;
    g_autoptr(SkepTable) table =
        metastore->get_table(metastore, qualified ? parts[0] : database, qualified ? parts[1] : name, &problem);
    if (skep_error_is(problem, SKEP_ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    char *location = table && table->location ? skep_location_normalise(table->location, NULL) : NULL;
    if (location)
        g_ptr_array_add(route->places, location);
    return true;
}

static bool add_route(GPtrArray *routes, SkepCatalog *catalog, const json_t *crawler, GError **error)
{
    const json_t *events = json_object_get(crawler, "events");
    g_auto(GStrv) include = skep_json_to_strv(json_object_get(crawler, "include"));
    g_auto(GStrv) exclude = skep_json_to_strv(json_object_get(crawler, "exclude"));
    Route *route = g_new(Route, 1);
    *route = (Route){
        .crawler = g_strdup(skep_json_text(crawler, "name")),
        .watches = json_is_true(json_object_get(events, "watch")),
        .queue = g_strdup(skep_json_text(events, "queue")),
        .places = g_ptr_array_new_with_free_func(g_free),
        .globs = skep_globs_new(include, exclude, error),
    };
    g_ptr_array_add(routes, route);

    g_auto(GStrv) targets = skep_json_to_strv(json_object_get(crawler, "targets"));
    for (char **target = targets; *target; target++)
        g_ptr_array_add(route->places, g_strdup(*target));
    g_auto(GStrv) tables = skep_json_to_strv(json_object_get(crawler, "tables"));
    bool ok = route->globs != NULL;
    for (char **table = tables; ok && *table; table++)
        ok = add_table(route, catalog, skep_json_text(crawler, "database"), *table, error);
    return ok;
}

static bool heeds_events(const json_t *crawler)
{
    const json_t *events = json_object_get(crawler, "events");
    return json_is_true(json_object_get(events, "watch")) || skep_json_text(events, "queue");
}

static GPtrArray *current_routes(SkepRouter *router, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&router->lock);
    const unsigned generation = skep_crawlers_generation(router->services->scheduler);
    if (router->routes && generation == router->generation && g_get_monotonic_time() < router->expires_us)
        return g_ptr_array_ref(router->routes);

    g_autoptr(json_t) crawlers = skep_crawlers_list(router->services->scheduler, (SkepPage){0}, error);
    if (!crawlers)
        return NULL;
    g_autoptr(GPtrArray) routes = g_ptr_array_new_with_free_func(route_free);
    bool names_tables = false;
    for (size_t i = 0; i < json_array_size(crawlers); i++) {
        const json_t *crawler = json_array_get(crawlers, i);
        if (!heeds_events(crawler))
            continue;
        if (!add_route(routes, router->services->catalog, crawler, error))
            return NULL;
        names_tables |= json_array_size(json_object_get(crawler, "tables")) > 0;
    }
    g_clear_pointer(&router->routes, g_ptr_array_unref);
    router->routes = g_ptr_array_ref(routes);
    router->generation = generation;
    router->expires_us = names_tables ? g_get_monotonic_time() + TABLES_RECHECK_US : G_MAXINT64;
    return g_steal_pointer(&routes);
}

static GHashTable *string_set_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
}

void skep_event_sources_clear(SkepEventSources *sources)
{
    g_clear_pointer(&sources->roots, g_hash_table_unref);
    g_clear_pointer(&sources->queues, g_hash_table_unref);
}

bool skep_router_sources(SkepRouter *router, SkepEventSources *sources, GError **error)
{
    g_autoptr(GPtrArray) routes = current_routes(router, error);
    if (!routes)
        return false;
    skep_event_sources_clear(sources);
    *sources = (SkepEventSources){string_set_new(), string_set_new()};
    for (unsigned i = 0; i < routes->len; i++) {
        const Route *route = g_ptr_array_index(routes, i);
        if (route->queue)
            g_hash_table_add(sources->queues, g_strdup(route->queue));
        for (unsigned j = 0; route->watches && j < route->places->len; j++) {
            if (skep_location_local_path(g_ptr_array_index(route->places, j)))
                g_hash_table_add(sources->roots, g_strdup(g_ptr_array_index(route->places, j)));
        }
    }
    return true;
}

/* A table format's log is read whatever the patterns include. */
static bool is_wanted(const Route *route, const char *path, SkepChangeKind kind)
{
    if (!skep_change_matters(path))
        return false;
    if (kind == SKEP_CHANGE_FOLDER || skep_change_is_in_log(path))
        return skep_globs_admit_folder(route->globs, path);
    return skep_globs_admit_file(route->globs, path);
}

/* In the spelling of `place`, which may be s3a: where the event says s3:. */
static char *folder_of(const char *place, const char *path, SkepChangeKind kind)
{
    g_autofree char *location = skep_location_join(place, path);
    return kind == SKEP_CHANGE_FILE ? skep_location_parent(location) : g_steal_pointer(&location);
}

/* False if only a full pass will do. */
static bool collect_folders(const Route *route, const char *place, SkepChanges *changes, GHashTable *folders)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, changes);
    for (gpointer location, value; g_hash_table_iter_next(&each, &location, &value);) {
        const SkepChangeKind kind = GPOINTER_TO_INT(value);
        if (kind == SKEP_CHANGE_FOLDER && skep_location_below(place, location))
            return false;
        const char *path = skep_location_below(location, place);
        if (!path || (*path && !is_wanted(route, path, kind)))
            continue;
        char *folder = *path ? folder_of(place, path, kind) : g_strdup(place);
        /* No catalog can hold such a name, and a full pass warns of it. */
        if (g_utf8_validate(folder, -1, NULL))
            g_hash_table_add(folders, folder);
        else
            g_free(folder);
    }
    return true;
}

static bool deliver_to(SkepRouter *router, const Route *route, SkepChanges *changes, json_t *told, GError **error)
{
    g_autoptr(GHashTable) folders = string_set_new();
    bool narrow = true;
    for (unsigned i = 0; narrow && i < route->places->len; i++)
        narrow = collect_folders(route, g_ptr_array_index(route->places, i), changes, folders);
    if (narrow && g_hash_table_size(folders) == 0)
        return true;

    g_autofree char **list = narrow ? (char **)g_hash_table_get_keys_as_array(folders, NULL) : NULL;
    g_autoptr(GError) problem = NULL;
    if (skep_crawler_notify(router->services->scheduler, route->crawler, list, &problem)) {
        skep_log_debug("events queued", "crawler", route->crawler, "folders",
                       narrow ? SKEP_LOG_NUMBER(g_hash_table_size(folders)) : "all");
        json_array_append_new(told, json_string(route->crawler));
    } else if (!skep_error_is(problem, SKEP_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    return true;
}

json_t *skep_router_deliver(SkepRouter *router, const char *queue, SkepChanges *changes, GError **error)
{
    g_autoptr(GPtrArray) routes = current_routes(router, error);
    if (!routes)
        return NULL;
    g_autoptr(json_t) told = json_array();
    for (unsigned i = 0; i < routes->len; i++) {
        const Route *route = g_ptr_array_index(routes, i);
        const bool listens = queue ? g_strcmp0(route->queue, queue) == 0 : route->watches;
        if (listens && !deliver_to(router, route, changes, told, error))
            return NULL;
    }
    return g_steal_pointer(&told);
}
