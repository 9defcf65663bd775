/* A bounded, thread-safe map for counted objects that never change. Private to the catalog. */
#pragma once

#include "common/model.h"

typedef struct {
    guint64 high;
    guint64 low;
} SkepCacheKey;

/* The key of a database or table, in whatever case it is given. Names may share one, so check what it finds. */
SkepCacheKey skep_cache_key_of(const SkepName *name);

typedef struct SkepCache SkepCache;

/* Objects are atomic reference-counted boxes, and `unref` releases one. */
SkepCache *skep_cache_new(size_t budget, GDestroyNotify unref);
void skep_cache_free(SkepCache *cache);

/* A new reference, or NULL. */
gpointer skep_cache_get(SkepCache *cache, SkepCacheKey key);

/* Takes its own reference, replacing what had the key. `cost` is roughly the object's size in bytes. */
void skep_cache_put(SkepCache *cache, SkepCacheKey key, gconstpointer object, size_t cost);

void skep_cache_remove(SkepCache *cache, SkepCacheKey key);
void skep_cache_clear(SkepCache *cache);
