/* What records of every kind have in common. */
#include "server/transfer/records.h"

const SkepKindInfo skep_kinds[SKEP_KIND_COUNT] = {
    [SKEP_KIND_CATALOG] = {"catalog", "catalogs", 0, 0},
    [SKEP_KIND_DATABASE] = {"database", "databases", 1, 0},
    [SKEP_KIND_TABLE] = {"table", "tables", 2, 100},
    [SKEP_KIND_PARTITION] = {"partition", "partitions", 3, 1000},
    [SKEP_KIND_STATISTICS] = {"statistics", "statistics", 3, 1000},
    [SKEP_KIND_FUNCTION] = {"function", "functions", 2, 0},
    [SKEP_KIND_CONSTRAINT] = {"constraint", "constraints", 3, 0},
    [SKEP_KIND_FOREIGN_KEY] = {"foreign key", "foreign keys", 3, 0},
    [SKEP_KIND_ROLE] = {"role", "roles", 0, 0},
    [SKEP_KIND_MEMBERSHIP] = {"membership", "memberships", 0, 0},
    [SKEP_KIND_GRANT] = {"grant", "grants", 0, 0},
};

SkepName skep_shelf_name(const SkepShelf *shelf, const char *key)
{
    if (!shelf->in.catalog)
        return (SkepName){key, NULL, NULL};
    return shelf->in.database ? (SkepName){shelf->in.catalog, shelf->in.database, key}
                              : (SkepName){shelf->in.catalog, key, NULL};
}

void skep_records_flag(json_t *records, const char *key, const char *member, const char *reason)
{
    skep_json_set_text(skep_json_ensure_object(records, key), member, reason);
}

SkepNames *skep_records_keys(const json_t *records)
{
    SkepNames *keys = skep_names_new();
    const char *key;
    json_t *record;
    json_object_foreach ((json_t *)records, key, record)
        g_ptr_array_add(keys, g_strdup(key));
    return keys;
}

void skep_records_each_descriptor(json_t *records, void (*visit)(json_t *descriptor, gconstpointer data),
                                  gconstpointer data)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        json_t *descriptor = json_object_get(record, "descriptor");
        if (descriptor && g_hash_table_add(seen, descriptor))
            visit(descriptor, data);
    }
}

json_t *skep_records_pack(json_t *records)
{
    json_t *packed = json_object();
    json_t *descriptors = json_array();
    const json_t *last = NULL;
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        json_t *copy = json_copy(record);
        json_t *descriptor = json_object_get(record, "descriptor");
        if (descriptor && descriptor != last)
            json_array_append(descriptors, descriptor);
        if (descriptor)
            json_object_set_new(copy, "descriptor", json_integer((json_int_t)json_array_size(descriptors) - 1));
        last = descriptor;
        json_object_set_new(packed, key, copy);
    }
    return json_pack("{s:o, s:o}", "records", packed, "descriptors", descriptors);
}

json_t *skep_records_unpack(json_t *packed)
{
    json_t *records = skep_json_ensure_object(packed, "records");
    const json_t *descriptors = json_object_get(packed, "descriptors");
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        const json_t *position = json_object_get(record, "descriptor");
        if (json_is_integer(position))
            json_object_set(record, "descriptor", json_array_get(descriptors, json_integer_value(position)));
    }
    return records;
}
