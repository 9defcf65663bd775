#include "server/catalog/crawl_memory.h"

#include "common/hash.h"
#include "common/log.h"
#include "server/catalog/sql.h"

enum {
    SINGLE_READS = 200, /* a pass that asks for more keys than this loads them all */
    BATCH_ROWS = 2000,
    BATCH_BYTES = 4 << 20,
};

typedef struct {
    SkepFileMemory methods;
    SkepCatalog *catalog;
    gint64 crawler_id;

    GMutex lock;
    GHashTable *values; /* by the key's hash, as are the rest */
    GHashTable *unused; /* loaded, but neither asked for nor put */
    SkepNames *unsaved;
    size_t unsaved_bytes;
    unsigned reads;
} Memory;

/* A location may be too long for an index, and need not be UTF-8. */
static char *hash_of(const char *key)
{
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, key, -1);
}

/* A failure costs only time, so it gives NULL and the crawl goes on. */
static SkepRows *ask(const Memory *memory, const char *sql, SkepArgs args)
{
    g_autoptr(GError) error = NULL;
    SkepRows *rows = skep_sql_read(memory->catalog, sql, args, &error);
    if (!rows)
        skep_log_debug("the memory of files is out of reach", "error", error->message);
    return rows;
}

static void keep_rows(Memory *memory, const SkepRows *rows)
{
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        const char *hash = skep_rows_text(rows, row, 0);
        if (g_hash_table_contains(memory->values, hash))
            continue;
        g_hash_table_insert(memory->values, g_strdup(hash),
                            g_bytes_new(PQgetvalue(rows, row, 1), PQgetlength(rows, row, 1)));
        g_hash_table_add(memory->unused, g_strdup(hash));
    }
}

static void load_all(Memory *memory)
{
    g_autofree char *after = g_strdup("");
    while (after) {
        g_autoptr(SkepRows) rows =
            ask(memory, "SELECT key, value FROM crawl_memory WHERE crawler_id = $1 AND key > $2 ORDER BY key LIMIT $3",
                SKEP_ARGS(skep_arg_integer(memory->crawler_id), skep_arg_text(after), skep_arg_integer(BATCH_ROWS)));
        keep_rows(memory, rows);
        g_free(after);
        after = rows && skep_rows_count(rows) == BATCH_ROWS ? g_strdup(skep_rows_text(rows, BATCH_ROWS - 1, 0)) : NULL;
    }
}

static void load(Memory *memory, const char *hash)
{
    if (++memory->reads > SINGLE_READS) {
        load_all(memory);
        return;
    }
    g_autoptr(SkepRows) rows = ask(memory, "SELECT key, value FROM crawl_memory WHERE crawler_id = $1 AND key = $2",
                                   SKEP_ARGS(skep_arg_integer(memory->crawler_id), skep_arg_text(hash)));
    keep_rows(memory, rows);
}

static GBytes *get(SkepFileMemory *self, const char *key)
{
    Memory *memory = (Memory *)self;
    g_autofree char *hash = hash_of(key);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    if (memory->reads <= SINGLE_READS && !g_hash_table_contains(memory->values, hash))
        load(memory, hash);
    g_hash_table_remove(memory->unused, hash);
    GBytes *value = g_hash_table_lookup(memory->values, hash);
    return value ? g_bytes_ref(value) : NULL;
}

/* In the order of their keys, so that two servers cannot deadlock. */
static void save(Memory *memory)
{
    if (memory->unsaved->len == 0)
        return;
    g_autoptr(SkepNames) encoded = skep_names_new();
    for (unsigned i = 0; i < memory->unsaved->len; i++) {
        gsize size;
        const guchar *data = g_bytes_get_data(g_hash_table_lookup(memory->values, memory->unsaved->pdata[i]), &size);
        g_ptr_array_add(encoded, g_base64_encode(data, size));
    }
    PQclear(
        ask(memory,
            "INSERT INTO crawl_memory SELECT DISTINCT ON (key) $1, key, decode(value, 'base64')"
            " FROM unnest($2, $3) given (key, value) ORDER BY key"
            " ON CONFLICT (crawler_id, key) DO UPDATE SET value = excluded.value",
            SKEP_ARGS(skep_arg_integer(memory->crawler_id), skep_arg_texts(memory->unsaved), skep_arg_texts(encoded))));
    g_ptr_array_set_size(memory->unsaved, 0);
    memory->unsaved_bytes = 0;
}

static void put(SkepFileMemory *self, const char *key, GBytes *value)
{
    Memory *memory = (Memory *)self;
    char *hash = hash_of(key);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    g_hash_table_insert(memory->values, g_strdup(hash), g_bytes_ref(value));
    g_hash_table_remove(memory->unused, hash);
    g_ptr_array_add(memory->unsaved, hash);
    memory->unsaved_bytes += g_bytes_get_size(value);
    if (memory->unsaved->len >= BATCH_ROWS || memory->unsaved_bytes >= BATCH_BYTES)
        save(memory);
}

static void forget_unused(Memory *memory)
{
    if (memory->reads <= SINGLE_READS)
        load_all(memory);
    if (g_hash_table_size(memory->unused) == 0)
        return;
    g_autofree GStrv hashes = (GStrv)g_hash_table_get_keys_as_array(memory->unused, NULL);
    PQclear(ask(memory,
                "DELETE FROM crawl_memory WHERE ctid = ANY (ARRAY(SELECT m.ctid FROM unnest($2) k,"
                " LATERAL (SELECT ctid FROM crawl_memory WHERE crawler_id = $1 AND key = k OFFSET 0) m))",
                SKEP_ARGS(skep_arg_integer(memory->crawler_id), skep_arg_strv(hashes))));
    for (char **hash = hashes; *hash; hash++)
        g_hash_table_remove(memory->values, *hash);
    g_hash_table_remove_all(memory->unused);
}

static void flush(SkepFileMemory *self, bool complete)
{
    Memory *memory = (Memory *)self;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    save(memory);
    if (complete)
        forget_unused(memory);
}

static void free_memory(SkepFileMemory *self)
{
    Memory *memory = (Memory *)self;
    g_hash_table_unref(memory->values);
    g_hash_table_unref(memory->unused);
    g_ptr_array_unref(memory->unsaved);
    g_mutex_clear(&memory->lock);
    g_free(memory);
}

SkepFileMemory *skep_catalog_file_memory_new(SkepCatalog *catalog, gint64 crawler_id)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){
        .methods = {get, put, flush, free_memory},
        .catalog = catalog,
        .crawler_id = crawler_id,
        .values = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .unused = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL),
        .unsaved = skep_names_new(),
    };
    g_mutex_init(&memory->lock);
    return &memory->methods;
}
