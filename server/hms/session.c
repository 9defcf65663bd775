/* Calls about the connection and the server. */
#include "server/hms/session.h"

#include "common/version.h"
#include "hms_session_types.h"
#include "server/catalog/catalogs.h"

#define CHECK_TYPE_CHANGES "disallow.incompatible.col.type.changes"

/* What setMetaConf may set, and the defaults. Only the first changes what skep does; the others tune Hive's own
 * workings, and its clients set them unasked. */
static const struct {
    const char *key;
    const char *value;
} connection_settings[] = {
    {CHECK_TYPE_CHANGES, "true"},      {"try.direct.sql", "true"},          {"try.direct.sql.ddl", "true"},
    {"client.socket.timeout", "600s"}, {"client.capability.check", "true"},
};

/* Hive 2 writes hive.metastore.KEY where Hive 3 writes metastore.KEY. */
static const char *short_key(const char *key)
{
    if (key && g_str_has_prefix(key, "hive.metastore."))
        key += strlen("hive.");
    return key && g_str_has_prefix(key, "metastore.") ? key + strlen("metastore.") : "";
}

static const char *connection_setting(const SkepHmsCall *call, const char *key)
{
    const char *chosen = skep_params_get(call->peer->settings, key);
    for (size_t i = 0; !chosen && i < G_N_ELEMENTS(connection_settings); i++)
        if (g_str_equal(key, connection_settings[i].key))
            return connection_settings[i].value;
    return chosen;
}

bool skep_hms_checks_type_changes(const SkepHmsCall *call)
{
    return g_ascii_strcasecmp(connection_setting(call, CHECK_TYPE_CHANGES), "false") != 0;
}

static const char *find_connection_setting(const SkepHmsCall *call, const char *key, GError **error)
{
    const char *value = connection_setting(call, short_key(key));
    return value ? value
                 : skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "Invalid configuration key %s", key ? key : "");
}

static bool get_meta_conf(SkepHmsCall *call, HmsRpcGetMetaConfArgs *args, GError **error)
{
    const char *value = find_connection_setting(call, args->key, error);
    return value && skep_hms_reply_string(call, value);
}

static bool is_boolean(const char *text)
{
    return g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0;
}

static bool set_meta_conf(SkepHmsCall *call, HmsRpcSetMetaConfArgs *args, GError **error)
{
    const char *old = find_connection_setting(call, args->key, error);
    if (!old)
        return false;
    if (!args->value || is_boolean(old) != is_boolean(args->value))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Invalid configuration value %s for key %s",
                         args->value ? args->value : "", args->key);
    if (!call->peer->settings)
        call->peer->settings = skep_params_new();
    skep_params_set(call->peer->settings, short_key(args->key), args->value);
    return true;
}

static const char *server_setting(SkepHmsCall *call, const char *key)
{
    const SkepCatalogOptions *options = skep_catalog_options(call->catalog);
    if (g_str_equal(short_key(key), "warehouse.dir"))
        return options->warehouse;
    if (g_str_equal(key, "hive.txn.timeout") || g_str_equal(short_key(key), "txn.timeout"))
        return skep_hms_keep(call, g_strdup_printf("%" G_GINT64_FORMAT "s", options->lock_seconds));
    return connection_setting(call, short_key(key));
}

static bool get_config_value(SkepHmsCall *call, HmsRpcGetConfigValueArgs *args, GError **error)
{
    const char *key = args->name ? args->name : "hive";
    if (!g_str_has_prefix(key, "hive") && !g_str_has_prefix(key, "hdfs") && !g_str_has_prefix(key, "mapred") &&
        !g_str_has_prefix(key, "metastore")) {
        skep_hms_raise_as(call, SKEP_ERROR_DENIED, HMS_TYPE_CONFIG_VAL_SECURITY_EXCEPTION);
        return skep_fail(error, SKEP_ERROR_DENIED, "For security reasons, the config key %s cannot be accessed", key);
    }
    const char *value = server_setting(call, key);
    return skep_hms_reply_string(call, value ? value : args->defaultValue);
}

static bool set_ugi(SkepHmsCall *call, HmsRpcSetUgiArgs *args, G_GNUC_UNUSED GError **error)
{
    g_free(call->peer->user);
    call->peer->user = g_strdup(args->user_name);
    g_ptr_array_add(args->group_names, g_strdup(args->user_name));
    return skep_hms_reply_names(call, args->group_names);
}

static bool get_metastore_db_uuid(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, GError **error)
{
    g_autofree char *uuid = skep_catalogs_uuid(call->catalog, error);
    return uuid && skep_hms_reply_string(call, uuid);
}

static bool do_nothing(G_GNUC_UNUSED SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool get_name(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    return skep_hms_reply_string(call, "skep");
}

/* The version of the API, which is what Hive answers and its clients compare. */
static bool get_version(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    return skep_hms_reply_string(call, "4.0");
}

static bool get_status(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    enum {
        ALIVE = 2,
        WARNING = 5
    };
    return skep_hms_reply_i32(call, skep_catalog_ping(call->catalog, NULL) ? ALIVE : WARNING);
}

static bool get_status_details(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GError) cause = NULL;
    return skep_hms_reply_string(call,
                                 skep_catalog_ping(call->catalog, &cause) ? "skep " SKEP_VERSION : cause->message);
}

static bool alive_since(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    return skep_hms_reply_i64(call, skep_hms_start_time(call->hms));
}

/* How often each Thrift method has been called, by name. */
static json_t *count_calls(SkepHmsCall *call)
{
    g_autoptr(json_t) summary = skep_metrics_summarise(skep_hms_metrics(call->hms));
    json_t *counts = json_object();
    size_t i;
    const json_t *meter;
    json_array_foreach (json_object_get(summary, "methods"), i, meter)
        if (g_strcmp0(skep_json_text(meter, "door"), "thrift") == 0)
            json_object_set(counts, skep_json_text(meter, "method"), json_object_get(meter, "calls"));
    return counts;
}

static bool get_counters(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    g_autoptr(json_t) counts = count_calls(call);
    skep_thrift_put_field(call->out, SKEP_HMS_RESULT, SKEP_THRIFT_MAP);
    skep_thrift_put_map(call->out, SKEP_THRIFT_STRING, SKEP_THRIFT_I64, json_object_size(counts));
    const char *method;
    const json_t *count;
    json_object_foreach (counts, method, count) {
        skep_thrift_put_string(call->out, method);
        skep_thrift_put_i64(call->out, json_integer_value(count));
    }
    return true;
}

static bool get_counter(SkepHmsCall *call, HmsRpcGetCounterArgs *args, G_GNUC_UNUSED GError **error)
{
    g_autoptr(json_t) counts = count_calls(call);
    return skep_hms_reply_i64(call, skep_json_integer(counts, args->key));
}

static bool get_options(SkepHmsCall *call, G_GNUC_UNUSED gpointer args, G_GNUC_UNUSED GError **error)
{
    skep_thrift_field_params(call->out, SKEP_HMS_RESULT, NULL);
    return true;
}

#define ONE_WAY(method, text)                                                                                          \
    {                                                                                                                  \
        .name = #method, .args_type = hms_rpc_##method##_args_get_type, .handler = do_nothing, .note = (text)          \
    }

const SkepHmsArea skep_hms_session = {
    "Session and server",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(set_ugi, .note = "Names the author of this connection's writes. It is not a login."),
        SKEP_HMS_METHOD_AS("getMetaConf", get_meta_conf, get_meta_conf),
        SKEP_HMS_METHOD_AS("setMetaConf", set_meta_conf, set_meta_conf, .note = "Lasts as long as the connection."),
        SKEP_HMS_METHOD(get_config_value, .note = "Knows the warehouse directory and `hive.txn.timeout`."),
        SKEP_HMS_METHOD_AS("flushCache", flush_cache, do_nothing, .note = "No read is ever stale, so it does nothing."),
        SKEP_HMS_METHOD(get_metastore_db_uuid, .note = "The same on all servers of one PostgreSQL database."),
        SKEP_HMS_METHOD_AS("getName", get_name, get_name),
        SKEP_HMS_METHOD_AS("getVersion", get_version, get_version, .note = "The version of the API."),
        SKEP_HMS_METHOD_AS("getStatus", get_status, get_status, .note = "`WARNING` while PostgreSQL does not answer."),
        SKEP_HMS_METHOD_AS("getStatusDetails", get_status_details, get_status_details),
        SKEP_HMS_METHOD_AS("aliveSince", alive_since, alive_since),
        SKEP_HMS_METHOD_AS("getCounters", get_counters, get_counters, .note = "Calls so far, by method."),
        SKEP_HMS_METHOD_AS("getCounter", get_counter, get_counter),
        SKEP_HMS_METHOD_AS("getOptions", get_options, get_options, .note = "There are none."),
        ONE_WAY(reinitialize, "Does nothing."),
        ONE_WAY(shutdown, "Stops nothing: Hive's clients send it whenever they close."),
        {0},
    },
};
