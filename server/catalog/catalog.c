/* Opening and closing a catalog. */
#include "common/location.h"
#include "common/model_json.h"
#include "server/catalog/files.h"
#include "server/catalog/partition_list.h"
#include "server/catalog/session.h"
#include "server/catalog/table_names.h"

#define CACHE_BYTES (32 * 1024 * 1024)

static SkepCatalogOptions with_defaults(const SkepCatalogOptions *given)
{
    return (SkepCatalogOptions){
        .postgres = g_strdup(given->postgres),
        .warehouse = g_strdup(given->warehouse),
        .roots = given->roots ? g_strdupv((GStrv)given->roots) : g_new0(char *, 1),
        .storage = given->storage,
        .only_reads = given->only_reads,
        .sessions = given->sessions ? given->sessions : CLAMP(4 * g_get_num_processors(), 8, 32),
        .event_seconds = given->event_seconds ? given->event_seconds : 24 * 60 * 60,
        .versions_kept = given->versions_kept ? given->versions_kept : 100,
        .lock_seconds = given->lock_seconds ? given->lock_seconds : 300,
        .timeout = given->timeout ? given->timeout : SKEP_POSTGRES_TIMEOUT,
    };
}

static GStrv resolve_roots(const SkepCatalogOptions *options)
{
    unsigned count = g_strv_length((GStrv)options->roots);
    GStrv places = g_new0(char *, count + 2);
    for (unsigned i = 0; i < count; i++)
        places[i] = skep_storage_resolve(options->roots[i]);
    places[count] = skep_storage_resolve(options->warehouse);
    return places;
}

/* The catalog `hive` and its database `default`, which every Hive client expects. */
static bool make_builtins(SkepCatalog *catalog, GError **error)
{
    const char *warehouse = catalog->options.warehouse;
    if (skep_location_local_path(warehouse) &&
        !skep_storage_make_directory(catalog->options.storage, warehouse, NULL, error))
        return false;

    g_autoptr(SkepDatabase) database = skep_database_new();
    database->catalog = g_strdup(SKEP_DEFAULT_CATALOG);
    database->name = g_strdup("default");
    database->description = g_strdup("Default Hive database");
    database->location = g_strdup(warehouse);
    database->owner = g_strdup("public");
    database->owner_type = g_strdup("ROLE");
    database->create_time = skep_now();
    g_autoptr(json_t) definition = skep_database_to_json(database);

    g_autoptr(SkepSession) session = skep_session_borrow(catalog, error);
    if (!session)
        return false;
    skep_sql_queue(session,
                   "INSERT INTO catalogs (name, description, location, create_time)"
                   " VALUES ($1, 'Default catalog for Hive', $2, $3) ON CONFLICT DO NOTHING",
                   SKEP_ARGS(skep_arg_catalog(NULL), skep_arg_text(warehouse), skep_arg_integer(skep_now())));
    skep_sql_queue(
        session,
        "INSERT INTO databases (catalog, name, definition, place) VALUES ($1, 'default', $2, $3)"
        " ON CONFLICT DO NOTHING",
        SKEP_ARGS(skep_arg_catalog(NULL), skep_arg_json(definition), skep_arg_take_text(skep_place_of(warehouse))));
    return skep_sql_wait(session, error);
}

SkepCatalog *skep_catalog_open(const SkepCatalogOptions *options, GError **error)
{
    g_autoptr(SkepCatalog) catalog = g_new0(SkepCatalog, 1);
    catalog->options = with_defaults(options);
    catalog->root_places = resolve_roots(&catalog->options);
    catalog->tables = skep_cache_new(CACHE_BYTES, (GDestroyNotify)skep_table_unref);
    catalog->descriptors = skep_cache_new(CACHE_BYTES, (GDestroyNotify)skep_descriptor_unref);
    catalog->partition_lists = skep_cache_new(SKEP_PARTITION_LISTS_BYTES, (GDestroyNotify)skep_partition_list_unref);
    catalog->table_names = skep_cache_new(CACHE_BYTES, (GDestroyNotify)skep_table_names_unref);
    catalog->pool.use.limit = catalog->options.sessions;
    g_mutex_init(&catalog->pool.mutex);
    catalog->pool.losses = 1; /* those of the server that ran before */
    g_mutex_init(&catalog->pool.settling);
    g_cond_init(&catalog->pool.released);
    g_cond_init(&catalog->pool.returned);

    const char *postgres = catalog->options.postgres;
    if (!skep_check_pooler(postgres, catalog->options.timeout, error) ||
        (!options->only_reads && !skep_migrate(postgres, error)))
        return NULL;
    catalog->watchdog = skep_watchdog_start(postgres, catalog->options.timeout);
    if (!options->only_reads && (!make_builtins(catalog, error) || !skep_files_recover(catalog, 0, error)))
        return NULL;
    return g_steal_pointer(&catalog);
}

void skep_catalog_close(SkepCatalog *catalog)
{
    g_queue_clear_full(&catalog->pool.idle, (GDestroyNotify)skep_session_close);
    g_clear_pointer(&catalog->watchdog, skep_watchdog_stop);
    g_mutex_clear(&catalog->pool.mutex);
    g_mutex_clear(&catalog->pool.settling);
    g_cond_clear(&catalog->pool.released);
    g_cond_clear(&catalog->pool.returned);
    skep_cache_free(catalog->tables);
    skep_cache_free(catalog->descriptors);
    skep_cache_free(catalog->partition_lists);
    skep_cache_free(catalog->table_names);
    g_free((char *)catalog->options.postgres);
    g_free((char *)catalog->options.warehouse);
    g_strfreev((GStrv)catalog->options.roots);
    g_strfreev(catalog->root_places);
    g_free(catalog);
}

const SkepCatalogOptions *skep_catalog_options(const SkepCatalog *catalog)
{
    return &catalog->options;
}

bool skep_catalog_ping(SkepCatalog *catalog, GError **error)
{
    return skep_watchdog_ping(catalog->watchdog, error);
}
