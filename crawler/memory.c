/* The memory that the command line keeps: one file of records, mapped on first use and replaced when flushed.
 * A record is a 32-bit length, the key with its NUL, and the value. A hash of all that comes last. */
#include "crawler/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "common/hash.h"
#include "common/log.h"

typedef struct {
    SkepFileMemory base;
    char *path;
    GMutex lock;
    bool loaded;
    GBytes *stored;     /* the mapped file, or NULL */
    GHashTable *unused; /* the set of keys in `stored` that nobody has asked for; each points into its record */
    GHashTable *used;   /* likewise, those that somebody has */
    GHashTable *fresh;  /* key to GBytes, both owned */
} Memory;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

static guint32 record_length(const char *key)
{
    guint32 length;
    memcpy(&length, key - sizeof length, sizeof length);
    return length;
}

static GBytes *stored_value(const Memory *memory, const char *key)
{
    size_t key_size = strlen(key) + 1;
    const char *start = g_bytes_get_data(memory->stored, NULL);
    return g_bytes_new_from_bytes(memory->stored, (size_t)(key - start) + key_size, record_length(key) - key_size);
}

static void load(Memory *memory)
{
    if (memory->loaded)
        return;
    memory->loaded = true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(memory->path, false, NULL);
    guint64 hash;
    if (!file || g_mapped_file_get_length(file) < sizeof hash)
        return;
    const char *at = g_mapped_file_get_contents(file);
    const char *end = at + g_mapped_file_get_length(file) - sizeof hash;
    memcpy(&hash, end, sizeof hash);
    if (hash != XXH3_64bits(at, (size_t)(end - at)))
        return;

    memory->stored = g_mapped_file_get_bytes(file);
    while (end - at > (ptrdiff_t)sizeof(guint32)) {
        const char *key = at + sizeof(guint32);
        guint32 length = record_length(key);
        if (length > end - key || !memchr(key, '\0', length))
            return;
        g_hash_table_add(memory->unused, (char *)key);
        at = key + length;
    }
}

static GBytes *memory_get(SkepFileMemory *self, const char *key)
{
    Memory *memory = (Memory *)self;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    load(memory);
    GBytes *fresh = g_hash_table_lookup(memory->fresh, key);
    if (fresh)
        return g_bytes_ref(fresh);
    gpointer stored;
    if (g_hash_table_steal_extended(memory->unused, key, &stored, NULL))
        g_hash_table_add(memory->used, stored);
    else
        stored = g_hash_table_lookup(memory->used, key);
    return stored ? stored_value(memory, stored) : NULL;
}

static void memory_put(SkepFileMemory *self, const char *key, GBytes *value)
{
    Memory *memory = (Memory *)self;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    load(memory);
    g_hash_table_remove(memory->unused, key);
    g_hash_table_remove(memory->used, key);
    g_hash_table_replace(memory->fresh, g_strdup(key), g_bytes_ref(value));
}

typedef struct {
    FILE *file;
    XXH3_state_t *hash;
} Writer;

/* Failures show in ferror(). */
static void write_bytes(const Writer *writer, const void *bytes, size_t length)
{
    XXH3_64bits_update(writer->hash, bytes, length);
    fwrite(bytes, 1, length, writer->file);
}

static void write_stored(gpointer key, gpointer value G_GNUC_UNUSED, gpointer writer)
{
    write_bytes(writer, (const char *)key - sizeof(guint32), sizeof(guint32) + record_length(key));
}

static void write_fresh(gpointer key, gpointer value, gpointer writer)
{
    size_t key_size = strlen(key) + 1;
    guint32 length = (guint32)(key_size + g_bytes_get_size(value));
    write_bytes(writer, &length, sizeof length);
    write_bytes(writer, key, key_size);
    write_bytes(writer, g_bytes_get_data(value, NULL), g_bytes_get_size(value));
}

/* Needs no fsync: a file that a crash tore fails its hash. */
static bool save(Memory *memory)
{
    g_autofree char *directory = g_path_get_dirname(memory->path);
    g_autofree char *temporary = g_strconcat(memory->path, ".XXXXXX", NULL);
    int descriptor = g_mkdir_with_parents(directory, 0700) == 0 ? g_mkstemp(temporary) : -1;
    if (descriptor < 0)
        return false;

    g_autoptr(XXH3_state_t) state = XXH3_createState();
    XXH3_64bits_reset(state);
    Writer writer = {fdopen(descriptor, "w"), state};
    g_hash_table_foreach(memory->unused, write_stored, &writer);
    g_hash_table_foreach(memory->used, write_stored, &writer);
    g_hash_table_foreach(memory->fresh, write_fresh, &writer);
    guint64 hash = XXH3_64bits_digest(state);
    write_bytes(&writer, &hash, sizeof hash);

    bool written = !ferror(writer.file);
    if (fclose(writer.file) == 0 && written && rename(temporary, memory->path) == 0)
        return true;
    remove(temporary);
    return false;
}

static void memory_flush(SkepFileMemory *self, bool complete)
{
    Memory *memory = (Memory *)self;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    bool forgets = complete && g_hash_table_size(memory->unused) > 0;
    if (forgets)
        g_hash_table_remove_all(memory->unused);
    if ((forgets || g_hash_table_size(memory->fresh) > 0) && !save(memory))
        skep_log_warning("cannot keep the crawl's cache, so the next crawl will read every file", "path", memory->path,
                         "cause", g_strerror(errno));
    /* Planning and writing can use the room. */
    g_hash_table_remove_all(memory->fresh);
    g_hash_table_remove_all(memory->used);
    g_hash_table_remove_all(memory->unused);
    g_clear_pointer(&memory->stored, g_bytes_unref);
    memory->loaded = false;
}

static void memory_free(SkepFileMemory *self)
{
    Memory *memory = (Memory *)self;
    g_hash_table_unref(memory->fresh);
    g_hash_table_unref(memory->used);
    g_hash_table_unref(memory->unused);
    g_bytes_unref(memory->stored);
    g_mutex_clear(&memory->lock);
    g_free(memory->path);
    g_free(memory);
}

SkepFileMemory *skep_file_memory_open(const char *path)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){
        .base = {memory_get, memory_put, memory_flush, memory_free},
        .path = g_strdup(path),
        .unused = g_hash_table_new(skep_hash_text, g_str_equal),
        .used = g_hash_table_new(skep_hash_text, g_str_equal),
        .fresh = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
    };
    g_mutex_init(&memory->lock);
    return &memory->base;
}
