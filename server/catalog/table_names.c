#include "server/catalog/table_names.h"

#include "server/catalog/internal.h"

#define OF_DATABASE " WHERE catalog = $1 AND database = $2"
#define COST_OF_A_NAME 40 /* beside its text */

struct SkepTableNames {
    char *stamp;
    SkepNames *names;
};

static void clear(gpointer data)
{
    SkepTableNames *kept = data;
    g_free(kept->stamp);
    g_ptr_array_unref(kept->names);
}

void skep_table_names_unref(SkepTableNames *kept)
{
    g_atomic_rc_box_release_full(kept, clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTableNames, skep_table_names_unref)

/* The stamp, and the names unless it is $3. Slots belong to one database, so no two databases have the same stamp. */
static const char names_if_changed[] =
    "SELECT stamp, CASE WHEN stamp = $3 THEN NULL ELSE ARRAY(SELECT name FROM tables" OF_DATABASE " ORDER BY name) END"
    " FROM (SELECT string_agg(slot || stamp, '') AS stamp FROM table_name_stamps" OF_DATABASE ") current";

SkepNames *skep_table_names_of_database(SkepCatalog *catalog, const SkepName *database, GError **error)
{
    const SkepCacheKey key = skep_cache_key_of(database);
    g_autoptr(SkepTableNames) known = skep_cache_get(catalog->table_names, key);
    g_autoptr(SkepRows) rows =
        skep_sql_read(catalog, names_if_changed,
                      SKEP_ARGS(skep_arg_catalog(database->catalog), skep_arg_name(database->database),
                                skep_arg_text(known ? known->stamp : NULL)),
                      error);
    if (!rows)
        return NULL;
    const char *stamp = skep_rows_text(rows, 0, 0);
    if (known && g_strcmp0(stamp, known->stamp) == 0)
        return g_ptr_array_ref(known->names);

    const SkepPacked names = skep_rows_packed(rows, 0, 1);
    g_autoptr(SkepTableNames) read = g_atomic_rc_box_new(SkepTableNames);
    *read = (SkepTableNames){g_strdup(stamp), skep_packed_to_names(names)};
    if (stamp)
        skep_cache_put(catalog->table_names, key, read, 500 + names.size + (size_t)COST_OF_A_NAME * names.count);
    return g_ptr_array_ref(read->names);
}

void skep_table_names_forget(SkepSession *session, const SkepName *database)
{
    skep_sql_queue(session, "DELETE FROM table_name_stamps" OF_DATABASE,
                   SKEP_ARGS(skep_arg_catalog(database->catalog), skep_arg_name(database->database)));
}
