#include "server/catalog/descriptor_store.h"

#include <xxhash.h>

#include "common/model_json.h"
#include "server/catalog/internal.h"
#include "server/catalog/sql_binary.h"

/* A parsed descriptor and its encodings take about this many times its text. */
#define COST_FACTOR 8

static GBytes *encode_hash(gconstpointer descriptor)
{
    size_t size;
    const void *text = g_bytes_get_data(skep_descriptor_text(descriptor), &size);
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(text, size));
    return g_bytes_new(hash.digest, SKEP_HASH_SIZE);
}

const guint8 *skep_descriptor_hash(const SkepDescriptor *descriptor)
{
    return g_bytes_get_data(skep_memo_get(&descriptor->memo, encode_hash, descriptor), NULL);
}

SkepArg skep_arg_hash(const SkepDescriptor *descriptor)
{
    return (SkepArg){
        .type = SKEP_OID_UUID, .data = (const char *)skep_descriptor_hash(descriptor), .length = SKEP_HASH_SIZE};
}

size_t skep_descriptor_cost(const SkepDescriptor *descriptor)
{
    return COST_FACTOR * g_bytes_get_size(skep_descriptor_text(descriptor));
}

void skep_descriptor_store(SkepSession *session, const SkepDescriptor *descriptor)
{
    /* Two statements: if the collector holds the row, the first waits for it and the second sees it gone. */
    skep_sql_queue(session,
                   "UPDATE descriptors SET used_at = now() WHERE hash = $1 AND used_at < now() - interval '1 day'",
                   SKEP_ARGS(skep_arg_hash(descriptor)));
    skep_sql_queue(
        session,
        "INSERT INTO descriptors (hash, definition) SELECT $1, $2::jsonb"
        " WHERE NOT EXISTS (SELECT FROM descriptors WHERE hash = $1) ON CONFLICT DO NOTHING",
        SKEP_ARGS(skep_arg_hash(descriptor), skep_arg_text(g_bytes_get_data(skep_descriptor_text(descriptor), NULL))));
}

void skep_row_descriptors_clear(SkepRowDescriptors *descriptors)
{
    g_clear_pointer(&descriptors->distinct, g_ptr_array_unref);
    g_clear_pointer(&descriptors->of_row, g_free);
}

static SkepCacheKey cache_key(const char *hash)
{
    SkepCacheKey key;
    memcpy(&key, hash, SKEP_HASH_SIZE);
    return key;
}

static guint hash_hash(gconstpointer hash)
{
    return (guint)cache_key(hash).low;
}

static gboolean hash_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, SKEP_HASH_SIZE) == 0;
}

/* Reads the descriptors whose hashes are in `missing` into `by_hash`, and gives their references to `owner`. */
static bool fetch(SkepSession *session, const GPtrArray *missing, GHashTable *by_hash, SkepDescriptors *owner,
                  GError **error)
{
    GByteArray *hashes = g_byte_array_new();
    skep_binary_array(hashes, SKEP_OID_UUID, missing->len);
    for (unsigned i = 0; i < missing->len; i++)
        skep_binary_value(hashes, missing->pdata[i], SKEP_HASH_SIZE);
    g_autoptr(SkepRows) rows = skep_sql_query(session,
                                              "SELECT (SELECT definition FROM descriptors WHERE hash = wanted.hash)"
                                              " FROM unnest($1) WITH ORDINALITY wanted (hash, n) ORDER BY n",
                                              SKEP_ARGS(skep_arg_take_binary(SKEP_OID_UUID_ARRAY, hashes)), error);
    if (!rows)
        return false;

    for (unsigned i = 0; i < missing->len; i++) {
        g_autoptr(json_t) definition = skep_rows_json(rows, (int)i, 0);
        if (!definition)
            return skep_fail(error, SKEP_ERROR_INTERNAL, "a storage descriptor is missing from the database");
        SkepDescriptor *descriptor = skep_descriptor_from_json(definition);
        g_ptr_array_add(owner, descriptor);
        g_hash_table_insert(by_hash, missing->pdata[i], descriptor);
        skep_cache_put(skep_session_catalog(session)->descriptors, cache_key(missing->pdata[i]), descriptor,
                       COST_FACTOR * PQgetlength(rows, (int)i, 0));
    }
    return true;
}

bool skep_descriptors_load(SkepSession *session, const SkepRows *rows, int column, SkepRowDescriptors *out,
                           GError **error)
{
    const int count = skep_rows_count(rows);
    out->distinct = g_ptr_array_new_with_free_func((GDestroyNotify)skep_descriptor_unref);
    out->of_row = g_new(const SkepDescriptor *, count);

    g_autoptr(GHashTable) by_hash = g_hash_table_new(hash_hash, hash_equal);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (int row = 0; row < count; row++) {
        char *hash = PQgetvalue(rows, row, column);
        if (g_hash_table_contains(by_hash, hash))
            continue;
        SkepDescriptor *cached = skep_cache_get(skep_session_catalog(session)->descriptors, cache_key(hash));
        g_hash_table_insert(by_hash, hash, cached);
        if (cached)
            g_ptr_array_add(out->distinct, cached);
        else
            g_ptr_array_add(missing, hash);
    }
    if (missing->len && !fetch(session, missing, by_hash, out->distinct, error))
        return false;

    for (int row = 0; row < count; row++)
        out->of_row[row] = g_hash_table_lookup(by_hash, PQgetvalue(rows, row, column));
    return true;
}
