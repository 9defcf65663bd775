#include "server/engines.h"

#include <string.h>

#include "common/location.h"
#include "server/access/ports.h"
#include "server/listener.h"

/* No bucket may have this name, so it has no section of its own and shows what the AWS_* variables say. */
#define ANY_BUCKET "s3://any_bucket/"

typedef struct {
    char *bucket; /* NULL for every bucket that has no entry of its own */
    SkepBucketAccess *access;
} Store;

static void store_free(gpointer data)
{
    Store *store = data;
    g_free(store->bucket);
    skep_bucket_access_free(store->access);
    g_free(store);
}

static bool add_store(GPtrArray *stores, SkepStorage *storage, const char *bucket, GError **error)
{
    g_autofree char *location = bucket ? g_strconcat("s3://", bucket, "/", NULL) : g_strdup(ANY_BUCKET);
    Store store = {.access = skep_storage_bucket_access(storage, location, error)};
    if (!store.access)
        return false;
    /* On AWS itself this is merely the default, and engines left without a region find the bucket's own. */
    if (!store.access->endpoint && g_strcmp0(store.access->region, "us-east-1") == 0)
        g_clear_pointer(&store.access->region, g_free);
    store.bucket = g_strdup(bucket);
    g_ptr_array_add(stores, g_memdup2(&store, sizeof store));
    return true;
}

/* The entry for any bucket, then one for each bucket that has a section. */
static GPtrArray *find_stores(const SkepEngineSetup *setup, GError **error)
{
    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func(store_free);
    if (!add_store(stores, setup->storage, NULL, error))
        return NULL;
    for (const char *const *bucket = skep_settings_buckets(setup->settings); *bucket; bucket++)
        if (!add_store(stores, setup->storage, *bucket, error))
            return NULL;
    return g_steal_pointer(&stores);
}

static char *bucket_of(const char *location)
{
    char *bucket = NULL;
    if (location)
        skep_location_s3_key(location, &bucket);
    return bucket;
}

/* The store that matters most, for an engine that takes only one. NULL if nothing suggests that S3 is in use. */
static const Store *main_store(const SkepEngineSetup *setup, const GPtrArray *stores)
{
    g_autofree char *bucket = bucket_of(setup->lake);
    if (!bucket)
        bucket = bucket_of(setup->warehouse);
    for (unsigned i = 1; i < stores->len; i++)
        if (g_strcmp0(((const Store *)stores->pdata[i])->bucket, bucket) == 0)
            return stores->pdata[i];
    const Store *any = stores->pdata[0];
    if (bucket || any->access->endpoint)
        return any;
    return stores->len > 1 ? stores->pdata[1] : NULL;
}

/* A line of a Java properties file. A NULL value leaves it out. */
static void add_property(GString *text, const char *prefix, const char *key, const char *value)
{
    if (!value)
        return;
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_replace(escaped, "\r", "\\r", 0);
    g_string_append_printf(text, "%s%s=%s\n", prefix, key, escaped->str);
}

static bool needs_credentials(const SkepSettings *settings)
{
    return skep_port_thrift_trust(settings, skep_listener_names_loopback(settings, "thrift")) == SKEP_TRUST_NOBODY;
}

static void secure_spark(GString *text, const SkepSettings *settings)
{
    static const char prefix[] = "spark.hadoop.hive.metastore.";
    if (skep_port_has_tls(settings, "thrift")) {
        g_string_append(text, "# Make the store with: keytool -importcert -file ca.pem -keystore "
                              "/etc/skep/truststore.p12 -storepass changeit\n");
        add_property(text, prefix, "use.SSL", "true");
        add_property(text, prefix, "truststore.path", "/etc/skep/truststore.p12");
        add_property(text, prefix, "truststore.password", "changeit");
    }
    if (!needs_credentials(settings))
        return;
    g_string_append(text, "# Spark's built-in Hive client cannot log in. Give the driver a token in SKEP_TOKEN.\n");
    add_property(text, "spark.sql.hive.metastore.", "version", "4.0.1");
    add_property(text, "spark.sql.hive.metastore.", "jars", "maven");
    add_property(text, prefix, "client.auth.mode", "PLAIN");
    /* Hive takes the password from the setting that has the user's name. */
    add_property(text, prefix, "client.plain.username", "skep.token");
    add_property(text, "spark.hadoop.", "skep.token", "${env.SKEP_TOKEN}");
}

static void secure_trino(GString *text, const SkepSettings *settings)
{
    static const char prefix[] = "hive.metastore.thrift.client.ssl.";
    if (skep_port_has_tls(settings, "thrift")) {
        add_property(text, prefix, "enabled", "true");
        add_property(text, prefix, "trust-certificate", "/etc/skep/ca.pem");
    }
    if (skep_settings_text(settings, "thrift-client-ca")) {
        g_string_append(text, "# A key, then a certificate whose common name is that of a token.\n");
        add_property(text, prefix, "key", "/etc/skep/trino.pem");
    } else if (needs_credentials(settings)) {
        g_string_append(text, "# Trino logs in only with a certificate: give skep --thrift-client-ca.\n");
    }
}

static void write_spark(GString *text, const SkepEngineSetup *setup, const GPtrArray *stores)
{
    add_property(text, "spark.sql.", "catalogImplementation", "hive");
    add_property(text, "spark.hadoop.hive.", "metastore.uris", setup->thrift_uri);
    add_property(text, "spark.sql.", "warehouse.dir", setup->warehouse);
    add_property(text, "spark.hadoop.hive.", "exec.dynamic.partition.mode", "nonstrict");
    secure_spark(text, setup->settings);
    if (!main_store(setup, stores))
        return;
    g_string_append(text,
                    "# Give hadoop-aws the version of your Spark's hadoop-client-api jar. Keys come from AWS_*.\n");
    add_property(text, "spark.", "jars.packages", "org.apache.hadoop:hadoop-aws:3.4.2");
    add_property(text, "spark.hadoop.fs.", "s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem");
    for (unsigned i = 0; i < stores->len; i++) {
        const Store *store = stores->pdata[i];
        const SkepBucketAccess *access = store->access;
        g_autofree char *prefix =
            g_strconcat("spark.hadoop.fs.s3a.", store->bucket ? "bucket." : NULL, store->bucket, ".", NULL);
        add_property(text, prefix, "endpoint.region", access->region);
        add_property(text, prefix, "endpoint", access->endpoint);
        if (access->path_style || store->bucket)
            add_property(text, prefix, "path.style.access", access->path_style ? "true" : "false");
        if (access->anonymous)
            add_property(text, prefix, "aws.credentials.provider",
                         "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider");
    }
}

static void write_trino(GString *text, const SkepEngineSetup *setup, const GPtrArray *stores)
{
    add_property(text, "", "connector.name", "hive");
    add_property(text, "hive.", "metastore.uri", setup->thrift_uri);
    add_property(text, "hive.", "security", "allow-all");
    secure_trino(text, setup->settings);
    g_string_append(text, "# For Trino 458 and later, see docs/engines.md.\n");
    const Store *store = main_store(setup, stores);
    if (!store)
        return;
    if (stores->len > 1)
        g_string_append(text, "# Buckets behind another endpoint need a Trino catalog of their own.\n");
    add_property(text, "hive.s3.", "region", store->access->region);
    add_property(text, "hive.s3.", "endpoint", store->access->endpoint);
    add_property(text, "hive.s3.", "path-style-access", store->access->path_style ? "true" : NULL);
}

json_t *skep_engines_describe(const SkepEngineSetup *setup, GError **error)
{
    static const struct {
        const char *name;
        const char *title;
        const char *file;
        void (*write)(GString *text, const SkepEngineSetup *setup, const GPtrArray *stores);
    } engines[] = {
        {"spark", "Spark", "conf/spark-defaults.conf", write_spark},
        {"trino", "Trino", "etc/catalog/skep.properties", write_trino},
    };
    g_autoptr(GPtrArray) stores = find_stores(setup, error);
    if (!stores)
        return NULL;
    json_t *all = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        engines[i].write(text, setup, stores);
        g_autofree char *valid = g_utf8_make_valid(text->str, -1);
        json_array_append_new(all, json_pack("{s:s, s:s, s:s, s:s}", "name", engines[i].name, "title", engines[i].title,
                                             "file", engines[i].file, "text", valid));
    }
    return all;
}

char *skep_engines_to_text(const json_t *engines)
{
    GString *text = g_string_new(NULL);
    size_t i = 0;
    const json_t *engine = NULL;
    json_array_foreach (engines, i, engine)
        g_string_append_printf(text, "%s# %s: %s\n%s", i ? "\n" : "", skep_json_text(engine, "title"),
                               skep_json_text(engine, "file"), skep_json_text(engine, "text"));
    return g_string_free(text, false);
}
