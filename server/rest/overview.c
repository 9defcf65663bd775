/* The API's description, the caller, and the server at a glance. */
#include "common/location.h"
#include "common/version.h"
#include "server/access/secrets.h"
#include "server/catalog/totals.h"
#include "server/engines.h"
#include "server/rest/operations.h"

static json_t *get_open_api(SkepRestCall *call, GError **error G_GNUC_UNUSED)
{
    return json_incref((json_t *)call->document);
}

static json_t *get_session(SkepRestCall *call, GError **error G_GNUC_UNUSED)
{
    return json_pack("{s:s*, s:b, s:b, s:s}", "name", call->actor->name, "admin", !call->actor->read_only,
                     "token_required", skep_request_needs_credentials(call->request), "version", SKEP_VERSION);
}

static char *shown_warehouse(const SkepRestCall *call)
{
    return skep_secret_shown("location", skep_catalog_options(call->catalog)->warehouse);
}

static json_t *get_overview(SkepRestCall *call, GError **error)
{
    SkepCatalogSize size;
    if (!skep_catalog_size(call->catalog, &size, error))
        return NULL;
    const SkepServices *services = call->services;
    SkepPoolUse pool = skep_catalog_pool_use(call->catalog);
    g_autofree char *warehouse = shown_warehouse(call);
    return json_pack("{s:s, s:I, s:s, s:s, s:I, s:I, s:{s:i, s:i, s:i, s:i}, s:o}", "version", SKEP_VERSION,
                     "start_time", (json_int_t)services->start_time, "thrift_uri", services->thrift_uri, "warehouse",
                     warehouse, "databases", (json_int_t)size.databases, "tables", (json_int_t)size.tables, "pool",
                     "limit", pool.limit, "open", pool.open, "busy", pool.busy, "waiting", pool.waiting, "calls",
                     skep_metrics_summarise(services->metrics));
}

static json_t *list_engines(SkepRestCall *call, GError **error)
{
    const char *given = skep_rest_text(call, "lake");
    g_autofree char *lake = NULL;
    if (given && !(lake = skep_location_normalise(given, error)))
        return NULL;
    const SkepServices *services = call->services;
    g_autofree char *warehouse = shown_warehouse(call);
    SkepEngineSetup setup = {services->settings, services->storage, services->thrift_uri, warehouse, lake};
    json_t *engines = skep_engines_describe(&setup, error);
    return engines ? skep_rest_list_until(engines, NULL) : NULL;
}

const SkepOperation skep_overview_operations[] = {
    {"getOpenApi", get_open_api},
    {"getSession", get_session},
    {"getOverview", get_overview},
    {"listEngines", list_engines},
    {NULL, NULL},
};
