#include "server/server.h"

#include <glib-unix.h>

#include "common/clock.h"
#include "common/log.h"
#include "common/version.h"
#include "server/access/ports.h"
#include "server/catalog/roles.h"
#include "server/catalog/search.h"
#include "server/console/console.h"
#include "server/engines.h"
#include "server/glue/glue.h"
#include "server/hms/server.h"
#include "server/listener.h"
#include "server/monitoring.h"
#include "server/places.h"
#include "server/private_postgres.h"
#include "server/rest/rest.h"
#include "server/scheduler/events/intake.h"
#include "server/scheduler/scheduler.h"
#include "server/thrift_over_http.h"

enum {
    /* How long a slow HTTP client may delay the stop. A handler that is running always finishes. */
    STOP_GRACE_SECONDS = 20,
    INDEXING_SECONDS = 2,
    CHECKUP_SECONDS = 1,
};

struct SkepServer {
    SkepServices services;
    SkepPrivatePostgres *postgres; /* NULL with --postgres */
    GSocket *thrift_socket;
    GSocket *http_socket;
    SkepTls *thrift_tls; /* NULL for none, as is the next */
    SkepTls *http_tls;
    char *thrift_uri;
    char *http_url;
    SkepHms *hms;
    SkepHmsServer *thrift;
    SkepHttp *http;
    SkepRest *rest;
    SkepIntake *intake;
    SkepGlue *glue;

    GMainLoop *loop;
    GPtrArray *sources; /* the signals and timers of `loop` */
    GThread *refresher;
    GAsyncQueue *refresher_stop;
};

static void release_source(gpointer source)
{
    g_source_destroy(source);
    g_source_unref(source);
}

static SkepServer *server_new(const SkepSettings *settings)
{
    SkepServer *server = g_new0(SkepServer, 1);
    server->services.settings = settings;
    server->services.start_time = skep_now();
    server->services.metrics = skep_metrics_new();
    server->refresher_stop = g_async_queue_new();
    server->loop = g_main_loop_new(NULL, false);
    server->sources = g_ptr_array_new_with_free_func(release_source);
    return server;
}

typedef SkepPrivatePostgres *(*PostgresSource)(const SkepSettings *settings, GError **error);

static bool open_catalog(SkepServer *server, PostgresSource reach_private, GError **error)
{
    SkepServices *services = &server->services;
    const SkepSettings *settings = services->settings;
    g_autofree char *warehouse = skep_places_warehouse(settings, error);
    g_auto(GStrv) roots = warehouse ? skep_places_listed(settings, "warehouse-root", error) : NULL;
    if (!roots)
        return false;
    services->storage = skep_storage_new(settings);
    const char *address = skep_settings_text(settings, "postgres");
    g_autofree char *home = skep_data_directory(settings);
    bool uses_home = !address || !skep_settings_text(settings, "warehouse");
    if (reach_private == skep_private_postgres_start && uses_home && !skep_data_directory_protect(home, error))
        return false;
    if (!address && !(server->postgres = reach_private(settings, error)))
        return false;
    SkepCatalogOptions options = {
        .postgres = address ? address : skep_private_postgres_address(server->postgres),
        .warehouse = warehouse,
        .roots = roots,
        .storage = services->storage,
        .sessions = skep_settings_number(settings, "sessions"),
        .event_seconds = skep_settings_number(settings, "event-retention") / 1000,
        .versions_kept = skep_settings_number(settings, "versions-kept"),
        .lock_seconds = skep_settings_number(settings, "lock-timeout") / 1000,
        .timeout = skep_settings_number(settings, "postgres-timeout") * G_TIME_SPAN_MILLISECOND,
    };
    services->catalog = skep_catalog_open(&options, error);
    return services->catalog &&
           skep_roles_appoint(services->catalog, skep_settings_list(settings, "admin-user"), error);
}

/* First of all, so that a busy port or a bad certificate is reported before any work is done. */
static bool bind_ports(SkepServer *server, GError **error)
{
    const SkepSettings *settings = server->services.settings;
    if (!(server->thrift_socket = skep_listener_bind(settings, "thrift", error)) ||
        !(server->http_socket = skep_listener_bind(settings, "http", error)) ||
        !skep_port_load_tls(settings, "thrift", &server->thrift_tls, error) ||
        !skep_port_load_tls(settings, "http", &server->http_tls, error))
        return false;
    server->thrift_uri = skep_listener_uri(settings, "thrift", "thrift", server->thrift_socket, NULL);
    server->http_url =
        skep_listener_uri(settings, "http", server->http_tls ? "https" : "http", server->http_socket, NULL);
    server->services.thrift_uri = server->thrift_uri;
    return true;
}

/* Everything that answers on the HTTP port. */
static void add_doors(SkepServer *server)
{
    server->hms = skep_hms_new(server->services.catalog, server->services.metrics);
    server->http = skep_http_new(&server->services);
    skep_monitoring_add(server->http, &server->services);
    skep_thrift_over_http_add(server->http, server->hms);
    server->intake = skep_intake_new(&server->services);
    server->rest = skep_rest_new(server->http, server->intake);
    skep_console_add(server->http);
    server->glue = skep_glue_new(server->http, &server->services);
}

/* Thrift comes last, so that whoever waits for its port finds everything ready. */
static bool open_ports(SkepServer *server, GError **error)
{
    if (!skep_listener_open(server->http_socket, "http", error) ||
        !skep_http_start(server->http, server->http_socket, server->http_tls, error) ||
        !skep_listener_open(server->thrift_socket, "thrift", error))
        return false;
    const SkepSettings *settings = server->services.settings;
    const SkepHmsPolicy policy = {server->services.gate, server->thrift_tls,
                                  skep_port_thrift_trust(settings, skep_listener_is_loopback(server->thrift_socket))};
    server->thrift = skep_hms_server_start(server->hms, server->thrift_socket, &policy, settings, error);
    return server->thrift != NULL;
}

static gboolean on_signal(gpointer data)
{
    SkepServer *server = data;
    g_main_loop_quit(server->loop);
    return G_SOURCE_REMOVE;
}

static gboolean on_tick(gpointer data)
{
    SkepServer *server = data;
    skep_metrics_tick(server->services.metrics);
    return G_SOURCE_CONTINUE;
}

static gboolean on_checkup(gpointer data)
{
    SkepServer *server = data;
    g_autoptr(GError) error = NULL;
    if (!skep_private_postgres_revive(server->postgres, &error))
        skep_log_error("the private PostgreSQL is down", "error", error->message);
    return G_SOURCE_CONTINUE;
}

/* Calls on the Thrift port without credentials do not ask the database whether they need any, so this does. It has
 * a thread, because maintenance can hold up the main loop for minutes. */
static gpointer refresh_credentials(gpointer data)
{
    const SkepServer *server = data;
    while (!g_async_queue_timeout_pop(server->refresher_stop, G_TIME_SPAN_SECOND))
        skep_gate_refresh(server->services.gate, NULL);
    return NULL;
}

/* For a second at most, so that a signal is not kept waiting. */
static gboolean on_indexing(gpointer data)
{
    SkepServer *server = data;
    gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    g_autoptr(GError) error = NULL;
    for (bool more = true; more && g_get_monotonic_time() < deadline;)
        if (!skep_search_catch_up(server->services.catalog, &more, &error))
            skep_log_warning("indexing for search failed", "error", error->message);
    return G_SOURCE_CONTINUE;
}

static gboolean on_maintenance(gpointer data)
{
    SkepServer *server = data;
    g_autoptr(GError) error = NULL;
    if (!skep_catalog_maintain(server->services.catalog, &error))
        skep_log_warning("maintenance failed", "error", error->message);
    return G_SOURCE_CONTINUE;
}

static void watch(SkepServer *server, GSource *source, GSourceFunc callback)
{
    g_source_set_callback(source, callback, server, NULL);
    g_source_attach(source, NULL);
    g_ptr_array_add(server->sources, source);
}

SkepServer *skep_server_start(const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepServer) server = server_new(settings);
    if (!bind_ports(server, error) || !open_catalog(server, skep_private_postgres_start, error))
        return NULL;
    const char *sealing_key = skep_settings_text(settings, "sealing-key");
    if (sealing_key && !skep_access_keys_seal(server->services.catalog, sealing_key, error))
        return NULL;
    server->services.gate = skep_gate_new(server->services.catalog, settings);
    if (!skep_ports_review(settings, skep_listener_is_loopback(server->thrift_socket), server->services.gate, error))
        return NULL;
    if (!(server->services.scheduler = skep_scheduler_new(&server->services, error)))
        return NULL;
    add_doors(server);
    watch(server, g_unix_signal_source_new(SIGTERM), on_signal);
    watch(server, g_unix_signal_source_new(SIGINT), on_signal);
    watch(server, g_timeout_source_new_seconds(SKEP_METRICS_TICK_SECONDS), on_tick);
    if (server->postgres)
        watch(server, g_timeout_source_new_seconds(CHECKUP_SECONDS), on_checkup);
    watch(server, g_timeout_source_new(skep_settings_number(settings, "maintenance-interval")), on_maintenance);
    watch(server, g_timeout_source_new_seconds(INDEXING_SECONDS), on_indexing);
    server->refresher = g_thread_new("credentials", refresh_credentials, server);
    if (!skep_scheduler_start(server->services.scheduler, error) || !open_ports(server, error))
        return NULL;
    skep_intake_start(server->intake);
    skep_log_info("ready", "version", SKEP_VERSION, "thrift", server->thrift_uri, "http", server->http_url);
    return g_steal_pointer(&server);
}

char *skep_server_banner(const SkepServer *server)
{
    const SkepServices *services = &server->services;
    SkepEngineSetup setup = {.settings = services->settings,
                             .storage = services->storage,
                             .thrift_uri = server->thrift_uri,
                             .warehouse = skep_catalog_options(services->catalog)->warehouse};
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) engines = skep_engines_describe(&setup, &error);
    g_autofree char *advice =
        engines ? skep_engines_to_text(engines) : g_strdup_printf("No engine settings: %s\n", error->message);
    return g_strdup_printf("\nskep " SKEP_VERSION " is ready.\n"
                           "  Hive Metastore       %s%s\n"
                           "  Console, REST, Glue  %s\n"
                           "  Warehouse            %s\n\n%s\n",
                           server->thrift_uri, server->thrift_tls ? " (TLS)" : "", server->http_url, setup.warehouse,
                           advice);
}

void skep_server_run(SkepServer *server)
{
    g_main_loop_run(server->loop);
    g_ptr_array_set_size(server->sources, 0);
    skep_log_info("stopping");
}

static gpointer stop_thrift(gpointer thrift)
{
    skep_hms_server_stop(thrift);
    return NULL;
}

/* Both at once, so that neither takes new calls while the other finishes its own. */
static void close_ports(SkepServer *server)
{
    GThread *closer = server->thrift ? g_thread_new("stop", stop_thrift, server->thrift) : NULL;
    if (server->http)
        skep_http_stop(server->http, g_get_monotonic_time() + STOP_GRACE_SECONDS * G_TIME_SPAN_SECOND);
    if (closer)
        g_thread_join(closer);
    g_clear_object(&server->thrift_socket);
    g_clear_object(&server->http_socket);
}

void skep_server_free(SkepServer *server)
{
    close_ports(server);
    g_async_queue_push(server->refresher_stop, server);
    if (server->refresher)
        g_thread_join(server->refresher);
    g_async_queue_unref(server->refresher_stop);
    g_clear_pointer(&server->http, skep_http_free);
    g_clear_pointer(&server->rest, skep_rest_free);
    g_clear_pointer(&server->glue, skep_glue_free);
    g_clear_pointer(&server->hms, skep_hms_free);
    g_clear_pointer(&server->intake, skep_intake_free);
    g_clear_pointer(&server->services.scheduler, skep_scheduler_free);
    g_clear_pointer(&server->thrift_tls, skep_tls_free);
    g_clear_pointer(&server->http_tls, skep_tls_free);
    g_clear_pointer(&server->services.gate, skep_gate_free);
    g_clear_pointer(&server->services.catalog, skep_catalog_close);
    g_clear_pointer(&server->postgres, skep_private_postgres_free);
    g_clear_pointer(&server->services.storage, skep_storage_free);
    skep_metrics_free(server->services.metrics);
    g_ptr_array_unref(server->sources);
    g_main_loop_unref(server->loop);
    g_free(server->thrift_uri);
    g_free(server->http_url);
    g_free(server);
}

bool skep_server_visit(const SkepSettings *settings, SkepCatalogTask task, gconstpointer data, GError **error)
{
    g_autoptr(SkepServer) server = server_new(settings);
    return open_catalog(server, skep_private_postgres_visit, error) && task(server->services.catalog, data, error);
}
