#include "common/hash.h"

#include <string.h>
#include <xxhash.h>

static guint64 process_seed(void)
{
    static gsize seed;
    if (g_once_init_enter(&seed)) {
        g_autoptr(GRand) random = g_rand_new();
        guint64 high = g_rand_int(random);
        g_once_init_leave(&seed, (gsize)(high << 32 | g_rand_int(random) | 1));
    }
    return seed;
}

guint64 skep_hash_more(guint64 hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, process_seed() ^ hash);
}

guint skep_hash_text(gconstpointer text)
{
    return (guint)skep_hash_more(0, text, strlen(text));
}

guint skep_hash_bytes(gconstpointer bytes)
{
    size_t size;
    const void *data = g_bytes_get_data((GBytes *)bytes, &size);
    return (guint)skep_hash_more(0, data, size);
}

GList *skep_hash_sort_keys(GList *keys)
{
    return g_list_sort(keys, (GCompareFunc)strcmp);
}
