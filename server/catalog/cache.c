#include "server/catalog/cache.h"

#include <xxhash.h>

#include "server/catalog/catalog.h"
#include "server/catalog/sql_values.h"

typedef struct {
    SkepCacheKey key; /* first, so that an entry serves as its own key */
    gpointer object;
    size_t cost;
    GList use;
} Entry;

struct SkepCache {
    GMutex mutex;
    GHashTable *entries;
    GQueue by_use; /* most recent first */
    size_t cost;
    size_t budget;
    GDestroyNotify unref;
};

SkepCacheKey skep_cache_key_of(const SkepName *name)
{
    g_autofree char *path =
        g_strjoin("\n", name->catalog ? name->catalog : SKEP_DEFAULT_CATALOG, name->database, name->table, NULL);
    g_autofree char *folded = skep_name_fold(path);
    XXH128_hash_t hash = XXH3_128bits(folded, strlen(folded));
    return (SkepCacheKey){hash.high64, hash.low64};
}

static guint key_hash(gconstpointer pointer)
{
    const SkepCacheKey *key = pointer;
    return (guint)(key->high * 31 + key->low);
}

static gboolean key_equal(gconstpointer first, gconstpointer second)
{
    const SkepCacheKey *a = first;
    const SkepCacheKey *b = second;
    return a->high == b->high && a->low == b->low;
}

SkepCache *skep_cache_new(size_t budget, GDestroyNotify unref)
{
    SkepCache *cache = g_new0(SkepCache, 1);
    g_mutex_init(&cache->mutex);
    cache->entries = g_hash_table_new(key_hash, key_equal);
    cache->budget = budget;
    cache->unref = unref;
    return cache;
}

void skep_cache_free(SkepCache *cache)
{
    skep_cache_clear(cache);
    g_hash_table_unref(cache->entries);
    g_mutex_clear(&cache->mutex);
    g_free(cache);
}

static void evict(SkepCache *cache, Entry *entry)
{
    if (!entry)
        return;
    g_hash_table_remove(cache->entries, entry);
    g_queue_unlink(&cache->by_use, &entry->use);
    cache->cost -= entry->cost;
    cache->unref(entry->object);
    g_free(entry);
}

gpointer skep_cache_get(SkepCache *cache, SkepCacheKey key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->mutex);
    Entry *entry = g_hash_table_lookup(cache->entries, &key);
    if (!entry)
        return NULL;
    g_queue_unlink(&cache->by_use, &entry->use);
    g_queue_push_head_link(&cache->by_use, &entry->use);
    return g_atomic_rc_box_acquire(entry->object);
}

void skep_cache_put(SkepCache *cache, SkepCacheKey key, gconstpointer object, size_t cost)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){key, g_atomic_rc_box_acquire((gpointer)object), cost, {.data = entry}};

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->mutex);
    evict(cache, g_hash_table_lookup(cache->entries, &key));
    while (cache->by_use.tail && cache->cost + cost > cache->budget)
        evict(cache, cache->by_use.tail->data);
    g_hash_table_add(cache->entries, entry);
    g_queue_push_head_link(&cache->by_use, &entry->use);
    cache->cost += cost;
}

void skep_cache_remove(SkepCache *cache, SkepCacheKey key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->mutex);
    evict(cache, g_hash_table_lookup(cache->entries, &key));
}

void skep_cache_clear(SkepCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->mutex);
    while (cache->by_use.tail)
        evict(cache, cache->by_use.tail->data);
}
