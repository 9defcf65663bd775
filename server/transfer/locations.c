#include "server/transfer/locations.h"

#include <string.h>

#include "common/location.h"

/* Where Spark, Iceberg, Delta, Avro and Athena's partition projection keep a location. */
static const char *const location_parameters[] = {
    "path",
    "location",
    SKEP_ICEBERG_POINTER,
    SKEP_ICEBERG_PREVIOUS,
    "avro.schema.url",
    "write.data.path",
    "write.metadata.path",
    "storage.location.template",
};

/* Partition directories hold `=` too, so the one that parts a rule is followed by the start of a location. */
static const char *find_separator(const char *rule)
{
    for (const char *equals = strchr(rule, '='); equals; equals = strchr(equals + 1, '=')) {
        if (equals[1] == '/' || g_uri_peek_scheme(equals + 1))
            return equals;
    }
    return NULL;
}

static bool add_location(SkepRewrites *rewrites, const char *text, GError **error)
{
    char *location = skep_location_normalise(text, error);
    if (location)
        g_ptr_array_add(rewrites, location);
    return location != NULL;
}

SkepRewrites *skep_rewrites_parse(const char *const *rules, GError **error)
{
    g_autoptr(SkepRewrites) rewrites = skep_names_new();
    for (; *rules; rules++) {
        const char *equals = find_separator(*rules);
        if (!equals || equals == *rules)
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                                  "'%s' is not a rewrite like hdfs://namenode:8020/warehouse=s3://bucket/warehouse",
                                  *rules);
        g_autofree char *from = g_strndup(*rules, equals - *rules);
        if (!add_location(rewrites, from, error) || !add_location(rewrites, equals + 1, error))
            return NULL;
    }
    return g_steal_pointer(&rewrites);
}

SkepRewrites *skep_rewrites_reversed(const SkepRewrites *rewrites)
{
    SkepRewrites *reversed = skep_names_new();
    for (unsigned i = 0; i < rewrites->len; i++)
        g_ptr_array_add(reversed, g_strdup(rewrites->pdata[i ^ 1U]));
    return reversed;
}

/* NULL if no rule fits. */
static char *rewritten(const SkepRewrites *rewrites, const char *text)
{
    g_autofree char *location = text ? skep_location_normalise(text, NULL) : NULL;
    const char *shortest = NULL;
    const char *to = NULL;
    for (unsigned i = 0; location && i < rewrites->len; i += 2) {
        const char *rest = skep_location_below(location, rewrites->pdata[i]);
        if (rest && (!shortest || strlen(rest) < strlen(shortest))) {
            shortest = rest;
            to = rewrites->pdata[i + 1];
        }
    }
    return shortest ? skep_location_join(to, shortest) : NULL;
}

static void rewrite_member(const SkepRewrites *rewrites, json_t *object, const char *member)
{
    g_autofree char *location = rewritten(rewrites, skep_json_text(object, member));
    if (location)
        skep_json_set_text(object, member, location);
}

static void rewrite_parameters(const SkepRewrites *rewrites, json_t *parameters)
{
    for (size_t i = 0; parameters && i < G_N_ELEMENTS(location_parameters); i++)
        rewrite_member(rewrites, parameters, location_parameters[i]);
}

static void rewrite_items(const SkepRewrites *rewrites, const json_t *array, const char *member)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        rewrite_member(rewrites, json_array_get(array, i), member);
}

static void rewrite_descriptor(json_t *descriptor, gconstpointer rewrites)
{
    rewrite_parameters(rewrites, json_object_get(descriptor, "serde_parameters"));
    rewrite_parameters(rewrites, json_object_get(descriptor, "parameters"));
    rewrite_items(rewrites, json_object_get(json_object_get(descriptor, "skew"), "locations"), "location");
    json_t *more =
        json_object_get(json_object_get(json_object_get(descriptor, "extra"), "glue"), "AdditionalLocations");
    for (size_t i = 0; i < json_array_size(more); i++) {
        g_autofree char *location = rewritten(rewrites, json_string_value(json_array_get(more, i)));
        if (location)
            json_array_set_new(more, i, json_string(location));
    }
}

void skep_rewrites_apply(const SkepRewrites *rewrites, json_t *records)
{
    if (rewrites->len == 0)
        return;
    skep_records_each_descriptor(records, rewrite_descriptor, rewrites);
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        rewrite_member(rewrites, record, "location");
        rewrite_member(rewrites, record, "managed_location");
        rewrite_parameters(rewrites, json_object_get(record, "parameters"));
        rewrite_items(rewrites, json_object_get(record, "resources"), "uri");
    }
}

bool skep_rewrites_lead_to(const SkepRewrites *rewrites, const char *location)
{
    for (unsigned i = 1; location && i < rewrites->len; i += 2) {
        if (skep_location_below(location, rewrites->pdata[i]))
            return true;
    }
    return false;
}

static bool lies_inside(const char *location, const char *root)
{
    const char *rest = skep_location_below(location, root);
    return rest && *rest;
}

static bool inside_any(const char *location, char *const *roots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (lies_inside(location, roots[i]))
            return true;
    }
    return false;
}

bool skep_roots_cover(SkepNames *needed, char *const *present, const char *directory, const char *const *preferred,
                      size_t count)
{
    g_autofree char *location = skep_location_normalise(directory, NULL);
    if (!location || !skep_storage_supports(location))
        return false;
    if (inside_any(location, present, g_strv_length((GStrv)present)) ||
        inside_any(location, (char *const *)needed->pdata, needed->len))
        return true;

    char *root = NULL;
    for (size_t i = 0; !root && i < count; i++) {
        g_autofree char *candidate = preferred[i] ? skep_location_normalise(preferred[i], NULL) : NULL;
        if (candidate && lies_inside(location, candidate))
            root = g_steal_pointer(&candidate);
    }
    root = root ? root : skep_location_parent(location);
    if (!root)
        return false;
    for (unsigned i = needed->len; i-- > 0;) {
        if (lies_inside(needed->pdata[i], root))
            g_ptr_array_remove_index(needed, i);
    }
    g_ptr_array_add(needed, root);
    return true;
}
