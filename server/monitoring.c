#include "server/monitoring.h"

#include "common/log.h"
#include "common/version.h"

static bool get_health(SkepRequest *request, GError **error)
{
    /* Anyone may ask, so the cause goes to the log only. */
    g_autoptr(GError) cause = NULL;
    if (!skep_catalog_ping(skep_request_services(request)->catalog, &cause)) {
        skep_log_warning("health check failed", "error", cause->message);
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "the catalog's database does not answer, or takes no writes");
    }
    skep_reply_json(request, 200, json_pack("{s:s}", "status", "ok"));
    return true;
}

static bool get_metrics(SkepRequest *request, GError **error G_GNUC_UNUSED)
{
    skep_reply_string(request, 200, "text/plain; version=0.0.4; charset=utf-8",
                      skep_metrics_render(skep_request_services(request)->metrics));
    return true;
}

static void collect_process(SkepMetricsPage *page, gpointer data)
{
    const SkepServices *services = data;
    skep_metrics_family(page, "skep_build_info", "gauge", "The running version.");
    skep_metrics_sample(page, 1, "version", SKEP_VERSION, NULL);
    skep_metrics_family(page, "skep_start_time_seconds", "gauge", "When the server started, in Unix time.");
    skep_metrics_sample(page, services->start_time, NULL);

    skep_metrics_family(page, "skep_database_up", "gauge", "1 if /health would answer 200.");
    skep_metrics_sample(page, skep_catalog_ping(services->catalog, NULL), NULL);

    SkepPoolUse pool = skep_catalog_pool_use(services->catalog);
    skep_metrics_family(page, "skep_pool_sessions", "gauge", "Open database sessions.");
    skep_metrics_sample(page, pool.busy, "state", "busy", NULL);
    skep_metrics_sample(page, pool.open - pool.busy, "state", "idle", NULL);
    skep_metrics_family(page, "skep_pool_limit", "gauge", "The most database sessions that may be open.");
    skep_metrics_sample(page, pool.limit, NULL);
    skep_metrics_family(page, "skep_pool_waiting", "gauge", "Calls waiting for a database session.");
    skep_metrics_sample(page, pool.waiting, NULL);
}

void skep_monitoring_add(SkepHttp *http, SkepServices *services)
{
    static const SkepDoor door = {.name = "monitoring"};
    /* Unnamed, so that probes and scrapes do not count as calls. */
    static const SkepRoute routes[] = {
        {.method = "GET", .path = "/health", .access = SKEP_ACCESS_OPEN, .handle = get_health},
        {.method = "GET",
         .path = "/metrics",
         .access = SKEP_ACCESS_READ,
         .handle = get_metrics,
         .outlasts_database = true},
    };
    skep_http_add(http, &door, routes, G_N_ELEMENTS(routes), NULL);
    skep_metrics_add_collector(services->metrics, collect_process, services);
}
