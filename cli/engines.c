/* skep engines */
#include "server/engines.h"
#include "cli/command.h"
#include "cli/print.h"
#include "common/location.h"
#include "server/listener.h"
#include "server/places.h"

static bool print_engine(const json_t *engines, const char *name, GError **error)
{
    size_t i = 0;
    const json_t *engine = NULL;
    json_array_foreach (engines, i, engine) {
        if (g_str_equal(name, skep_json_text(engine, "name"))) {
            fputs(skep_json_text(engine, "text"), stdout);
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the engine is spark or trino, not '%s'", name);
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *lake = NULL;
    if (operands[1] && !(lake = skep_location_from_argument(operands[1], error)))
        return false;
    g_autofree char *thrift_uri = skep_listener_uri(settings, "thrift", "thrift", NULL, error);
    g_autofree char *warehouse = thrift_uri ? skep_places_warehouse(settings, error) : NULL;
    if (!warehouse)
        return false;
    g_autoptr(SkepStorage) storage = skep_storage_new(settings);
    g_autoptr(json_t) engines =
        skep_engines_describe(&(SkepEngineSetup){settings, storage, thrift_uri, warehouse, lake}, error);
    return engines && print_engine(engines, operands[0], error);
}

const SkepCommand skep_command_engines = {
    .name = "engines",
    .operands = "{spark|trino} [LAKE-URI]",
    .min_operands = 1,
    .max_operands = 2,
    .scopes = "engines",
    .summary = "Print the settings that connect Spark or Trino",
    .examples = "skep engines spark >> conf/spark-defaults.conf\n"
                "skep engines trino s3://lake/raw --thrift catalog.internal:9083 > etc/catalog/skep.properties\n",
    .run = run,
};
